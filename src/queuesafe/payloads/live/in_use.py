"""Whether a store that the app could not read may hold jobs."""

from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.payloads.live.deployed_app import App, Unread
from queuesafe.payloads.live.failures import LOCKED, NO_DATABASE, NO_TABLE, OVERTAKEN
from queuesafe.queues.senders import some_senders
from queuesafe.queues.workers import declared_workers


def may_hold_jobs(unread: Unread, app: App, deployed: Revision) -> bool:
    if not unread.is_connection:
        # Many apps never make the table for failed jobs or for batches.
        return unread.driver == "redis" or unread.cause not in (NO_TABLE, NO_DATABASE)
    # These show a store that is there, and so may have jobs.
    if unread.cause in (LOCKED, OVERTAKEN) or unread.cause.startswith("it threw"):
        return True
    names = (unread.name, *unread.failovers)
    return not unread.is_stock or any(n in app.connections or _is_named_in(deployed, n) for n in names)


@remembered
def _is_named_in(revision: Revision, connection: str) -> bool:
    """By a worker or a job. The fallback of an `env()` does not count, since the app has told its default."""
    workers = (worker.connection for worker in declared_workers(revision) or ())
    if any(reads.name == connection and not reads.store["driver"].variables for reads in workers):
        return True
    return bool(some_senders(revision, [], lambda to: to.named_connection.text == connection))
