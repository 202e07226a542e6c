"""Under `ModelIdentifier::useMorphMap()`, a payload names a model by its alias in the morph map."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.model_settings import table_of
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.links import Trail
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.stored_trails import holds_identifier
from queuesafe.php.body.calls import argument
from queuesafe.php.body.context import Context
from queuesafe.php.body.references import calls_in, context_at
from queuesafe.php.model.literals import literal_in
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source, decode, fold


class MorphAlias(NamedTuple):
    name: str
    model: str
    source: Source
    node: Node


class MorphMap(NamedTuple):
    aliases: dict[str, MorphAlias]
    # False where a part of it is put together at run time.
    complete: bool = True


@remembered
def morph_map(revision: Revision) -> MorphMap:
    """The aliases that the queue goes by. There are none unless `useMorphMap()` turns them on."""
    switches = (
        c.source.word(argument(call, c.source, 0, "useMorphMap"))
        for call, c in _calls(revision, "useMorphMap")
    )
    if all(given == "false" for given in switches):
        return MorphMap({})
    found = [
        entry
        for call, context in _calls(revision, "enforceMorphMap", "morphMap")
        if (given := argument(call, context.source, 0, "map"))
        for entry in _entries(revision, given, context)
    ]
    return MorphMap({entry.name: entry for entry in found if entry}, all(found))


def morphed_model(revision: Revision, alias: str) -> Shape | None:
    """The model that a worker takes an alias for."""
    entry = morph_map(revision).aliases.get(alias)
    return load(revision, entry.model) if entry else None


def stored_alias(revision: Revision, model: Shape) -> MorphAlias | None:
    """Of several aliases for one model, Laravel writes the first."""
    return next(
        (a for a in morph_map(revision).aliases.values() if fold(a.model) == model.declared.key), None
    )


def moved_model(
    writer: Revision, reader: Revision, model: Shape, trails: Callable[[], list[Trail]]
) -> Shape | None:
    """What the reader restores in place of a model, if payloads hold nothing but its alias."""
    alias = stored_alias(writer, model)
    return morphed_model(reader, alias.name) if alias and all(map(holds_identifier, trails())) else None


def _calls(revision: Revision, *methods: str) -> Iterator[tuple[Node, Context]]:
    calls = (each for method in methods for each in calls_in(revision.codebase, method))
    return ((call, context_at(file, call)) for call, file in calls if call.type == "scoped_call_expression")


def _entries(revision: Revision, node: Node, context: Context) -> Iterator[MorphAlias | None]:
    """None stands for entries that cannot be worked out."""
    entries = revision.evaluator.value(node, context).entries
    if entries is None or entries.is_open:
        yield None
    for alias, target in entries.items if entries else ():
        model = decode(target.fallback.text).lstrip("\\") if target.fallback.kind == "string" else ""
        name = decode(alias.text) if alias.kind == "string" else _table(revision, model)
        place = literal_in(node, alias, context.source) or node
        yield MorphAlias(name, model, context.source, place) if name and model else None


def _table(revision: Revision, name: str) -> str | None:
    """A plain list of models is keyed by their tables."""
    model = revision.codebase.shape(name) if name else None
    return table_of(revision, model) if model else None
