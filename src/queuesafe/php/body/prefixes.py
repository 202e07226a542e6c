"""What the tests on the way to a string say about how it starts."""

from tree_sitter import Node

from queuesafe.php.body.context import Context
from queuesafe.php.body.control import Walk
from queuesafe.php.body.evaluator import Evaluator
from queuesafe.php.model.syntax import CALLS, FUNCTIONS, arguments, enclosing, field, tokens


class _Prefix(Walk[str]):
    """The state is the text that the string is known to start with."""

    def __init__(self, evaluator: Evaluator, node: Node, context: Context) -> None:
        super().__init__(context.source, enclosing(node, *FUNCTIONS) or context.source.root)
        self._evaluator, self._node, self._context = evaluator, node, context
        self.found: str | None = None

    def meet(self, one: str, other: str) -> str:
        return one if one == other else ""

    def undecided(self, condition: Node, state: str) -> tuple[str, str]:
        if condition.type in CALLS and self.source.called(condition) in ("startswith", "str_starts_with"):
            # As in `str($name)->startsWith(...)`.
            wrapper = field(condition, "object")
            is_wrapped = wrapper.type in CALLS and self.source.called(wrapper) in ("str", "of")
            given = [*(arguments(wrapper) if is_wrapped else ()), *arguments(condition)]
            if len(given) == 2 and self._is_the_string(given[0]):
                return self._evaluator.text(given[1], self._context) or state, state
        return state, state

    def after(self, node: Node, state: str) -> str:
        is_assigned = node.type.endswith("assignment_expression") and self._is_the_string(field(node, "left"))
        return "" if is_assigned else state

    def enter(self, node: Node, state: str) -> str | None:
        if node == self._node:
            self.found = self.join(self.found, state)
        return super().enter(node, state)

    def _is_the_string(self, node: Node) -> bool:
        return tokens(node, self.source.content) == tokens(self._node, self.source.content)


def tested_prefix(evaluator: Evaluator, node: Node, context: Context) -> str:
    """Empty unless every path to the expression has passed a test such as `str_starts_with()`."""
    walk = _Prefix(evaluator, node, context)
    walk.run("")
    return walk.found or ""
