"""Compares before any search: which members could an edit break in a payload older than the base's?

A suspect only sends the question to history, so this errs towards too many.
"""

from collections.abc import Collection, Container, Iterable, Iterator
from functools import cached_property, reduce
from typing import NamedTuple

from queuesafe.change.edited_uses import (
    WHOLE,
    EditedUses,
    MemberUse,
    code_edit_of,
    has_loose_type,
    own_reads,
    redeclared_in,
)
from queuesafe.change.programs import Program
from queuesafe.history.readers import used_from_outside
from queuesafe.history.window import Window
from queuesafe.judging.findings import Case
from queuesafe.judging.judge import judge
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import (
    MAILS,
    in_constructor,
    is_hook,
    is_never_queued,
    kind,
    on_worker,
)
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.reachability.queued_classes import is_made_for_a_queue
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.restored_state import restore_hook
from queuesafe.laravel.serialization.stored_state import Stored, stored_state
from queuesafe.laravel.serialization.stored_trails import trails
from queuesafe.php.body.behaviour import Behaviour
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.values import values_of

# It reports what the base accepts, and not what any writer stores.
MAPPING_RULE = "key-mapping-removed"

# These name other code that reads the object.
_NAMING_READERS = ("middleware", "build", "content")


class Suspect(NamedTuple):
    """A class of the base, and its members by the names that either side has for them."""

    shape: Shape
    # The properties that may break where a payload lacks them, and where it holds another kind of value.
    lacking: frozenset[str] = frozenset()
    narrowed: frozenset[str] = frozenset()
    # Those that are new, gone or declared otherwise. An older payload may have them where the base's do not.
    redeclared: frozenset[str] = frozenset()
    # Those from which the edit takes something that may have been there for older payloads.
    unsupported: frozenset[str] = frozenset()
    # Those of the narrowed ones for which that is up to code outside the class.
    read_elsewhere: frozenset[str] = frozenset()

    @property
    def members(self) -> frozenset[str]:
        return self.lacking | self.narrowed | self.redeclared


def suspects(window: Window, edited: Iterable[Shape]) -> Iterator[Suspect]:
    """Among the `edited` classes, and those that edited code reads."""
    program, read_elsewhere = window.program, used_from_outside(window)
    for shape in dict.fromkeys([*edited, *read_elsewhere]):
        if shape.declared.concrete and not is_never_queued(shape):
            found = _suspect(program, shape, read_elsewhere.get(shape, EditedUses()))
            yield from [found] if found.members else ()


def supposed_cases(program: Program, suspect: Suspect, may_be_stored: bool) -> list[Case]:
    """What would go wrong, for a clone that lacks the history to tell whether it does."""
    (base, head, _), shape = program, suspect.shape
    typed = {prop.name for prop in shape.properties if prop.type} & suspect.narrowed
    found = _judged(_Supposed(base, head, shape), [None]) if may_be_stored else []
    if suspect.lacking:
        to_head, to_base = (_Supposed(base, reader, shape, suspect.lacking) for reader in (head, base))
        found += newly_broken(to_head, to_base, suspect.lacking)
    return found + (_judged(_WithAnyValue(base, head, shape), typed) if typed else [])


def members_of(case: Case) -> set[str | None]:
    problem = case.problem
    return {problem.member, problem.arrival.prop.name} if problem.arrival else {problem.member}


def newly_broken(to_head: Restoration, to_base: Restoration, members: Collection[str | None]) -> list[Case]:
    """A change is to blame for a payload that the base restores and the head does not."""
    found = _judged(to_head, members)
    if not found or not to_base.new:
        return []
    already = _judged(to_base, members)
    return [case for case in found if not any(_is_no_worse(case, other) for other in already)]


def _is_no_worse(case: Case, other: Case) -> bool:
    """A doubt, a supposed read or a wrong value at the base does not excuse a job that now fails."""
    now, was = case.problem, other.problem
    is_same_member = not members_of(case).isdisjoint(members_of(other))
    is_no_surer = now.certain <= was.certain and now.is_read_unseen >= was.is_read_unseen
    return is_same_member and is_no_surer and now.is_silent >= was.is_silent


def _judged(restoration: Restoration, members: Collection[str | None]) -> list[Case]:
    """No other property is followed, since a class that has changed much is slow to judge whole."""
    if None not in members:
        restoration.arrivals = [
            each
            for each in restoration.arrivals
            if each.prop.name in members or (each.slot or each.earlier or each.prop).name in members
        ]
    cases = judge(restoration, skipped=(MAPPING_RULE,))
    # A hook that cannot be followed for this payload may lose any of them.
    asked = {*members, None} if restoration.restorable and restoration.restored.opaque else members
    return [case for case in cases if None in members or not members_of(case).isdisjoint(asked)]


def _suspect(program: Program, shape: Shape, elsewhere: EditedUses) -> Suspect:
    base, new = program.base, load(program.head, shape.name)
    if not new or kind(shape) in ("model", "enum"):
        loses_lookup = new and "newqueryforrestoration" in shape.methods.keys() - new.methods.keys()
        return Suspect(shape, redeclared=frozenset(("primaryKey", "keyType") if loses_lookup else ()))
    own = shape.app_properties
    types = {prop.name: prop.type for prop in new.app_properties}
    in_code = [code_edit_of(base, program.head, c) for c in shape.lineage if own and not c.source.is_stub]
    uses = reduce(
        EditedUses.joined, (edit.uses.on(["$this"]).through_getters(shape) for edit in in_code), elsewhere
    )
    redeclared = types.keys() ^ {prop.name for prop in own}
    redeclared.update(*(redeclared_in(base, program.head, c) for c in shape.lineage if not c.source.is_stub))
    uncalled = _called(base, shape, uses.lost) if own else []
    unwritten = {prop.name for prop in own if uncalled and behaviour(base, shape).writes(uncalled, prop)}
    unsupported = uses.lost_guards | redeclared | unwritten
    run_anew = _called(base, shape, uses.new) if own else []
    touched = {*unsupported, *uses.differing, *(name for edit in in_code for name in edit.guarded)}
    touched.update(*map(Behaviour.fetched, run_anew))
    if any(use.name == WHOLE for use in uses.new) or _meets_other_code(shape, new):
        touched.update(prop.name for prop in own)
    # A hook may have filled or converted any property, and a test of old payloads led round its read.
    is_rehooked = _restores_otherwise(base, shape, new)
    retested = (p for p in own if uses.loses_a_test_of(p.name) or p.name in redeclared)
    versioned = is_rehooked or any(_tells_old_payloads(base, shape, prop, uses) for prop in retested)
    spared = (p for p in own if versioned or (p.name in touched and _may_do_without(base, shape, p)))
    lacking = frozenset(prop.name for prop in spared if assigned(base, shape, prop).always)
    is_likely = is_made_for_a_queue(base, shape)
    outside = {p.name for p in own if elsewhere.may_refuse_older_values(p, through_variables=False)}
    if kind(shape) in MAILS and any(use.keys for use in elsewhere.new):
        outside.update(p.name for p in own if has_loose_type(p))  # A view may have it under any name.
    narrowed = {
        *(p.name for p in own if (now := types.get(p.name)) and not (p.type and p.type <= now)),
        *(p.name for p in own if uses.may_refuse_older_values(p, is_likely and p.default is None)),
        *(p.name for p in own if p.name in unwritten and has_loose_type(p)),
        *(p.name for p in own if _null_loses_its_flag(shape, new, p)),
        *(elsewhere.unguarded if kind(shape) in MAILS else ()),
        *outside,
        *(p.name for p in own if is_rehooked),
    }
    unsupported |= {*(lacking if versioned else ()), *(narrowed if is_rehooked else ())}
    dropped = (lacking | narrowed) & unsupported
    return Suspect(shape, lacking, frozenset(narrowed), frozenset(redeclared), dropped, frozenset(outside))


def _null_loses_its_flag(old: Shape, new: Shape, prop: Property) -> bool:
    """As where `if ($this->notify)` no longer stands before `$this->user->email`."""
    if prop.type and prop.type.isdisjoint(("null", "mixed")):
        return False
    uses, flags = own_reads(new.methods_not_in(old), prop.name)
    is_used = any(use.kind == "use" for use in uses)
    return is_used and not own_reads(old.methods_not_in(new), prop.name)[1] <= flags


def _meets_other_code(old: Shape, new: Shape) -> bool:
    """Whether it gets a parent or a trait, or may name another middleware or view."""
    edited = {fold(method.name) for method in new.methods_not_in(old)}
    return not new.keys <= old.keys or not edited.isdisjoint(_NAMING_READERS)


def _restores_otherwise(base: Revision, old: Shape, new: Shape) -> bool:
    """Whether the edit is to its own `__unserialize` or `__wakeup`, or to what that may use."""
    if not (hooked := behaviour(base, old).reach([restore_hook(old)])):
        return False
    edited = {method.declaration for method in old.methods_not_in(new)}
    return any(method.declaration in edited for method in hooked) or old.constant_texts != new.constant_texts


def _tells_old_payloads(base: Revision, shape: Shape, prop: Property, uses: EditedUses) -> bool:
    """As a version does by its default, and a property that is kept only for them by being set."""
    state = assigned(base, shape, prop)
    is_version = prop.default and state.always and all(value.exact for value in state.values)
    return bool(is_version) or (state.presumed and uses.loses_a_test_of(prop.name))


def _called(base: Revision, shape: Shape, uses: Iterable[MemberUse]) -> list[Method]:
    """The class's methods that these uses may run."""
    methods = [shape.methods.get(use.name.removesuffix("()")) for use in uses if use.name.endswith("()")]
    return behaviour(base, shape).reach(methods) if any(methods) else []


def _may_do_without(base: Revision, shape: Shape, prop: Property) -> bool:
    """Not if it has no default, and the worker reads it and never guards or fills it."""
    code, later = behaviour(base, shape), on_worker(base, shape) - {*in_constructor(base, shape)}
    kinds = {access.kind for m in code.touching(prop) if m in later for access in code.accesses_to(m, prop)}
    if prop.default or not prop.type or not kinds or not kinds <= {"read", "use", "test"}:
        return True
    # Any method of a plain object may run, but none has to.
    return kind(shape) == "object"


class _Supposed(Restoration):
    """The base's payload, supposing that it is queued, and that it is `lacking` some properties."""

    def __init__(self, base: Revision, reader: Revision, shape: Shape, lacking: Container[str] = ()) -> None:
        super().__init__(base, reader, shape.name, shape)
        self._lacking = lacking

    @cached_property
    def trails(self) -> list[Trail]:
        """Who else reads an object shows only on the trails that it really has."""
        return trails(self.writer, self.old) or [Trail((Link("job", self.old),))]

    @cached_property
    def calls(self) -> list[Trail]:
        named = _methods_gone(self.old, load(self.reader, self.name))
        return [Trail((Link("listener", self.old, False, named),))] if named else []

    @cached_property
    def stored(self) -> Stored:
        whole = stored_state(self.writer, self.old)
        return whole._replace(slots=[slot for slot in whole.slots if slot.name not in self._lacking])


class _WithAnyValue(_Supposed):
    """Supposing that each property holds whatever its type admits, and not only what today's calls pass."""

    is_real = True

    @cached_property
    def stored(self) -> Stored:
        whole = stored_state(self.writer, self.old)
        slots = (s._replace(values=values_of(s.prop.type)) if s.prop and s.values else s for s in whole.slots)
        return whole._replace(slots=[*slots])


def _methods_gone(old: Shape, new: Shape | None) -> tuple[str, ...]:
    """Those that a payload may name as a listener's or a channel's."""
    kept = {name for name, method in new.methods.items() if method.public} if new else old.methods
    gone = (method for name, method in old.methods.items() if method.public and name not in kept)
    return tuple(method.name for method in gone if _may_be_named(method))


def _may_be_named(method: Method) -> bool:
    takes_object = any("\\" in name for parameter in method.parameters[:1] for name in parameter.type or ())
    return not method.source.is_stub and (
        takes_object or is_hook(method.name.lower()) or method.name == "__invoke"
    )
