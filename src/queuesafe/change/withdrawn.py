"""The methods, constants and functions that an edit takes away, or declares differently."""

from collections.abc import Iterable

from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.functions import functions_in
from queuesafe.php.model.source import short
from queuesafe.php.model.syntax import field


def withdrawn(before: Codebase, after: Codebase, paths: Iterable[str]) -> dict[str, set[str]]:
    """The members, by the short name of their class. A function stands under its own name."""
    found: dict[str, set[str]] = {}
    for path in paths:
        for owner, member, _ in _declared(before, path) - _declared(after, path):
            found.setdefault(short(owner), set()).add(short(member))
    return found


def _declared(codebase: Codebase, path: str) -> set[tuple[str, str, object]]:
    """All in a file that other code can name, each with how it is declared."""
    file = codebase.file(path)
    if file is None:
        return set()
    source = file.source
    found: set[tuple[str, str, object]] = {
        (name, name, source.raw(field(node, "parameters"))) for name, node in functions_in(source).items()
    }
    for declared in file.classes:
        names = (*declared.constants, *declared.cases, *declared.supertypes)
        found |= {(declared.name, name, None) for name in names}
        found |= {(declared.name, method.name, method.head) for method in declared.methods.values()}
        # A class without a constructor takes any arguments, until it gets one.
        found.add((declared.name, declared.name, "__construct" in declared.methods))
    return found
