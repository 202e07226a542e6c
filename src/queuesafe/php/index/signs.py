"""Where text may have a closure, a call, a member or an array's key. Each errs towards yes."""

import re
from collections.abc import Iterable, Iterator

from queuesafe.php.index.layout import COMMENT
from queuesafe.php.index.members import bare_this
from queuesafe.php.index.mentions import Mention, Test, alongside
from queuesafe.php.index.sifting import has_any_of, statement_at
from queuesafe.php.index.words import word_offsets

# A comment may hide whatever follows a name.
_SUBSCRIPTED = rb"->\s*(\w+)[\s)]*[\[/#]"
_QUOTED = rb"""['"\[]([^'"\[\]\n]{0,60})(?=['"\]])"""


def closure_keywords(text: bytes, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Each `function` or `fn` in lower-case text that no name follows."""
    for word in (b"function", b"fn"):
        for at in word_offsets(text, word, start, stop):
            end = at + len(word)
            if not text[end : end + 2].lstrip().isalpha():
                yield at, end


def call_starting_with(text: bytes, at: int) -> int | None:
    """Where the name stands of the call whose first argument starts at a place, if one does."""
    found = re.compile(rb"\w+\s*\(\s*\Z").search(text, max(0, at - 100), at)
    return found.start() if found else None


def calling(*names: str) -> Test:
    """In a file where a bracket, or a comment before one, follows one of these lower-case names."""
    return alongside(*(rb"%s\s*[(/#]" % re.escape(name.encode()) for name in names))


def with_variable(name: str) -> Test:
    """In a file that has this lower-case `$name`."""
    return alongside(rb"%s\b" % re.escape(name.encode()))


# By passing `$this`, or by naming a middleware or a channel.
MAY_GIVE_ITSELF = alongside(rb"\$this\s*[,)]", rb"function\s+(?:middleware|via)\b")


def as_string(mention: Mention) -> bool:
    """At the start of a string, or after a dot in one."""
    return any(mention.text[start - 1] in b"'\"." for start, _ in mention.spans)


def written_as(texts: Iterable[bytes]) -> Test:
    """At the start of one of these."""
    starts = tuple(text.lower() for text in texts)
    return lambda mention: any(mention.text.startswith(starts, at) for at, _ in mention.spans)


def as_member(mention: Mention) -> bool:
    """After `->` or `::`, or in a string."""
    leads = (mention.text[max(0, start - 200) : start].rstrip() for start, _ in mention.spans)
    return as_string(mention) or any(lead.endswith((b"->", b"::", b"*/")) for lead in leads)


def built_words(text: bytes) -> frozenset[bytes]:
    """The short names in each `new X` and `X::dispatch` of lower-case text."""
    built = re.findall(rb"new(?:\s|%s)+(?:\\?\w++\\)*+\\?(\w+)" % COMMENT, text)
    # Read backwards, it starts with a literal, which makes it quick.
    dispatched = re.findall(rb"hctapsid\s*::\s*(\w+)", text[::-1])
    return frozenset([*built, *(word[::-1] for word in dispatched)])


def with_words(*words: str) -> Test:
    """In a file in which some word ends as one of these lower-case ones."""
    return alongside(*(rb"%s\b" % re.escape(word.encode()) for word in words))


def subscripted_properties(text: bytes) -> list[bytes]:
    return re.findall(_SUBSCRIPTED, text)


def possible_keys(text: bytes) -> list[bytes]:
    """Each short text in quotes, or in brackets as in `"$row[name]"`."""
    return re.findall(_QUOTED, text)


def handing_on_itself(calls: Iterable[str]) -> Test:
    """In a file with a statement that has a bare `$this`, and `clone` or one of these calls."""
    names = [b"clone", *(name.encode() for name in calls)]
    return lambda m: any(
        has_any_of(statement_at(m.text, at), names) for at in bare_this(m.text, 0, len(m.text))
    )
