"""Code in a form that is equal only where it means the same.

Layout, comments, quotes and the names of locals are gone. Class names are in full, constants are worked out,
and a branch that a constant condition never takes is left out.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.php.body.context import Context
from queuesafe.php.body.evaluator import Evaluator
from queuesafe.php.model.source import Source, fold
from queuesafe.php.model.spelling import spell_value
from queuesafe.php.model.syntax import (
    CALLS,
    METHOD_CALLS,
    NAMES,
    PROPERTY_FETCHES,
    descendants,
    field,
    operator,
    parts,
    unwrap,
)
from queuesafe.php.model.types import BUILT_IN
from queuesafe.php.model.values import Value

Form = tuple["str | Form", ...]
# What to read in a node's place: a value or a word.
Substitutes = Mapping[Node, Value | str]

_MAY_BE_CONSTANT = (
    *("string", "encapsed_string", "integer", "float", "boolean", "null", "array_creation_expression"),
    *("class_constant_access_expression", "binary_expression", "unary_op_expression"),
)
_EFFECTS = (
    *("assignment_expression", "augmented_assignment_expression", "reference_assignment_expression"),
    *("object_creation_expression", "update_expression", "throw_expression", *CALLS),
)
_TESTS = ("isset", "empty", "is_null", "filled", "blank")
_SEE_NAMES_OF_LOCALS = ("compact", "extract", "get_defined_vars")
_TELL_THE_CLASS = ("__class__", "__method__", "__trait__", "__namespace__", "get_called_class", "get_class")
START_WITH_A_CLASS = (
    *("class_constant_access_expression", "named_type", "object_creation_expression", "attribute"),
    *("scoped_call_expression", "scoped_property_access_expression"),
)


class Reading(NamedTuple):
    """How to read the code of one file or class."""

    evaluator: Evaluator
    context: Context
    # The name by which a class goes in the result.
    class_name: Callable[[str], str]
    substitutes: Substitutes
    # Stands for `$this` where the object as a whole is handed on, since its name and properties go with it.
    whole_object: str = ""


def canonical(node: Node, reading: Reading) -> Form:
    return _Writer(node, reading).form(node)


def depends_on_object(node: Node, source: Source) -> bool:
    """Whether the same code may read differently in another class: by `static`, or by `$this` as a whole."""
    words = (word for name in ("static", *_TELL_THE_CLASS) for word in source.nodes_named(name, node))
    return any(word.type != "comment" for word in words) or any(
        map(_is_whole, source.variables("$this", node))
    )


def _is_whole(this: Node) -> bool:
    return (this.parent or this).type not in (*PROPERTY_FETCHES, *METHOD_CALLS, "return_statement")


class _Writer:
    def __init__(self, root: Node, reading: Reading) -> None:
        self._reading, self._source = reading, reading.context.source
        values = {
            self._source.code(node): value
            for node, value in reading.substitutes.items()
            if isinstance(value, Value) and self._is_inside(node, root)
        }
        self._context = reading.context._replace(known=values)
        calls = map(self._source.called, descendants(root, "function_call_expression"))
        self._keeps_names = (
            root.type != "method_declaration"
            or any(descendants(root, "dynamic_variable_name", "global_declaration"))
            or any(name in _SEE_NAMES_OF_LOCALS for name in calls)
        )
        self._locals: dict[str, str] = {}

    def form(self, node: Node) -> Form:
        node = unwrap(node)
        substitute = self._reading.substitutes.get(node)
        if isinstance(substitute, str):
            return (substitute,)
        if value := self._value(node):
            return (spell_value(value, self._reading.class_name),)
        if (chosen := self._operand_chosen(node)) is not None:
            return self.form(chosen)
        if node.type in ("compound_statement", "colon_block", "if_statement"):
            return tuple(self._statements(node))
        if node.type == "variable_name":
            return (self._variable(node),)
        if node.type in NAMES:
            return (self._name(node),)
        if not node.child_count:
            return (self._source.text(node) if node.is_named else self._source.word(node),)
        children = [child for child in node.children if child.type != "comment"]
        if [child.type for child in children[-2:]] in ([",", ")"], [",", "]"], [",", "}"]):
            del children[-2]
        return (node.type, *map(self.form, children))

    def _statements(self, node: Node) -> Iterator[Form]:
        if node.type in ("compound_statement", "colon_block"):
            yield from (form for statement in parts(node) for form in self._statements(statement))
        elif node.type == "if_statement":
            yield from self._branches([node, *node.children_by_field_name("alternative")])
        elif not (node.type == "foreach_statement" and self._value(parts(node)[0]) == Value("array", ())):
            yield self.form(node)

    def _branches(self, clauses: list[Node]) -> Iterator[Form]:
        if not clauses:
            return
        condition, body = clauses[0].child_by_field_name("condition"), field(clauses[0], "body")
        taken = self._truth(condition) if condition else True
        if condition and taken is None:
            test = self._condition(condition)
            yield "if", test, tuple(self._statements(body)), tuple(self._branches(clauses[1:]))
        else:
            yield from self._statements(body) if taken else self._branches(clauses[1:])

    def _condition(self, node: Node) -> Form:
        """Only its truth counts, so `$a && true` is `$a`."""
        node = unwrap(node)
        sign = {"and": "&&", "or": "||"}.get(operator(node), operator(node))
        if sign not in ("&&", "||"):
            return self.form(node)
        sides = [side for side in parts(node) if self._truth(side) != (sign == "&&")]
        return self._condition(sides[0]) if len(sides) == 1 else (sign, *map(self._condition, sides))

    def _truth(self, node: Node) -> bool | None:
        node = unwrap(node)
        if operator(node) not in ("&&", "and", "||", "or"):
            value = self._value(node)
            return value.truth if value else None
        (left, right), decisive = parts(node), operator(node) in ("||", "or")
        first, second = self._truth(left), self._truth(right)
        if first is not None:
            return decisive if first == decisive else second
        return decisive if second == decisive and not self._has_effects(left) else None

    def _operand_chosen(self, node: Node) -> Node | None:
        """What is left of `??`, `?:` or `? :` once its first operand is known."""
        if operator(node) == "??" and (value := self._value(field(node, "left"))):
            return field(node, "right" if value.kind == "null" else "left")
        if node.type == "conditional_expression" and (truth := self._truth(parts(node)[0])) is not None:
            return parts(node)[-2 if truth else -1]
        return None

    def _value(self, node: Node) -> Value | None:
        node = unwrap(node)
        if isinstance(substitute := self._reading.substitutes.get(node), Value):
            return substitute
        is_test = node.type == "function_call_expression"
        if not (is_test or node.type in _MAY_BE_CONSTANT) or self._has_effects(node):
            return None
        if any(map(self._names_another_class, descendants(node, "class_constant_access_expression"))):
            return None
        value = self._reading.evaluator.value(node, self._context)
        return value if value.exact else None

    def _names_another_class(self, constant: Node) -> bool:
        """`Other::class` follows that class through a rename. A class's own name is a plain value."""
        name, word = parts(constant)[0], self._source.word(parts(constant)[-1])
        host = self._context.host
        return word == "class" and not (host and self._context.class_named(name) == host.name)

    def _has_effects(self, node: Node) -> bool:
        return any(
            inner.type != "function_call_expression" or self._source.called(inner) not in _TESTS
            for inner in descendants(node, *_EFFECTS)
        )

    def _variable(self, node: Node) -> str:
        name, holder = self._source.text(node), node.parent or node
        if name == "$this":
            return f"$this {self._reading.whole_object}" if _is_whole(node) else name
        if self._keeps_names or name.startswith("$_") or holder.type == "scoped_property_access_expression":
            return name
        is_property = holder.type == "property_promotion_parameter"
        return self._locals.setdefault(name, name if is_property else f"${len(self._locals)}")

    def _name(self, node: Node) -> str:
        text, holder, scope = self._source.text(node), node.parent or node, self._source.scope(node)
        word = fold(text).lstrip("\\")
        if word in _TELL_THE_CLASS:
            return f"{word} {self._reading.whole_object}"
        if word in ("__dir__", "__file__"):
            return f"{word} {self._source.path}"
        is_first = parts(holder)[0] == node
        is_class = (holder.type in START_WITH_A_CLASS and is_first) or operator(holder) == "instanceof"
        if is_class and word not in (*BUILT_IN, "self", "static", "parent"):
            return self._reading.class_name(scope.resolve(text))
        if holder.type == "function_call_expression":
            return scope.imports.get(("function", word), word)
        return scope.imports.get(("const", word), text)

    def _is_inside(self, node: Node, root: Node) -> bool:
        return root.descendant_for_byte_range(*node.byte_range) == node
