"""Tells from the text around a name whether a file is worth parsing. Each test errs towards yes."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from queuesafe.php.index.words import word_offsets

_ALIAS = re.compile(rb"\s+as\s")
_LONGEST_HEADING = 2000
KEYWORDS = frozenset(
    "return as use public protected private readonly var throw clone yield echo print global new case else "  # noqa: SIM905
    "and or instanceof parent class function fn static final abstract const extends implements".split()
)


class Mention(NamedTuple):
    """A word in a file's lower-case text."""

    path: str
    text: bytes
    word: bytes

    @property
    def spans(self) -> list[tuple[int, int]]:
        return [(at, at + len(self.word)) for at in word_offsets(self.text, self.word)]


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


def within_reach(namespace: list[bytes], word: bytes) -> Callable[[bytes], object]:
    """A file that names a class writes its namespace's last part before it, or is in or imports that one."""
    last, whole, word = map(re.escape, (namespace[-1], b"\\".join(namespace), word))
    return re.compile(rb"%s(?:\\\\?%s|\\\{|\s+as\s|(?<=%s)(?![\w\\]))" % (last, word, whole)).search
