"""Picks out the members of a file that can bear on one place in it, from its text and outline alone."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from queuesafe.php.index.mentions import KEYWORDS
from queuesafe.php.index.words import word_offsets
from queuesafe.php.model.declarations import Class
from queuesafe.php.model.library import File
from queuesafe.php.model.parser import Span
from queuesafe.php.model.source import Source, decode, encode, fold
from queuesafe.php.model.types import BUILT_IN

_OWN_MEMBER = re.compile(rb"(?:\$this\s*\??->|self\s*::|static\s*::)\s*([\w\x80-\xff]+)(\s*\()?")
_NAME = rb"[A-Za-z_\\\x80-\xff][\w\\\x80-\xff]*+"
# `new X`, `X::method(`, `X::class`, a type before a variable, a name in a string, and `$this` handed on.
_CLASS_USE = (
    rb"(?i)(?<![\w$>\\])(?:new\s+(?P<built>%s)|(?P<called>%s)(?=\s*::\s*\w+\s*\()" % (_NAME, _NAME)
    + rb"|(?P<other>%s)(?=\s*::\s*class\b|(?:\s*[|&]\s*%s)*\s*&?(?:\.\.\.)?\$))" % (_NAME, _NAME)
    + rb"""|['"](?P<text>\\*\w+\\[\w\\]+)[@'"]|\$this(?=\s*[,)\]])"""
)
_NAME_BYTES = b"abcdefghijklmnopqrstuvwxyz0123456789_\\" + bytes(range(128, 256))
_LONGEST_NAME = 300


def feeding(file: File, offsets: Iterable[int]) -> list[Span]:
    """All that `destinations` can follow to these places: their methods, and the members that those use."""
    source = file.source
    functions = [m.declaration.byte_range for declared in file.classes for m in declared.methods.values()]
    functions += [
        node.byte_range for node in source.root.named_children if node.type == "function_definition"
    ]
    around = (next((span for span in functions if span[0] <= at < span[1]), None) for at in offsets)
    spans = list(dict.fromkeys(span or (0, len(source.content)) for span in around))
    for span in spans:
        spans += [used for used in dict.fromkeys(_used_members(file, span)) if used not in spans]
    return spans


def _used_members(file: File, span: Span) -> Iterator[Span]:
    for name, is_call in set(_OWN_MEMBER.findall(file.source.content, *span)):
        for declared in file.classes:
            if not is_call and (prop := declared.properties.get(decode(name))):
                yield prop.declaration.byte_range
            elif is_call and (method := declared.methods.get(fold(decode(name)))):
                text = file.source.raw(method.declaration).lower()
                if b"return" in text or b"yield" in text:
                    yield method.declaration.byte_range


def named_classes(file: File, spans: Iterable[Span]) -> dict[str, bool]:
    """The classes that some text may refer to, and for each whether it only calls static methods of it."""
    source, found = file.source, dict[str, bool]()
    for start, end in spans:
        around = [
            declared.name
            for declared in file.classes
            if declared.node.start_byte < end and start < declared.node.end_byte
        ]
        for use in re.finditer(_CLASS_USE, source.content[start:end]):
            written, scope = (
                decode(use["built"] or use["called"] or use["other"] or b"self"),
                source.scope_at(start + use.start()),
            )
            is_own = written.lower() in ("self", "static")
            names = around if is_own else [scope.resolve(written)]
            names = [decode(use["text"]).replace("\\\\", "\\").lstrip("\\")] if use["text"] else names
            for name in (
                names
                if is_own or (written.lower() not in BUILT_IN and written.lower() not in KEYWORDS)
                else ()
            ):
                found[name] = found.get(name, True) and bool(use["called"])
    return found


def documented_span(member: Node) -> Span:
    comment = member.prev_named_sibling
    return (comment if comment and comment.type == "comment" else member).start_byte, member.end_byte


def names_class(source: Source, span: Span, name: str) -> bool:
    """Whether some code or docblock has a word that stands for the class, as prose seldom does."""
    text, key = source.lowered, fold(name)
    for word in map(encode, source.spellings(name)):
        for at in word_offsets(text, word, *span):
            before = text[max(0, at - _LONGEST_NAME) : at]
            lead = before.rstrip(_NAME_BYTES)
            written = decode(before[len(lead) :] + word).replace("\\\\", "\\")
            if key in (
                written.lstrip("\\"),
                fold(source.scope_at(at).resolve(written)),
            ) and not lead.endswith((b"->", b"::")):
                return True
    return False


def class_words(declared: Class, span: Span) -> set[str]:
    """Each capitalised or qualified word of some code or docblock, as the class that it would name."""
    words = set(
        re.findall(rb"[A-Z\\](?<![\w$\\].)[\w\\\x80-\xff]*", declared.source.content[span[0] : span[1]])
    )
    return {declared.resolve(decode(word)) for word in words}
