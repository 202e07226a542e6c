"""The words by which a file's text may name parents, interfaces and traits. It errs towards too many."""

import re

_NAMES = rb"((?:[\w\\,\s\x80-\xff]++|/\*.*?\*/|(?://|#)[^\n]*+)++)"
_WORD = re.compile(rb"([\w\x80-\xff]++)(?!\\)")


def supertype_words(text: bytes) -> frozenset[bytes]:
    """The last part of each name, in lower-case text, with what an alias among them stands for."""
    lists = [
        *re.findall(rb"(?s)extends%s\{" % _NAMES, text),
        *re.findall(rb"(?s)implements%s\{" % _NAMES, text),
    ]
    # Before the first brace, `use` imports.
    lists += re.findall(rb"(?s)use%s[;{]" % _NAMES, text[text.find(b"{") :])
    words = set(_WORD.findall(b" ".join(lists)))
    for alias in re.finditer(rb"as\s+(\w+)\s*[;,}]", text) if words else ():
        if alias[1] in words:
            words.update(_WORD.findall(text, max(0, alias.start() - 200), alias.start())[-1:])
    return frozenset(words)
