"""Walks back through the releases, and tells in which of them the code that writes a payload differs."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.git.history import Release, steps
from queuesafe.git.objects import Objects
from queuesafe.git.snapshot import Snapshot
from queuesafe.history.by_name import builds_by_name, may_build_by_name, may_name_classes
from queuesafe.history.window import Watch, Window
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.body.destinations import destinations, receiver_text
from queuesafe.php.body.references import Reference, class_at, references
from queuesafe.php.index.old_texts import has_any_of, has_word, lines_with, words_among
from queuesafe.php.model.declarations import Class, read_classes
from queuesafe.php.model.library import File
from queuesafe.php.model.source import Source, encode, fold, short
from queuesafe.php.model.syntax import CALLS, CLOSURES, descendants, enclosing, field, parts

_MEMBERS = ("method_declaration", "function_definition", "property_declaration", "const_declaration")
_DELAYS = (b"delay", b"later")
_FILES_AT_ONCE = 2000


class Marks(NamedTuple):
    """Hashes of pieces of code."""

    # What decides whether, where and for how long it is queued.
    uses: frozenset[int] = frozenset()
    # What decides only what is in it.
    state: frozenset[int] = frozenset()


class Version(NamedTuple):
    """How the watched code of a release differs from the base's."""

    added: Marks = Marks()
    removed: Marks = Marks()

    def covers(self, other: "Version", minding_state: bool) -> bool:
        """Whether the other has no code that this one lacks, and so writes no other payload."""
        kinds = range(2 if minding_state else 1)
        return all(other.added[k] <= self.added[k] and other.removed[k] >= self.removed[k] for k in kinds)


class Versions:
    """Reads each version of each file once. A watch that is taken out of `watches` is no longer followed."""

    def __init__(self, window: Window, watches: Collection[Watch]) -> None:
        self._window, self.watches = window, set(watches)
        self._base, self._objects = window.change.base.blobs, Objects()
        self._is_read, self._hides = may_name_classes(window.change), window.program.base.codebase.hides
        self._commit = window.change.base.revision
        # The blobs in which that commit differs from the base, and the marks of those for each watch.
        self._blobs: dict[str, str] = {}
        self._differing: dict[Watch, dict[str, tuple[Marks, Marks]]] = {watch: {} for watch in watches}
        self._marks: dict[tuple[str, str], dict[Watch, Marks]] = {}
        self._by_word: dict[bytes, list[Watch]] = {}
        for watch in watches:
            for word in {encode(fold(word)) for word in (*map(short, watch.classes), *watch.words)}:
                self._by_word.setdefault(word, []).append(watch)

    def walk(self, releases: Sequence[Release]) -> Iterator[tuple[Release, set[Watch]]]:
        """Each release, with the watches for which it differs from the one before."""
        for batch in self._batches(releases):
            files = (
                (p, blob) for _, edits in batch for p, new in edits.items() for blob in self._pair(p, new)
            )
            unread = [file for file in dict.fromkeys(files) if file not in self._marks]
            with closing(self._window.contents([blob for _, blob in unread])) as contents:
                for release, edits in batch:
                    # They come in the order in which they were asked for.
                    for file in ((p, blob) for p, new in edits.items() for blob in self._pair(p, new)):
                        if file not in self._marks:
                            self._marks[file] = self._marks_in(_Text(file[0], next(contents)))
                    yield release, self._step(release, edits)

    def of(self, watch: Watch) -> Version:
        """In the release that the walk has come to."""
        pairs = self._differing[watch].values()
        return Version(_only_in((new, old) for old, new in pairs), _only_in(pairs))

    def open(self) -> Revision:
        """The release that the walk has come to."""
        blobs = {path: blob for path, blob in (self._base | self._blobs).items() if blob}
        return self._window.program.at(Snapshot(self._commit, lambda: blobs, self._objects))

    def _batches(self, releases: Sequence[Release]) -> Iterator[list[tuple[Release, dict[str, str]]]]:
        batch, size = [], 0
        with closing(steps([self._commit, *(release.commit for release in releases)])) as found:
            for release, edits in zip(releases, found, strict=True):
                batch.append((release, edits))
                if (size := size + len(edits)) >= _FILES_AT_ONCE:
                    yield batch
                    batch, size = [], 0
        yield batch

    def _pair(self, path: str, blob: str) -> list[str]:
        is_read = self._is_read(path) and not self._hides(path)
        return [*filter(None, (self._base.get(path), blob))] if is_read else []

    def _step(self, release: Release, edits: dict[str, str]) -> set[Watch]:
        changed: set[Watch] = set()
        for path, blob in edits.items():
            in_base = self._base.get(path, "")
            blobs = in_base, self._blobs.get(path, in_base), blob
            at_base, before, here = (self._marks.get((path, each), {}) for each in blobs)
            for watch in (before.keys() | here.keys()) & self.watches:
                if before.get(watch) != here.get(watch):
                    self._differing[watch][path] = at_base.get(watch, Marks()), here.get(watch, Marks())
                    changed.add(watch)
        self._blobs |= edits
        self._commit = release.commit
        return changed

    def _marks_in(self, text: "_Text") -> dict[Watch, Marks]:
        words = words_among(text.lowered, self._by_word)
        watches = {watch for word in words for watch in self._by_word[word]}
        watches.update(watch for watch in self.watches if watch.by_name and text.by_name)
        return {watch: text.marks(watch, words) for watch in watches & self.watches}


def _only_in(pairs: Iterable[tuple[Marks, Marks]]) -> Marks:
    """What the first of each pair has and the second lacks."""
    uses, state = set[int](), set[int]()
    for first, second in pairs:
        uses |= first.uses - second.uses
        state |= first.state - second.state
    return Marks(frozenset(uses), frozenset(state))


class _Text:
    """One version of one file."""

    def __init__(self, path: str, content: bytes) -> None:
        self._path, self._content, self.lowered = path, content, content.lower()
        self._is_php = path.endswith(".php") and not path.endswith(".blade.php")
        self._of_uses: dict[str, tuple[list[Hashable], list[Hashable]]] = {}

    @cached_property
    def _file(self) -> File:
        source = Source(self._path, self._content, lazy=True)
        return File(source, read_classes(source))

    @cached_property
    def by_name(self) -> list[Hashable]:
        builds = builds_by_name(self._file.source) if self._is_php and may_build_by_name(self.lowered) else ()
        return [(self._file.source.raw(node), _handed_to(node, self._file.source)) for node, _ in builds]

    def marks(self, watch: Watch, present: list[bytes]) -> Marks:
        uses: list[Hashable] = [*self.by_name] if watch.by_name else []
        state: list[Hashable] = []
        words = watch.words if not watch.paths or self._path in watch.paths else ()
        for word in (word for word in words if encode(fold(word)) in present):
            for code in self._around(word):
                (uses if has_any_of(code.lower(), _DELAYS) else state).append(code)
        for name in (name for name in watch.classes if encode(fold(short(name))) in present):
            if not self._is_php or self._file.source.is_outline:
                uses += self._around(short(name))
                continue
            if name not in self._of_uses:
                self._of_uses[name] = _of_uses([*references(self._file, name)])
            uses += self._of_uses[name][0]
            state += self._of_uses[name][1] if watch.members else []
            for declared in (each for each in self._file.classes if each.key == fold(name)):
                uses += _of_heading(declared)
                state.append(tuple(_of_members(declared, watch)))
        return Marks(*(frozenset(hash((self._path, mark)) for mark in marks) for marks in (uses, state)))

    def _around(self, word: str) -> list[bytes]:
        if not self._is_php:
            return [*lines_with(self.lowered, encode(fold(word)))]
        nodes = (node for node in self._file.source.nodes_named(word) if node.type != "comment")
        statements = ("expression_statement", "return_statement", *_MEMBERS)
        return [self._file.source.raw(enclosing(node, *statements) or node) for node in nodes]


def _of_uses(found: list[Reference]) -> tuple[list[Hashable], list[Hashable]]:
    """Where each object goes; and the code around it, which decides what it is given."""
    uses: list[Hashable] = []
    state: list[Hashable] = []
    for kind, node, file in found:
        source, host = file.source, class_at(file, node)
        around = source.raw(enclosing(node, *_MEMBERS) or enclosing(node, "expression_statement") or node)
        what = (host.key, *host.supertypes) if kind == "type" and host else source.word(field(node, "name"))
        uses.append((kind, what if kind != "new" else "", _handed_to(node, source)))
        if kind in ("new", "call"):
            (uses if has_any_of(around.lower(), _DELAYS) else state).append(around)
    return uses, state


def _handed_to(node: Node, source: Source) -> frozenset[str]:
    reached = (each.node for each in destinations(node, source) if each.argument)
    return frozenset(receiver_text(to, source) if to.type in CALLS else to.type for to in reached)


def _of_heading(declared: Class) -> Iterator[Hashable]:
    """With the delays that it asks for and the closures that it queues."""
    source = declared.source
    yield declared.key, declared.concrete, *declared.supertypes
    members = map(source.raw, parts(field(declared.node, "body")))
    yield from (text for text in members if has_any_of(text.lower(), [b"$delay", b"delay("]))
    calls = (name.parent for name in source.names_before("dispatch", b"(") if name.parent)
    yield from (source.raw(closure) for call in calls for closure in descendants(call, *CLOSURES))


def _of_members(declared: Class, watch: Watch) -> Iterator[Hashable]:
    """The code that names a watched member before it is queued, or that has a say in all that is stored."""
    source = declared.source
    yield declared.key
    for member in parts(field(declared.node, "body")):
        name, code = source.word(member.child_by_field_name("name")), source.raw(member)
        decides_all = watch.members and name in ("__serialize", "__sleep", "via")
        if decides_all or (
            name not in watch.idle_methods and any(has_word(code.lower(), w) for w in watch.members)
        ):
            yield code
        elif name in watch.members:
            yield name
