"""Finds the files that mention a word, in each revision that a check looks at, without parsing them."""

from collections.abc import Callable, Container, Iterator
from functools import cached_property

from queuesafe import limits
from queuesafe.git.checkout_form import checked_out, converted_paths, refuse_stand_in
from queuesafe.git.objects import unreadable
from queuesafe.git.snapshot import ON_DISK, Change, Snapshot
from queuesafe.git.unpacked import Unpacked
from queuesafe.php.index.words import Words

# Each is a path and a blob.
Files = list[tuple[str, str]]
# The share of a project that may differ from the stock before it is unpacked and indexed afresh.
_MOST_LACKING = 0.1


def stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0].lower()


class _Volume:
    """Files that are unpacked together."""

    def __init__(self, files: Files, head: Snapshot) -> None:
        self.files, self._head = files, head
        self.unpacked = Unpacked([*dict.fromkeys(blob for _, blob in files if blob != ON_DISK)])
        self.words = Words(
            len(files), lambda number: self.content(*files[number])[: limits.FILE_BYTES].lower()
        )

    @cached_property
    def numbers(self) -> dict[tuple[str, str], int]:
        return {file: number for number, file in enumerate(self.files)}

    @cached_property
    def converted(self) -> dict[str, str]:
        return converted_paths([path for path, _ in self.files], self._head)

    def content(self, path: str, blob: str) -> bytes:
        if blob == ON_DISK:
            content = self._head.read(path)
        elif path in self.converted:
            content = checked_out(blob, path, self.converted[path])
        else:
            content = self.unpacked.read(blob, limits.FILE_BYTES + 1)
        if content is None:
            raise unreadable(path)
        return refuse_stand_in(path, content)


class Stock:
    """Keeps a commit's files unpacked and indexed for the commits that follow it."""

    def __init__(self) -> None:
        self._kept: _Volume | None = None

    def volumes(self, files: Files, head: Snapshot) -> list[_Volume]:
        """The one that is kept, and one with the files that it lacks."""
        lacking = [file for file in files if not self._kept or file not in self._kept.numbers]
        if not self._kept or len(lacking) > len(files) * _MOST_LACKING:
            self.close()
            self._kept, lacking = _Volume(files, head), []
        return [self._kept, _Volume(lacking, head)]

    def close(self) -> None:
        if self._kept:
            self._kept.unpacked.close()
            self._kept = None


class Search:
    def __init__(
        self,
        change: Change,
        wanted: Callable[[str], bool],
        is_own: Callable[[str], bool],
        stock: Stock | None = None,
    ) -> None:
        self._head, self.wanted = change.head, wanted
        # Whether a file of any kind is the project's, and not excluded.
        self.is_own = is_own
        files = [(path, blob) for path, blob in change.base.blobs.items() if wanted(path)]
        files += [(p, change.head.blobs[p]) for p in change.paths if p in change.head.blobs and wanted(p)]
        self._paths = dict.fromkeys(path for path, _ in files)
        self.paths = self._paths.keys()
        self._files, self._stock = files, stock
        self._volumes = stock.volumes(files, change.head) if stock else [_Volume(files, change.head)]
        # Those that hold the change's own two sides.
        self._own = self._volumes[:]
        # For a commit that was included, how many of the volumes hold its files.
        self._spread: dict[Snapshot, int] = {}

    def include(self, change: Change) -> None:
        """Adds the files that another commit has in place of the base's, as far as they are not here yet."""
        files = [(p, change.head.blobs[p]) for p in change.paths if p in change.head.blobs and self.wanted(p)]
        if fresh := [file for file in files if not self._volume(*file)]:
            self._volumes.append(_Volume(fresh, self._head))
        self._spread[change.head] = len(self._volumes)
        for path in (path for path, _ in files if path not in self.paths):
            self.paths_by_stem.setdefault(stem(path), []).append(path)
            self._paths[path] = None

    def close(self) -> None:
        for volume in self._volumes[1 if self._stock else 0 :]:
            volume.unpacked.close()
        for snapshot in (self._head, *self._spread):
            snapshot.close()

    @cached_property
    def paths_by_stem(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self.paths:
            paths.setdefault(stem(path), []).append(path)
        return paths

    def expect(self, searches: int) -> None:
        for volume in self._own:
            volume.words.expected += searches

    def paths_with(self, word: bytes, snapshot: Snapshot) -> list[str]:
        """The files of a snapshot that have a lower-case word."""
        return [volume.files[number][0] for volume, number in self._holding(word, snapshot)]

    def texts_with(
        self, word: bytes, snapshot: Snapshot, among: Container[str] | None = None
    ) -> Iterator[tuple[str, bytes]]:
        """For each of those files, its path and its lower-case text."""
        for volume, number in self._holding(word, snapshot):
            path = volume.files[number][0]
            if among is None or path in among:
                yield path, volume.words.text(number)

    def lowered(self, path: str, snapshot: Snapshot) -> bytes:
        blob = snapshot.blobs.get(path, "")
        volume = self._volume(path, blob)
        return volume.words.text(volume.numbers[path, blob]) if volume else b""

    def read(self, path: str, snapshot: Snapshot) -> bytes:
        """From what git has unpacked, if it has finished, which spares a round trip."""
        blob = snapshot.blobs[path]
        volume = self._volume(path, blob)
        if volume and (path in volume.converted or volume.unpacked.is_ready):
            return volume.content(path, blob)
        return refuse_stand_in(path, snapshot.read(path) or b"")

    @cached_property
    def _places(self) -> dict[tuple[str, str], int]:
        return {file: place for place, file in enumerate(self._files)}

    def _volume(self, path: str, blob: str) -> _Volume | None:
        for volume in self._volumes:
            if (path, blob) in volume.numbers:
                return volume
        return None

    def _holding(self, word: bytes, snapshot: Snapshot) -> list[tuple[_Volume, int]]:
        blobs, found = snapshot.blobs, list[tuple[_Volume, int]]()
        for volume in self._volumes[: self._spread.get(snapshot, len(self._own))]:
            files = volume.files
            found += [
                (volume, n) for n in volume.words.holding(word) if blobs.get(files[n][0]) == files[n][1]
            ]
        if self._stock:  # The order decides which example a finding shows, and must not depend on the stock.
            found.sort(key=lambda hit: self._places.get(hit[0].files[hit[1]], len(self._files)))
        return found
