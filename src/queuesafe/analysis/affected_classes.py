"""Works outward from the edited declarations to every class whose payloads they may concern."""

from collections import deque
from collections.abc import Iterator
from functools import partial

from queuesafe.analysis.edits import edited_files, is_edited, is_reshaped, may_concern_heirs, newcomers
from queuesafe.analysis.programs import Program
from queuesafe.analysis.restoration import Restoration
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.narrowing import may_be_stored, may_be_stored_in
from queuesafe.laravel.reachability.queued_classes import is_marked
from queuesafe.laravel.serialization.autoloading import aliases, load
from queuesafe.php.declarations import Class
from queuesafe.php.source import fold

# So many members, or so many classes, repay loading the code that narrows an edit down.
MEMBERS_BEFORE_NARROWING = 60
CLASSES_BEFORE_CUT = 60


class Proven:
    """The properties, each with its class, that the restorations so far have shown to break."""

    def __init__(self) -> None:
        self.members: set[tuple[str, str | None]] = set()
        # Those for which the search for further jobs was therefore cut short.
        self.with_more_jobs: set[tuple[str, str | None]] = set()


def restorations(program: Program, proven: Proven) -> Iterator[Restoration]:
    """With the base as the writer, and for the way back with the head."""
    yield from _Walk(program, proven).run()
    yield from _of_aliases(program)


def restoration_of(program: Program, name: str) -> Restoration:
    """Makes again what the walk yielded for a class of the base, after its trees were let go."""
    base, head, _ = program
    shape = load(base, name)
    assert shape
    added = partial(newcomers, head, base, tuple(program.code_paths))
    return Restoration(base, head, name, shape, True, False, added)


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

    def __init__(self, program: Program, proven: Proven) -> None:
        self._program, self._paths, self._proven = program, tuple(program.code_paths), proven
        # A changed constant can concern a property whose own code is the same.
        self._takes_all = program.base.settings.exhaustive
        self._seen: set[tuple[bool, str]] = set()
        self._parents: set[tuple[bool, str]] = set()
        # Files that may hold heirs, each with the name of their supertype. The plainly queued go first.
        self._queued: deque[tuple[str, str]] = deque()
        self._others: list[tuple[str, str]] = []
        # The edited classes that have heirs to visit, by file and name.
        self._origins: set[tuple[str, str]] = set()
        self._reshaped: set[str] = set()

    def run(self) -> Iterator[Restoration]:
        self._program.base.codebase.library.search.expect(len(self._paths))
        edited = edited_files(self._program)
        self._takes_all |= any(edited.values())
        for path, rests_on_constant in edited.items():
            for rollback, declared in self._classes(path):
                if rests_on_constant or is_edited(declared, self._sides(rollback)[1]):
                    goes_on = rests_on_constant or may_concern_heirs(declared, self._sides(rollback)[1])
                    if goes_on and is_reshaped(declared, self._sides(rollback)[1]):
                        self._reshaped.add(declared.key)
                    self._origins.update([(path, declared.key)] if goes_on else ())
                    yield from self._visit(declared, rollback, goes_on)
        done = set()
        while self._queued or self._others:
            if self._is_worth_a_cut() and (members := self._proven_members()):
                yield from self._cut(members)
            elif not self._queued:
                self._queued, self._others = deque(self._may_be_stored(self._others)), []
            elif (heirs := self._queued.popleft()) not in done:
                done.add(heirs)
                for rollback, declared in self._classes(heirs[0]):
                    if (rollback, heirs[1]) in self._parents and heirs[1] in map(fold, declared.supertypes):
                        yield from self._visit(declared, rollback)

    def _may_be_stored(self, heirs: list[tuple[str, str]]) -> list[tuple[str, str]]:
        paths, sides = [path for path, _ in heirs], self._sides(False)
        dear = [path for path, supertype in heirs if supertype in self._reshaped]
        kept = {path for side in sides for path in may_be_stored_in(side, paths, dear)}
        return [each for each in heirs if each[0] in kept]

    def _is_worth_a_cut(self) -> bool:
        is_long = len(self._seen) > CLASSES_BEFORE_CUT or not self._queued
        is_wide = len(self._queued) + len(self._others) > CLASSES_BEFORE_CUT
        return is_long and is_wide and bool(self._origins and self._proven.members) and not self._takes_all

    def _proven_members(self) -> set[tuple[str, str]]:
        """The edited properties, if nothing else is edited and each of them is known to break."""
        from queuesafe.analysis.narrowed import redeclared

        origins, self._origins = self._origins, set()
        members = redeclared(self._program, origins)
        return members if members <= self._proven.members else set()

    def _cut(self, members: set[tuple[str, str]]) -> Iterator[Restoration]:
        """More heirs would give the same findings again, unless they declare such a property themselves."""
        self._queued, self._others = deque(), []
        self._proven.with_more_jobs |= members
        codebase = self._program.base.codebase
        for path in [
            *dict.fromkeys(p for _, name in sorted(members) for p in codebase.paths_with(f"${name}"))
        ]:
            for rollback, declared in self._classes(path):
                owners = (
                    owner for owner, name in members if name in declared.properties and owner != declared.name
                )
                shape = self._sides(rollback)[0].codebase.shape_of(declared)
                if shape and any(declared.kind == "trait" or shape.is_a(owner) for owner in owners):
                    yield from self._visit(declared, rollback)

    def _sides(self, rollback: bool) -> tuple[Revision, Revision]:
        """The writer and the reader."""
        base, head, _ = self._program
        return (head, base) if rollback else (base, head)

    def _classes(self, path: str) -> Iterator[tuple[bool, Class]]:
        self._program.base.codebase.library.make_room()
        for rollback in (False, True):
            file = self._sides(rollback)[0].codebase.file(path)
            yield from ((rollback, declared) for declared in (file.classes if file else ()))

    def _visit(self, declared: Class, rollback: bool, goes_on: bool = True) -> Iterator[Restoration]:
        writer, reader = self._sides(rollback)
        # A name that two files declare means the one that a worker would load.
        shape, key = load(writer, declared.name), (rollback, declared.key)
        if key not in self._seen and declared.concrete and shape and may_be_stored(writer, shape):
            self._seen.add(key)
            added = partial(newcomers, reader, writer, self._paths)
            size = max(len(shape.properties) + len(shape.methods), len(self._seen))
            narrows = size > MEMBERS_BEFORE_NARROWING and not self._takes_all
            yield Restoration(writer, reader, declared.name, shape, True, rollback, added, may_narrow=narrows)
        if goes_on and key not in self._parents:
            self._parents.add(key)
            # Every heir of a queued class is queued, so no survey could leave one out.
            is_queued = shape is not None and is_marked(writer, shape)
            paths = writer.codebase.heir_paths(declared)
            writer.codebase.library.search.expect(len(paths))
            for path in paths:
                is_plain = is_queued or b"shouldqueue" in writer.codebase.lowered(path)
                (self._queued if is_plain else self._others).append((path, declared.key))
