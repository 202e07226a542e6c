"""The queues and stores in which the base leaves jobs that no worker of the head takes."""

import posixpath
from typing import NamedTuple

from queuesafe.change.programs import Program
from queuesafe.change.worker_files import is_for_production, may_declare_workers
from queuesafe.git.snapshot import Change
from queuesafe.laravel.framework.configuration import app_root
from queuesafe.laravel.framework.revision import Revision
from queuesafe.queues.connections import Connection, configured, connection_names
from queuesafe.queues.destinations import Destination
from queuesafe.queues.file_senders import Sender
from queuesafe.queues.matching import may_read, reads
from queuesafe.queues.senders import senders_to
from queuesafe.queues.served import Worker, declared_commands, served

_PROSE = (".md", ".mdx", ".txt", ".rst", ".html", ".php", "composer.json", "package.json")


class Loss(NamedTuple):
    connection: Connection
    # The workers of the base that read there, one for each queue. Empty where none is declared.
    workers: list[Worker]
    # Whether the head reads nothing in that store, as opposed to other queues only.
    is_whole_store: bool

    @property
    def names(self) -> list[str]:
        """The one by which it is reported comes first."""
        queues = [worker.queue.text or "" for worker in self.workers]
        return [self.connection.name or "default", *queues] if self.is_whole_store else queues[:1]


def losses(program: Program, change: Change) -> list[Loss]:
    """By comparing settings alone. Whether any job goes there is asked afterwards."""
    base, head = program.base, program.head
    if app_root(base) is None or app_root(head) is None:
        return []
    before, after = served(base) or [], served_after(program)
    found: list[Loss] = []
    lost = [worker for worker in before if after is not None and _is_lost(worker, before, after, program)]
    if after is not None and lost and not _starts_workers_unread(change):
        for worker in lost:
            is_whole = all(worker.connection.difference(other.connection) for other in after)
            same = (
                loss
                for loss in found
                if loss.connection.shares_store(worker.connection)
                and (is_whole or loss.workers[0].queue.text == worker.queue.text)
            )
            if loss := next(same, None):
                loss.workers.append(worker)
            else:
                found.append(Loss(worker.connection, [worker], is_whole))
    # Wherever the workers are, none can read a store that no connection leads to.
    remaining = connections(head)
    for gone in (old for old in connections(base) if all(map(old.difference, remaining))):
        if not any(loss.connection.shares_store(gone) for loss in found):
            found.append(Loss(gone, [], True))
    return found


def connections(revision: Revision) -> list[Connection]:
    return [found for name in connection_names(revision) if (found := configured(revision, name))]


def served_after(program: Program) -> list[Worker] | None:
    """Horizon's config file often stays behind when a change stops running it."""
    after = served(program.head)
    if after and any(was and not now for was, now in zip(*map(_runs_horizon, program[:2]), strict=True)):
        return [worker for worker in after if worker.kind != "horizon"] or None
    return after


def stranded(writer: Revision, loss: Loss, workers: list[Worker]) -> list[Sender]:
    """The jobs that a revision sends there."""

    def is_there(destination: Destination) -> bool:
        if loss.workers:
            return any(reads(worker, destination) for worker in loss.workers)
        return destination.connection.shares_store(loss.connection)

    return senders_to(writer, workers, is_there)


def has_left_the_repository(program: Program, loss: Loss) -> bool:
    """A file that is deleted, with none like it left and its queue still in use, has moved to a platform."""
    before, after = served(program.base) or [], served_after(program) or []
    paths = {worker.at.path for worker in loss.workers}
    if not paths or any(path in program.head.codebase.snapshot.blobs for path in paths):
        return False
    known = {(worker.at.path, worker.connection.name, worker.queue.text) for worker in before}
    if any((w.at.path, w.connection.name, w.queue.text) not in known for w in after):
        return False
    if any(_kind_of(path) == _kind_of(worker.at.path) for path in paths for worker in after):
        return False
    return bool(stranded(program.head, loss, before))


def _is_lost(worker: Worker, before: list[Worker], after: list[Worker], program: Program) -> bool:
    """Not where a name now rests on another variable, which production may have set to the old name."""
    if any(may_read(other, worker.connection, worker.queue) for other in after) or worker.queue.text is None:
        return False
    beside = [other.queue for other in after if not worker.connection.difference(other.connection)]
    new = [queue for queue in beside if all(queue.bare != old.queue.bare for old in before)]
    known = {old.queue.variables for old in before} | {c.queue.variables for c in connections(program.base)}
    kept = {queue.variables for queue in (*beside, *(c.queue for c in connections(program.head)))}
    is_let_go = worker.queue.variables and worker.queue.variables not in kept
    return not any(is_let_go or (queue.variables and queue.variables not in known) for queue in new)


def _runs_horizon(revision: Revision) -> tuple[bool, bool]:
    """Whether a file starts it, and whether Composer installs it."""
    is_required = any("laravel/horizon" in package.required for package in revision.codebase.packages)
    return any(command.is_horizon for command in declared_commands(revision)), is_required


def _starts_workers_unread(change: Change) -> bool:
    """Whether the change moves workers into a kind of file that is not read, such as a CDK stack."""
    others = (p for p in change.paths if not (p.endswith(_PROSE) or may_declare_workers(p)))
    written = (p for p in others if is_for_production(p) and not p.startswith("."))
    return any(b"queue:work" in (change.head.read(path) or b"") for path in written)


def _kind_of(path: str) -> str:
    return posixpath.splitext(path)[1].replace("yaml", "yml") or posixpath.basename(path)
