"""What a remedy hands back: edits to bytes, or the reason why it makes none."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.fix.imports import insertions
from queuesafe.php.model.imports import Imports
from queuesafe.php.model.source import Source, decode, encode


class LeftAlone(Exception):
    """The reason why no edit is sure to be right, as the end of a sentence."""


class Edit(NamedTuple):
    source: Source
    start: int
    end: int
    text: str


class Patch(NamedTuple):
    """The whole new content of each file, and what to tell the user about it."""

    files: dict[str, bytes]
    summary: str
    caveats: tuple[str, ...] = ()
    # What the user has to confirm. Empty where the source proves the patch right.
    question: str = ""


def replace(source: Source, node: Node, text: str) -> Edit:
    return Edit(source, node.start_byte, node.end_byte, text)


def append(source: Source, node: Node, text: str) -> Edit:
    return Edit(source, node.end_byte, node.end_byte, text)


def remove(source: Source, node: Node) -> Edit:
    """Takes the space after the node with it."""
    rest = source.content[node.end_byte :]
    return Edit(source, node.start_byte, len(source.content) - len(rest.lstrip()), "")


def applied(edits: Iterable[Edit]) -> dict[str, bytes]:
    """Insertions at one place keep their order, and an edit that is asked for twice is made once."""
    files: dict[str, bytes] = {}
    for source, start, end, text in sorted(_with_imports(edits), key=lambda e: (e.start, e.end))[::-1]:
        if source.unreadable:
            raise LeftAlone(f"{source.path} has code that cannot be parsed")
        content = files.get(source.path, source.content)
        files[source.path] = content[:start] + encode(text) + content[end:]
    return files


def newline(source: Source) -> str:
    return "\r\n" if source.content.partition(b"\n")[0].endswith(b"\r") else "\n"


def _with_imports(edits: Iterable[Edit]) -> Iterator[Edit]:
    blocks: dict[tuple[Source, int], list[Edit]] = {}
    for edit in dict.fromkeys(edits):
        blocks.setdefault((edit.source, edit.source.scope_at(edit.start).start), []).append(edit)
    for (source, start), found in blocks.items():
        scope = source.scope_at(start)
        present = {alias: name for (kind, alias), name in scope.imports.items() if kind == "class"}
        imports = Imports(scope.namespace, present, decode(source.content))
        yield from (edit._replace(text=imports.resolved(edit.text)) for edit in found)
        for at, text in insertions(source, scope, imports.added, newline(source)) if imports.added else ():
            yield Edit(source, at, at, text)
