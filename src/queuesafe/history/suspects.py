"""Compares before any search: which members could an edit break in a payload older than the base's?

A suspect only sends the question to history, so this errs towards too many.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import cached_property, reduce
from typing import NamedTuple

from queuesafe.change.programs import Program
from queuesafe.history.edited_uses import EditedUses, edit_of, edited_in_view
from queuesafe.judging.findings import Case
from queuesafe.judging.judge import judge
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import is_hook, kind
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.queued_classes import concrete_heirs, is_marked
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.stored_state import Slot, Stored, slot_for, stored_state
from queuesafe.laravel.serialization.stored_trails import trails
from queuesafe.php.index.old_texts import has_word
from queuesafe.php.model.declarations import Class, Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.values import values_of

# It reports what the base accepts, and not what any writer stores.
MAPPING_RULE = "key-mapping-removed"
_MADE_FOR_A_QUEUE = (names.QUEUEABLE, names.SERIALIZES_MODELS, names.DISPATCHABLE)
_NEVER_QUEUED = (
    *("Livewire\\", "Filament\\", "Illuminate\\Routing\\", "Illuminate\\Console\\", "Illuminate\\View\\"),
    *(
        "Illuminate\\Http\\Resources\\",
        "Illuminate\\Foundation\\Http\\",
        "Illuminate\\Support\\ServiceProvider",
    ),
    *(
        "Illuminate\\Database\\Seeder",
        "Illuminate\\Database\\Migrations\\",
        "Illuminate\\Database\\Eloquent\\Factories\\",
    ),
)


class Suspect(NamedTuple):
    # The base's class.
    shape: Shape
    # By the names that either side has for them. None stands for the class as a whole.
    members: frozenset[str | None]
    # What would go wrong, for a clone that lacks the history to tell whether it does.
    cases: list[Case]


def suspects(program: Program, edited: Iterable[Shape]) -> Iterator[Suspect]:
    """Among the `edited` classes that the base may store, the others, and those that edited code reads."""
    base, shapes = program.base, list(edited)
    read_elsewhere = dict(_read_in_views(program))
    files = filter(None, map(base.codebase.file, program.code_paths))
    for declared in (declared for file in files for declared in file.classes):
        uses, shape = edit_of(base, program.head, declared).uses, load(base, declared.name)
        is_parent = shape and not declared.concrete and is_made_for_a_queue(base, shape)
        shapes += concrete_heirs(base, declared) if is_parent else [shape] if shape else []
        for other in _classes_given_to(base, declared) if uses.differing else ():
            read_elsewhere[other] = read_elsewhere.get(other, EditedUses()).joined(uses)
    known: dict[Hashable, list[Case]] = {}
    for shape in dict.fromkeys([*shapes, *read_elsewhere]):
        found = (
            _suspect(program, shape, read_elsewhere.get(shape, EditedUses()), known)
            if shape.declared.concrete and not is_never_queued(shape)
            else None
        )
        if found and found.members:
            yield found


def is_made_for_a_queue(revision: Revision, shape: Shape) -> bool:
    is_message = kind(shape) in ("mailable", "notification", "broadcast")
    return is_message or is_marked(revision, shape) or any(map(shape.is_a, _MADE_FOR_A_QUEUE))


def is_never_queued(shape: Shape) -> bool:
    """Whether it extends a part of the framework that serves requests or boots the app."""
    return any((declared.parent or "").startswith(_NEVER_QUEUED) for declared in shape.lineage)


def members_of(case: Case) -> set[str | None]:
    problem = case.problem
    return {problem.member, problem.arrival.prop.name} if problem.arrival else {problem.member}


def newly_broken(to_head: Restoration, to_base: Restoration, members: Collection[str | None]) -> list[Case]:
    """A change is to blame for a payload that the base restores and the head does not."""
    found = _judged(to_head, members)
    if not found or not to_base.new:
        return []
    already = {member for case in _judged(to_base, members) for member in members_of(case)}
    return [case for case in found if already.isdisjoint(members_of(case))]


def _judged(restoration: Restoration, members: Collection[str | None]) -> list[Case]:
    """No other property is followed, since a class that has changed much is slow to judge whole."""
    if None not in members:
        restoration.arrivals = [
            each
            for each in restoration.arrivals
            if each.prop.name in members or (each.slot or each.earlier or each.prop).name in members
        ]
    cases = judge(restoration, skipped=(MAPPING_RULE,))
    return [case for case in cases if None in members or not members_of(case).isdisjoint(members)]


def code_about(member: str | None, *shapes: Shape | None) -> Hashable:
    """The same for heirs whose own code has nothing to do with a member, so that one can speak for all."""
    classes = (declared for shape in shapes if shape for declared in shape.lineage)
    return member, *(
        c for c in classes if not member or c.source.is_stub or has_word(c.source.lowered, member)
    )


def _suspect(
    program: Program, shape: Shape, elsewhere: EditedUses, known: dict[Hashable, list[Case]]
) -> Suspect:
    base, head, _ = program
    edits = [edit_of(base, head, c) for c in shape.lineage if not c.source.is_stub]
    new, is_likely = load(head, shape.name), is_made_for_a_queue(base, shape)
    own = (
        []
        if not new or kind(shape) in ("model", "enum")
        else [p for p in shape.properties if not p.source.is_stub]
    )
    uses = reduce(EditedUses.joined, (edit.uses for edit in edits), elsewhere)
    redeclared = {name for edit in edits for name in edit.redeclared}

    # The base's own payloads have been judged, if it has any.
    is_judged = new and is_likely and any(trail.first.state for trail in trails(base, shape))
    supposed = _Supposed(base, head, shape)
    if is_judged:
        wider = {p.name for p in own if p.name in redeclared and len(p.type or ()) > 1}
        named = wider | {name for trail in supposed.calls for name in trail.first.methods}
        cases = _judged(supposed, named) if named else []
    else:
        cases = _judged(supposed, [None]) if any(edit.is_reshaped for edit in edits) else []

    touched = {*uses.differing, *redeclared, *(name for edit in edits for name in edit.guarded)}
    if any(prop.default and uses.loses_a_test_of(prop.name) for prop in own):
        touched |= {prop.name for prop in own}  # It may be a version, which led round the other reads.
    if called := [shape.methods.get(name) for edit in edits for name in edit.no_longer_called if own]:
        code = behaviour(base, shape)
        touched |= {prop.name for prop in own if code.writes(code.reach(called), prop)}
    slots = filter(None, (slot_for(base, shape, prop) for prop in own if prop.name in touched))
    always = (slot.prop for slot in slots if slot.prop and slot.values and not slot.unset)
    lacking = {prop: code_about(prop.name, shape, new) for prop in always}
    if any(key not in known for key in lacking.values()):
        sides = (_Supposed(base, side, shape, lacking, bool(elsewhere.differing)) for side in (head, base))
        found = newly_broken(
            next(sides), next(sides), {p.name for p, key in lacking.items() if key not in known}
        )
        known |= {
            key: [c for c in found if p.name in members_of(c)]
            for p, key in lacking.items()
            if key not in known
        }
    cases += (case for key in lacking.values() for case in known[key])

    types = {prop.name: prop.type for prop in (new.properties if new and own else ())}
    members = {member for case in cases for member in members_of(case)}
    members |= {
        p.name
        for p in own
        if uses.may_refuse_older_values(p, is_likely) or (types.get(p.name) and not p.type)
    }
    members |= elsewhere.unguarded if kind(shape) == "mailable" else set()
    return Suspect(shape, frozenset(members), cases)


class _Supposed(Restoration):
    """The base's payload, supposing that it is queued, and that it is `lacking` some properties."""

    def __init__(
        self,
        base: Revision,
        reader: Revision,
        shape: Shape,
        lacking: Iterable[Property] = (),
        is_held: bool = False,
    ) -> None:
        super().__init__(base, reader, shape.name, shape)
        self._lacking, self._is_held = set(lacking), is_held

    @cached_property
    def trails(self) -> list[Trail]:
        """Who else reads an object shows only on the trails that it really has."""
        real = Restoration(self.writer, self.reader, self.name, self.old).trails if self._is_held else []
        return real or [Trail((Link("job", self.old),))]

    @cached_property
    def calls(self) -> list[Trail]:
        """The methods that are gone, and that a payload may name as a listener's or a channel's."""
        new = load(self.reader, self.name)
        kept = new.methods if new and is_made_for_a_queue(self.writer, self.old) else self.old.methods
        gone = (m for name, m in self.old.methods.items() if name not in kept or not kept[name].public)
        named = tuple(m.name for m in gone if m.public and _may_be_named(m) and not self._lacking)
        return [Trail((Link("listener", self.old, False, named),))] if named else []

    @cached_property
    def stored(self) -> Stored:
        whole = stored_state(self.writer, self.old)
        if self._lacking:
            return whole._replace(slots=[slot for slot in whole.slots if slot.prop not in self._lacking])
        return whole._replace(slots=[*map(_with_any_value, whole.slots)])


def _may_be_named(method: Method) -> bool:
    takes_object = any("\\" in name for parameter in method.parameters[:1] for name in parameter.type or ())
    return not method.source.is_stub and (
        takes_object or is_hook(method.name.lower()) or method.name == "__invoke"
    )


def _with_any_value(slot: Slot) -> Slot:
    """An older writer may have stored any member of a union."""
    is_union = slot.values and slot.prop and len(slot.prop.type or ()) > 1
    return slot._replace(values=slot.values | values_of(slot.prop.type)) if slot.prop and is_union else slot


def _classes_given_to(revision: Revision, declared: Class) -> Iterator[Shape]:
    """A guard in a listener serves its event's payloads, and one in a job those of the objects in it."""
    parameters = (p for method in declared.methods.values() for p in method.parameters)
    types = [*(p.type for p in parameters), *(prop.type for prop in declared.properties.values())]
    for name in sorted({name for type_ in types for name in type_ or () if "\\" in name}):
        shape = load(revision, name)
        if shape and revision.codebase.owns(shape.declared) and shape.declared.kind == "class":
            yield shape


def _read_in_views(program: Program) -> Iterator[tuple[Shape, EditedUses]]:
    """A mailable's public properties and stored data are its views' variables."""
    base = program.base
    views = (path for path in program.paths if path.endswith(".blade.php"))
    edits = {path: uses for path in views if (uses := edited_in_view(base, program.head, path)).differing}
    parent = base.codebase.find(names.MAILABLE) if edits else None
    for shape in concrete_heirs(base, parent) if parent else ():
        from queuesafe.laravel.worker.mail_content import rendered, set_by_constructor, set_on_worker
        from queuesafe.laravel.worker.views import included, view_path

        user, uses = shape.declared.source.path, EditedUses()
        for view in rendered(set_by_constructor(base, shape), set_on_worker(base, shape)):
            for name in included(base, view.name, user):
                uses = uses.joined(edits.get(view_path(base, name, user) or "", EditedUses()))
        if uses.differing:
            yield shape, uses
