"""Judges one object's keys. A payload does not say who wrote it, so the keys have to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.change.programs import Program
from queuesafe.judging.findings import Case
from queuesafe.judging.judge import judge
from queuesafe.judging.registry import all_rules
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.property_values import default_of
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.mechanism import key_name
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.php.body.context import context_of
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import decode
from queuesafe.php.model.syntax import PROPERTY_FETCHES, descendants, field, parts
from queuesafe.php.model.values import Value
from queuesafe.real_payloads.earlier import Earlier
from queuesafe.real_payloads.matching import Match, hidden_parents, key_text, match
from queuesafe.real_payloads.mentions import Mentions
from queuesafe.real_payloads.old_formats import Reliance, old_values, reliances
from queuesafe.real_payloads.parts import StoredObject
from queuesafe.real_payloads.restorations import OfState
from queuesafe.real_payloads.telling_values import stateful

_KEYS = "array-key-missing"
_UNNAMED = "(unknown)"
_EITHER = "The new code writes the same keys, so this holds only for payloads that it did not write."
_NULL_OR_OLDER = "They are in an older format, which may also have left it out for being null."


class Judged(NamedTuple):
    cases: list[Case]
    reliances: list[Reliance]
    # The keys whose values the worker throws away.
    dropped: set[str]


def is_unchanged(writer: Revision, reader: Revision, name: str) -> bool:
    sides = [(side, load(side, name)) for side in (writer, reader)]
    before, now = (s and (s.lineage, [default_of(side, p) for p in s.properties]) for side, s in sides)
    return before == now


class States:
    def __init__(
        self,
        program: Program,
        mentions: Mentions,
        earlier: Earlier,
        concerned: Mapping[str, frozenset[str]],
        are_old: bool,
    ) -> None:
        """With `are_old`, it is known that the head wrote none of the payloads."""
        self._program, self._mentions, self._are_old = program, mentions, are_old
        self._base, self._head, self._earlier = program.base, program.head, earlier
        self._concerned = concerned

    def judge(self, state: StoredObject, holders: Sequence[str]) -> Judged:
        """The values decide, but the words come from a run without them, so that none can be printed."""
        name = decode(state.name)
        around = [shape for holder in holders if holder != name and (shape := load(self._head, holder))]
        cases, now = self._cases(state, self._slots(state, vague=False), around)
        if cases:
            worded = {
                _key(case): case for case in self._cases(state, self._slots(state, vague=True), around)[0]
            }
            # A missing key is named by the source, and shows only beside the keys that are there.
            worded |= {_key(case): case for case in cases if case.rule == _KEYS}
            cases = [worded.get(_key(case)) or _unworded(case) for case in cases]
        restoration = OfState(now, self._head, name, around)
        if not restoration.restorable or restoration.restored.opaque:
            return Judged(cases, [], set())
        dropped = {slot.key for slot in restoration.dropped if slot in now.strange}
        return Judged(cases, list(reliances(now, restoration)), dropped)

    def _cases(self, state: StoredObject, given: list[Slot], around: list[Shape]) -> tuple[list[Case], Match]:
        name = decode(state.name)

        def restored(found: Match, reader: Revision = self._head) -> list[Case]:
            restoration = OfState(found, reader, name, around)
            restoration.read_elsewhere = self._concerned.get(name, frozenset())
            return list(judge(restoration, skipped=("key-mapping-removed", "view-data-missing")))

        def as_written_by(revisions: Iterable[Revision]) -> Iterator[Match]:
            for revision in revisions:
                is_concerned = revision is self._base and name in self._concerned
                differs = is_concerned or not is_unchanged(revision, self._head, name)
                if differs and (old := stateful(revision, name)):
                    yield match(revision, old, state, given)

        shape = stateful(self._head, name)
        assert shape
        now = match(self._head, shape, state, given)
        if _is_foreign_format(now):
            return [], now._replace(stored=now.stored._replace(opaque=True), same_format=True)
        before = next(as_written_by([self._base]), None)
        writers = (found for found in as_written_by(self._earlier.of_class(name)) if _could_write(found))
        is_new = _could_write(now) and not self._are_old
        older = as_written_by(islice(self._earlier.of_class(name, state.missed_edits), 1))
        if dated := next(filter(_could_write, older if state.missed_edits else ()), None):
            before, is_new = dated, False
        elif not is_new and not (before and _could_write(before)):
            before = next(writers, before)
        if before and not before.exact:
            rules_it_out = is_new and (before.strange or before.stored.mechanism != "models")
            before = None if rules_it_out or restored(before, before.revision) else before.as_restored()
        certain = [] if now.exact else restored(now)
        if not before and _lacks_a_key(now):
            lacking = ([case for case in restored(found) if case.rule == _KEYS] for found in writers)
            certain += next(filter(None, lacking), [])
        if before:
            meant = [c.in_doubt(_EITHER) if is_new and _is_silent(c) else c for c in restored(before)]
            return _merged(meant, [case for case in certain if case.problem.fatal]), now
        if any(slot.key not in {s.key for s in now.stored.slots} for slot in now.strange):
            return _merged(certain, [c.in_doubt(_NULL_OR_OLDER) for c in restored(now.without_nulls())]), now
        return certain, now

    def _slots(self, state: StoredObject, vague: bool) -> list[Slot]:
        slots, own = [], decode(state.name)
        words = _property_words(self._base, own) | _property_words(self._head, own)
        for stored_key, value in state.values:
            key, name = key_text(stored_key), value.class_name
            if name and self._mentions.is_missing(name):
                value = Value("inner", name)  # It fits any type, since the lost class is the finding.
            elif vague and value.exact and value.kind != "null" and value.data != ():
                value = Value("instance", name) if name else Value(value.kind)
            is_identifier = stored_key in state.identifiers
            label = key_name(key) if key_name(key) in words else _UNNAMED
            slots.append(Slot(key, label, None, frozenset([value]), identifies_models=is_identifier))
        return slots


def _could_write(found: Match) -> bool:
    return found.exact and not any(old_values(found))


@remembered
def _property_words(revision: Revision, name: str) -> set[str]:
    """What a class's source calls a property. Any other key may be data."""
    if not (shape := load(revision, name)):
        return set()
    used = (m.source.text(parts(node)[-1]) for m, node in _nodes(shape, "variable_name", *PROPERTY_FETCHES))
    return {*used, *(word for declared in shape.lineage for word in declared.properties)}


def _nodes(shape: Shape, *types: str) -> Iterator[tuple[Method, Node]]:
    methods = (method for declared in shape.lineage for method in declared.methods.values())
    return ((method, node) for method in methods for node in descendants(method.node, *types))


def _lacks_a_key(now: Match) -> bool:
    """Whether the class names an element that a stored array does not have, with or without a guard."""
    arrays = {slot.name: v for slot in now.own for v in slot.values if v.kind == "array" and v.exact}
    for method, node in _nodes(now.shape, *PROPERTY_FETCHES) if arrays else ():
        value = arrays.get(method.source.text(field(node, "name")))
        while value and value.kind == "array" and node.parent and node.parent.type == "subscript_expression":
            node = node.parent
            key = now.revision.evaluator.value(parts(node)[-1], context_of(method))
            if (value := dict(value.items).get(key)) is None:
                return True
    return False


def _is_foreign_format(now: Match) -> bool:
    """Whether a parent out of sight, such as ArrayObject, seems to store the object in a way of its own."""
    has_own_way = not now.same_format or any(s.key.isdigit() or s.key == "timezone_type" for s in now.own)
    return has_own_way and bool(hidden_parents(now.shape))


def _is_silent(case: Case) -> bool:
    return case.problem.arrival is not None and not case.problem.fatal


def _key(case: Case) -> tuple[str, str, str | None]:
    return case.rule, case.problem.class_name, case.problem.member


def _merged(first: list[Case], more: list[Case]) -> list[Case]:
    named = {case.problem.member for case in first}
    named |= {case.problem.successor[1] for case in first if case.problem.successor}
    return first + [case for case in more if case.problem.member not in named]


def _unworded(case: Case) -> Case:
    summary = all_rules()[case.rule].summary
    problem = case.problem._replace(
        message=f"{summary}.", worker="", remedy=f"see `queuesafe explain {case.rule}`"
    )
    return case._replace(problem=problem)
