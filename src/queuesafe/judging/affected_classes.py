"""Works outward from the edited declarations to every class whose payloads they may concern."""

from collections import deque
from collections.abc import Iterator

from queuesafe.change.constant_edits import resting_on_constants
from queuesafe.change.demands import may_handle_fewer_cases, methods_asking_more
from queuesafe.change.edits import is_edited, is_reshaped, may_concern_heirs
from queuesafe.change.programs import Program
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import is_never_queued
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.narrowing import may_be_stored_in
from queuesafe.laravel.reachability.queued_classes import is_made_for_a_queue
from queuesafe.laravel.serialization.autoloading import aliases, load
from queuesafe.php.index.sifting import has_any_of
from queuesafe.php.model.declarations import Class
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.syntax import arguments
from queuesafe.php.model.types import admits_array


def restorations(program: Program) -> Iterator[Restoration]:
    """With the base as the writer."""
    yield from _with_readers(program, _handed_to_edited_services(program), rollback=False)
    yield from _of_aliases(program)


def way_back(program: Program, read_elsewhere: dict[Shape, frozenset[str]]) -> Iterator[Restoration]:
    """With the head as the writer."""
    return _with_readers(program, read_elsewhere, rollback=True)


def _with_readers(
    program: Program, read_elsewhere: dict[Shape, frozenset[str]], rollback: bool
) -> Iterator[Restoration]:
    """Of the edited classes, and of those with properties that edited code reads."""
    for restoration in _Walk(program, rollback).run():
        restoration.read_elsewhere = read_elsewhere.pop(restoration.old, frozenset())
        yield restoration
    for shape, names in read_elsewhere.items():
        restoration = restoration_of(program, shape.name, shape, rollback)
        restoration.read_elsewhere = names
        yield restoration


def restoration_of(program: Program, name: str, shape: Shape, rollback: bool = False) -> Restoration:
    writer, reader = program.sides(rollback)
    return Restoration(writer, reader, name, shape, True, rollback)


def _handed_to_edited_services(program: Program) -> dict[Shape, frozenset[str]]:
    """For each queued class that names a service which asks more of its arguments: what it may hand over."""
    base, codebase, found = program.base, program.base.codebase, dict[Shape, frozenset[str]]()
    for declared in codebase.classes_in(program.code_paths):
        names = [method.name for method in methods_asking_more(declared, program.head)]
        names += ["from"] if may_handle_fewer_cases(declared, program.head) else []
        for user in queued_users(base, declared) if names else ():
            found[user] = found.get(user, frozenset()).union(_may_be_passed(user, declared, names))
    return {user: names for user, names in found.items() if names}


def queued_users(revision: Revision, declared: Class) -> Iterator[Shape]:
    """The classes that are made for a queue, in the files that name a class or declare it."""
    codebase = revision.codebase
    paths = (each.path for each in codebase.mentions(declared.name))
    users = codebase.classes_in(may_be_stored_in(revision, [*filter(codebase.supertype_words, paths)]))
    return (s for s in codebase.shapes_of(users) if s.declared.concrete and is_made_for_a_queue(revision, s))


def _may_be_passed(user: Shape, taker: Class, methods: list[str]) -> Iterator[str]:
    """An array by whichever way, an enum to its own methods, and any other property as an argument."""
    source = user.declared.source
    passed = {source.own_property(given) for call in source.calls_to(*methods) for given in arguments(call)}
    passed.update(prop.name for prop in user.app_properties if taker.name in (prop.type or ()))
    return (prop.name for prop in user.app_properties if prop.name in passed or admits_array(prop.type))


def _of_aliases(program: Program) -> Iterator[Restoration]:
    """The old names that the base accepts on purpose, if this change can have taken one away."""
    base, head = program.base, program.head

    def may_drop_one(path: str) -> bool:
        if path not in base.codebase.library.search.paths or path not in base.codebase.snapshot.blobs:
            return path.endswith("composer.json")
        text = base.codebase.library.search.read(path, base.codebase.snapshot)
        return path not in head.codebase.snapshot.blobs or has_any_of(text.lower(), [b"alias"])

    for alias in aliases(base).values() if any(map(may_drop_one, program.paths)) else ():
        if alias.works and (shape := load(base, alias.name)):
            yield Restoration(base, head, alias.name, shape, state_differs=False)


class _Walk:
    """Down from the edited classes to those that extend, implement or use them."""

    def __init__(self, program: Program, rollback: bool) -> None:
        self._program, self._rollback = program, rollback
        self._writer, self._reader = program.sides(rollback)
        self._codebase = self._writer.codebase
        self._seen: set[str] = set()
        self._parents: set[str] = set()
        # Files that may hold heirs, each with the name of their supertype. The plainly queued go first.
        self._queued: deque[tuple[str, str]] = deque()
        self._others: list[tuple[str, str]] = []
        self._reshaped: set[str] = set()

    def run(self) -> Iterator[Restoration]:
        users = resting_on_constants(self._program)
        paths = [
            p
            for p in {**dict.fromkeys(self._program.code_paths), **users}
            if p in self._codebase.snapshot.blobs
        ]
        for path in may_be_stored_in(self._writer, paths, paths) if self._rollback else paths:
            rests_on_constant = path in users
            for declared in self._codebase.classes_in([path]):
                if rests_on_constant or is_edited(declared, self._reader):
                    goes_on = rests_on_constant or may_concern_heirs(declared, self._reader)
                    if goes_on and is_reshaped(declared, self._reader):
                        self._reshaped.add(declared.key)
                    yield from self._visit(declared, goes_on)
        while self._queued or self._others:
            if not self._queued:
                self._queued, self._others = deque(self._may_be_stored(self._others)), []
            else:
                path, supertype = self._queued.popleft()
                for declared in self._codebase.classes_in([path]):
                    if supertype in map(fold, declared.supertypes):
                        yield from self._visit(declared)

    def _may_be_stored(self, heirs: list[tuple[str, str]]) -> list[tuple[str, str]]:
        expensive_paths = [path for path, supertype in heirs if supertype in self._reshaped]
        kept = set(may_be_stored_in(self._writer, [path for path, _ in heirs], expensive_paths))
        return [each for each in heirs if each[0] in kept]

    def _visit(self, declared: Class, goes_on: bool = True) -> Iterator[Restoration]:
        # A name that two files declare means the one that a worker would load.
        shape = load(self._writer, declared.name)
        if declared.key not in self._seen and declared.concrete and shape:
            self._seen.add(declared.key)
            yield restoration_of(self._program, declared.name, shape, self._rollback)
        if goes_on and declared.key not in self._parents:
            self._parents.add(declared.key)
            # The survey knows only what the writer stores, and an older release may have stored more.
            is_queued = shape is not None and (
                is_made_for_a_queue(self._writer, shape)
                or (declared.key in self._reshaped and not self._rollback and not is_never_queued(shape))
            )
            paths = self._codebase.heir_paths(declared)
            self._codebase.library.search.expect(len(paths))
            for path in paths:
                is_plain = is_queued or has_any_of(self._codebase.lowered(path), [b"shouldqueue"])
                (self._queued if is_plain else self._others).append((path, declared.key))
