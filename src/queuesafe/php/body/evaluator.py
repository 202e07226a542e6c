"""The value of an expression, through constants, locals and helpers that only return something."""

from collections.abc import Callable

from tree_sitter import Node

from queuesafe import limits
from queuesafe.errors import CannotCheck
from queuesafe.php.body.call_values import CallValues
from queuesafe.php.body.context import Context
from queuesafe.php.body.locals import local_value
from queuesafe.php.body.named_values import NamedValues
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.literals import literal, literal_piece
from queuesafe.php.model.operators import (
    binary,
    cast,
    choice,
    concatenated,
    element,
    spread,
    unary,
    with_items,
)
from queuesafe.php.model.source import fold
from queuesafe.php.model.syntax import (
    CALLS,
    NAMES,
    PROPERTY_FETCHES,
    field,
    operator,
    parts,
    tests_of,
    unwrap,
)
from queuesafe.php.model.values import NO_ENTRIES, NULL, Value, unknown

_MAY_BE_KNOWN = ("variable_name", "subscript_expression", *PROPERTY_FETCHES, *CALLS)
_OPERATIONS = ("binary_expression", "unary_op_expression", "conditional_expression", "subscript_expression")


class Evaluator:
    """`framework` says what its own helpers, such as `env()`, return."""

    def __init__(
        self, codebase: Codebase, framework: "Callable[[Evaluator, Node, Context], Value | None]"
    ) -> None:
        self.codebase, self._framework = codebase, framework
        self.named = NamedValues(codebase, self.value)
        self._calls = CallValues(codebase, self.value, self.named)
        # Within one question, the locals and calls that have been worked out. Each may be used many times.
        self._seen: dict[tuple[Node, int], tuple[Value, Context]] = {}
        self._depth = 0

    def value(self, node: Node, context: Context) -> Value:
        """Exact, or else of the kind `unknown`, unless `known` gives another."""
        node = unwrap(node)
        if self._depth >= limits.VALUE_DEPTH:
            if self.named.depth > 1:
                raise CannotCheck(
                    f"{context.source.path} nests constants past the limit of {limits.VALUE_DEPTH} levels."
                )
            return unknown(context.source.code(node))
        self._depth += 1
        try:
            value = literal(node, context.source) or self._compute(node, context)
        finally:
            self._depth -= 1
        if not self._depth:
            self._seen.clear()
        if value is None:
            return unknown(context.source.code(node))
        return unknown(value) if _is_too_large(value) else value

    def text(self, node: Node, context: Context) -> str | None:
        return self.value(node, context).string

    def rounds(self, loop: Node, context: Context) -> list[Context]:
        """The context of each round of a `foreach` over a constant array."""
        subject, target, *_ = parts(loop)
        items = self.value(subject, context)
        names = [context.source.text(name) for name in (parts(target) if target.type == "pair" else [target])]
        bound = (
            zip(names[::-1], pair[::-1], strict=False)
            for pair in (items.items if items.kind == "array" else ())
        )
        return [context._replace(known={**(context.known or {}), **dict(variables)}) for variables in bound]

    def _compute(self, node: Node, context: Context) -> Value | None:
        kind, source = node.type, context.source
        if context.known and kind in _MAY_BE_KNOWN and (known := context.known.get(source.code(node))):
            return known
        if kind == "variable_name" or kind in CALLS:
            return self._once(node, context)
        if kind == "array_creation_expression":
            return with_items(NO_ENTRIES, (i for each in parts(node) for i in self._items(each, context)))
        if kind == "class_constant_access_expression" and len(pair := parts(node)) == 2:
            return self.named.of_class(context.class_named(pair[0]), source.text(pair[1]), context)
        if kind in NAMES:
            return self.named.of_name(node, context)
        if kind in PROPERTY_FETCHES:
            holder = self.value(field(node, "object"), context)
            if holder == NULL and kind.startswith("nullsafe"):
                return NULL
            return self.named.case_property(holder, source.text(field(node, "name")))
        if kind == "encapsed_string":
            return concatenated([literal_piece(p, source) or self.value(p, context) for p in parts(node)])
        if kind == "cast_expression":
            return cast(source.word(field(node, "type")), self.value(field(node, "value"), context))
        if kind == "assignment_expression":
            return self.value(field(node, "right"), context)
        if kind == "match_expression":
            return self._match(node, context)
        if operator(node) == "instanceof":
            return self._is_instance(node, context)
        if kind not in _OPERATIONS:
            return None
        operands = [self.value(operand, context) for operand in parts(node)]
        return _operate(kind, operator(node), operands) or unknown(kind, operator(node), operands)

    def _once(self, node: Node, context: Context) -> Value:
        """A local or a call."""
        if (key := (node, id(context))) not in self._seen:
            self._seen[key] = unknown("cycle"), context
            if node.type == "variable_name":
                found = local_value(context.source.text(node), node, context, self.value)
            else:
                found = self._calls.of_built_in(node, context) or self._framework(self, node, context)
                found = found or self._calls.of_helper(node, context)
            self._seen[key] = found or unknown(context.source.code(node)), context
        return self._seen[key][0]

    def _items(self, item: Node, context: Context) -> list[tuple[Value | None, Value]]:
        *key, last = parts(item) or [item]
        if last.type == "variadic_unpacking":
            return spread(self.value(parts(last)[0], context))
        return [(self.value(key[0], context) if key else None, self.value(last, context))]

    def _match(self, node: Node, context: Context) -> Value | None:
        subject, arms = self.value(field(node, "condition"), context), parts(field(node, "body"))
        tests = [(self.value(test, context), arm) for arm in arms for test in tests_of(arm)]
        if not subject.exact or not all(value.exact for value, _ in tests):
            return None
        chosen = [arm for value, arm in tests if value == subject] + [
            arm for arm in arms if not tests_of(arm)
        ]
        return self.value(parts(chosen[0])[-1], context) if chosen else None

    def _is_instance(self, node: Node, context: Context) -> Value | None:
        value, wanted = self.value(field(node, "left"), context), context.class_named(field(node, "right"))
        if context.runtime and context.source.is_this(field(node, "left")):
            value = Value("instance", context.runtime.name)
        if not value.class_name:
            return None if value.kind in ("unknown", "mixed") else Value("bool", False)
        held, target = self.codebase.shape(value.class_name), self.codebase.shape(wanted)
        if fold(value.class_name) == fold(wanted) or (held and held.is_a(wanted)):
            return Value("bool", True)
        if not (held and target):
            return None
        # A subclass may add any interface. A package's parent may too, but none of the project's.
        is_exact = value.kind != "object" and self.codebase.owns(target.declared)
        is_other = is_exact or (target.declared.kind != "interface" and not target.is_a(held.name))
        return Value("bool", False) if is_other else None


def _operate(kind: str, sign: str, operands: list[Value]) -> Value | None:
    if kind == "unary_op_expression":
        return unary(sign, operands[0]) if operands else None
    if len(operands) < 2:
        return None
    first, last = operands[0], operands[-1]
    if kind == "binary_expression":
        return binary(sign, first, last)
    if kind == "subscript_expression":
        return element(first, last)
    return choice(first, operands[1] if len(operands) == 3 else None, last)


def _is_too_large(value: Value) -> bool:
    size, waiting = 0, [value]
    while waiting and size <= limits.VALUE_SIZE:
        item = waiting.pop().fallback
        size += len(item.text) if item.kind == "string" and item.exact else 0
        inner = [nested for _, nested in item.entries.items] if item.entries else item.pieces[1:]
        size += len(inner)
        waiting += inner
    return size > limits.VALUE_SIZE
