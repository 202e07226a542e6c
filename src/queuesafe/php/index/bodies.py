"""Finds without parsing the bodies of functions, which an outline can do without."""

import re
from collections.abc import Iterator

from queuesafe.php.index.layout import COMMENT, STRING

# Leaving out a shorter body saves less than it costs to parse it alone later.
SHORTEST = 100
_TO_NEXT_BRACE = rb"""(?s)(?:[^{}'"`/#<]++|%s|%s|[^{}])*+(?:[{}]|\Z)""" % (STRING, COMMENT)
# A constructor is needed for nearly every question about its class.
_HEADING = rb"(?is)function\s+&?\s*(?!__construct\b)\w+\s*\(.*\)(?:\s*:[\s\w\\?|&()]+)?\s*"


def body_spans(content: bytes) -> Iterator[tuple[int, int]]:
    """The inside of each named function. The caller confirms them in the tree."""
    if b"?>" in content.rstrip()[:-2] or b"\n=======" in content:
        return  # HTML has braces of its own, and a merge conflict has to be seen.
    is_heading = re.compile(_HEADING).fullmatch
    depth = start = 0
    for piece in re.finditer(_TO_NEXT_BRACE, content):
        brace = piece.end() - 1
        opens = content[brace] == ord("{")
        if depth:
            depth += 1 if opens else -1
            if not depth and brace - start >= SHORTEST:
                yield start, brace
        elif opens:
            keyword = content.rfind(b"function ", piece.start(), brace)
            if keyword >= 0 and is_heading(content, keyword, brace):
                depth, start = 1, brace + 1
