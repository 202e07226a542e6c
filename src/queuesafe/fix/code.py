"""Spells code from one place so that it means the same in another."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.fix.layout import margin
from queuesafe.fix.patch import LeftAlone, newline
from queuesafe.php.model.declarations import Class
from queuesafe.php.model.imports import imported
from queuesafe.php.model.source import Source, decode, fold
from queuesafe.php.model.spelling import spell_value
from queuesafe.php.model.syntax import NAMES, ancestors, contains, descendants, field, operator, parts
from queuesafe.php.model.types import BUILT_IN
from queuesafe.php.model.values import Value

_CONSTANT_SYNTAX = {
    *("string", "encapsed_string", "string_content", "escape_sequence", "integer", "float", "boolean"),
    *("null", "array_creation_expression", "array_element_initializer", "variadic_unpacking", "comment"),
    *("class_constant_access_expression", "relative_scope", "namespace_name", *NAMES),
    *("binary_expression", "unary_op_expression", "parenthesized_expression", "conditional_expression"),
}  # fmt: skip
_HOLDS_TEXT = ("string", "encapsed_string", "heredoc", "nowdoc")
_NAMES_A_CLASS = (
    *("class_constant_access_expression", "named_type", "object_creation_expression", "attribute"),
    *("scoped_call_expression", "scoped_property_access_expression"),
)


class Code(NamedTuple):
    """An expression, a type or a comment, and the class in which it is written."""

    node: Node
    owner: Class

    def spelled_in(self, target: Class, indent: str, instead: Mapping[Node, str] | None = None) -> str:
        """For a line of `target` that has this indentation. `instead` has other code for some nodes."""
        source, node = self.owner.source, self.node
        text, at = "", node.start_byte
        replaced = {**dict(self._names_that_differ(target)), **(instead or {})}
        for inner in sorted(replaced, key=lambda inner: (inner.start_byte, -inner.end_byte)):
            if inner.start_byte >= at:
                text += decode(source.content[at : inner.start_byte]) + replaced[inner]
                at = inner.end_byte
        text += decode(source.content[at : node.end_byte])
        # A line break inside a string is part of its value.
        if any(b"\n" in source.raw(string) for string in descendants(node, *_HOLDS_TEXT)):
            return text
        return re.sub(rf"\r?\n(?:{margin(source, node)})?", newline(target.source) + indent, text)

    def _names_that_differ(self, target: Class) -> Iterator[tuple[Node, str]]:
        names = [parts(use)[0] for use in descendants(self.node, *_NAMES_A_CLASS) if parts(use)]
        tests = descendants(self.node, "binary_expression")
        names += [field(test, "right") for test in tests if operator(test) == "instanceof"]
        for name in (name for name in names if name.type in (*NAMES, "relative_scope")):
            written = self.owner.source.text(name)
            meant = self.owner.resolve(written)
            if written.lower() not in BUILT_IN and fold(meant) != fold(target.resolve(written)):
                yield name, imported(meant)


def is_constant(code: Code) -> bool:
    """Whether PHP takes the expression as the default of a property."""
    source = code.owner.source

    def allowed(node: Node) -> bool:
        is_late = source.word(node) == "static" and node.type != "string_content"
        return node.type in _CONSTANT_SYNTAX and not is_late and all(map(allowed, node.named_children))

    return allowed(code.node)


def literal(value: Value) -> str:
    if not value.exact:
        raise LeftAlone("the value cannot be written as the default of a property")
    return spell_value(value, imported)


def free_variables(node: Node, source: Source) -> Iterator[Node]:
    """The variables of an expression, but for the parameters of its arrow functions."""
    for variable in descendants(node, "variable_name"):
        functions = (a for a in ancestors(variable) if a.type == "arrow_function" and contains(node, a))
        bound = (v for f in functions for v in descendants(field(f, "parameters"), "variable_name"))
        if source.text(variable) not in map(source.text, bound):
            yield variable
