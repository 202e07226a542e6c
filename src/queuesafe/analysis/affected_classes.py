"""Works outward from the edited declarations to every class whose payloads they may concern."""

import gc
from collections.abc import Iterator

from queuesafe.analysis.edits import Edited, edited
from queuesafe.analysis.programs import Program
from queuesafe.analysis.restoration import Restoration
from queuesafe.laravel.serialization.autoloading import aliases, load
from queuesafe.php.declarations import Class
from queuesafe.php.source import fold

# A syntax tree is some sixty times the size of its source, so those of many heirs are not kept together.
_HEIRS_AT_ONCE = 250


def restorations(program: Program) -> Iterator[Restoration]:
    """With the base as the writer, and for the way back with the head."""
    yield from _of_aliases(program)
    yield from _Walk(program, edited(program)).run()


def _of_aliases(program: Program) -> Iterator[Restoration]:
    """The old names that the base accepts on purpose, if this change can have taken one away."""
    base, head = program.base, program.head

    def may_drop_one(path: str) -> bool:
        file = base.codebase.file(path) if path.endswith(".php") else None
        is_deleted = path not in head.codebase.snapshot.blobs
        return path.endswith(".json") or bool(file and (is_deleted or b"alias" in file.source.lowered))

    for alias in aliases(base).values() if any(map(may_drop_one, program.paths)) else ():
        if alias.works and (shape := load(base, alias.name)):
            yield Restoration(base, head, alias.name, shape, state_differs=False)


class _Walk:
    """Down from the edited classes to those that extend, implement or use them."""

    def __init__(self, program: Program, sides: tuple[Edited, Edited]) -> None:
        self._program, self._sides = program, sides
        self._seen: set[tuple[bool, str]] = set()
        # Files that may hold heirs, each with the name of their supertype.
        self._waiting: dict[tuple[str, str], None] = {}
        self._search = program.base.codebase.library.search

    def run(self) -> Iterator[Restoration]:
        self._search.expect(max(len(side.classes) for side in self._sides))
        # An heir of two edited classes is judged once, so edits to state go first.
        for state_differs in (True, False):
            for rollback, side in zip((False, True), self._sides, strict=True):
                for declared in (c for c, state in side.classes.items() if state == state_differs):
                    yield from self._visit(declared, state_differs, rollback)
            yield from self._heirs(state_differs)

    def _heirs(self, state_differs: bool) -> Iterator[Restoration]:
        self._search.expect(len(self._waiting))
        changed, count = set(self._program.paths), 0
        while self._waiting:
            path, supertype = next(iter(self._waiting))
            del self._waiting[path, supertype]
            count += path not in changed
            if count == _HEIRS_AT_ONCE:
                self._program, count = self._program.afresh(), 0
                gc.collect()
            for rollback, side in ((False, self._program.base), (True, self._program.head)):
                file = side.codebase.file(path)
                for declared in file.classes if file else ():
                    if (rollback, supertype) in self._seen and supertype in map(fold, declared.supertypes):
                        yield from self._visit(declared, state_differs, rollback)

    def _visit(self, declared: Class, state_differs: bool, rollback: bool) -> Iterator[Restoration]:
        if (rollback, declared.key) in self._seen:
            return
        self._seen.add((rollback, declared.key))
        base, head, _ = self._program
        writer, reader = (head, base) if rollback else (base, head)
        self._waiting |= dict.fromkeys((path, declared.key) for path in writer.codebase.heir_paths(declared))
        if declared.concrete and (shape := load(writer, declared.name)):
            newcomers = self._sides[rollback].newcomers
            yield Restoration(writer, reader, declared.name, shape, state_differs, rollback, newcomers)
