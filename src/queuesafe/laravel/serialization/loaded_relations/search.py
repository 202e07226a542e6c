"""Finds the payloads that list one relation, starting from the code that names it."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.relations import RelationStep, always_loaded, listed_paths
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.framework.versions import platform
from queuesafe.laravel.reachability.call_sites import sites
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.queued_classes import concrete_heirs
from queuesafe.laravel.serialization.loaded_relations.evidence import (
    functions_naming,
    outermost_function,
    ways_to_load,
)
from queuesafe.laravel.serialization.loaded_relations.held import Held, Moment
from queuesafe.laravel.serialization.loaded_relations.queued import Finder, Queued
from queuesafe.laravel.serialization.stored_trails import is_still_held, trails
from queuesafe.php.body.context import Context
from queuesafe.php.body.references import context_at
from queuesafe.php.model.declarations import attribute
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import field

# Once one payload is known to break, this many more functions are searched for others to name with it.
_FURTHER_FUNCTIONS = 10


class Listing(NamedTuple):
    """A payload that lists a relation."""

    trail: Trail
    path: tuple[RelationStep, ...]
    # Where in the path the relation is.
    at: int
    where: str

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(step.relation for step in self.path)

    @property
    def subject(self) -> str:
        """`Report::$order`, or else the model, and the code that queues it."""
        holder, prop = self.trail.first.holder, self.trail.first.prop
        held = f"{holder.declared.short}::${prop.name}" if prop else self.path[0].model.declared.short
        return f"{held} (see {self.where})" if self.where else held


def listings(
    writer: Revision, reader: Revision, model: Shape, name: str, breaks: Callable[[Listing], bool]
) -> list[Listing]:
    """Those that break, or the first few of them."""
    found: list[Listing] = []
    seen, further = set(), _FURTHER_FUNCTIONS
    for where, batch in _queued(writer, model, name):
        for queued in (queued for queued in batch if _is_loaded_again(reader, queued, model)):
            for path in listed_paths(writer, queued.held.model, queued.held.paths):
                at = next((at for at, step in enumerate(path) if step.is_on(model, name)), None)
                if at is not None and (key := (queued.holder, queued.prop, path)) not in seen:
                    seen.add(key)
                    live = (t for t in _trails(writer, queued) if is_still_held(writer, reader, t))
                    found += filter(breaks, (Listing(trail, path, at, where) for trail in live))
        further -= any(not listing.trail.doubt for listing in found)
        if not further:
            break
    if not found:
        writer.searches.loaded.update((model, word) for word in ways_to_load(writer, model, name).words)
    return found


def _queued(revision: Revision, model: Shape, name: str) -> Iterator[tuple[str, Iterable[Queued]]]:
    """Each function, with what it queues that may have the relation loaded."""
    ways = ways_to_load(revision, model, name)
    seen = set()
    for file, function in functions_naming(revision, model, ways):
        if function not in seen:
            seen.add(function)
            context = context_at(file, function)
            yield _named(function, context), _by_function(revision, tuple(ways.words), function, context)
    for shape in ways.eager:
        yield from _wherever_stored(revision, shape)


def _named(function: Node, context: Context) -> str:
    name = context.source.text(field(function, "name"))
    return f"{context.host.short}::{name}()" if context.host else context.source.path


@remembered
def _by_function(
    revision: Revision, words: tuple[str, ...], function: Node, context: Context
) -> list[Queued]:
    finder, found = Finder(revision, words), list[Queued]()
    # A constructor may load the relation on whatever it is given.
    if context.host and context.source.word(field(function, "name")) == "__construct":
        for heir in concrete_heirs(revision, context.host):
            found += finder.kept_by(heir) if heir.is_a(names.SERIALIZES_MODELS) else ()
    return [*found, *finder.queued_by(function, Moment(context, None))]


def _wherever_stored(revision: Revision, model: Shape) -> Iterator[tuple[str, Iterable[Queued]]]:
    """A model whose `$with` loads the relation, unless what is queued is freshly made or stripped of it."""
    finder = Finder(revision, ["withoutRelations", "unsetRelation"])
    for link in dict.fromkeys(trail.first for trail in trails(revision, model)):
        if link.prop and link.state and link.holder.is_a(names.SERIALIZES_MODELS):
            revision.searches.built.add(link.holder)
            built = [site.reference for site in sites(revision, link.holder) if site.reference.kind != "name"]
            functions = {function: r.context for r in built if (function := outermost_function(r.node))}
            for function, context in functions.items():
                found = finder.queued_by(function, Moment(context, None))
                yield _named(function, context), [queued for queued in found if queued.prop == link.prop]
            if not functions:
                yield "", finder.kept_by(link.holder)
        elif link.role in ("argument", "notifiable", "name"):
            many = link.role == "notifiable" or (
                link.role == "name" and not model.is_a(names.BROADCASTS_EVENTS)
            )
            held = Held(model, frozenset(always_loaded(revision, model)), many)
            yield "", [Queued(link.role, held, link.holder)]


def _is_loaded_again(reader: Revision, queued: Queued, model: Shape) -> bool:
    """Before Laravel 13, a worker ignores the relations that are listed for a collection."""
    return not queued.held.many or platform(reader, model.declared.source.path).may_be_from(13)


def _trails(revision: Revision, queued: Queued) -> list[Trail]:
    model, holder, prop = queued.held.model, queued.holder, queued.prop
    if holder is None or queued.role == "name":
        own = [trail for trail in trails(revision, model) if trail.first.role == queued.role]
        return own or [Trail((Link(queued.role, model),))]
    if prop is None:
        wanted = "action" if queued.role == "argument" else "notification"
        is_queued = any(trail.first.role == wanted for trail in trails(revision, holder))
        return [Trail((Link(queued.role, holder),))] if is_queued else []
    # A parent's attribute counts from Laravel 13.4.
    inherits = platform(revision, holder.declared.source.path).may_be_from(13, 4)
    marked = [(c.node, c.source) for c in holder.lineage[: None if inherits else 1] if c.kind == "class"]
    if any(
        attribute(node, source, "WithoutRelations")
        for node, source in (*marked, (prop.declaration, prop.source))
    ):
        return []
    if prop.visibility == "private" and prop.host != holder.declared:
        return []
    link = Link("property", holder, prop=prop)
    return [Trail((link, *trail.links)) for trail in trails(revision, holder) if trail.first.state]
