"""Tells from the text around a name whether a file is worth parsing. Each test errs towards yes."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from queuesafe.git.words import word_offsets

_ALIAS = re.compile(rb"\s+as\s")
_IMPORT_END = re.compile(rb"\s*;")
_STATIC_MEMBER = re.compile(rb"\s*::\s*(?!class\b)")
_HEADING = re.compile(rb"(?:\w+ )*(?:class|interface|enum) [\w\\, ]*")
_LONGEST_HEADING = 2000


class Mention(NamedTuple):
    """A file's lower-case text, and where a word starts and ends in it."""

    path: str
    text: bytes
    spans: list[tuple[int, int]]


Test = Callable[[Mention], bool]


def anywhere(mention: Mention) -> bool:
    return True


def alongside(*patterns: bytes) -> Test:
    """In a file that one of these matches. Each should start with a literal, which makes it quick."""
    return lambda mention: has_any(mention.text, patterns)


@lru_cache(maxsize=1 << 14)
def has_any(text: bytes, patterns: tuple[bytes, ...]) -> bool:
    return any(re.search(pattern, text) for pattern in patterns)


def preceded_by(*keywords: bytes) -> Test:
    """In a statement that has one of these before it, or imported under another name."""

    def test(mention: Mention) -> bool:
        text = mention.text
        for start, end in mention.spans:
            floor = max(0, start - _LONGEST_HEADING)
            statement = text[
                max(text.rfind(b";\n", floor, start), text.rfind(b"{\n", floor, start), floor) : start
            ]
            if any(keyword in statement for keyword in keywords) or _ALIAS.match(text, end):
                return True
        return False

    return test


def as_declaration(mention: Mention) -> bool:
    before = (mention.text[max(0, start - 80) : start].rstrip() for start, _ in mention.spans)
    return any(text.endswith((b"class", b"trait", b"interface", b"enum", b"*/")) for text in before)


def as_value(mention: Mention) -> bool:
    """More than an import, a class's heading, a static call or a constant."""
    text = mention.text
    for start, end in mention.spans:
        line = text.rfind(b"\n", 0, start) + 1
        is_import = text.startswith(b"use ", line) and _IMPORT_END.match(text, end)
        if not (is_import or _HEADING.fullmatch(text, line, start) or _STATIC_MEMBER.match(text, end)):
            return True
    return False


def within_reach(mention: Mention, namespace: bytes) -> bool:
    """However a file names a class, it writes the last part of the class's namespace: before it, or alone."""
    text = mention.text
    if any(text.endswith((namespace + b"\\", namespace + b"\\\\"), 0, start) for start, _ in mention.spans):
        return True
    ends = (at + len(namespace) for at in word_offsets(text, namespace))
    return any(not text.startswith(b"\\", end) or text.startswith(b"\\{", end) for end in ends)
