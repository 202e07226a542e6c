"""Which texts are worth parsing, where there is no index of them. Each text is in lower case."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from queuesafe.php.index.mentions import within_reach
from queuesafe.php.index.words import word_offsets, words_in

# About as many words as can be searched for one by one, in the time that splitting a text takes.
_FEW = 12
_IMPORTS = rb"\nuse [^;]*;"
_SCOPE = rb"\n(?:namespace |use |(?:\w+ )*class )[^;{]*"
_METHOD = rb"function (?=\w)"
_COMPUTED_SCOPE = rb"(?:[$>]\w+|[)\]])\s*$"
_COMPUTED_ARGUMENT = rb"%s\s*(\()(?!\s*(?:[\w\\]+::class\s*[,)]|'[\w.]*'\s*[,)]|\)))"


def words_among(text: bytes, words: Collection[bytes]) -> list[bytes]:
    """Those of the words that a text has."""
    if len(words) > _FEW:
        present = set(words_in(text))
        words = [word for word in words if words_in(word)[-1:] == [] or words_in(word)[-1] in present]
    return [word for word in words if next(word_offsets(text, word), None) is not None]


def lines_with(text: bytes, word: bytes) -> Iterator[bytes]:
    for at in word_offsets(text, word):
        yield text[text.rfind(b"\n", 0, at) + 1 : text.find(b"\n", at)].strip()


def statement_at(text: bytes, at: int) -> bytes:
    """From one semicolon to the next."""
    return text[text.rfind(b";", 0, at) + 1 : text.find(b";", at)].strip()


def may_name(text: bytes, name: bytes) -> bool:
    """Whether a text that has a class's short name may mean that class by it."""
    *namespace, word = name.split(b"\\")
    return not namespace or bool(within_reach(namespace, word)(text))


def methods_with(text: bytes, signs: Sequence[bytes]) -> Iterator[tuple[tuple[int, int], str]]:
    """What comes before the first method, and each method that has a sign, with a digest of its meaning.

    The first sign is a class's name. Where an import gives that another name, any method may have it.
    """
    edges = [0, *(found.start() for found in re.finditer(_METHOD, text)), len(text)]
    heading = re.sub(_IMPORTS, lambda found: found[0] if signs[0] in found[0] else b"", text[: edges[1]])
    is_renamed = re.search(re.escape(signs[0]) + rb"\s+as\s", heading)
    scope = re.findall(_SCOPE, heading)
    yield (0, edges[1]), str(hash(heading))
    for start, end in pairwise(edges[1:]):
        if is_renamed or has_any_of(text[start:end], signs):
            yield (start, end), str(hash((text[start:end], *scope)))


def has_word(text: bytes, word: str) -> bool:
    """Also as a variable, or inside a longer word."""
    return word.encode("utf-8", "surrogateescape").lower() in text


def has_any_of(text: bytes, pieces: Collection[bytes]) -> bool:
    return any(piece in text for piece in pieces)


def spells_out(text: bytes, name: bytes) -> bool:
    """Whether it has a class's full name, with the backslashes doubled or not."""
    pattern = rb"\\+".join(map(re.escape, name.split(b"\\")))
    return re.search(pattern + rb"(?![\w\x80-\xff])", text) is not None


def computed_classes(text: bytes, methods: Collection[str], factories: Collection[str]) -> Iterator[int]:
    """A place in each `new $class`, `$class::method()`, and call of a factory with more than a plain name.

    A factory may be two words, for a method and what it is called on.
    """
    yield from (found.end() - 1 for found in re.finditer(rb"new\s*[$(/]", text))
    for found in re.finditer(rb"::\s*(?:%s)" % "|".join(methods).encode(), text):
        if re.search(_COMPUTED_SCOPE, text[max(0, found.start() - 80) : found.start()]):
            yield found.start()
    for factory in factories:
        name = factory.encode().replace(b" ", rb"[\s():>-]+")
        yield from (found.start(1) for found in re.finditer(_COMPUTED_ARGUMENT % name, text))
