"""Picks out the members of a file that can bear on one place in it, from its text and outline alone."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from queuesafe.php.index.class_names import capitalised_words, class_uses, names_ending_in
from queuesafe.php.index.members import own_members
from queuesafe.php.index.mentions import KEYWORDS
from queuesafe.php.model.declarations import Class
from queuesafe.php.model.library import File
from queuesafe.php.model.parser import Span
from queuesafe.php.model.source import Source, decode, encode, fold
from queuesafe.php.model.types import BUILT_IN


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
    for name, is_call in own_members(file.source.content, *span):
        for declared in file.classes:
            if not is_call and (prop := declared.properties.get(decode(name))):
                yield prop.declaration.byte_range
            method = declared.methods.get(fold(decode(name))) if is_call else None
            if method and file.source.offsets_of(("return", "yield"), method.declaration):
                yield method.declaration.byte_range


def named_classes(file: File, spans: Iterable[Span]) -> dict[str, None]:
    """The classes that some text may refer to."""
    source, found = file.source, dict[str, None]()
    for start, end in spans:
        around = [c.name for c in file.classes if c.node.start_byte < end and start < c.node.end_byte]
        for at, spelling in class_uses(source.content, start, end):
            if (word := decode(spelling).lower()) in ("self", "static"):
                found |= dict.fromkeys(around)
            elif word not in BUILT_IN and word not in KEYWORDS:
                found[source.scope_at(at).resolve(decode(spelling))] = None
    return found


def documented_span(member: Node) -> Span:
    comment = member.prev_named_sibling
    return (comment if comment and comment.type == "comment" else member).start_byte, member.end_byte


def names_class(source: Source, span: Span, name: str) -> bool:
    """Whether some code or docblock has a word that stands for the class, as prose seldom does."""
    found = (
        each
        for word in source.spellings(name)
        for each in names_ending_in(source.lowered, encode(word), *span)
    )
    return any(
        fold(name) in (decode(written).lstrip("\\"), fold(source.scope_at(at).resolve(decode(written))))
        for at, written in found
    )


def class_words(declared: Class, span: Span) -> set[str]:
    """Each capitalised or qualified word of some code or docblock, as the class that it would name."""
    return {declared.resolve(decode(word)) for word in capitalised_words(declared.source.content, *span)}
