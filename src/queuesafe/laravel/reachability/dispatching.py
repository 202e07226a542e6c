"""Whether the code queues a class: one that is marked may never be dispatched, and another may be pushed."""

import re
from collections.abc import Iterator

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.queue_calls import BUILDERS, PUSHING
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.stubs import tag
from queuesafe.laravel.reachability.call_sites import Site, follows_in_chain, site_at, sites
from queuesafe.laravel.reachability.closures import near_storing_calls, storing_sinks
from queuesafe.laravel.reachability.listeners import handled, is_only_named_as_job
from queuesafe.php.body.destinations import destinations
from queuesafe.php.body.references import Reference, references
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import EQUALITY, operator

_FOR_QUEUED_CLASSES = (
    *(names.MAILABLE, names.NOTIFICATION, names.SERIALIZES_MODELS),
    *(names.QUEUEABLE, names.BATCHABLE, names.DISPATCHABLE),
)


def may_be_dispatched(revision: Revision, shape: Shape) -> bool:
    """One use that may queue it settles that, so the files are opened one by one, the smallest first."""
    is_listener, is_run_at_once = bool(handled(revision, shape)), False
    for reference in _references(revision, shape):
        site = site_at(revision, shape, reference, 0)
        if _may_queue(revision, shape, site, is_listener):
            return True
        is_run_at_once |= reference.kind == "new" or (reference.kind == "call" and "now" in site.sinks)
    if is_listener:
        return is_only_named_as_job(revision, shape)
    # A class with heirs, but with nothing to run and no use, is abstract in all but name.
    is_base = kind(shape) == "object" and len(revision.codebase.descendants(shape.declared)) > 1
    return not is_run_at_once and not is_base


def _references(revision: Revision, shape: Shape) -> Iterator[Reference]:
    codebase = revision.codebase
    for mention in sorted(codebase.mentions(shape.name), key=lambda mention: len(mention.text)):
        if file := codebase.file(mention.path):
            found = references(file, shape.name)
            yield from (
                r for r in found if r.kind in ("new", "call", "name") or r.node.type == "variable_name"
            )


def _is_only_compared(reference: Reference) -> bool:
    """As in `where('type', Paid::class)`, which looks for the rows of a notification."""
    node, source = reference.node, reference.file.source
    if node.parent and operator(node.parent) in EQUALITY:
        return True
    reached = [destination.node for destination in destinations(node, source) if destination.argument]
    return bool(reached) and all(re.match("(?:or)?where", source.called(call)) for call in reached)


def _may_queue(revision: Revision, shape: Shape, site: Site, is_listener: bool) -> bool:
    reference, source = site.reference, site.reference.file.source
    is_queued = bool(site.sinks.keys() - {"now"})
    if reference.kind == "name":
        return is_queued or not (is_listener or _is_only_compared(reference))
    if reference.kind == "type":  # `$this`, which exists only where one of the others has built it.
        return is_queued
    if reference.kind == "call" and "now" not in site.sinks:
        name = source.called(reference.node)
        method = shape.methods.get(name)
        # What a static method in the class's own file builds is a use of its own.
        return is_queued or name in BUILDERS or method is None or method.owner != shape.declared
    return is_queued or site.escapes


def is_pushed(revision: Revision, shape: Shape) -> bool:
    if kind(shape) not in ("job", "mailable") and not _queues_itself(shape):
        return False
    if has_queueing_parts(shape):
        found = sites(revision, shape)
    else:
        near = near_storing_calls(revision, shape.name, lambda p: bool(PUSHING & storing_sinks(revision, p)))
        found = [site_at(revision, shape, reference, 0) for reference in near]
    built = (site for site in found if site.reference.kind in ("new", "call"))
    return any({"queue", "batch"} & site.sinks.keys() or follows_in_chain(site) for site in built)


def has_queueing_parts(shape: Shape) -> bool:
    """Whether it takes something from the framework that only a queued or sent class has a use for."""
    return _queues_itself(shape) or any(map(shape.is_a, _FOR_QUEUED_CLASSES))


def _queues_itself(shape: Shape) -> bool:
    return tag(shape, "queues-itself") is not None or any(
        key.startswith("maatwebsite\\") for key in shape.keys
    )
