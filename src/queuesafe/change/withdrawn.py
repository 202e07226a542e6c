"""The methods, constants and functions that an edit takes away, or declares differently."""

from collections.abc import Iterable

from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.functions import functions_in
from queuesafe.php.model.source import short
from queuesafe.php.model.syntax import field


def withdrawn(
    before: Codebase, after: Codebase, paths: Iterable[str], only_gone: bool = False
) -> dict[str, set[str]]:
    """The members, by the short name of their class. A function stands under its own name.

    With `only_gone`, only the public ones that a class which stays no longer has in any form.
    """
    found: dict[str, set[str]] = {}
    for path in paths:
        now = _declared(after, path)
        kept, owners = {each[:2] for each in now}, {each[0] for each in now}
        for owner, member, _, is_public in _declared(before, path) - now:
            if not only_gone or (is_public and (owner, member) not in kept and owner in {*owners, member}):
                found.setdefault(short(owner), set()).add(short(member))
    return found


def _declared(codebase: Codebase, path: str) -> set[tuple[str, str, object, bool]]:
    """All in a file that other code can name, each with how it is declared and whether it is public."""
    file = codebase.file(path)
    if file is None:
        return set()
    source = file.source
    found: set[tuple[str, str, object, bool]] = {
        (name, name, source.raw(field(node, "parameters")), True)
        for name, node in functions_in(source).items()
    }
    for declared in file.classes:
        found |= {(declared.name, name, None, True) for name in (*declared.constants, *declared.cases)}
        found |= {(declared.name, name, None, False) for name in declared.supertypes}
        found |= {
            (declared.name, m.name, m.head, m.public and m.name[:2] != "__")
            for m in declared.methods.values()
        }
        # A class without a constructor takes any arguments, until it gets one.
        found.add((declared.name, declared.name, "__construct" in declared.methods, False))
    return found
