"""Spells code from one place so that it means the same in another."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.fix.layout import margin
from queuesafe.fix.patch import LeftAlone, newline
from queuesafe.php.body.canonical import START_WITH_A_CLASS
from queuesafe.php.model.declarations import Class
from queuesafe.php.model.imports import imported
from queuesafe.php.model.source import decode, fold
from queuesafe.php.model.spelling import spell_value
from queuesafe.php.model.syntax import NAMES, descendants, parts
from queuesafe.php.model.types import BUILT_IN
from queuesafe.php.model.values import Value

_CONSTANT_SYNTAX = {
    *("string", "encapsed_string", "string_content", "escape_sequence", "integer", "float", "boolean"),
    *("null", "array_creation_expression", "array_element_initializer", "variadic_unpacking", "comment"),
    *("class_constant_access_expression", "relative_scope", "namespace_name", *NAMES),
    *("binary_expression", "unary_op_expression", "parenthesized_expression", "conditional_expression"),
}  # fmt: skip
_HOLDS_TEXT = ("string", "encapsed_string", "heredoc", "nowdoc")


class Code(NamedTuple):
    """An expression, a type or a comment, and the class in which it is written."""

    node: Node
    owner: Class

    @property
    def depends_on_class(self) -> bool:
        """Whether it has `self`, `parent` or a constant such as `__CLASS__`."""
        words = map(self.owner.source.word, descendants(self.node, "name", "relative_scope"))
        return any(word in ("self", "parent") or word.startswith("__") for word in words)

    def spelled_in(self, target: Class, indent: str) -> str:
        """For a line of `target` that has this indentation."""
        source, node = self.owner.source, self.node
        text, at = "", node.start_byte
        for name, spelling in self._names_that_differ(target):
            text += decode(source.content[at : name.start_byte]) + spelling
            at = name.end_byte
        text += decode(source.content[at : node.end_byte])
        # A line break inside a string is part of its value.
        if any(text.start_point.row < text.end_point.row for text in descendants(node, *_HOLDS_TEXT)):
            return text
        first, *rest = (line.removesuffix("\r") for line in text.split("\n"))
        lines = (indent + line.removeprefix(margin(source, node)) for line in rest)
        return newline(target.source).join([first, *lines])

    def _names_that_differ(self, target: Class) -> Iterator[tuple[Node, str]]:
        names = [parts(use)[0] for use in descendants(self.node, *START_WITH_A_CLASS) if parts(use)]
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
