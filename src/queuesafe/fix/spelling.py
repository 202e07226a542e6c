"""Spells code from one place so that it means the same in another."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.fix.layout import margin, newline
from queuesafe.fix.patch import LeftAlone
from queuesafe.php.declarations import Class
from queuesafe.php.source import decode, fold
from queuesafe.php.spelling import spell_value
from queuesafe.php.syntax import NAMES, descendants, parts
from queuesafe.php.types import BUILT_IN
from queuesafe.php.values import Value

_CONSTANT_SYNTAX = {
    *("string", "encapsed_string", "string_content", "escape_sequence", "integer", "float", "boolean"),
    *("null", "array_creation_expression", "array_element_initializer", "variadic_unpacking", "comment"),
    *("class_constant_access_expression", "relative_scope", "namespace_name", *NAMES),
    *("binary_expression", "unary_op_expression", "parenthesized_expression", "conditional_expression"),
}  # fmt: skip
_HOLDS_TEXT = ("string", "encapsed_string", "heredoc", "nowdoc")
_NAMES_A_CLASS = ("class_constant_access_expression", "named_type", "object_creation_expression", "attribute")


class Code(NamedTuple):
    """An expression, a type or a comment, and the class in which it is written."""

    node: Node
    owner: Class

    def spelled_in(self, target: Class, indent: str) -> str:
        """For a line of `target` that has this indentation."""
        source, node = self.owner.source, self.node
        content, at = b"", node.start_byte
        for name, spelling in self._names_that_differ(target):
            content += source.content[at : name.start_byte] + spelling.encode("utf-8", "surrogateescape")
            at = name.end_byte
        text = decode(content + source.content[at : node.end_byte])
        # A line break inside a string is part of its value.
        if any(b"\n" in source.raw(string) for string in descendants(node, *_HOLDS_TEXT)):
            return text
        return re.sub(rf"\r?\n(?:{margin(source, node)})?", newline(target.source) + indent, text)

    def _names_that_differ(self, target: Class) -> Iterator[tuple[Node, str]]:
        names = (parts(use)[0] for use in descendants(self.node, *_NAMES_A_CLASS) if parts(use))
        for name in (name for name in names if name.type in (*NAMES, "relative_scope")):
            written = self.owner.source.text(name)
            meant = self.owner.resolve(written)
            if written.lower() not in BUILT_IN and fold(meant) != fold(target.resolve(written)):
                yield name, class_name(meant, target)


def class_name(name: str, within: Class) -> str:
    last = name.rpartition("\\")[2]
    return last if within.resolve(last) == name else f"\\{name}"


def is_constant(code: Code) -> bool:
    """Whether PHP takes the expression as the default of a property."""
    source = code.owner.source

    def allowed(node: Node) -> bool:
        is_late = source.word(node) == "static" and node.type != "string_content"
        return node.type in _CONSTANT_SYNTAX and not is_late and all(map(allowed, node.named_children))

    return allowed(code.node)


def literal(value: Value, within: Class) -> str:
    if not value.exact:
        raise LeftAlone("the value cannot be written as the default of a property")
    return spell_value(value, lambda name: class_name(name, within))
