"""Which classes a change edits, by name, so that the answer outlives their trees."""

from queuesafe.analysis.constant_edits import constant_users, edited_constants
from queuesafe.analysis.programs import Program
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.narrowing import may_be_stored_in
from queuesafe.php.declarations import Class


@remembered
def newcomers(reader: Revision, writer: Revision, paths: tuple[str, ...]) -> list[Class]:
    """The classes of the changed files that only the reader has."""
    before = {key for path in paths for key in writer.codebase.keys_in(path)}
    files = (
        reader.codebase.file(path) for path in paths if not before.issuperset(reader.codebase.keys_in(path))
    )
    return [declared for file in files if file for declared in file.classes if declared.key not in before]


def edited_files(program: Program) -> dict[str, bool]:
    """The files whose classes need a look, and whether that is so even where their own text is the same."""
    base, head, paths = program.base, program.head, program.code_paths
    constants = edited_constants(base.codebase, head.codebase, paths)
    users = dict.fromkeys(path for side in (base, head) for path in constant_users(side, constants))
    paths = [*dict.fromkeys([*paths, *users])]
    kept = {path for side in (base, head) for path in may_be_stored_in(side, paths)}
    return {path: path in users for path in paths if path in kept}


def is_edited(declared: Class, other: Revision) -> bool:
    """Any method may take part in what is stored or read, so only an untouched class needs no look."""
    file = other.codebase.file(declared.source.path)
    twin = next((c for c in (file.classes if file else ()) if c.key == declared.key), None)
    return twin is None or twin.damaged or declared.damaged or _text(twin) != _text(declared)


def _text(declared: Class) -> object:
    source = declared.source
    return declared.name, source.raw(declared.node), source.scope(declared.node).imports
