"""Whether a payload ever waits, or goes only to connections that run it in the same process."""

from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.framework.routing import METHODS, PROPERTIES, SETTERS
from queuesafe.laravel.reachability.links import Trail
from queuesafe.php.index.given_strings import given_to_calls, given_to_properties
from queuesafe.php.model.shape import Shape

_CALLS = [name for name, option in (SETTERS | METHODS).items() if option == "connection"]
_PROPERTIES = [name for name, option in PROPERTIES.items() if option == "connection"]
# On these trails the last class only holds the code that queues something else.
_OF_OTHER_JOBS = ("closure", "middleware", "context", "callback", "string job", "name")


def is_of_other_job(trail: Trail) -> bool:
    return trail.links[-1].role in _OF_OTHER_JOBS


def may_wait(revision: Revision, trail: Trail) -> bool:
    return is_of_other_job(trail) or not is_sent_in_process(revision, trail.root)


@remembered
def is_sent_in_process(revision: Revision, root: Shape) -> bool:
    """Only a connection that the code names counts. The default one is the environment's to change."""
    codebase = revision.codebase
    own = (declared.source.lowered for declared in root.lineage if codebase.owns(declared))
    elsewhere = map(codebase.lowered, codebase.paths_with(root.declared.short))
    # The attribute is spelt like a call.
    is_named = any(
        any(given_to_calls(text, [*_CALLS, "connection"])) or any(given_to_properties(text, _PROPERTIES))
        for text in own
    ) or any(any(given_to_calls(text, _CALLS)) for text in elsewhere)
    if not is_named and not revision.settings.exhaustive:
        return False
    from queuesafe.laravel.framework.configuration import UNSET
    from queuesafe.laravel.reachability.call_sites import sites
    from queuesafe.queues.connections import connection
    from queuesafe.queues.targets import own_targets

    built = [site for site in sites(revision, root) if site.reference.kind != "name"]
    is_only_run = bool(built) and all(site.sinks.keys() == {"now"} for site in built)
    return not (is_only_run or own_targets(revision, root)) and bool(connection(revision, UNSET))
