"""Finds without parsing what an outline can do without: the bodies of functions, and plain imports."""

import re
from collections.abc import Iterator

from queuesafe.php.index.layout import COMMENT, STRING

# Leaving out a shorter body saves less than it costs to parse it alone later.
SHORTEST = 100
_LONG_ATTRIBUTE = 300
_TO_NEXT_BRACE = rb"""(?s)(?:[^{}'"`/#<]++|%s|%s|[^{}])*+(?:[{}]|\Z)""" % (STRING, COMMENT)
_PLAIN_IMPORTS = (
    rb"(?s)<\?php(?:\s++|/\*.*?\*/|declare\(strict_types=1\);|namespace [\w\\]++;)*+"
    rb"((?:use \w[\w\\]*+;\s++)+)(?=use )"
)
# A constructor is needed for nearly every question about its class.
_HEADING = rb"(?is)function\s+&?\s*(?!__construct\b)\w+\s*\(.*\)(?:\s*:[\s\w\\?|&()]+)?\s*"


def plain_imports(content: bytes) -> tuple[int, int] | None:
    """The run of `use A\\B;` that a file starts with, up to the import that follows it."""
    found = re.match(_PLAIN_IMPORTS, content)
    return found.span(1) if found else None


def body_spans(content: bytes) -> Iterator[list[tuple[int, int]]]:
    """For each named function what can be left out, its body last. The caller confirms them in the tree."""
    if b"?>" in content.rstrip()[:-2] or b"\n=======" in content:
        return  # HTML has braces of its own, and a merge conflict has to be seen.
    is_heading = re.compile(_HEADING).fullmatch
    depth = start = 0
    attributes: list[tuple[int, int]] = []
    for piece in re.finditer(_TO_NEXT_BRACE, content):
        brace = piece.end() - 1
        opens = content[brace] == ord("{")
        if depth:
            depth += 1 if opens else -1
            if not depth and brace - start >= SHORTEST:
                yield [*attributes, (start, brace)]
        elif opens:
            keyword = content.rfind(b"function ", piece.start(), brace)
            if keyword >= 0 and is_heading(content, keyword, brace):
                depth, start = 1, brace + 1
                attributes = _attribute_arguments(content, piece.start(), keyword)


def _attribute_arguments(content: bytes, start: int, end: int) -> list[tuple[int, int]]:
    """Those that describe an API can be longer than the method."""
    at = content.find(b"#[", start, end)
    opening, closing = content.find(b"(", at, end) + 1, content.rfind(b")]", at, end)
    is_long = at >= 0 and closing - opening >= _LONG_ATTRIBUTE and b";" not in content[at:end]
    return [(opening, closing)] if is_long else []
