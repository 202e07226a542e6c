"""The classes whose defaults rest on a constant that a change edits, in whichever file."""

from collections.abc import Iterable, Iterator

from queuesafe.change.programs import Program
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.body.named_values import global_constants
from queuesafe.php.index.mentions import preceded_by
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.source import decode, encode, short
from queuesafe.php.model.syntax import contains, descendants, parts

_DECLARING = (b"const", b"define", b"enum")
_IN_A_DECLARATION = preceded_by(b"public", b"protected", b"private", b"var ", b"case", *_DECLARING)


def resting_on_constants(program: Program) -> dict[str, None]:
    """The files with a default that depends on an edited constant."""
    base, head, library = program.base, program.head, program.base.codebase.library

    def find() -> dict[str, None]:
        library.search.expect(len(program.code_paths))
        constants = edited_constants(base.codebase, head.codebase, program.code_paths)
        return dict.fromkeys(path for side in (base, head) for path in _constant_users(side, constants))

    return library.fact((resting_on_constants, base, head), find)


def edited_constants(base: Codebase, head: Codebase, paths: Iterable[str]) -> set[str]:
    """A class's constant or case is `::NAME`. Those of a class that comes or goes are not edited."""
    return {
        name
        for path in paths
        for (_, name), _ in _constants(base, path).items() ^ _constants(head, path).items()
        if name[0] != ":" or (path in base.snapshot.blobs and path in head.snapshot.blobs)
    }


def _constants(codebase: Codebase, path: str) -> dict[tuple[str, str], object]:
    """A constant that names another class may change with an import."""
    file = codebase.file(path)
    if file is None:
        return {}
    source = file.source
    nodes = {("", short(name)): node for name, node in global_constants(source).items()}
    nodes |= {
        (c.key, f"::{name}"): node for c in file.classes for name, node in (c.constants | c.cases).items()
    }
    return {
        key: (
            source.raw(node),
            *(
                source.resolve(parts(each)[0])
                for each in descendants(node, "class_constant_access_expression")
            ),
        )
        for key, node in nodes.items()
    }


def _constant_users(revision: Revision, constants: set[str]) -> Iterator[str]:
    """The files with a default that depends on these constants, at any distance."""
    waiting, seen = sorted(constants), set(constants)
    for constant in waiting:
        name = constant.removeprefix("::")
        for source, classes in revision.codebase.files_with(name, _IN_A_DECLARATION):
            # A default or a constant is never inside a body.
            found = (
                source.root.named_descendant_for_byte_range(at, at + len(encode(name)))
                for at in source.offsets(name)
            )
            uses = [node for node in found if node and decode(source.raw(node)) == name]
            named = {short(key): node for key, node in global_constants(source).items()}
            for declared in classes:
                named |= {f"::{key}": node for key, node in (declared.constants | declared.cases).items()}
                if any(contains(prop.default, use) for prop in declared.properties.values() for use in uses):
                    yield declared.source.path
            fresh = {key for key, node in named.items() if any(contains(node, use) for use in uses)} - seen
            seen |= fresh
            waiting += sorted(fresh)
