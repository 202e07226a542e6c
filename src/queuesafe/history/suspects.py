"""Compares before any search: which members could an edit break in a payload older than the base's?

A suspect only sends the question to history, so this errs towards too many.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from queuesafe.change.programs import Program
from queuesafe.history.edited_uses import EditedUses, edit_of, edited_in_view
from queuesafe.judging.findings import Case
from queuesafe.judging.judge import judge
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.queued_classes import is_marked
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.stored_state import Slot, Stored, stored_state
from queuesafe.php.model.declarations import Class, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.values import values_of

# It reports what the base accepts, and not what any writer stores.
MAPPING_RULE = "key-mapping-removed"
_MADE_FOR_A_QUEUE = (names.QUEUEABLE, names.SERIALIZES_MODELS, names.DISPATCHABLE)


class Suspect(NamedTuple):
    # The base's class.
    shape: Shape
    # By the names that either side has for them. None stands for the class as a whole.
    members: frozenset[str | None]
    # What would go wrong, for a clone that lacks the history to tell whether it does.
    cases: list[Case]


def suspects(program: Program, edited: Iterable[Shape]) -> Iterator[Suspect]:
    """Among the `edited` classes that the base may store, the others, and those that edited code reads."""
    base, head = program.base, program.head
    shapes = dict.fromkeys(edited)
    read_elsewhere: dict[Shape, EditedUses] = dict(_in_views(program))
    files = filter(None, map(base.codebase.file, program.code_paths))
    for declared in (declared for file in files for declared in file.classes):
        uses, shape = edit_of(base, head, declared).uses, load(base, declared.name)
        if shape and not declared.concrete and is_made_for_a_queue(base, shape):
            heirs = map(base.codebase.shape_of, base.codebase.descendants(declared))
            shapes |= dict.fromkeys(heir for heir in heirs if heir and heir.declared.concrete)
        shapes |= {shape: None} if shape and declared.concrete else {}
        for other in _classes_given_to(base, declared) if uses.differing else ():
            read_elsewhere[other] = read_elsewhere.get(other, EditedUses()).joined(uses)
    for shape in {**shapes, **read_elsewhere}:
        if suspect := _suspect(program, shape, read_elsewhere.get(shape, EditedUses())):
            yield suspect


def is_made_for_a_queue(revision: Revision, shape: Shape) -> bool:
    is_message = kind(shape) in ("mailable", "notification", "broadcast")
    return is_message or is_marked(revision, shape) or any(map(shape.is_a, _MADE_FOR_A_QUEUE))


def members_of(case: Case) -> set[str | None]:
    problem = case.problem
    return {problem.member, problem.arrival.prop.name} if problem.arrival else {problem.member}


def newly_broken(to_head: Restoration, to_base: Restoration) -> list[Case]:
    """A change is to blame for a payload that the base restores and the head does not."""
    found = list(judge(to_head, skipped=(MAPPING_RULE,)))
    if not found or not to_base.new:
        return []
    already = {member for case in judge(to_base, skipped=(MAPPING_RULE,)) for member in members_of(case)}
    return [case for case in found if already.isdisjoint(members_of(case))]


def _suspect(program: Program, shape: Shape, elsewhere: EditedUses) -> Suspect | None:
    base, head = program.base, program.head
    edits = [edit_of(base, head, c) for c in shape.lineage if not c.source.is_stub]
    cases = list(judge(_Supposed(base, head, shape))) if any(edit.is_reshaped for edit in edits) else []
    members: set[str | None] = set()
    if kind(shape) not in ("model", "enum") and (new := load(head, shape.name)):
        uses, own = elsewhere, [prop for prop in shape.properties if not prop.source.is_stub]
        for edit in edits:
            uses = uses.joined(edit.uses)
        is_likely = is_made_for_a_queue(base, shape)
        members |= {prop.name for prop in own if uses.may_refuse_older_values(prop, is_likely)}
        members |= elsewhere.unguarded if kind(shape) == "mailable" else set()
        redeclared = {name for edit in edits for name in edit.redeclared}
        types = {prop.name: prop.type for prop in new.properties}
        members |= {prop.name for prop in own if not prop.type and types.get(prop.name)}
        touched = uses.differing | redeclared
        if is_likely:
            code = behaviour(base, shape)
            methods = code.reach(m for m in code.methods if any(m.name in edit.methods for edit in edits))
            touched |= {name for method in methods for name in code.fetched(method)}
        if lacking := {prop for prop in own if prop.name in touched}:
            is_held = bool(elsewhere.differing)
            cases += newly_broken(*(_Supposed(base, side, shape, lacking, is_held) for side in (head, base)))
    members |= {member for case in cases for member in members_of(case)}
    return Suspect(shape, frozenset(members), cases) if members else None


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
        """A payload may name any public method, as a listener's or a channel's."""
        new = load(self.reader, self.name)
        kept = new.methods if new else {}
        gone = (m for name, m in self.old.methods.items() if name not in kept or not kept[name].public)
        named = tuple(m.name for m in gone if m.public and not m.source.is_stub and not self._lacking)
        return [Trail((Link("listener", self.old, False, named),))] if named else []

    @cached_property
    def stored(self) -> Stored:
        whole = stored_state(self.writer, self.old)
        if self._lacking:
            return whole._replace(slots=[slot for slot in whole.slots if slot.prop not in self._lacking])
        return whole._replace(slots=[*map(_with_any_value, whole.slots)])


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


def _in_views(program: Program) -> Iterator[tuple[Shape, EditedUses]]:
    """A mailable's public properties and stored data are its views' variables."""
    base = program.base
    views = (path for path in program.paths if path.endswith(".blade.php"))
    edits = {path: uses for path in views if (uses := edited_in_view(base, program.head, path)).differing}
    parent = base.codebase.find(names.MAILABLE) if edits else None
    for shape in filter(
        None, map(base.codebase.shape_of, base.codebase.descendants(parent)[1:] if parent else ())
    ):
        from queuesafe.laravel.worker.mail_content import rendered, set_by_constructor, set_on_worker
        from queuesafe.laravel.worker.views import included, view_path

        user, uses = shape.declared.source.path, EditedUses()
        for view in rendered(set_by_constructor(base, shape), set_on_worker(base, shape)):
            for name in included(base, view.name, user):
                uses = uses.joined(edits.get(view_path(base, name, user) or "", EditedUses()))
        if uses.differing and shape.declared.concrete:
            yield shape, uses
