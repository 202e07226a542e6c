"""The words by which a file's text may name its classes and their supertypes. It errs towards too many."""

import re

from queuesafe.php.index.words import word_offsets

_COMMENT = rb"/\*.*?\*/|(?://|#)[^\n]*+"
_NAMES = rb"((?:[\w\\,\s\x80-\xff]++|%s)++)" % _COMMENT
_USED = re.compile(rb"(?s)use(?=[\s\\/#])%s[;{]" % _NAMES)
_HEADING = re.compile(rb"(?i)[\n?;](?:php)?[ \t]*+(?:\w+ +)*(?:class|trait|interface|enum)\s[^{;]*+\{")
_WORD = re.compile(rb"([\w\x80-\xff]++)(?!\\)")


def supertype_words(text: bytes) -> frozenset[bytes]:
    """The last part of each name, in lower-case text, with what an alias among them stands for."""
    lists = [
        *re.findall(rb"(?s)extends%s\{" % _NAMES, text),
        *re.findall(rb"(?s)implements%s\{" % _NAMES, text),
    ]
    # Before the first brace, `use` imports.
    lists += _USED.findall(text, text.find(b"{"))
    words = set(_WORD.findall(b" ".join(lists))) - {b"implements"}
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


def function_words(text: bytes) -> frozenset[bytes]:
    """The functions that lower-case text may declare. A method with a modifier is none."""
    unless = b"".join(b"(?<!%s function)" % word for word in (b"public", b"protected", b"private", b"static"))
    return frozenset(
        re.findall(rb"(?s)function%s(?=(?:[\s&]|%s)++([\w\x80-\xff]+))" % (unless, _COMMENT), text)
    )


def namespaces(text: bytes) -> list[bytes]:
    return re.findall(rb"(?s)namespace(?:\s++|%s)++([\w\\\x80-\xff]+)" % _COMMENT, text)


def full_name(text: bytes, word: bytes) -> bytes:
    """What a word stands for. Empty unless the text leaves no doubt."""
    places = [at for at in word_offsets(text, word) if not text.startswith(b"\\", at + len(word))]
    qualified = [
        text[text.rfind(b"\n", 0, at) + 1 : at + len(word) + 1] for at in places if text[at - 1 : at] == b"\\"
    ]
    if len(qualified) == 1 and (imported := re.fullmatch(rb"use \\?([\w\\]+);", qualified[0])):
        return imported[1]
    is_alias = b"as %s" % word in text
    if (
        is_alias
        and not qualified
        and (renamed := re.findall(rb"\nuse \\?([\w\\]+) as %s;" % re.escape(word), text))
    ):
        return b"" if renamed[1:] else renamed[0]
    is_plain = not qualified and b"\\{" not in text and not is_alias
    if is_plain and b"namespace" not in text:
        return word
    if is_plain and (namespace := re.search(rb"namespace\s+([\w\\]+);", text)):
        return namespace[1] + b"\\" + word
    return b""


def may_declare_enum(text: bytes) -> bool:
    return re.search(rb"enum\s*[\w/](?<!enum\w)", text) is not None


def may_declare_property(text: bytes, name: str) -> bool:
    return re.search(rb"\$%s\s*[=;/]" % name.encode(), text) is not None


def first_heading(content: bytes) -> bytes:
    """A file up to the brace that opens its first class. Empty if it has none."""
    found = _HEADING.search(content)
    return content[: found.end()] if found else b""


def has_conflict_marker(content: bytes) -> bool:
    return re.search(rb"(?m)^(?:<{7}|={7}|>{7})(?: |\r?$)", content) is not None
