"""Whether a call queues a class that is not marked as queued."""

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.queue_calls import PUSHING
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.stubs import tag
from queuesafe.laravel.reachability.call_sites import Site, site_at, sites
from queuesafe.laravel.reachability.closures import near_storing_calls, storing_sinks
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import arguments, contains, enclosing, field, parts

_FOR_QUEUED_CLASSES = (
    *(names.MAILABLE, names.NOTIFICATION, names.SERIALIZES_MODELS),
    *(names.QUEUEABLE, names.BATCHABLE, names.DISPATCHABLE),
)


def is_pushed(revision: Revision, shape: Shape) -> bool:
    if kind(shape) not in ("job", "mailable") and not _queues_itself(shape):
        return False
    if is_made_for_queue(shape):
        found = sites(revision, shape)
    else:
        near = near_storing_calls(revision, shape.name, lambda p: bool(PUSHING & storing_sinks(revision, p)))
        found = [site_at(revision, shape, reference, 0) for reference in near]
    built = (site for site in found if site.reference.kind in ("new", "call"))
    return any({"queue", "batch"} & site.sinks.keys() or _follows_in_chain(site) for site in built)


def _follows_in_chain(site: Site) -> bool:
    """The first job of a chain goes through `dispatch()`, which runs it at once. The others are stored."""
    call, node, source = site.sinks.get("chain"), site.reference.node, site.reference.file.source
    if (
        call is None
        or call == node
        or contains(field(call, "object") if call.child_by_field_name("object") else None, node)
    ):
        return False
    jobs = [
        job
        for given in arguments(call)[:1]
        if given.type == "array_creation_expression"
        for job in parts(given)
    ]
    if not jobs or call.type != "scoped_call_expression" or source.called(call) != "chain":
        return True
    assignment = None if contains(call, node) else enclosing(node, "assignment_expression")
    variable = source.raw(field(assignment, "left")) if assignment else None
    is_it = [contains(job, node) or (variable is not None and variable == source.raw(job)) for job in jobs]
    return not is_it[0] or any(is_it[1:])


def is_made_for_queue(shape: Shape) -> bool:
    """Whether it takes something from the framework that only a queued or sent class has a use for."""
    return _queues_itself(shape) or any(map(shape.is_a, _FOR_QUEUED_CLASSES))


def _queues_itself(shape: Shape) -> bool:
    return tag(shape, "queues-itself") is not None or any(
        key.startswith("maatwebsite\\") for key in shape.keys
    )
