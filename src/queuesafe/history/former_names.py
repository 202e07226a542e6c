"""A class of the base as a writer had it: under its own name, or under one that is now an alias."""

from collections.abc import Iterable

from queuesafe.history.watches import Watch, construction_of, declaration_of, own_paths, stored_format
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.serialization.autoloading import aliases, is_alias, load
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold


def stored_as(writer: Revision, base: Revision, name: str, shape: Shape) -> list[Shape]:
    """The classes that a writer has under the names that lead to a class of the base."""
    found = (
        old for each in _names(base, name, shape) if (old := load(writer, each)) and not is_alias(each, old)
    )
    return [old for old in found if old.declared.concrete and writer.codebase.owns(old.declared)]


def formats_of(
    writer: Revision, base: Revision, name: str, shape: Shape, members: Iterable[str | None]
) -> list[Watch]:
    """Those classes' files, and those in which an older release may have had one that the writer lacks."""
    stored = stored_as(writer, base, name, shape)
    paths = {path for old in stored for path in own_paths(writer, old)}
    asked = [*members] if stored else []
    formats = stored_format(paths or own_paths(base, shape), asked)
    formats += (watch for old in stored if any(asked) for watch in construction_of(writer, old))
    return [*declarations_lacking(writer, base, name, shape), *formats]


def declarations_lacking(writer: Revision, base: Revision, name: str, shape: Shape) -> list[Watch]:
    had = {old.declared.key for old in stored_as(writer, base, name, shape)}
    return [declaration_of(each) for each in _names(base, name, shape) if fold(each) not in had]


def _names(base: Revision, name: str, shape: Shape) -> list[str]:
    """The name, and each that the class had before."""
    if is_alias(name, shape):
        return [name]
    return [name, *(a.name for a in aliases(base).values() if a.works and fold(a.target) == fold(name))]
