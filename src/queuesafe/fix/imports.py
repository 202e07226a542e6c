"""Adds `use` statements to a file, each at its place in the alphabet."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.php.model.imports import import_order, use_statements
from queuesafe.php.model.source import Scope, Source, decode
from queuesafe.php.model.syntax import NAMES, part, parts


def insertions(source: Source, scope: Scope, names: list[str], newline: str) -> Iterator[tuple[int, str]]:
    """Each offset with the text to put there."""
    statements = _statements(source, scope)
    uses = [node for node in statements if node.type == "namespace_use_declaration"]
    of_classes = [use for use in uses if source.word(use).split()[1] not in ("function", "const")]
    for name in sorted(names, key=import_order):
        later = (use for use in of_classes if import_order(_first_name(source, use)) > import_order(name))
        if following := next(later, None):
            yield following.start_byte, f"use {name};{newline}{_margin(source, following)}"
        elif of_classes:
            end = source.content.find(newline.encode(), of_classes[-1].end_byte)
            is_alone = not source.content[of_classes[-1].end_byte : end].strip().partition(b"//")[0]
            at = end if is_alone and end > 0 else of_classes[-1].end_byte
            yield at, f"{newline}{_margin(source, of_classes[-1])}use {name};"
    if not of_classes:
        first = next(n for n in statements if n.type not in ("php_tag", "declare_statement", "text"))
        while (above := first.prev_named_sibling) and _is_comment_on(source, above, first):
            first = above
        line_start = newline + _margin(source, first)
        yield first.start_byte, line_start.join(use_statements(names)) + newline + line_start


def _statements(source: Source, scope: Scope) -> list[Node]:
    top = parts(Source(source.path, source.content).root)
    opening = next((n for n in top if n.type == "namespace_definition" and n.start_byte == scope.start), None)
    if opening and (body := opening.child_by_field_name("body")):
        return parts(body)
    return [node for node in top if node != opening and source.scope(node).start == scope.start]


def _first_name(source: Source, use: Node) -> str:
    name = part(parts(use)[0], *NAMES) if parts(use)[0].type == "namespace_use_clause" else parts(use)[0]
    return source.text(name or use).lstrip("\\")


def _margin(source: Source, node: Node) -> str:
    before = source.content[source.content.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte]
    return "" if before.strip() else decode(before)


def _is_comment_on(source: Source, above: Node, node: Node) -> bool:
    return above.type == "comment" and source.content.count(b"\n", above.end_byte, node.start_byte) <= 1
