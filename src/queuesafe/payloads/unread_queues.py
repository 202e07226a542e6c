"""Whether a worker of the new code takes the jobs that wait on a queue."""

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.queues.connections import connections
from queuesafe.queues.stranded_jobs import sides
from queuesafe.queues.workers import Worker, declared_workers
from queuesafe.wording import listed


def unread_queue(program: Program, configured: list[str], driver: str, queue: str) -> Finding | None:
    """Only a queue that the base reads is surely lost, since its workers may be declared elsewhere.

    `configured` are the queues that the deployed app's config files name, with its variables filled in.
    """
    if moved := _moved_store(program, driver, queue):
        return moved
    workers, earlier = declared_workers(program.head), _readers(declared_workers(program.base), driver, queue)
    if _readers(workers, driver, queue) or (workers is None and not earlier):
        return None
    if queue.strip("{}") in configured and set() < _variables(declared_workers(program.base)) <= _variables(
        workers
    ):
        return None
    lost = next((worker for worker in earlier if worker.queue.text is not None), None)
    rule = "queue-abandoned" if earlier else "queue-unserved"
    if rule in program.head.settings.disable:
        return None
    variables = sorted(_variables(workers))
    doubt = f", unless {f'{listed(variables, 3)} names it, or ' if variables else ''}one is started elsewhere"
    return Finding(
        rule,
        "breaking" if lost and workers else "unverified",
        "",
        queue,
        (),
        lost.at.path if lost else "",
        lost.at.line if lost else 0,
        f"No worker in the new code reads the {driver} queue `{queue}`, so its jobs wait for ever"
        f"{'' if lost and workers else doubt}.",
        "keep a worker on that queue until it is empty",
        "queue",
        at_base=bool(lost),
    )


def _moved_store(program: Program, driver: str, queue: str) -> Finding | None:
    """Where the release points a connection at another table, database or prefix."""
    before, after = ([c for c in connections(side) if c.driver == driver] for side in sides(program)[:2])
    lost = [old for old in before if after and all(old.difference(new) for new in after)]
    if not lost or "queue-abandoned" in program.head.settings.disable:
        return None
    key = lost[0].difference(after[0]) or "driver"
    is_certain = lost == before and not any(old.store[key].variables for old in lost)
    at = lost[0].store[key].at
    return Finding(
        "queue-abandoned",
        "breaking" if is_certain else "unverified",
        "",
        queue,
        (),
        at.path if at else "",
        at.line if at else 0,
        f"No connection in the new code has the {key} of `{lost[0].name}`, so the jobs there wait for ever.",
        f"keep a connection and a worker for the old {key} until it is empty",
        "queue",
        at_base=bool(at),
    )


def _variables(workers: list[Worker] | None) -> set[str]:
    return {name for worker in workers or () for name in worker.queue.variables}


def _readers(workers: list[Worker] | None, driver: str, queue: str) -> list[Worker]:
    # On a Redis Cluster, a queue's name is a hash tag.
    return [
        worker
        for worker in workers or ()
        if worker.connection.driver in (driver, None)
        and (worker.queue.text is None or worker.queue.text.strip("{}") == queue.strip("{}"))
    ]
