"""Finds what stood in an expression's place before its method was edited."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.php.body.control import leaves
from queuesafe.php.model.declarations import Method, methods_not_in
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import (
    CALLS,
    EQUALITY,
    LOOPS,
    METHOD_CALLS,
    ancestors,
    arguments,
    descendants,
    field,
    operator,
    part,
    parts,
    unwrap,
)

_BRANCHES = ("if_statement", "else_if_clause", "conditional_expression")
_INVOCATIONS = (*CALLS, "object_creation_expression")
_NAMELESS = ("return_statement", "match_expression", "switch_statement")
_STATEMENTS = ("expression_statement", "return_statement", "echo_statement")


class Expression(NamedTuple):
    method: Method
    node: Node

    @property
    def code(self) -> str:
        return self.method.source.code(self.node)

    def has_part(self, other: "Expression") -> bool:
        return any(self.method.source.code(n) == other.code for n in descendants(self.node, other.node.type))


class _Place(NamedTuple):
    # Such as the name of a call, and the position of an argument in it.
    holder: str
    position: str
    node: Node


class Rewrite:
    """Both versions of the methods that an edit touches."""

    def __init__(self, before: Sequence[Method], after: Sequence[Method]) -> None:
        self.before, self.after = methods_not_in(before, after), methods_not_in(after, before)
        self._edited: dict[str, list[list[Expression]]] = {}
        self._taken: dict[str, dict[tuple[str, str], list[Expression]]] = {}

    def counterpart(self, new: Expression) -> Expression | None:
        """The one expression that the edit took from this place, as `'pdf'` from `export('pdf')`."""
        holder = _holder(new.node)
        place = next((p for p in _places(holder, new.method.source) if unwrap(p.node) == new.node), None)
        taken = self._taken_from(holder.type).get(place[:2], []) if place else []
        own = [found for found in taken if found.method.name == new.method.name]
        taken = own or [found for found in taken if self._may_have_moved(holder, found.method, new.method)]
        # One that has only grown, as `$a` into `$b && $a`, stood in the place of what it is now part of.
        alike = self._places_in(1, holder.type) if taken else []
        rivals = [
            Expression(method, p.node)
            for method, p in alike
            if method == new.method and place and p[:2] == place[:2]
        ]
        taken = [old for old in taken if new.has_part(old) or not any(r.has_part(old) for r in rivals)]
        if len({found.code for found in taken}) > 1:
            taken = [found for found in taken if _surroundings(found) == _surroundings(new)]
        return taken[0] if len({found.code for found in taken}) == 1 else None

    def _may_have_moved(self, holder: Node, was: Method, now: Method) -> bool:
        """A comparison is too common to tell. So is a `return`, unless its whole method is renamed."""
        if holder.type not in _NAMELESS:
            return operator(holder) not in EQUALITY
        if any(m.name == was.name for m in self.after) or any(m.name == now.name for m in self.before):
            return False
        # One method went and another came. That is a rename only if their bodies are alike.
        old, new = ({*_statements(method.body, method.source)} for method in (was, now))
        return len(old) == len(new) or not old.isdisjoint(new)

    def branch_taken(self, condition: Expression) -> bool | None:
        """For a condition that is new, the outcome with which the method does what it did without it."""
        source, branch = condition.method.source, _holder(condition.node)
        if branch.type in METHOD_CALLS and source.called(branch) in ("when", "unless"):
            return self._step_taken(branch, condition)
        if branch.type not in _BRANCHES or unwrap(field(branch, "condition")) != condition.node:
            return None
        body, otherwise = (
            Counter(_statements(branch.child_by_field_name(name), source)) for name in ("body", "alternative")
        )
        added, removed = self._changed_statements
        if body and not body & added:
            return None if otherwise - added else True
        # An early return that only keeps from new code is no more the old way than going on is.
        if body and leaves(field(branch, "body"), source) and not _after(branch, condition.method) - added:
            return None
        is_addition = not otherwise & added if otherwise else not removed
        return False if body and not body - added and is_addition else None

    def _step_taken(self, call: Node, condition: Expression) -> bool | None:
        """For `->when($a, fn ($query) => $query->active())`, in a chain that had `->active()`."""
        source, (first, *closures) = condition.method.source, arguments(call) or [call]
        if unwrap(first) != condition.node:
            return None
        was, now = (
            Counter(step for m in side for step in _steps(m.node, m.source))
            for side in (self.before, self.after)
        )
        outcomes = (source.called(call) == "when", source.called(call) != "when")
        for closure, outcome in zip(closures, outcomes, strict=False):
            if (steps := Counter(_steps(closure, source))) and not steps & (now - was):
                return outcome
        return None

    def _edited_nodes(self, *kinds: str) -> list[list[Expression]]:
        """For each side, those of some types whose code the other side has more or less often."""
        was, now = (
            [Expression(m, n) for m in side for n in descendants(m.node, *kinds)]
            for side in (self.before, self.after)
        )
        before, after = (Counter(each.code for each in side) for side in (was, now))
        return [[each for each in side if before[each.code] != after[each.code]] for side in (was, now)]

    @cached_property
    def _changed_statements(self) -> tuple[Counter[str], Counter[str]]:
        was, now = (Counter(each.code for each in side) for side in self._edited_nodes(*_STATEMENTS))
        return now - was, was - now

    def _places_in(self, side: int, kind: str) -> list[tuple[Method, _Place]]:
        if kind not in self._edited:
            self._edited[kind] = self._edited_nodes(kind)
        return [(m, place) for m, node in self._edited[kind][side] for place in _places(node, m.source)]

    def _taken_from(self, kind: str) -> dict[tuple[str, str], list[Expression]]:
        """By place, the expressions that no longer stand in a holder of that kind and name."""
        if kind not in self._taken:
            was, now = self._places_in(0, kind), self._places_in(1, kind)
            gone = Counter((p.holder, _text(p.node, m.source)) for m, p in was)
            gone -= Counter((p.holder, _text(p.node, m.source)) for m, p in now)
            taken = self._taken[kind] = {}
            for method, place in was:
                if (place.holder, _text(place.node, method.source)) in gone:
                    taken.setdefault(place[:2], []).append(Expression(method, unwrap(place.node)))
        return self._taken[kind]


def _text(node: Node, source: Source) -> str:
    return source.code(unwrap(node))


def _statements(node: Node | None, source: Source) -> Iterator[str]:
    return (_text(statement, source) for statement in (descendants(node, *_STATEMENTS) if node else ()))


def _steps(node: Node, source: Source) -> Iterator[tuple[str, str]]:
    """Each call of a method with its arguments, on whatever object."""
    calls = descendants(node, *METHOD_CALLS)
    return ((source.called(call), source.code(field(call, "arguments"))) for call in calls)


def _after(branch: Node, method: Method) -> Counter[str]:
    """The statements that may run once a branch is passed over."""
    loops = [around for around in ancestors(branch) if around.type in LOOPS]
    start = loops[-1].start_byte if loops else field(branch, "body").end_byte
    later = (each for each in descendants(method.node, *_STATEMENTS) if each.start_byte >= start)
    return Counter(_text(each, method.source) for each in later)


def _holder(node: Node) -> Node:
    while node.parent and node.parent.type in ("parenthesized_expression", "argument", "arguments"):
        node = node.parent
    return node.parent or node


def _surroundings(expression: Expression) -> str:
    """The code of what holds an expression, without the expression."""
    return expression.method.source.code(_holder(expression.node)).replace(expression.code, "")


def _places(holder: Node, source: Source) -> Iterator[_Place]:
    kind, children = holder.type, parts(holder)
    if not children:
        return
    if kind in _INVOCATIONS:
        name = source.called(holder) if kind in CALLS else source.word(children[0])
        for at, argument in enumerate(parts(part(holder, "arguments"))):
            label = argument.child_by_field_name("name")
            yield _Place(name, source.text(label) if label else str(at), (parts(argument) or [argument])[-1])
        if receiver := holder.child_by_field_name("object"):
            yield _Place(name, "object", receiver)
    elif kind in _BRANCHES:
        body = holder.child_by_field_name("body") or holder
        yield _Place(next(_statements(body, source), _text(body, source)), "", field(holder, "condition"))
        for side, result in enumerate(children[1:] if kind == "conditional_expression" else ()):
            yield _Place("?" + _text(children[0], source), str(side), result)
    elif kind == "foreach_statement":
        yield _Place(_text(children[1], source), "", children[0])
    elif kind in _NAMELESS:
        yield _Place("", "", children[0])
    elif len(children) == 2:
        # An operator, an assignment, `'key' => value`, `$a[b]` or `$a->b`: each side places the other.
        for side, (own, other) in enumerate((children, children[::-1])):
            yield _Place(operator(holder) + _text(other, source), str(side), own)
