"""Splits a repository into programs, and opens both sides of each that a change touches."""

import gc
import posixpath
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from queuesafe.change.scope import OwnFiles
from queuesafe.git.objects import Objects
from queuesafe.git.snapshot import Change, Snapshot
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.stubs import stub
from queuesafe.php.index.search import Search
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.composer import Package
from queuesafe.php.model.library import Library, Shared
from queuesafe.settings import Settings


class Program(NamedTuple):
    base: Revision
    head: Revision
    # Its changed files: code, Composer's files, views, fixtures and those that may declare workers.
    paths: list[str]

    @property
    def change(self) -> Change:
        return Change(self.base.codebase.snapshot, self.head.codebase.snapshot, tuple(self.paths))

    @property
    def code_paths(self) -> list[str]:
        return [path for path in self.paths if path.endswith(".php") and not path.endswith(".blade.php")]

    @property
    def deleted_views(self) -> list[str]:
        return [p for p in self.paths if p.endswith(".blade.php") and p not in self.change.head.blobs]

    @property
    def changes_dependencies(self) -> bool:
        return _edits_composer_files(self.paths)

    def sides(self, rollback: bool) -> tuple[Revision, Revision]:
        """The writer and the reader."""
        return (self.head, self.base) if rollback else (self.base, self.head)

    def at(self, commit: str) -> Revision:
        """The same program at another commit. Only the files that differ are unpacked and parsed."""
        codebase, settings = self.base.codebase, self.base.settings
        # What the base and the head hold stays, so the search for an older release's garbage can skip it.
        codebase.library.fact(gc.freeze, gc.freeze)
        # Not the base's reader, which was started while git might still fetch what a partial clone lacks.
        change = codebase.snapshot.change_to(commit, codebase.library.fact(Objects, Objects))
        packages = codebase.packages
        codebase.library.search.include(change)
        if _edits_composer_files(change.paths):
            packages = _packages(change.head, OwnFiles(change, settings), [])
        return Revision(Codebase(change.head, codebase.library, packages, codebase.hidden), settings)


def programs(
    change: Change,
    settings: Settings,
    search: Search,
    paths: list[str],
    folder: str | None,
    shared: Shared | None,
) -> Iterator[Program]:
    """Packages that claim the same namespace, as two apps do `App\\`, cannot be parts of one program."""
    library = Library(search, stub, settings.exhaustive, shared or Shared())
    scope = OwnFiles(change, settings)
    after = _packages(change.head, scope, paths if folder is None else [folder])
    same = not _edits_composer_files(change.paths)
    before = after if same else _packages(change.base, scope, [])
    after = after if same else _without_new_splits(after, before, change.base, scope)
    groups: dict[tuple[str, ...], list[str]] = {}
    for path in paths:
        hidden = _rivals(path, after if path in change.head.blobs else before)
        groups.setdefault(hidden, []).append(path)
    if folder is not None:
        hidden = _rivals(posixpath.join(folder, ""), after)
        groups = {hidden: groups.get(hidden, [])}
    for hidden, group in groups.items():
        base, head = (
            Revision(Codebase(snapshot, library, packages, hidden), settings)
            for snapshot, packages in ((change.base, before), (change.head, after))
        )
        yield Program(base, head, group)


def _edits_composer_files(paths: Iterable[str]) -> bool:
    return any(path.endswith(("composer.json", "composer.lock")) for path in paths)


def _packages(snapshot: Snapshot, scope: OwnFiles, checked: list[str]) -> list[Package]:
    """Deepest first. Only those around a checked path must be readable, so that a repair can pass."""
    roots = [posixpath.dirname(path) for path in snapshot.blobs if scope.is_manifest(path)]
    packages = [
        Package(snapshot, root, strict=any(path.startswith(posixpath.join(root, "")) for path in checked))
        for root in sorted(roots, key=len, reverse=True)
    ]
    return [package for package in packages if not any(_is_stray(package, outer) for outer in packages)]


def _is_stray(package: Package, outer: Package) -> bool:
    """A composer.json among the classes that another one loads, as in app/, starts no second app."""
    loaded = (folder for folders in outer.autoload.prefixes.values() for folder in folders)
    is_among = outer.holds(package.root) and any(f"{package.root}/".startswith(f"{f}/") for f in loaded)
    return is_among and _are_rivals(package, outer)


def _without_new_splits(
    after: list[Package], before: list[Package], base: Snapshot, scope: OwnFiles
) -> list[Package]:
    """One program at the base stays one: a composer.json that would split it counts as it was."""
    earlier = {package.root: package for package in before}

    def splits(package: Package) -> bool:
        was = earlier.get(package.root)
        known = _rivals(posixpath.join(package.root, ""), before) if was else ()
        is_new_rival = any(
            other.root in earlier and other.root not in known and _are_rivals(package, other)
            for other in after
        )
        is_edited = not was or was.manifest != package.manifest
        return is_edited and is_new_rival and any(package.holds(p) and scope.is_code(p) for p in base.blobs)

    return list(filter(None, (earlier.get(p.root) if splits(p) else p for p in after)))


def _rivals(path: str, packages: list[Package]) -> tuple[str, ...]:
    own = next((package for package in packages if package.holds(path)), None)
    return tuple(package.root for package in packages if own and _are_rivals(own, package))


def _are_rivals(one: Package, other: Package) -> bool:
    # A monorepo's root often repeats the namespaces of its packages, for the very same folders.
    return one is not other and any(
        set(folders).isdisjoint(other.autoload.prefixes.get(prefix, folders))
        for prefix, folders in one.autoload.prefixes.items()
        if not prefix.startswith("Database\\")
    )
