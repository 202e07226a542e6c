"""Works outward from the edited declarations to every class whose payloads they may concern."""

import gc
from collections import deque
from collections.abc import Iterator
from functools import partial

from queuesafe.analysis.edits import edited_files, is_edited, may_concern_heirs, newcomers
from queuesafe.analysis.programs import Program
from queuesafe.analysis.restoration import Restoration
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.narrowing import heir_paths, may_be_stored
from queuesafe.laravel.reachability.queued_classes import is_marked
from queuesafe.laravel.serialization.autoloading import aliases, load
from queuesafe.php.declarations import Class
from queuesafe.php.source import fold

# So many members, or so many classes, repay loading the code that narrows an edit down.
MEMBERS_BEFORE_NARROWING = 60


def restorations(program: Program) -> Iterator[Restoration]:
    """With the base as the writer, and for the way back with the head."""
    yield from _of_aliases(program)
    yield from _Walk(program).run()


def _of_aliases(program: Program) -> Iterator[Restoration]:
    """The old names that the base accepts on purpose, if this change can have taken one away."""
    base, head = program.base, program.head

    def may_drop_one(path: str) -> bool:
        if path not in base.codebase.library.search.paths or path not in base.codebase.snapshot.blobs:
            return path.endswith("composer.json")
        text = base.codebase.library.search.read(path, base.codebase.snapshot)
        return path not in head.codebase.snapshot.blobs or b"alias" in text.lower()

    for alias in aliases(base).values() if any(map(may_drop_one, program.paths)) else ():
        if alias.works and (shape := load(base, alias.name)):
            yield Restoration(base, head, alias.name, shape, state_differs=False)


class _Walk:
    """Down from the edited classes to those that extend, implement or use them. It keeps only their names."""

    def __init__(self, program: Program) -> None:
        self._program, self._paths = program, tuple(program.code_paths)
        # A changed constant can concern a property whose own code is the same.
        self._takes_all = program.base.settings.exhaustive
        self._seen: set[tuple[bool, str]] = set()
        self._parents: set[tuple[bool, str]] = set()
        # Files that may hold heirs, each with the name of their supertype.
        self._waiting: deque[tuple[str, str]] = deque()

    def run(self) -> Iterator[Restoration]:
        edited = edited_files(self._program)
        self._takes_all |= any(edited.values())
        self._program.base.codebase.library.search.expect(len(edited))
        for path, rests_on_constant in edited.items():
            for rollback, declared in self._classes(path):
                if rests_on_constant or is_edited(declared, self._sides(rollback)[1]):
                    goes_on = rests_on_constant or may_concern_heirs(declared, self._sides(rollback)[1])
                    yield from self._visit(declared, rollback, goes_on)
        done = set()
        while self._waiting:
            path, supertype = heirs = self._waiting.popleft()
            for rollback, declared in self._classes(path) if heirs not in done else ():
                if (rollback, supertype) in self._parents and supertype in map(fold, declared.supertypes):
                    yield from self._visit(declared, rollback)
            done.add(heirs)

    def _sides(self, rollback: bool) -> tuple[Revision, Revision]:
        """The writer and the reader."""
        base, head, _ = self._program
        return (head, base) if rollback else (base, head)

    def _classes(self, path: str) -> Iterator[tuple[bool, Class]]:
        if self._program.base.codebase.library.is_full:
            self._program = self._program.afresh()
            gc.collect()
        for rollback in (False, True):
            file = self._sides(rollback)[0].codebase.file(path)
            yield from ((rollback, declared) for declared in (file.classes if file else ()))

    def _visit(self, declared: Class, rollback: bool, goes_on: bool = True) -> Iterator[Restoration]:
        writer, reader = self._sides(rollback)
        # A name that two files declare means the one that a worker would load.
        shape, key = load(writer, declared.name), (rollback, declared.key)
        if goes_on and key not in self._parents:
            self._parents.add(key)
            # Every heir of a queued class is queued, so no survey could leave one out.
            is_queued = shape is not None and is_marked(writer, shape)
            paths = writer.codebase.heir_paths(declared) if is_queued else heir_paths(writer, declared)
            writer.codebase.library.search.expect(len(paths))
            self._waiting += ((path, declared.key) for path in paths)
        if key not in self._seen and declared.concrete and shape and may_be_stored(writer, shape):
            self._seen.add(key)
            added = partial(newcomers, reader, writer, self._paths)
            is_dear = len(shape.properties) + len(shape.methods) > MEMBERS_BEFORE_NARROWING
            may_narrow = (is_dear or len(self._seen) > MEMBERS_BEFORE_NARROWING) and not self._takes_all
            yield Restoration(
                writer,
                reader,
                declared.name,
                shape,
                rollback=rollback,
                newcomers=added,
                may_narrow=may_narrow,
            )
