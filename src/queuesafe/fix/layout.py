"""Puts new code into a file in that file's own indentation and line ends.

New code is a list of lines, in which each leading tab stands for one level.
"""

from collections.abc import Sequence

from tree_sitter import Node

from queuesafe.fix.patch import Edit, newline
from queuesafe.php.model.declarations import Class, Method
from queuesafe.php.model.source import Source, decode
from queuesafe.php.model.syntax import field, parts


def margin(source: Source, node: Node) -> str:
    """The indentation of the line on which a node starts."""
    before = _before_on_line(source, node)
    return decode(before[: len(before) - len(before.lstrip())])


def inner_margin(source: Source, block: Node) -> str:
    """The indentation of what stands between a pair of braces."""
    first = next((node for node in parts(block) if not _before_on_line(source, node).strip()), None)
    return margin(source, first) if first else margin(source, block.parent or block) + _level(source)


def laid_out(source: Source, lines: Sequence[str], indent: str = "") -> str:
    def indented(line: str) -> str:
        code = line.lstrip("\t")
        return indent + _level(source) * (len(line) - len(code)) + code if code else ""

    return newline(source).join(map(indented, lines))


def when(condition: str, lines: Sequence[str]) -> list[str]:
    return [f"if ({condition}) {{", *(f"\t{line}" for line in lines), "}"]


def block(head: str, lines: Sequence[str]) -> list[str]:
    return [head, "{", *(f"\t{line}" for line in lines), "}"]


def add_member(declared: Class, lines: Sequence[str], after: Method | None = None) -> Edit:
    """By default, below the traits, constants and properties that open the class."""
    body = field(declared.node, "body")
    anchor = body.children[0]
    for member in parts(body):
        if member.type == "method_declaration":
            break
        anchor = member
    return add_to_block(declared.source, after.node if after else anchor, lines, spaced=True)


def add_statements(method: Method, position: int, lines: Sequence[str], spaced: bool = False) -> list[Edit]:
    """So that `position` statements of the method come before them."""
    source, body = method.source, field(method.node, "body")
    edits = [add_to_block(source, [body.children[0], *parts(body)][position], lines, spaced)]
    head = body.prev_sibling
    if head and head.type != "comment" and field(method.node, "name").start_point.row == body.end_point.row:
        # The method is no longer a single line, so its brace gets a line of its own.
        edits.append(
            Edit(source, head.end_byte, body.start_byte, newline(source) + margin(source, method.node))
        )
    return edits


def add_to_block(source: Source, anchor: Node, lines: Sequence[str], spaced: bool = False) -> Edit:
    """After an opening brace or an item, and after any comment on that line. `spaced` adds an empty line."""
    container, is_first, end_of_line = anchor.parent or anchor, anchor.type == "{", newline(source)
    following = anchor.next_sibling
    while following and following.type == "comment" and following.start_point.row == anchor.end_point.row:
        anchor, following = following, following.next_sibling
    indent, is_last = inner_margin(source, container), following is None or following.type == "}"
    text = end_of_line * (1 + (spaced and not is_first)) + laid_out(source, lines, indent)
    text += end_of_line if spaced and is_first and not is_last else ""
    start = anchor.start_byte + len(source.raw(anchor).rstrip(b"\r"))
    if following and following.start_point.row == anchor.end_point.row:
        next_indent = margin(source, container.parent or container) if is_last else indent
        return Edit(source, start, following.start_byte, text + end_of_line + next_indent)
    return Edit(source, start, start, text)


def _before_on_line(source: Source, node: Node) -> bytes:
    return source.content[source.content.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte]


def _level(source: Source) -> str:
    members = (parts(node.child_by_field_name("body")) for node in source.declarations)
    return next(filter(None, (margin(source, node) for found in members for node in found)), "    ")
