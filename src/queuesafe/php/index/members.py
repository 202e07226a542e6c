"""Which members a piece of code may use or write. Each answer errs towards too many."""

import re
from functools import cached_property

from queuesafe.php.index.layout import COMMENT
from queuesafe.php.index.mentions import Test
from queuesafe.php.index.words import word_offsets

_GAP = rb"(?:\s|%s)*+" % COMMENT
_MEMBER = re.compile(rb"""(?s)(?:->|::|\$this%s,%s['"])%s([\w\x80-\xff]+)""" % (_GAP, _GAP, _GAP))
_OWN_MEMBER = re.compile(rb"(?:\$this\s*\??->|self\s*::|static\s*::)\s*([\w\x80-\xff]+)(\s*\()?")
_BARE_THIS = re.compile(rb"\$this\b(?!\s*\??->\s*[\w\x80-\xff])")
_LONGEST_TARGET = 300
# An assignment's sign, perhaps after keys or the rest of a `[...] =`. What cannot be skipped may hide one.
_UP_TO_A_WRITE = re.compile(
    rb"""(?:[\[,\])](?:[^;{=/#'"]++|'[^'\\]*+'|"[^"\\]*+"|=>|==+)*+)?"""
    rb"""(?:[-+*.%|&^?<>]*=(?![=>])|[/#'"]|(?<=\+\+|--)|\+\+|--|\Z)|\[[^\]]*\{"""
)


class MethodText:
    """What the text of a method shows, which spares parsing most bodies."""

    def __init__(self, content: bytes, start: int, end: int) -> None:
        self._content, self._span = content, (start, end)
        # The names that may be members of `$this`, with their offsets.
        self.fetched: dict[str, list[int]] = {}
        for found in _MEMBER.finditer(content, start, end):
            self.fetched.setdefault(found[1].decode("utf-8", "surrogateescape"), []).append(found.start(1))

    @cached_property
    def bare_this(self) -> list[int]:
        return bare_this(self._content, *self._span)

    @cached_property
    def scopes(self) -> set[str]:
        """Which of `parent` and `self` it has."""
        text = self._content[slice(*self._span)].lower()
        return {
            word for word in ("parent", "self") if next(word_offsets(text, word.encode()), None) is not None
        }

    @cached_property
    def written(self) -> set[str]:
        return {
            name
            for name, offsets in self.fetched.items()
            if any(may_be_written(self._content, at, at + len(_encoded(name))) for at in offsets)
        }


def may_be_written(content: bytes, start: int, end: int) -> bool:
    """From the text around a property's name. False only where `classify` would find no write."""
    after = content[end : end + _LONGEST_TARGET].lstrip()
    if after.startswith((b"->", b"?->")):
        return False
    before = content[max(0, start - _LONGEST_TARGET) : start].rpartition(b"$this")[0].rstrip()
    if before.endswith((b"++", b"--", b"/")) or (after.startswith(b")") and before.endswith((b"as", b"=>"))):
        return True
    return _UP_TO_A_WRITE.match(after) is not None


def may_assign_from_outside(name: str) -> Test:
    """In a file that may write the property of some object."""
    fetch = re.compile(rb"(?s)->(?<!\$this->)%s%s\b" % (_GAP, re.escape(_encoded(name).lower())))
    return lambda mention: any(
        may_be_written(mention.text, *found.span()) for found in fetch.finditer(mention.text)
    )


def may_call(name: str) -> Test:
    return lambda mention: _encoded(name).lower() in mention.text


def _encoded(name: str) -> bytes:
    return name.encode("utf-8", "surrogateescape")


def may_touch_object(code: bytes) -> bool:
    """Whether a method may use `$this`, or call one that does."""
    return (
        re.search(rb"(?i)\$this\b|\b(?:self|static|parent)%s::%s\w+%s\(" % (_GAP, _GAP, _GAP), code)
        is not None
    )


def may_name_method(text: bytes, name: str) -> bool:
    """Whether lower-case text has a method's name in a string, or declares one of that name."""
    word = re.escape(_encoded(name).lower())
    return re.search(rb"""['"@]%s['"]|function%s&?%s\b""" % (word, _GAP, word), text) is not None


def own_members(content: bytes, start: int, end: int) -> set[tuple[bytes, bool]]:
    """Each name after `$this->`, `self::` or `static::`, and whether a bracket follows."""
    return {(name, bool(bracket)) for name, bracket in _OWN_MEMBER.findall(content, start, end)}


def bare_this(content: bytes, start: int, end: int) -> list[int]:
    """Each `$this` that no member's name may follow."""
    return [found.start() for found in _BARE_THIS.finditer(content, start, end)]
