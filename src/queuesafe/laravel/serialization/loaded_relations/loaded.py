"""An object in a function that dispatches, with what has been loaded on it so far."""

from collections.abc import Iterator
from typing import NamedTuple

from queuesafe.laravel.framework.relations import Path, always_loaded, related, relation
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.model.shape import Shape

# `$with` lists that name each other would never end.
_DEEPEST = 5


class Loaded:
    """A collection and a query are one with the models in them."""

    def __init__(self, shape: Shape | None, fetched: bool = True) -> None:
        self.shape = shape
        # Whether it came from a query, which loads the model's `$with`.
        self.fetched = fetched
        # The relations or properties that have been read, loaded or set.
        self.members: dict[str, Ref | None] = {}


class Ref(NamedTuple):
    """What an expression evaluates to."""

    to: Loaded
    many: bool = False
    is_query: bool = False


class Step(NamedTuple):
    model: Shape
    relation: str

    def is_on(self, model: Shape, name: str) -> bool:
        return self.relation.lower() == name.lower() and model.is_a(self.model.name)


def stored_paths(
    revision: Revision, loaded: Loaded, model: Shape, more: tuple[Path, ...] = (), depth: int = 0
) -> Iterator[tuple[Step, ...]]:
    """The dotted names that a payload lists. A member that is None has been unset."""
    eager = [*more, *(always_loaded(revision, model) if loaded.fetched else ())]
    for name in dict.fromkeys([*loaded.members, *(path[0] for path in eager)]):
        member = loaded.members.get(name, Ref(Loaded(None)))
        found = relation(revision, model, name) if member and depth < _DEEPEST else None
        if member and found:
            yield (Step(model, name),)
            if following := related(revision, model, name) or member.to.shape:
                rest = (*found.loads, *(path[1:] for path in eager if path[0] == name and path[1:]))
                inner = stored_paths(revision, member.to, following, rest, depth + 1)
                yield from ((Step(model, name), *path) for path in inner)
