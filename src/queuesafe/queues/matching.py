"""Whether a worker reads the queue that a job goes to."""

from queuesafe.laravel.framework.configuration import UNSET, Setting
from queuesafe.queues.connections import Connection
from queuesafe.queues.destinations import Destination
from queuesafe.queues.served import Worker


def in_production(destination: Destination, workers: list[Worker]) -> list[Destination]:
    """Where no worker reads the fallback of `QUEUE_CONNECTION`, production sets it to one that is read."""
    own = destination.connection
    readers = [w for w in workers if w.connection.shares_store(own)]
    others = {w.connection.name: w.connection for w in workers if not own.difference(w.connection)}
    found = []
    for connection in [own] if readers or not others else others.values():
        queue = destination.queue
        if destination.named_queue == UNSET:
            # Vapor makes the first of its queues the default.
            vapor = (w.queue for w in workers if w.kind == "vapor" and w.connection.shares_store(connection))
            queue = next(vapor, queue if connection is own else connection.queue)
        found.append(destination._replace(connection=connection, queue=queue))
    return found


def may_read(worker: Worker, connection: Connection, queue: Setting) -> bool:
    return not connection.difference(worker.connection) and _may_be(worker, queue)


def reads(worker: Worker, destination: Destination) -> bool:
    is_known = None not in (worker.queue.text, destination.queue.text)
    return (
        is_known
        and worker.connection.shares_store(destination.connection)
        and _may_be(worker, destination.queue)
    )


def _may_be(worker: Worker, queue: Setting) -> bool:
    name = worker.queue.text
    if name is None or queue.text is None:
        return True
    # Vapor lists whole names, to which a job's short name may add `SQS_SUFFIX`.
    return name == queue.text or (worker.kind == "vapor" and name == f"{queue.text}-production")
