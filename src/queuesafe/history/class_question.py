"""Asks one writer whether the change hurts what it stored for one class."""

from collections.abc import Container, Hashable, Iterator
from functools import cached_property, partial

from queuesafe.history.at_base import AtBase, Subject, subject_of
from queuesafe.history.fates import outlasts
from queuesafe.history.former_names import formats_of, stored_as
from queuesafe.history.questions import Break, Question, Reply
from queuesafe.history.searches import watches_for
from queuesafe.history.suspects import MAPPING_RULE, members_of, newly_broken
from queuesafe.history.watches import (
    Watch,
    callers_of,
    declarations_behind,
    own_paths,
    ways_to_store,
    word_in_use,
)
from queuesafe.history.window import Window
from queuesafe.judging.findings import Case
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import ASKED_AT_DISPATCH, kind, lifecycle
from queuesafe.laravel.framework.revision import Revision, Searches, behaviour, remembered
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.outside_writes import outside_writes
from queuesafe.laravel.reachability.queued_classes import is_made_for_a_queue, own_links
from queuesafe.laravel.serialization.autoloading import is_alias, load
from queuesafe.laravel.serialization.given_values import given_to, given_values, stored_arrays
from queuesafe.laravel.serialization.restored_state import Arrival, restore_hook
from queuesafe.laravel.serialization.stored_state import slot_for
from queuesafe.laravel.serialization.stored_trails import trails
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.values import MIXED
from queuesafe.queues.waiting import may_wait

# Support is mostly removed while the last release that needed it is among the first few that differ.
_MOST_FOR_A_DATE = 4


class ClassQuestion:
    def __init__(self, window: Window, at_base: AtBase) -> None:
        suspect = at_base.suspect
        self._window, self._program, self._at_base, self._suspect = window, window.program, at_base, suspect
        self._name, self._shape, self._shown = at_base.restoration.name, suspect.shape, at_base.cases
        # The members for which the base's own format may not do. None is the class as a whole.
        self._at_risk = set[str | None]().union(*map(members_of, self._shown))
        owners = {prop.name: prop.owner.name for prop in self._shape.properties}
        self._subjects = {
            member: {subject_of(case) for case in self._shown if member in members_of(case)}
            or {(owners.get(member or "", self._name), member)}
            for member in self._at_risk | suspect.members
        }
        # The code with which an older release may answer the rules' searches in another way.
        self.searched = [*watches_for(window.program.base, at_base.open_searches)]
        if self.searched:
            self._subjects.setdefault(None, {(self._name, None)})

    @property
    def question(self) -> Question:
        subjects, shown = set[Subject]().union(*self._subjects.values()), [*map(self._as_break, self._shown)]
        # A note says that support can go, or a job that is no longer queued.
        is_retired = not self._at_base.restoration.new and is_made_for_a_queue(
            self._program.base, self._shape
        )
        dated = (
            subjects
            if is_retired
            else {s for each in self._suspect.unsupported for s in self._subjects[each]}
        )
        return Question(self._ask, subjects, shown, self._looks_back, self._name, dated, _MOST_FOR_A_DATE)

    def _looks_back(self) -> bool:
        base, shape, at_base = self._program.base, self._shape, self._at_base
        if self._shown:
            return True
        if (self.searched and not at_base.searches.loaded) or self._suspect.unsupported:
            return is_made_for_a_queue(base, shape) or bool(trails(base, shape))
        # Code that starts to read something meets older jobs only if they wait for longer than the window.
        is_read_anew = self._suspect.lacking or self._suspect.narrowed
        own = own_links(base, shape) if is_read_anew and is_made_for_a_queue(base, shape) else ()
        return bool(own and outlasts(base, {link.holder for link in own}, self._window.days))

    def _open(self, settled: Container[Subject]) -> set[str | None]:
        return {member for member, own in self._subjects.items() if not all(s in settled for s in own)}

    def _ask(self, writer: Revision, settled: Container[Subject]) -> Reply:
        cases, searches = writer.with_searches(partial(self._cases, writer, self._open(settled)))
        breaks = [*map(self._as_break, cases)]
        return Reply(breaks, lambda later: self._watches(writer, self._open(later), searches))

    def _cases(self, writer: Revision, members: set[str | None]) -> Iterator[Case]:
        if writer is not self._program.base:
            for old in stored_as(writer, self._program.base, self._name, self._shape):
                yield from self._broken(writer, old, members)
        elif not is_alias(self._name, self._shape):
            yield from (case for case in self._shown if case.rule != MAPPING_RULE)

    def _broken(self, writer: Revision, old: Shape, members: set[str | None]) -> list[Case]:
        """A member is judged once for each way in which it was written."""
        (base, head, _), narrowed = self._program, self._suspect.narrowed
        to_head, to_base = (
            _OfRelease(writer, reader, old, self._at_base, narrowed) for reader in (head, base)
        )
        if None in members:
            found = newly_broken(to_head, to_base, members)
            return [c for c in found if not (to_base.dropped and self._is_judged_at_base(old, c))]
        harmless = _harmless(base)
        keys = {member: self._written(writer, old, member) for member in members}
        # Where the base stores nothing, that its values met no trouble proves nothing.
        untried = {m for m in members & self._suspect.read_elsewhere if not waiting(base, self._shape)}
        harmless.update(self._written(base, self._shape, m) for m in members - self._at_risk - untried)
        fresh = {member for member, key in keys.items() if key not in harmless}
        if not fresh or not waiting(writer, old):
            return []
        found = newly_broken(to_head, to_base, fresh)
        if to_head.carrying:
            harmless.update(keys[member] for member in fresh.difference(*map(members_of, found)))
        return found

    def _is_judged_at_base(self, old: Shape, case: Case) -> bool:
        """An added property replaces no key that the base has given up. The base's payloads lack it too."""
        arrival, shape = case.problem.arrival, self._shape
        if not arrival or not case.problem.is_silent or old.property_named(arrival.prop.name):
            return False
        if any(shape.property_named(each.name) for each in (arrival.prop, arrival.earlier) if each):
            return False
        holders = {trail.root.name for trail in waiting(self._program.base, shape)}
        return all(trail.root.name in holders for trail in case.trails)

    def _written(self, writer: Revision, old: Shape, member: str | None) -> Hashable:
        """The same for each writer and heir that stores the same in a member, for the same code to read."""
        shape, suspect = self._shape, self._suspect
        if member not in {*suspect.redeclared, *(prop.name for prop in shape.properties)} or restore_hook(
            shape
        ):
            return writer, old, member
        readers = self._readers(member)
        prop = old.property_named(member)
        slot = slot_for(writer, old, prop) if prop else None
        if not prop or not slot:
            return readers
        if member in suspect.narrowed or member in self._at_risk:
            values, arrays = given_values(writer, old, prop), stored_arrays(writer, old, prop)
            # Of an expression whose type is not known, only the same code vouches for the same kind.
            given = given_to(writer, old, prop) if MIXED in values else ()
            code = frozenset(context.source.code(node) for node, context, _ in given if node)
            return readers, slot._replace(prop=None), prop.type, values, code, *arrays
        if member in suspect.redeclared:
            return readers, slot._replace(prop=None), prop.type
        return readers, slot.key, slot.omitted, slot.unset, bool(slot.values)

    def _readers(self, member: str | None) -> Hashable:
        """Only its own code reads a job, so heirs are alike if they run the same code about a property."""
        base, head, _ = self._program
        if kind(self._shape) != "job" or not (new := load(head, self._name)):
            return self._shape, member
        return _code_about(base, self._shape, member), _code_about(head, new, member)

    def _watches(self, writer: Revision, members: set[str | None], searches: Searches) -> Iterator[Watch]:
        base = self._program.base
        if None in members and None not in self._at_risk:
            yield from (*self.searched, *watches_for(writer, searches))
            methods = self._at_base.restoration.differing_methods if writer is not base else ()
            yield from formats_of(writer, base, self._name, self._shape, methods) if methods else ()
            if not (members := members - {None}):
                return
        for old in stored_as(writer, base, self._name, self._shape):
            asked = [prop for prop in old.properties if prop.name in members]
            # What is no property is in a view's data.
            in_view_data = (members & self._suspect.narrowed).difference(prop.name for prop in old.properties)
            minds_callers = in_view_data or any(self._is_up_to_callers(writer, old, prop) for prop in asked)
            are_harmless = members.isdisjoint(self._at_risk) and (
                writer is base or all(self._written(writer, old, m) in _harmless(base) for m in members)
            )
            # What nothing stores needs no look at its many callers.
            if not (are_harmless and (not minds_callers or waiting(base, self._shape))):
                yield from ways_to_store(writer, old)
                if not (waiting(base, self._shape) or waiting(writer, old)):
                    return
            narrowed = [prop for prop in asked if prop.name in self._suspect.narrowed]
            yield from callers_of(writer, old) if minds_callers else ()
            yield from _what_fills(writer, old, asked if minds_callers else narrowed)
            yield from _calls_of_setters(writer, old, narrowed)
        # A class that restores itself may take a member from a key of any name.
        names = [*members, "__construct"] if restore_hook(self._shape) else members
        yield from formats_of(writer, base, self._name, self._shape, names)

    def _is_up_to_callers(self, writer: Revision, old: Shape, prop: Property) -> bool:
        if prop.name in self._suspect.narrowed:
            return any(given.caller or not given.node for given in given_to(writer, old, prop))
        return bool(outside_writes(writer, old, prop))

    def _as_break(self, case: Case) -> Break:
        """Under the base's name for the member, so that one cause is one finding."""
        same = (
            each for each in self._shown if case not in self._shown and members_of(each) & members_of(case)
        )
        name, member = subject_of(shown := next(same, case))
        # An older release may have had the method in another of the class's parents or traits.
        is_older_method = shown not in self._shown and case.problem.member_kind == "method"
        method = self._shape.methods.get(fold(member or "")) if is_older_method else None
        return Break((method.owner.name if method else name, member), _trails_to(case), case)


def _trails_to(case: Case) -> list[Trail]:
    """An array's key is inside a property, as a nested object is."""
    arrival = case.problem.arrival
    if case.problem.member_kind != "key" or not (arrival and arrival.slot):
        return case.trails
    inside = Link("property", case.restoration.old, prop=arrival.slot.prop)
    return [Trail((inside, *trail.links)) for trail in case.trails]


def _what_fills(writer: Revision, old: Shape, props: list[Property]) -> Iterator[Watch]:
    for node, context, _ in (given for prop in props for given in given_to(writer, old, prop)):
        yield from declarations_behind(writer, node, context) if node else ()


def _calls_of_setters(writer: Revision, old: Shape, props: list[Property]) -> Iterator[Watch]:
    """In its own files."""
    code = behaviour(writer, old)
    setters = {m.name for p in props for m, _ in code.writes(code.touching(p), p) if m.parameters}
    return (
        word_in_use(name)._replace(paths=(*own_paths(writer, old),)) for name in setters - {"__construct"}
    )


class _OfRelease(Restoration):
    """What an older release stored, as far as the change can be to blame for how it is restored."""

    seeks_successor = False

    def __init__(
        self, writer: Revision, reader: Revision, old: Shape, at_base: AtBase, narrowed: Container[str]
    ) -> None:
        super().__init__(writer, reader, old.name, old)
        self._at_base, self._narrowed = at_base, narrowed
        self.read_elsewhere = at_base.restoration.read_elsewhere

    def is_read_otherwise(self, arrival: Arrival) -> bool:
        return arrival.prop.name in self._narrowed or super().is_read_otherwise(arrival)

    @cached_property
    def old_methods(self) -> dict[str, Method]:
        edited = self._at_base.restoration.differing_methods
        return {name: method for name, method in self.old.methods.items() if name in edited}

    @cached_property
    def edited_methods(self) -> list[Method]:
        edited = self._at_base.restoration.differing_methods
        is_head = self.reader is self._at_base.restoration.reader
        return [method for method in super().edited_methods if not is_head or fold(method.name) in edited]

    @cached_property
    def trails(self) -> list[Trail]:
        self.writer.searches.stored.add(self.old)
        edited = self._at_base.restoration.differing_methods
        minds_holders = self._at_base.searches.built or not edited.isdisjoint(ASKED_AT_DISPATCH)
        return super().trails if minds_holders else waiting(self.writer, self.old)


@remembered
def waiting(writer: Revision, old: Shape) -> list[Trail]:
    """A job that is queued itself spares searching each older release for what else holds it."""
    own = own_links(writer, old)
    is_job = any(link.role == "job" and not link.doubt for link in own)
    found = [Trail((link,)) for link in own] if is_job else trails(writer, old)
    return [trail for trail in found if may_wait(writer, trail)]


@remembered
def _harmless(base: Revision) -> set[Hashable]:
    """What was written, with the code that reads it, where the two were found to agree."""
    return set()


@remembered
def _code_about(revision: Revision, shape: Shape, name: str | None) -> Hashable:
    code = behaviour(revision, shape)
    running = set(code.reach(lifecycle(revision, shape).entries))
    props = [prop for prop in shape.properties if prop.name == name]
    using = (
        m.declaration for p in props for m in code.touching(p) if m in running and code.accesses_to(m, p)
    )
    return name, *(prop.node for prop in props), *using
