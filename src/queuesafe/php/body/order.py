"""Whether one expression of a function can run before another."""

from tree_sitter import Node

from queuesafe.php.body.control import Walk
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import CLOSURES, contains, enclosing


class _Between(Walk[bool]):
    """The state says whether the first expression may have run."""

    def __init__(self, source: Source, function: Node, first: Node, second: Node) -> None:
        super().__init__(source, function, [first.start_byte, second.start_byte])
        self._first, self._second, self.is_reached = first, second, False

    def meet(self, one: bool, other: bool) -> bool:
        return one or other

    def enter(self, node: Node, state: bool) -> bool | None:
        self.is_reached |= state and node == self._second
        return super().enter(node, state or node == self._first)


def may_precede(first: Node, second: Node, source: Source) -> bool:
    """Not from another branch, or one that leaves. A call's arguments run before it."""
    if first.end_byte > second.start_byte:
        return contains(second, first) and first != second and second.type not in CLOSURES
    function = enclosing(second, "method_declaration", "function_definition") or source.root
    walk = _Between(source, function, first, second)
    walk.run(False)
    return walk.is_reached
