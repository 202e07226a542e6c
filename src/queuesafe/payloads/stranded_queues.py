"""Whether a worker of the new code takes the jobs that wait on a queue."""

from queuesafe.change.programs import Program
from queuesafe.finding import Finding, Severity
from queuesafe.laravel.framework.configuration import Spot
from queuesafe.queues.connections import connections
from queuesafe.queues.stranded_jobs import sides
from queuesafe.queues.workers import Worker, declared_workers
from queuesafe.wording import listed


def stranded_on(program: Program, configured: list[str], driver: str, queue: str) -> Finding | None:
    """Only a queue that the base reads is surely lost, since its workers may be declared elsewhere.

    `configured` are the queues that the deployed app's config files name, with its variables filled in.
    """
    if moved := _moved_store(program, driver, queue):
        return moved
    after, before = declared_workers(program.head), declared_workers(program.base)
    earlier = _readers(before, driver, queue)
    if _readers(after, driver, queue) or (after is None and not earlier):
        return None
    if queue.strip("{}") in configured and set() < _variables(before) <= _variables(after):
        return None
    rule = "queue-abandoned" if earlier else "queue-unserved"
    if rule in program.head.settings.disable:
        return None
    lost_at = next((worker.at for worker in earlier if worker.queue.text is not None), None)
    is_certain, variables = bool(lost_at and after), sorted(_variables(after))
    doubt = f", unless {f'{listed(variables, 3)} names it, or ' if variables else ''}one is started elsewhere"
    message = (
        f"No worker in the new code reads the {driver} queue `{queue}`, so its jobs wait for ever"
        f"{'' if is_certain else doubt}."
    )
    remedy = "keep a worker on that queue until it is empty"
    return _finding(rule, is_certain, queue, lost_at, message, remedy)


def _moved_store(program: Program, driver: str, queue: str) -> Finding | None:
    """Where the release points a connection at another table, database or prefix."""
    before, after = ([c for c in connections(side) if c.driver == driver] for side in sides(program)[:2])
    lost = [old for old in before if after and all(old.difference(new) for new in after)]
    if not lost or "queue-abandoned" in program.head.settings.disable:
        return None
    key = lost[0].difference(after[0]) or "driver"
    is_certain = lost == before and not any(old.store[key].variables for old in lost)
    message = (
        f"No connection in the new code has the {key} of `{lost[0].name}`, so the jobs there wait for ever."
    )
    remedy = f"keep a connection and a worker for the old {key} until it is empty"
    return _finding("queue-abandoned", is_certain, queue, lost[0].store[key].at, message, remedy)


def _finding(rule: str, is_certain: bool, queue: str, at: Spot | None, message: str, remedy: str) -> Finding:
    severity: Severity = "breaking" if is_certain else "unverified"
    path, line = at or ("", 0)
    return Finding(rule, severity, "", queue, (), path, line, message, remedy, "queue", at_base=bool(at))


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
