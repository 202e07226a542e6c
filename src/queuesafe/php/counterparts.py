"""Finds what stood in an expression's place before its method was edited."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.php.declarations import Method
from queuesafe.php.source import Source
from queuesafe.php.syntax import CALLS, descendants, field, operator, part, parts, unwrap

BRANCHES = ("if_statement", "else_if_clause", "conditional_expression")
_INVOCATIONS = (*CALLS, "object_creation_expression")
_STATEMENTS = ("expression_statement", "return_statement", "echo_statement")


class Expression(NamedTuple):
    method: Method
    node: Node

    @property
    def code(self) -> str:
        return self.method.source.code(self.node)


class _Place(NamedTuple):
    # Such as the name of a call, and the position of an argument in it.
    holder: str
    position: str
    node: Node


def counterpart(new: Expression, before: Sequence[Method], after: Sequence[Method]) -> Expression | None:
    """The one expression that the edit took from this place, as `'pdf'` from `export('pdf')`."""
    source, holder = new.method.source, _holder(new.node)
    place = next((p for p in _places(holder, source) if unwrap(p.node) == new.node), None)
    if place is None:
        return None

    def alike(methods: Iterable[Method]) -> Iterator[tuple[str, Expression]]:
        for method in methods:
            places = (
                p for node in descendants(method.node, holder.type) for p in _places(node, method.source)
            )
            yield from (
                (p.position, Expression(method, unwrap(p.node))) for p in places if p.holder == place.holder
            )

    earlier = list(alike(before))
    gone = Counter(found.code for _, found in earlier) - Counter(found.code for _, found in alike(after))
    taken = [found for position, found in earlier if position == place.position and found.code in gone]
    taken = [found for found in taken if found.method.name == new.method.name] or taken
    if len({found.code for found in taken}) > 1:
        taken = [found for found in taken if _surroundings(found) == _surroundings(new)]
    return taken[0] if len({found.code for found in taken}) == 1 else None


def branch_taken(condition: Expression, before: Sequence[Method], after: Sequence[Method]) -> bool | None:
    """For a condition that is new, the outcome with which the method does what it did without it."""
    source, branch = condition.method.source, _holder(condition.node)
    if branch.type not in BRANCHES or unwrap(field(branch, "condition")) != condition.node:
        return None
    body, otherwise = (
        Counter(_statements(branch.child_by_field_name(name), source)) for name in ("body", "alternative")
    )
    was, now = (
        Counter(code for method in methods for code in _statements(method.node, method.source))
        for methods in (before, after)
    )
    added = now - was
    if body and not body & added:
        is_known = any(condition.code in method.source.code(method.node) for method in before)
        return True if not otherwise - added and not is_known else None
    is_addition = not otherwise & added if otherwise else not was - now
    return False if body and not body - added and is_addition else None


def _statements(node: Node | None, source: Source) -> list[str]:
    return [source.code(statement) for statement in descendants(node, *_STATEMENTS)] if node else []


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
    elif kind in BRANCHES:
        body = holder.child_by_field_name("body") or holder
        yield _Place((_statements(body, source) or [source.code(body)])[0], "", field(holder, "condition"))
    elif kind == "foreach_statement":
        yield _Place(source.code(children[1]), "", children[0])
    elif kind in ("return_statement", "match_expression", "switch_statement"):
        yield _Place("", "", children[0])
    elif len(children) == 2:
        # An operator, an assignment, `'key' => value`, `$a[b]` or `$a->b`: each side places the other.
        for side, (own, other) in enumerate((children, children[::-1])):
            yield _Place(operator(holder) + source.code(other), str(side), own)
