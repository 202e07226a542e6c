"""Walks back through the releases, and tells in which of them the code that writes a payload differs."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing

from queuesafe.git.history import Release, steps
from queuesafe.history.by_name import may_name_classes
from queuesafe.history.marks import MarkReader
from queuesafe.history.watches import Marks, Version, Watch
from queuesafe.history.window import Window

_FILES_AT_ONCE = 2000
_BUSY_FROM_FILES = 300


# For each file whose watched code is not the base's, its marks.
_Differing = dict[str, dict[Watch, Marks]]
_Step = tuple[Release, str, list[tuple[str, str]]]


class Versions:
    """Reads each version of each file once. A watch that is taken out of `watches` is no longer followed."""

    def __init__(self, window: Window, watches: Collection[Watch]) -> None:
        self._window, self.watches = window, set(watches)
        self._base, self._last = window.change.base.blobs, window.change.base.revision
        self._is_read, self._codebase = may_name_classes(window.change), window.program.base.codebase
        self._differing: dict[str, _Differing] = {self._last: {}}
        self._marks: dict[tuple[str, str], dict[Watch, Marks]] = {}
        self._reader = MarkReader(self._codebase.library, watches)

    def walk(self, releases: Sequence[Release], is_whole: bool) -> Iterator[tuple[Release, set[Watch]]]:
        """Each release, with the watches for which it differs from a release that came before in the walk.

        Unless it `is_whole`, a walk through a busy history follows only the files with known watched code.
        """
        is_busy = not is_whole and len(self._marks) > _BUSY_FROM_FILES
        is_narrow = is_busy or all(watch.paths for watch in self.watches)
        for batch in self._batches(releases, sorted(self._known_paths()) if is_narrow else []):
            unread = dict.fromkeys(file for *_, edits in batch for file in self._unread(edits))
            with closing(self._window.contents([blob for _, blob in unread])) as contents:
                for release, other, edits in batch:
                    for path, blob in self._unread(edits):
                        self._marks[path, blob] = self._reader.read(path, next(contents), self.watches)
                    yield release, self._step(release, other, edits)

    def of(self, release: Release, watch: Watch) -> Version:
        pairs = [
            (self._marks_at(path, self._base.get(path)).get(watch, Marks()), marks.get(watch, Marks()))
            for path, marks in self._differing[release.commit].items()
        ]
        return Version(_only_in((here, at_base) for at_base, here in pairs), _only_in(pairs))

    def _batches(self, releases: Sequence[Release], paths: list[str]) -> Iterator[list[_Step]]:
        """A release is compared with its successor where there is one, since they differ least."""
        pairs, walked = [], set(self._differing)
        for release in releases:
            pairs.append((release.successor if release.successor in walked else self._last, release.commit))
            walked.add(release.commit)
            self._last = release.commit
        batch, size = [], 0
        with closing(steps(pairs, paths)) as found:
            for release, (other, _), edits in zip(releases, pairs, found, strict=True):
                read = [
                    file
                    for file in edits.items()
                    if self._is_read(file[0]) and not self._codebase.hides(file[0])
                ]
                batch.append((release, other, read))
                if (size := size + len(read)) >= _FILES_AT_ONCE:
                    yield batch
                    batch, size = [], 0
        yield batch

    def _known_paths(self) -> set[str]:
        words = {word for watch in self.watches if not watch.paths for word in watch.all_words}
        in_base = map(self._codebase.paths_with, words)
        seen = {path for (path, _), marks in self._marks.items() if marks}
        return seen.union(*in_base, *(watch.paths for watch in self.watches))

    def _unread(self, edits: list[tuple[str, str]]) -> list[tuple[str, str]]:
        """Each edited file as the release has it, and as the base does."""
        files = ((path, blob) for path, edited in edits for blob in (self._base.get(path), edited) if blob)
        return [file for file in dict.fromkeys(files) if file not in self._marks]

    def _marks_at(self, path: str, blob: str | None) -> dict[Watch, Marks]:
        return self._marks[path, blob] if blob else {}

    def _step(self, release: Release, other: str, edits: list[tuple[str, str]]) -> set[Watch]:
        differing, changed = self._differing[other], set[Watch]()
        for path, blob in edits:
            before = differing.get(path, self._marks_at(path, self._base.get(path)))
            here = self._marks_at(path, blob)
            if here != before:
                changed |= {watch for watch, _ in before.items() ^ here.items()}
                differing = differing | {path: here}
        self._differing[release.commit] = differing
        return changed


def _only_in(pairs: Iterable[tuple[Marks, Marks]]) -> Marks:
    """What the first of each pair has and the second lacks."""
    uses, state = set[int](), set[int]()
    for first, second in pairs:
        uses |= first.uses - second.uses
        state |= first.state - second.state
    return Marks(frozenset(uses), frozenset(state))
