"""Where lower-case text may call one of some methods, or build a class. Each answer errs towards too many."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from queuesafe.php.index.mentions import Mention
from queuesafe.php.index.words import word_offsets

_NEAR = 200


class PossibleCall(NamedTuple):
    text: bytes
    at: int
    name: str

    @property
    def scope(self) -> str | None:
        """What stands before `::`, if it is plainly a static call."""
        before = self._before
        return before[:-2].rstrip().decode("latin-1") if before.endswith(b"::") else None

    @property
    def is_on_variable(self) -> bool:
        return re.fullmatch(rb"\$\w+(?:->\w+)*->", self._before[self._before.rfind(b"$") :]) is not None

    @property
    def first_argument(self) -> Literal["none or text", "new", "other"]:
        given = self.text[self.at + len(self.name) :][:_NEAR].lstrip().removeprefix(b"(").lstrip()
        return (
            "none or text"
            if given.startswith((b"'", b'"', b")"))
            else "new"
            if given[:4] == b"new "
            else "other"
        )

    def may_follow(self, pattern: str) -> bool:
        """Whether its receiver may match. A chain of calls, or a local's value, may start far off."""
        before = self._before
        is_property = self.is_on_variable and before[before.rfind(b"$") :].startswith(b"$this->")
        is_named = re.search(rb"\w::\Z", before) is not None
        text = (
            before[before.rfind(b"$") :]
            if is_property
            else before[-60:]
            if is_named
            else _function_up_to(self.text, self.at)
        )
        return before.endswith((b">", b":", b"/")) and re.search(pattern.encode(), text) is not None

    @property
    def _before(self) -> bytes:
        return self.text[max(0, self.at - _NEAR) : self.at].rstrip()


def possible_calls(text: bytes, names: Iterable[str]) -> Iterator[PossibleCall]:
    # Read backwards, each starts with a bracket or a comment, which is ten times quicker to find.
    backwards = rb"[(/](?<![^/*]/)\s*+(%s)(?![\w$\x80-\xff])" % "|".join(names)[::-1].encode()
    for found in re.finditer(backwards, text[::-1]):
        yield PossibleCall(text, len(text) - found.end(), found[1][::-1].decode())


def classes_called(text: bytes, name: str) -> set[bytes]:
    """The X of each `X::name`."""
    before = (text[max(0, at - 100) : at].rstrip() for at in word_offsets(text, name.encode()))
    return {re.split(rb"\W", head[:-2].rstrip())[-1] for head in before if head.endswith(b"::")}


def possible_builds(mention: Mention, builders: Collection[str], is_own_file: bool) -> list[int]:
    """The places that may be `new X`, or `X::` and one of the builders."""
    text, spans = mention.text, mention.spans
    if any(text[end : end + 9].lstrip().startswith(b"as") for _, end in spans):
        return [0]  # Imported under another name.
    if is_own_file:
        spans = spans + [own.span() for own in re.finditer(rb"self|static", text)]
    return [start for start, end in spans if _may_build(text, start, end, builders)]


def _may_build(text: bytes, start: int, end: int, builders: Collection[str]) -> bool:
    before = text[max(0, start - _NEAR) : start]
    before = (re.sub(rb"[\w\\]+$", b"", before) if before.endswith(b"\\") else before).rstrip()
    after = re.match(rb"\s*::\s*(\w+)", text[end : end + 60])
    return before.endswith((b"new", b"*/")) or bool(after and after[1].decode() in builders)


def _function_up_to(text: bytes, end: int) -> bytes:
    """From the start of the named function around a place, before which no chain of calls can begin."""
    at = end
    while (at := text.rfind(b"function ", 0, at)) >= 0 and not text[at + 9 : at + 10].isalpha():
        pass
    return text[0 if _has_anonymous_class(text) else max(at, 0) : end]


@lru_cache(maxsize=1)
def _has_anonymous_class(text: bytes) -> bool:
    return b"new class" in text


def may_build(text: bytes, word: bytes, builders: Collection[str]) -> bool:
    return any(_may_build(text, at, at + len(word), builders) for at in word_offsets(text, word))
