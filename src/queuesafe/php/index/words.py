"""Which of many texts have a word: by a scan for the first few words, and then by an index."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyz0123456789_" + bytes(range(128, 256)))
_KEPT_BYTES = _WORD_BYTES.union(b"$ABCDEFGHIJKLMNOPQRSTUVWXYZ")
_WORDS_ONLY = bytes(byte if byte in _KEPT_BYTES else ord(" ") for byte in range(256))
# About as many scans as cost what building the index does.
SCANS_BEFORE_INDEX = 10
_BYTES_KEPT = 12 * 1024 * 1024


def word_offsets(text: bytes, word: bytes, start: int = 0, stop: int | None = None) -> Iterator[int]:
    """Where a lower-case word stands alone in lower-case text, other than as a `$variable`."""
    at = text.find(word, start, stop) if word else -1
    while at >= 0:
        end = at + len(word)
        before = text[at - 1] if at else 0
        if before not in _WORD_BYTES and before != ord("$") and _WORD_BYTES.isdisjoint(text[end : end + 1]):
            yield at
        at = text.find(word, end, stop)


def words_in(text: bytes) -> list[bytes]:
    """A variable keeps its `$`."""
    return text.translate(_WORDS_ONLY).replace(b"$", b" $").split()


class Words:
    """`load` gives a text in lower case by its number."""

    def __init__(self, count: int, load: Callable[[int], bytes]) -> None:
        self._count, self._load = count, load
        self._holding: dict[bytes, Sequence[int]] = {}
        # The searches that are known to be coming, so that no scan is wasted before the index is built.
        self.expected = 0

    def holding(self, word: bytes) -> Sequence[int]:
        if word not in self._holding:
            is_indexed = len(self._holding) + self.expected >= SCANS_BEFORE_INDEX
            is_one_word = word and _WORD_BYTES.issuperset(word.removeprefix(b"$"))
            self._holding[word] = (
                self._index.get(word, ()) if is_indexed and is_one_word else self._scan(word)
            )
        return self._holding[word]

    def text(self, number: int) -> bytes:
        return self._kept[number] if number < len(self._kept) else self._load(number)

    def _scan(self, word: bytes) -> list[int]:
        texts = enumerate(self._texts())
        return [n for n, text in texts if word in text and next(word_offsets(text, word), None) is not None]

    @cached_property
    def _index(self) -> dict[bytes, list[int]]:
        index = defaultdict[bytes, list[int]](list)
        for number, text in enumerate(self._texts()):
            for word in set(words_in(text)):
                index[word].append(number)
        return index

    def _texts(self) -> Iterable[bytes]:
        return self._kept if len(self._kept) == self._count else map(self.text, range(self._count))

    @cached_property
    def _kept(self) -> list[bytes]:
        """The rest of a very large project is read again for each scan."""
        texts, room = [], _BYTES_KEPT
        for number in range(self._count):
            texts.append(self._load(number))
            if (room := room - len(texts[-1])) < 0:
                break
        return texts
