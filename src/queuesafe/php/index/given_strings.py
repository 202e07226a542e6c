"""Finds in lower-case text where a call or a property may be given a value. It errs towards yes."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from queuesafe.php.index.words import word_offsets

# A comment may hide whatever follows a name.
_CALLED = re.compile(rb"\s*[(/#]")
_ASSIGNED = re.compile(rb"\s*(?:=(?![=>])|\?\?=|[/#])")
_PLAIN_STRING = re.compile(rb"""\s*[(=]\s*(['"])([^'"$\\]*)\1\s*[);]""")
_DECLARES_PUBLIC = rb"(?:public|var)\b[\w\s?|\\]*$|\*/\s*$"
_LONGEST_LEAD = 100


class GivenString(NamedTuple):
    name: str
    # Where the value is, if it is nothing but a plain string.
    string: slice | None


def given_to_calls(text: bytes, names: Iterable[str]) -> Iterator[GivenString]:
    """A method's declaration counts too."""
    for name in (name for name in names if name.encode() in text):
        ends = (at + len(name) for at in word_offsets(text, name.encode()))
        yield from (_given(text, name, end) for end in ends if _CALLED.match(text, end))


def given_to_properties(text: bytes, names: Iterable[str]) -> Iterator[GivenString]:
    """By `->name = ...`, or as the default of a public property."""
    for name in (name for name in names if name.lower().encode() in text):
        word = name.lower().encode()
        starts = [*word_offsets(text, word)]
        for variable in re.finditer(rb"\$%s\b" % word, text):
            if re.compile(_DECLARES_PUBLIC).search(
                text, max(variable.start() - _LONGEST_LEAD, 0), variable.start()
            ):
                starts.append(variable.start() + 1)
        ends = (at + len(word) for at in starts)
        yield from (_given(text, name, end) for end in ends if _ASSIGNED.match(text, end))


def may_call_on(text: bytes, service: str, methods: Iterable[str]) -> bool:
    """As `Service::method()`, `$service->method()` or `app(ServiceManager::class)->method()`."""
    receiver = rb"""%s(?:manager::class|['"])?[\])]?\s*(?:::|->)\s*""" % service.encode()
    return re.search(receiver + rb"(?:%s)\s*[(/#]" % "|".join(methods).encode(), text) is not None


def has_dotted_key(text: bytes, first: bytes, word: bytes) -> bool:
    """As `first.any.key_with_word`."""
    return re.search(rb"%s\.[\w.]*%s" % (re.escape(first), word), text) is not None


def _given(text: bytes, name: str, end: int) -> GivenString:
    plain = _PLAIN_STRING.match(text, end)
    return GivenString(name, slice(*plain.span(2)) if plain else None)
