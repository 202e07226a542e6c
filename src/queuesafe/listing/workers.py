"""The production workers of a revision, and what keeps the rules about them from running."""

from collections.abc import Iterator
from typing import NamedTuple

from queuesafe.laravel.framework.configuration import app_root
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.model.source import short
from queuesafe.queues.environment import as_deployed
from queuesafe.queues.stranded_jobs import job_served_elsewhere
from queuesafe.queues.workers import Worker, declared_workers

_RULES = ("queue-abandoned", "queue-unserved")


class Workers(NamedTuple):
    declared: list[Worker]
    # For each rule about workers, why it is off. None if it is on.
    rules: dict[str, str | None]


def workers_of(revision: Revision) -> Workers:
    reasons = {rule: next(_reasons(revision, rule), None) for rule in _RULES}
    return Workers(declared_workers(revision) or [], reasons)


def _reasons(revision: Revision, rule: str) -> Iterator[str]:
    workers = declared_workers(revision)
    if rule in revision.settings.disable:
        yield "the settings disable it"
    if app_root(revision) is None:
        yield "this repository holds several apps, and it is not clear which one a worker is for"
    if workers is None:
        yield "this repository declares no production worker"
    if not workers:
        yield "the declared workers read no queue in production; look at their environment and connection"
        return
    for worker in (worker for worker in workers if worker.queue.text is None):
        if all(not worker.connection.difference(other.connection) for other in workers):
            yield f"the worker at {worker.at.path}:{worker.at.line} may read any queue"
    if rule == "queue-unserved":
        if all(worker.is_optional for worker in workers):
            yield "the only workers start under a condition, so there must be others elsewhere"
        if job := job_served_elsewhere(as_deployed(revision)):
            yield f"no declared worker takes {short(job.class_name)}, so there may be others elsewhere"
