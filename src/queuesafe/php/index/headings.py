"""The words by which a file's text may name its classes and their supertypes. It errs towards too many."""

import re
from collections.abc import Iterable

_COMMENT = rb"/\*.*?\*/|(?://|#)[^\n]*+"
_NAMES = rb"((?:[\w\\,\s\x80-\xff]++|%s)++)" % _COMMENT
_USED = re.compile(rb"(?s)use(?=[\s\\/#])%s[;{]" % _NAMES)
_WORD = re.compile(rb"([\w\x80-\xff]++)(?!\\)")


def supertype_words(text: bytes) -> frozenset[bytes]:
    """The last part of each name, in lower-case text, with what an alias among them stands for."""
    lists = [
        *re.findall(rb"(?s)extends%s\{" % _NAMES, text),
        *re.findall(rb"(?s)implements%s\{" % _NAMES, text),
    ]
    # Before the first brace, `use` imports.
    lists += _USED.findall(text, text.find(b"{"))
    words = set(_WORD.findall(b" ".join(lists)))
    for alias in re.finditer(rb"as\s+(\w+)\s*[;,}]", text) if words else ():
        if alias[1] in words:
            words.update(_WORD.findall(text, max(0, alias.start() - 200), alias.start())[-1:])
    return frozenset(words)


def declared_words(text: bytes) -> frozenset[bytes]:
    """The names that lower-case text may declare."""
    after = rb"(?:\s++|/\*.*?\*/)++([\w\x80-\xff]+)"
    return frozenset(
        name
        for word in (b"class", b"trait", b"interface", b"enum")
        for name in re.findall(word + after, text)
    )


def namespaces(text: bytes) -> list[bytes]:
    return re.findall(rb"(?s)namespace(?:\s++|%s)++([\w\\\x80-\xff]+)" % _COMMENT, text)


def may_have_factory(text: bytes, words: Iterable[bytes]) -> bool:
    """Whether a static method in lower-case text says that it returns its own class, or one of these."""
    heading = rb"(?s)static\s+(?:\w+\s+)?function\s((?:%s|[^{;])*+)" % _COMMENT
    returned = (re.sub(_COMMENT, b"", found).rpartition(b")")[2] for found in re.findall(heading, text))
    return not {b"self", b"static", *words}.isdisjoint(_WORD.findall(b" ".join(returned)))
