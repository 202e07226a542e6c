"""Tells from the text alone that an edit is only to layout, style and comments, as a formatter's is."""

import re

from queuesafe.php.index.words import words_in

STRING = (
    rb"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|`[^`]*+`"""
    rb"""|<<<[ \t]*['"]?(?P<label>\w+).*?\n[ \t]*(?P=label)\b"""
)
COMMENT = rb"/\*.*?\*/|(?://|#(?!\[))[^\n]*+"
# Some code, and the comment or string after it. Of a docblock the tags count: they may say what is stored.
_PIECE = (
    rb"""(?s)((?:[^/#'"`<]++|/(?![/*])|#\[|<(?!<<))*+)"""
    rb"(?:/\*\*(?:[^@*]++|\*(?!/))*+(@.*?)?\*/|%s|(%s)|(.|\Z))" % (COMMENT, STRING)
)
# What PHP does the same without: the first group stays.
_OPTIONAL = (
    rb",(\s*[)\]])",
    rb"(new\s+[\w\\]+)\s*\(\s*\)",
    rb"public\s+((?:static\s+)?function\s|const\s)",
)
# Not around an `if`, which would then take the next `else`.
_BRACES_AROUND_ONE = rb"\{((?:[^{};i]++|i(?!f\b))++;)\s*\}"
_BLANKS = b" \t\r\n"


def is_same_code(was: bytes, now: bytes) -> bool:
    if was == now:
        return True
    (before, old_literals), (after, new_literals) = _taken_apart(was), _taken_apart(now)
    return old_literals == new_literals and (
        _has_same_tokens(before, after) or _has_same_tokens(_plainest(before), _plainest(after))
    )


def _taken_apart(text: bytes) -> tuple[bytes, list[bytes]]:
    """The code, with a mark in the place of each string and docblock; and those."""
    pieces = re.findall(_PIECE, text)
    marked = (code + (b"'" if string else b"@" if tags else other) for code, tags, string, _, other in pieces)
    literals = [string or tags.translate(None, _BLANKS) for _, tags, string, _, _ in pieces if string or tags]
    return b" ".join(marked), literals


def _has_same_tokens(was: bytes, now: bytes) -> bool:
    return (
        was.translate(None, _BLANKS) == now.translate(None, _BLANKS)
        and words_in(was) == words_in(now)
        and all(was.count(sign) == now.count(sign) for sign in (b"++", b"--"))
    )


def _plainest(code: bytes) -> bytes:
    for pattern in (*_OPTIONAL, _BRACES_AROUND_ONE, _BRACES_AROUND_ONE):
        code = b" ".join(re.split(pattern, code))
    return code
