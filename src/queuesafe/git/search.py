"""Finds the files that mention a word, on both sides of a change, without parsing them."""

import os
import tempfile
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain
from subprocess import Popen

from queuesafe import limits
from queuesafe.git.objects import fetch_promised, unreadable
from queuesafe.git.run import start
from queuesafe.git.snapshot import ON_DISK, Change, Snapshot

_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyz0123456789_" + bytes(range(128, 256)))
_WORDS_ONLY = bytes(byte if byte in _WORD_BYTES or byte == ord("$") else ord(" ") for byte in range(256))
# About as many scans as cost what building the index does.
_SCANS_BEFORE_INDEX = 16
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


class Search:
    """Starts git at once, so that it unpacks the files while Python is still loading the parser."""

    def __init__(self, change: Change, wanted: Callable[[str], bool]) -> None:
        self._head = change.head
        self._files = [(path, blob) for path, blob in change.base.blobs.items() if wanted(path)]
        self._files += [
            (p, change.head.blobs[p]) for p in change.paths if p in change.head.blobs and wanted(p)
        ]
        self.paths = list(dict.fromkeys(path for path, _ in self._files))
        self._found: dict[bytes, list[tuple[int, list[int]]]] = {}
        self._expected = 0
        # A file, unlike a pipe, lets git finish without anyone reading.
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self._blobs = dict.fromkeys(blob for _, blob in self._files if blob != ON_DISK)
        self._git = self._unpack(self._blobs)

    def _unpack(self, blobs: Iterable[str]) -> Popen[bytes]:
        with tempfile.TemporaryFile() as request:
            request.write("".join(f"{blob}\n" for blob in blobs).encode())
            request.seek(0)
            # A partial clone would otherwise fetch what it lacks one file at a time.
            no_fetch = {"GIT_NO_LAZY_FETCH": "1"}
            return start("cat-file", "--batch", "--buffer", stdin=request, stdout=self._output, env=no_fetch)

    def close(self) -> None:
        with self._git, self._output:
            self._git.kill()

    @cached_property
    def paths_by_stem(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self.paths:
            paths.setdefault(stem(path), []).append(path)
        return paths

    def expect(self, searches: int) -> None:
        """Says that searches are coming, so that no scan is wasted before the index is worth building."""
        self._expected += searches

    def mentions(self, word: bytes, snapshot: Snapshot) -> Iterator[tuple[str, bytes, list[int]]]:
        """For each file of a snapshot that has a lower-case word: its path, lower-case text and offsets."""
        if word not in self._found:
            offsets = ((n, [*word_offsets(self._text(n), word)]) for n in self._holding(word))
            self._found[word] = [(number, found) for number, found in offsets if found]
        for number, found in self._found[word]:
            path, blob = self._files[number]
            if snapshot.blobs.get(path) == blob:
                yield path, self._text(number), found

    def read(self, path: str, snapshot: Snapshot) -> bytes:
        """From what git has unpacked, if it has finished, which spares a round trip."""
        blob = snapshot.blobs[path]
        if self._git.poll() is None or blob not in self._extents:
            return snapshot.read(path) or b""
        return self._unpacked(blob, limits.FILE_BYTES + 1)

    def _holding(self, word: bytes) -> Iterable[int]:
        if len(self._found) + self._expected > _SCANS_BEFORE_INDEX and word in self._index:
            return self._index[word]
        return [number for number, text in enumerate(self._all_texts()) if word in text]

    @cached_property
    def _index(self) -> "dict[bytes, array[int]]":
        """Files by the file names that they mention, which is what nearly every search asks for."""
        index = {os.fsencode(name): array("I") for name in self.paths_by_stem}
        stems = set(index)
        for number, text in enumerate(self._all_texts()):
            for word in stems.intersection(text.translate(_WORDS_ONLY).split()):
                index[word].append(number)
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
        path, blob = file
        if blob == ON_DISK:
            return (self._head.read(path) or b"")[: limits.FILE_BYTES].lower()
        if blob not in self._extents:
            raise unreadable(path)
        return self._unpacked(blob, limits.FILE_BYTES).lower()

    @cached_property
    def _extents(self) -> dict[str, tuple[int, int]]:
        """Where each blob starts in git's output, and its size."""
        extents = self._read_extents()
        if len(extents) < len(self._blobs) and fetch_promised([b for b in self._blobs if b not in extents]):
            self._output.seek(0)
            self._output.truncate()
            self._git = self._unpack(self._blobs)
            extents = self._read_extents()
        return extents

    def _read_extents(self) -> dict[str, tuple[int, int]]:
        self._git.communicate()
        self._output.seek(0)
        extents = {}
        while header := self._output.readline().split():
            if len(header) == 3:
                extents[header[0].decode()] = self._output.tell(), int(header[2])
                self._output.seek(int(header[2]) + 1, os.SEEK_CUR)
        return extents

    def _unpacked(self, blob: str, most: int) -> bytes:
        start, size = self._extents[blob]
        self._output.seek(start)
        return self._output.read(min(size, most))
