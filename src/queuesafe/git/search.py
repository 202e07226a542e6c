"""Finds the files that mention a word, on both sides of a change, without parsing them."""

import os
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from queuesafe import limits
from queuesafe.git.checkout_form import checked_out, converted_paths, refuse_stand_in
from queuesafe.git.objects import unreadable
from queuesafe.git.snapshot import ON_DISK, Change, Snapshot
from queuesafe.git.unpacked import Unpacked

_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyz0123456789_" + bytes(range(128, 256)))
_WORDS_ONLY = bytes(byte if byte in _WORD_BYTES or byte == ord("$") else ord(" ") for byte in range(256))
# About as many scans as cost what building the index does.
_SCANS_BEFORE_INDEX = 10
_BYTES_KEPT = 12 * 1024 * 1024


def word_offsets(text: bytes, word: bytes, start: int = 0, stop: int | None = None) -> Iterator[int]:
    """Where a lower-case word stands alone in lower-case text, other than as a `$variable`."""
    at = text.find(word, start, stop)
    while at >= 0:
        end = at + len(word)
        before = text[at - 1] if at else 0
        if before not in _WORD_BYTES and before != ord("$") and _WORD_BYTES.isdisjoint(text[end : end + 1]):
            yield at
        at = text.find(word, end, stop)


def stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0].lower()


class _Index(NamedTuple):
    # Files by the file names that they mention, which is what most searches ask for.
    by_stem: "dict[bytes, array[int]]"
    # Each file's other words, once each, and where each file's end.
    words: bytearray
    ends: list[int]


class Search:
    def __init__(self, change: Change, wanted: Callable[[str], bool]) -> None:
        self._head = change.head
        self._files = [(path, blob) for path, blob in change.base.blobs.items() if wanted(path)]
        self._files += [
            (p, change.head.blobs[p]) for p in change.paths if p in change.head.blobs and wanted(p)
        ]
        self._unpacked = Unpacked([*dict.fromkeys(blob for _, blob in self._files if blob != ON_DISK)])
        self.paths = dict.fromkeys(path for path, _ in self._files).keys()
        self._holding: dict[bytes, Iterable[int]] = {}
        self._expected = 0

    def close(self) -> None:
        self._unpacked.close()

    @cached_property
    def paths_by_stem(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self.paths:
            paths.setdefault(stem(path), []).append(path)
        return paths

    def expect(self, searches: int) -> None:
        """Says that searches are coming, so that no scan is wasted before the index is worth building."""
        self._expected += searches

    def paths_with(self, word: bytes, snapshot: Snapshot) -> list[str]:
        """The files of a snapshot that have a lower-case word."""
        return [self._files[number][0] for number in self._numbers(word, snapshot)]

    def mentions(
        self, word: bytes, snapshot: Snapshot, among: Callable[[str], bool] | None = None
    ) -> Iterator[tuple[str, bytes, list[int]]]:
        """For each of those files: its path, its lower-case text and the word's offsets."""
        for number in self._numbers(word, snapshot):
            path = self._files[number][0]
            if among is None or among(path):
                text = self._text(number)
                if offsets := [*word_offsets(text, word)]:
                    yield path, text, offsets

    def size(self, path: str, snapshot: Snapshot) -> int:
        return self._unpacked.size(snapshot.blobs.get(path, ""))

    def read(self, path: str, snapshot: Snapshot) -> bytes:
        """From what git has unpacked, if it has finished, which spares a round trip."""
        if path in self._converted or (self._unpacked.is_ready and path in self.paths):
            return self._content(path, snapshot.blobs[path], limits.FILE_BYTES + 1)
        return refuse_stand_in(path, snapshot.read(path) or b"")

    def _numbers(self, word: bytes, snapshot: Snapshot) -> list[int]:
        if word not in self._holding:
            is_indexed = len(self._holding) + self._expected >= _SCANS_BEFORE_INDEX
            is_one_word = _WORD_BYTES.issuperset(word)
            self._holding[word] = self._look_up(word) if is_indexed and is_one_word else self._scan(word)
        files, blobs = self._files, snapshot.blobs
        return [number for number in self._holding[word] if blobs.get(files[number][0]) == files[number][1]]

    def _scan(self, word: bytes) -> list[int]:
        texts = enumerate(self._all_texts())
        return [n for n, text in texts if word in text and next(word_offsets(text, word), None) is not None]

    def _look_up(self, word: bytes) -> Iterable[int]:
        by_stem, words, ends = self._index
        if word in by_stem:
            return by_stem[word]
        found, needle = [], b" %s " % word
        at = words.find(needle)
        while at >= 0:
            found.append(bisect_right(ends, at))
            at = words.find(needle, ends[found[-1]])
        return found

    @cached_property
    def _index(self) -> _Index:
        index = _Index({os.fsencode(name): array("I") for name in self.paths_by_stem}, bytearray(), [])
        stems = set(index.by_stem)
        for number, text in enumerate(self._all_texts()):
            words = set(text.translate(_WORDS_ONLY).replace(b"$", b" $").split())
            named = words & stems
            for word in named:
                index.by_stem[word].append(number)
            index.words.extend(b" %s " % b" ".join(words - named))
            index.ends.append(len(index.words))
        return index

    def _all_texts(self) -> Iterable[bytes]:
        return chain(self._texts, map(self._load, self._files[len(self._texts) :]))

    @cached_property
    def _texts(self) -> list[bytes]:
        """Those that are kept in memory. The rest of a very large project is read again for each scan."""
        texts, room = [], _BYTES_KEPT
        for file in self._files:
            texts.append(self._load(file))
            if (room := room - len(texts[-1])) < 0:
                break
        return texts

    def _text(self, number: int) -> bytes:
        return self._texts[number] if number < len(self._texts) else self._load(self._files[number])

    def _load(self, file: tuple[str, str]) -> bytes:
        return self._content(*file, limits.FILE_BYTES).lower()

    def _content(self, path: str, blob: str, most: int) -> bytes:
        if blob == ON_DISK:
            content = self._head.read(path)
        elif path in self._converted:
            content = checked_out(blob, path, self._converted[path])
        else:
            content = self._unpacked.read(blob, most)
        if content is None:
            raise unreadable(path)
        return refuse_stand_in(path, content[:most])

    @cached_property
    def _converted(self) -> dict[str, str]:
        return converted_paths(list(self.paths), self._head)
