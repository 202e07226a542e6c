"""The classes that some code or a docblock may name, as they are written there."""

import re
from collections.abc import Iterator

from queuesafe.php.index.words import word_offsets

_NAME = rb"[A-Za-z_\\\x80-\xff][\w\\\x80-\xff]*+"
# `new X`, `X::method(`, `X::class`, a type before a variable, a name in a string, and `$this` handed on.
_CLASS_USE = (
    rb"(?i)(?<![\w$>\\])(?:new\s+(?P<built>%s)|(?P<called>%s)(?=\s*::\s*\w+\s*\()" % (_NAME, _NAME)
    + rb"|(?P<other>%s)(?=\s*::\s*class\b|(?:\s*[|&]\s*%s)*\s*&?(?:\.\.\.)?\$))" % (_NAME, _NAME)
    + rb"""|['"](?P<text>\\*\w+\\[\w\\]+)[@'"]|\$this(?=\s*[,)\]])"""
)
_NAME_BYTES = b"abcdefghijklmnopqrstuvwxyz0123456789_\\" + bytes(range(128, 256))
_LONGEST_NAME = 300


def class_uses(content: bytes, start: int, end: int) -> Iterator[tuple[int, bytes]]:
    """Each with its place. `$this` is `self`, and a name in a string starts with a backslash."""
    for use in re.compile(_CLASS_USE).finditer(content, start, end):
        in_string = use["text"] and b"\\" + use["text"].replace(b"\\\\", b"\\").lstrip(b"\\")
        yield use.start(), in_string or use["built"] or use["called"] or use["other"] or b"self"


def names_ending_in(text: bytes, word: bytes, start: int, end: int) -> Iterator[tuple[int, bytes]]:
    """In lower-case text, each name with its namespace, unless it is a member's."""
    for at in word_offsets(text, word, start, end):
        before = text[max(0, at - _LONGEST_NAME) : at]
        lead = before.rstrip(_NAME_BYTES)
        if not lead.endswith((b"->", b"::")):
            yield at, (before[len(lead) :] + word).replace(b"\\\\", b"\\")


def capitalised_words(content: bytes, start: int, end: int) -> set[bytes]:
    """And the qualified ones."""
    return set(re.findall(rb"[A-Z\\](?<![\w$\\].)[\w\\\x80-\xff]*", content[start:end]))


def name_parts(name: str) -> list[str]:
    """`sendHTTPReport` and `send_http_report` give send, http and report."""
    return [word.lower() for word in re.findall(r"[A-Z]?[^\WA-Z_]+|[A-Z]+(?![a-z])", name)]
