"""Tells from the text alone that an edit is only to layout and comments, as a formatter's is."""

import re

from queuesafe.git.words import words_in

STRING = (
    rb"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|`[^`]*+`"""
    rb"""|<<<[ \t]*['"]?(?P<label>\w+).*?\n[ \t]*(?P=label)\b"""
)
COMMENT = rb"/\*.*?\*/|(?://|#(?!\[))[^\n]*+"
# Of a docblock only the tags count, since they may say what is stored.
_PIECE = rb"""(?s)((?:[^/#'"`<]++|/(?![/*])|#\[|<(?!<<))*+)"""
_PIECE += rb"(?:/\*\*(?:[^@*]++|\*(?!/))*+(@.*?)?\*/|%s|(%s)|(.|\Z))" % (COMMENT, STRING)
_BLANKS = b" \t\r\n"


def is_same_code(was: bytes, now: bytes) -> bool:
    if was == now:
        return True
    (before, old_strings), (after, new_strings) = _without_comments(was), _without_comments(now)
    return (
        old_strings == new_strings
        and before.translate(None, _BLANKS) == after.translate(None, _BLANKS)
        and words_in(before) == words_in(after)
        and all(before.count(sign) == after.count(sign) for sign in (b"++", b"--"))
    )


def _without_comments(code: bytes) -> tuple[bytes, list[bytes]]:
    """With the strings in it, where a blank counts."""
    pieces = re.findall(_PIECE, code)
    return b" ".join(map(b"".join, pieces)), [string for _, _, string, _, _ in pieces if string]
