"""Which versions of the code some releases had, so that one release can answer for all that are like it."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property, partial
from itertools import groupby

from queuesafe.git.history import Release, steps
from queuesafe.history.by_name import may_name_classes
from queuesafe.history.watches import Watch
from queuesafe.history.ways import Functions, Ways
from queuesafe.history.window import Window
from queuesafe.php.index.search import stem
from queuesafe.php.index.sifting import AllLines, functions_of
from queuesafe.php.index.words import Words
from queuesafe.php.model.source import decode, once

# A set of releases, with one bit for each. The lowest is the base.
Releases = int


class PastCode:
    """Git is asked only for the files that a watch needs, and for each version once."""

    def __init__(
        self,
        window: Window,
        releases: Sequence[Release],
        narrowed: Callable[[Watch], Watch] = lambda watch: watch,
        are_far_apart: bool = False,
    ) -> None:
        """Releases that `are_far_apart` differ in most files, so only the watched ones are compared."""
        self.releases, self.narrowed, self._are_far_apart = releases, narrowed, are_far_apart
        self._window, self._codebase = window, window.program.base.codebase
        self._is_read = may_name_classes(window.change)
        # A release is compared with its successor where there is one, since they differ least.
        commits = [window.change.base.revision, *(release.commit for release in releases)]
        places, successors = {commits[0]: 0}, [0]
        for at, release in enumerate(releases):
            successors.append(places.get(release.successor, at))
            places[release.commit] = at + 1
        self._pairs = [(commits[at], commit) for at, commit in zip(successors[1:], commits[1:], strict=True)]
        # For each release, itself and all that are compared by way of it.
        self._behind = [1 << at for at in range(len(commits))]
        for at in range(len(releases), 0, -1):
            self._behind[successors[at]] |= self._behind[at]
        self.all: Releases = self._behind[0]
        # By path and function.
        self._functions: dict[str, dict[bytes, Releases]] = {}
        # For each watch, the releases that have each of its marks.
        self._marks: dict[Watch, set[Releases]] = {}
        self._searched: dict[Hashable, object] = {}
        self._ways = Ways(window.program.base, self._naming)

    def unlike(self, at: int, watch: Watch) -> Releases:
        """The releases that have watched code which one release lacks. The watch must have been read."""
        found = 0
        for having in self._marks[watch]:
            found |= having if not having >> at & 1 else self.all ^ having if watch.minds_absence else 0
        return found

    def read(self, watches: Iterable[Watch]) -> None:
        """It is quicker for many watches at once."""
        fresh = {watch for watch in watches if watch not in self._marks}
        self._marks |= {watch: self._ways.marks(watch.stored) for watch in fresh if watch.stored}
        fresh -= self._marks.keys()
        paths = {watch: self.paths_of(watch) for watch in fresh}
        self._read_functions(path for each in paths.values() for path in each)
        for watch in fresh:
            marks: dict[Hashable, Releases] = {}
            for path in paths[watch]:
                for mark, having in watch.marks_in(self._functions.get(path, {})):
                    marks[path, mark] = marks.get((path, mark), 0) | having
            self._marks[watch] = {*marks.values()}

    def _read_functions(self, paths: Iterable[str]) -> None:
        unread = [path for path in dict.fromkeys(paths) if path not in self._functions]
        if not unread:
            return
        versions = self._versions_among(unread) if self._are_far_apart else self._versions
        for path, blob, content in self._contents((p, blob) for p in unread for blob in versions.get(p, ())):
            known, having = self._functions.setdefault(path, {}), versions[path][blob]
            for function in functions_of(content.lower()):
                known[function] = known.get(function, 0) | having

    def _naming(self, words: set[bytes]) -> dict[bytes, dict[str, Functions]]:
        """In any release, also the files that all of them share."""
        codebase, (paths, index) = self._codebase, self._lines(is_code=True)
        codebase.library.search.expect(len(words))
        past = {word: [paths[number] for number in index.holding(word)] for word in words}
        self._read_functions(path for each in past.values() for path in each)
        shared = {
            word: [p for p in codebase.paths_with(decode(word)) if p not in self._versions] for word in words
        }
        for path in {path for each in shared.values() for path in each} - self._functions.keys():
            self._functions[path] = dict.fromkeys(functions_of(codebase.lowered(path)), self.all)
        return {
            word: {path: self._functions[path] for path in (*past[word], *shared[word])} for word in words
        }

    def paths_of(self, watch: Watch) -> Sequence[str]:
        return (
            once(self._searched, watch, lambda: self._search(watch)) if watch.paths is None else watch.paths
        )

    def _search(self, watch: Watch) -> list[str]:
        if watch.file_name:
            return [path for path in self._versions if path.rpartition("/")[2] == watch.file_name]
        found = []
        for paths, index in map(self._lines, (True, False) if watch.minds_other_files else (True,)):
            numbers = index.holding(watch.word) if watch.word else range(len(paths))
            found += [paths[number] for number in numbers if watch.is_likely(index.text(number))]
        return found

    @cached_property
    def _versions(self) -> dict[str, dict[str, Releases]]:
        return self._versions_among(())

    def _versions_among(self, paths: Iterable[str]) -> dict[str, dict[str, Releases]]:
        """By path and blob, for the files that have more than one version. With no paths, of all."""
        found: dict[str, dict[str, Releases]] = {}
        for edits, behind in zip(steps(self._pairs, paths), self._behind[1:], strict=True):
            for path, later, blob in (edit for edit in edits if self._is_read(edit[0])):
                versions = found.setdefault(path, {later: self.all})
                versions[later] &= ~behind
                versions[blob] = versions.get(blob, 0) | behind
        return found

    def _contents(self, files: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str, bytes]]:
        if not (present := [(path, blob) for path, blob in files if blob]):
            return
        with closing(self._window.contents([blob for _, blob in present])) as contents:
            yield from ((path, blob, next(contents)) for path, blob in present)

    def _lines(self, is_code: bool) -> tuple[list[str], Words]:
        """The files of code, or else the others, that have several versions: each with all their lines."""
        return once(self._searched, is_code, lambda: self._read_lines(is_code))

    def _read_lines(self, is_code: bool) -> tuple[list[str], Words]:
        library, own = self._codebase.library, (p for p in self._versions if not self._codebase.hides(p))
        paths = [path for path in own if library.search.wanted(path) == is_code]
        known = {path: library.fact_about((path, ""), AllLines, AllLines) for path in paths}
        files = ((p, blob) for p in paths for blob in self._versions[p] if blob not in known[p].blobs)
        for path, versions in groupby(self._contents(files), key=lambda version: version[0]):
            known[path].add((blob, content) for _, blob, content in versions)
        return paths, Words(len(paths), lambda number: known[paths[number]].text)


def in_the_window(window: Window) -> PastCode:
    """The rules of one check share it."""
    library = window.program.base.codebase.library
    return library.fact((in_the_window, window), lambda: PastCode(window, window.writers))


def before_the_window(window: Window) -> PastCode:
    """Only a long delay counts there, so a busy history is read just where the code is known to be."""

    def narrowed(watch: Watch) -> Watch:
        is_read_whole = watch.is_decisive or not window.was_busy
        return watch._replace(stored=b"") if is_read_whole else _where_known(window, watch)

    library = window.program.base.codebase.library
    return library.fact((before_the_window, window), lambda: PastCode(window, window.earlier, narrowed))


def back_to_the_first(window: Window, watches: Iterable[Watch]) -> PastCode:
    narrowed = partial(_where_known, window)
    paths = sorted({path for watch in watches for path in narrowed(watch).paths or ()})
    return PastCode(window, window.oldest(paths) if paths else [], narrowed, are_far_apart=True)


def _where_known(window: Window, watch: Watch) -> Watch:
    """In the files that have the watched code at the base or in the window."""
    watch, codebase = watch._replace(stored=b""), window.program.base.codebase
    if watch.paths is not None:
        return watch
    at_base = (p for p in codebase.paths_with(decode(watch.word)) if watch.is_likely(codebase.lowered(p)))
    homes = codebase.library.search.paths_by_stem.get(stem(watch.file_name), ())
    return watch._replace(paths=tuple(sorted({*at_base, *homes, *in_the_window(window).paths_of(watch)})))
