"""Tells from the text alone that an edit is only to layout and comments, as a formatter's is."""

import re

STRING = (
    rb"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|`[^`]*+`"""
    rb"""|<<<[ \t]*['"]?(?P<label>\w+).*?\n[ \t]*(?P=label)\b"""
)
COMMENT = rb"/\*.*?\*/|(?://|#(?!\[))[^\n]*+"
_TOKEN = rb"(?s)(/\*\*.*?\*/)|%s|(%s|[\w$\\\x80-\xff]++|\+\+|--|\S)" % (COMMENT, STRING)


def is_same_code(was: bytes, now: bytes) -> bool:
    return was == now or _tokens(was) == _tokens(now)


def _tokens(code: bytes) -> list[bytes]:
    """Of a docblock only the tags count, since they may say what is stored."""
    found = (token or b"".join(doc.partition(b"@")[2].split()) for doc, token, _ in re.findall(_TOKEN, code))
    return list(filter(None, found))
