"""The repository's production workers, and whether one reads the queue that a job goes to."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from queuesafe.laravel.framework.configuration import (
    UNKNOWN,
    UNSET,
    Setting,
    Spot,
    app_root,
    config,
)
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.worker.commands import commands_in
from queuesafe.php.model.source import short
from queuesafe.queues.connections import Connection, connection
from queuesafe.queues.deployment_files import declared_commands, runs_repeatedly
from queuesafe.queues.environment import (
    as_deployed,
    configures_horizon,
    declared_connection,
    example_variables,
)
from queuesafe.queues.horizon import supervisors
from queuesafe.queues.queue_edits import installs_horizon
from queuesafe.queues.queue_routes import forwarded
from queuesafe.queues.scheduled_workers import is_scheduled, scheduled_workers
from queuesafe.queues.targets import Target
from queuesafe.queues.work_command import WorkCommand, WorkerKind


class Worker(NamedTuple):
    """One queue that one worker reads. Where `queue.text` is None, it may be any."""

    connection: Connection
    queue: Setting
    at: Spot
    kind: WorkerKind
    is_optional: bool = False

    @property
    def place(self) -> tuple[str | None, ...]:
        return *self.connection.address, self.queue.text

    def reads(self, target: Target) -> bool:
        is_known = None not in (self.queue.text, target.queue.text)
        return is_known and self.connection.shares_store(target.connection) and self._may_take(target.queue)

    def may_read(self, target: "Target | Worker") -> bool:
        return self._may_take(target.queue) and not target.connection.difference(self.connection)

    def _may_take(self, queue: Setting) -> bool:
        name = self.queue.text
        if name is None or queue.text is None:
            return True
        # Vapor lists whole names, to which a job's short name may add `SQS_SUFFIX`.
        return name == queue.text or (self.kind == "vapor" and name == f"{queue.text}-production")


@remembered
def declared_workers(revision: Revision) -> list[Worker] | None:
    """None where the repository declares no production worker."""
    if app_root(revision) is None:
        return None
    deployed = as_deployed(revision)
    if deployed is not revision:
        return declared_workers(deployed)
    found = [*declared_commands(revision), *scheduled_workers(revision)]
    runs = [c for c in found if c.kind != "horizon" and (not c.runs_once or _is_started_again(revision, c))]
    horizons = _horizon_environments(revision)
    if not (runs or horizons):
        return None
    runs += (supervisor for name in horizons for supervisor in supervisors(deployed, name))
    if not runs and starts_horizon(revision):
        # With no plan for production, Horizon works only on servers that keep the example's environment.
        runs += supervisors(deployed, example_variables(revision).get("APP_ENV", UNSET))
    return [worker for command in runs for worker in _workers(revision, command)]


def starts_horizon(revision: Revision) -> list[WorkCommand]:
    return [c for c in (*declared_commands(revision), *scheduled_workers(revision)) if c.kind == "horizon"]


def _horizon_environments(revision: Revision) -> list[Setting]:
    """One for each Horizon that runs. A platform such as Forge starts it with no file to show for that."""
    started = [*dict.fromkeys(command.environment.bare for command in starts_horizon(revision))]
    if configures_horizon(revision):
        return started or [UNSET]
    return started if installs_horizon(revision) else []


def relies_on_default_redis_prefix(revision: Revision) -> bool:
    """Whether jobs may wait in Redis under the prefix that the framework chooses, and not the app."""
    if config(revision, "database.redis") is not None or "REDIS_PREFIX" in as_deployed(revision).variables:
        return False
    used = [connection(revision, UNSET), *(worker.connection for worker in declared_workers(revision) or ())]
    named = example_variables(revision).get("QUEUE_CONNECTION", UNSET), declared_connection(revision)
    used += (connection(revision, name) for name in named)
    return installs_horizon(revision) or any(each and each.driver == "redis" for each in used)


def in_production(target: Target, workers: list[Worker]) -> list[Target]:
    """Where no worker reads the fallback of `QUEUE_CONNECTION`, production sets it to one that is read."""
    own = target.connection
    # A worker that leaves its connection to that variable does not show what it is set to.
    named = (each for each, *_ in workers if each.name and not each.store["driver"].variables)
    is_read = any(map(own.shares_store, named))
    others = {} if is_read else {w.connection.name: w.connection for w in workers}
    found = []
    for used in [other for other in others.values() if not own.difference(other)] or [own]:
        queue = target.queue
        if target.named_queue == UNSET:
            # Vapor makes the first of its queues the default.
            vapor = (w.queue for w in workers if w.kind == "vapor" and w.connection.shares_store(used))
            queue = next(vapor, queue if used is own else used.queue)
        found.append(target._replace(connection=used, queue=queue))
    # A connection that was added beside the framework's own is there for the jobs that name it.
    likely = [to for to in found if to.connection.name == to.connection.driver] or found
    read = [to for to in found if any(worker.reads(to) for worker in workers)]
    return likely if any(to in read for to in likely) else likely + read


def _is_started_again(revision: Revision, command: WorkCommand) -> bool:
    """Whether cron or the scheduler runs the script or the Artisan command that holds a `--once` worker."""
    path = command.at.path
    names = [posixpath.basename(path)]
    if path.endswith(".php"):
        names = [n for c in commands_in(revision, path) for n in (*c.definition.names, short(c.class_name))]
    return any(runs_repeatedly(revision, name) or is_scheduled(revision, name) for name in names)


def _workers(revision: Revision, command: WorkCommand) -> Iterator[Worker]:
    reads = connection(revision, command.connection)
    if reads is None:
        return
    queues = command.queues
    if queues.text == "":
        queues = UNKNOWN if queues.variables else reads.queue
    names = [queues._replace(text=name) for name in queues.text.split(",")] if queues.text else [UNKNOWN]
    for name in names:
        _, queue = forwarded(revision, reads.name, name)
        yield Worker(reads, queue, command.at, command.kind, command.is_optional)
