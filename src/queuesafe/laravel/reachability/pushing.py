"""Whether a call queues a class that is not marked as queued."""

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.queue_calls import PUSHING
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.stubs import tag
from queuesafe.laravel.reachability.call_sites import follows_in_chain, site_at, sites
from queuesafe.laravel.reachability.closures import near_storing_calls, storing_sinks
from queuesafe.php.model.shape import Shape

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
    return any({"queue", "batch"} & site.sinks.keys() or follows_in_chain(site) for site in built)


def is_made_for_queue(shape: Shape) -> bool:
    """Whether it takes something from the framework that only a queued or sent class has a use for."""
    return _queues_itself(shape) or any(map(shape.is_a, _FOR_QUEUED_CLASSES))


def _queues_itself(shape: Shape) -> bool:
    return tag(shape, "queues-itself") is not None or any(
        key.startswith("maatwebsite\\") for key in shape.keys
    )
