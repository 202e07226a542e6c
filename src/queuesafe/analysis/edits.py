"""Which declarations a change edits in a way that a payload could feel."""

from collections.abc import Iterator
from typing import NamedTuple

from queuesafe.analysis.programs import Program
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.constants import global_constants
from queuesafe.php.declarations import Class
from queuesafe.php.mentions import preceded_by
from queuesafe.php.source import Source, decode, short
from queuesafe.php.syntax import contains

_IN_A_DECLARATION = preceded_by(b"public", b"protected", b"private", b"var ", b"const", b"case", b"define")


class Edited(NamedTuple):
    """One side's edited classes, and whether the edit may concern their state or only their methods."""

    classes: dict[Class, bool]
    # The classes that only the other side has.
    newcomers: list[Class]


def edited(program: Program) -> tuple[Edited, Edited]:
    """For the base and for the head. A class whose default uses an edited constant counts as edited."""
    before, after = (_declared(side, program.code_paths) for side in (program.base, program.head))
    restated = {key for key in before | after if _state_differs(before.get(key), after.get(key))}
    resigned = {
        key for key in before.keys() - restated if _signatures(before[key]) != _signatures(after[key])
    }
    constants = {name for key in restated for name in _changed_constants(before.get(key), after.get(key))}
    constants |= _changed_global_constants(program)

    def on(side: Revision, own: dict[str, Class], other: dict[str, Class]) -> Edited:
        classes = {c: key in restated for key, c in own.items() if key in restated or key in resigned}
        classes |= dict.fromkeys(_constant_users(side, constants), True)
        return Edited(classes, [declared for key, declared in other.items() if key not in own])

    return on(program.base, before, after), on(program.head, after, before)


def _declared(revision: Revision, paths: list[str]) -> dict[str, Class]:
    """A name that two files declare means the one that a worker would load."""
    files = (revision.codebase.file(path) for path in paths)
    found = [declared for file in files if file for declared in file.classes]
    return {
        c.key: (revision.codebase.find(c.name) or c) if _has_twin(revision, c) else c for c in reversed(found)
    }


def _has_twin(revision: Revision, declared: Class) -> bool:
    paths = revision.codebase.library.search.paths_by_stem.get(short(declared.name).lower(), [])
    return any(path != declared.source.path for path in paths) and not revision.codebase.autoloads(
        declared.name, declared.source.path
    )


def _state_differs(old: Class | None, new: Class | None) -> bool:
    return old is None or new is None or old.damaged or new.damaged or _state(old) != _state(new)


def _state(declared: Class) -> object:
    """Any method may take part in what is stored or read, so only an untouched class needs no look."""
    source = declared.source
    return source.path, declared.name, source.raw(declared.node), source.scope(declared.node).imports


def _signatures(declared: Class) -> set[bytes]:
    return {method.head for method in declared.methods.values()}


def _changed_constants(old: Class | None, new: Class | None) -> Iterator[str]:
    """A constant that names another class may change with an import, so it counts too."""
    was, now = (
        {name: c.source.raw(node) for name, node in (c.constants | c.cases).items()} if c else {}
        for c in (old, new)
    )
    if old and new:
        yield from (f"::{name}" for name in was | now if was.get(name) != now.get(name) or b"::" in was[name])


def _changed_global_constants(program: Program) -> set[str]:
    def texts(source: Source) -> set[tuple[str, bytes]]:
        return {(short(name), source.raw(node)) for name, node in global_constants(source).items()}

    was, now = (
        {
            pair
            for path in program.code_paths
            if (file := side.codebase.file(path))
            for pair in texts(file.source)
        }
        for side in (program.base, program.head)
    )
    return {name for name, _ in was ^ now}


def _constant_users(revision: Revision, constants: set[str]) -> Iterator[Class]:
    """The classes with a default that depends on these constants, at any distance."""
    waiting, seen = sorted(constants), set(constants)
    for constant in waiting:
        name = constant.removeprefix("::")
        for source, classes in revision.codebase.files_with(name, _IN_A_DECLARATION):
            uses = [node for node in source.nodes_named(name) if decode(source.raw(node)) == name]
            named = {short(key): node for key, node in global_constants(source).items()}
            for declared in classes:
                named |= {f"::{key}": node for key, node in (declared.constants | declared.cases).items()}
                if any(contains(prop.default, use) for prop in declared.properties.values() for use in uses):
                    yield declared
            fresh = {key for key, node in named.items() if any(contains(node, use) for use in uses)} - seen
            seen |= fresh
            waiting += sorted(fresh)
