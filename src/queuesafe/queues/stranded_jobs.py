"""Compares the workers of the two sides of a change: what no worker takes any more, or ever will."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from queuesafe.change.programs import Program
from queuesafe.change.worker_files import is_for_production, may_declare_workers
from queuesafe.laravel.framework.configuration import UNSET, app_root
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.queues.connections import Connection, connections, set_by_servers
from queuesafe.queues.environment import as_deployed
from queuesafe.queues.file_senders import Sender
from queuesafe.queues.queue_edits import QueueEdits, installs_horizon
from queuesafe.queues.senders import (
    all_senders,
    best_known,
    counterparts,
    is_dispatched,
    senders_in,
    some_senders,
)
from queuesafe.queues.targets import Target
from queuesafe.queues.workers import Worker, declared_workers, starts_horizon

_PROSE = (".md", ".mdx", ".txt", ".rst", ".html", ".php", "composer.json", "package.json")
_NO_DEPLOYMENT = (".", "public/", "resources/", "storage/")


class Sides(NamedTuple):
    """The two revisions as they are deployed, and their workers. None where a side declares none."""

    base: Revision
    head: Revision
    before: list[Worker]
    after: list[Worker] | None


class LostQueue(NamedTuple):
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

    def holds(self, target: Target) -> bool:
        if self.workers:
            return any(worker.reads(target) for worker in self.workers)
        return target.connection.shares_store(self.connection)


def sides(program: Program) -> Sides:
    return _sides(program.base, program.head)


@remembered
def _sides(was: Revision, now: Revision) -> Sides:
    base = as_deployed(was, now)
    head = as_deployed(now, was, set_by_servers(base))
    after = declared_workers(head)
    # Horizon's config file often stays behind when a change stops running it.
    if after and any(sign(base) and not sign(head) for sign in (starts_horizon, installs_horizon)):
        after = [worker for worker in after if worker.kind != "horizon"] or None
    return Sides(base, head, declared_workers(base) or [], after)


def losses(program: Program) -> list[LostQueue]:
    """By comparing settings alone. Whether any job goes there is asked afterwards."""
    if app_root(program.base) is None or app_root(program.head) is None:
        return []
    base, head, before, after = sides(program)
    lost = [] if after is None else [w for w in _distinct(before) if w.queue.text and _is_unread(w, after)]
    found: dict[object, LostQueue] = {}
    for worker in lost if lost and not _unread_worker_file(program) else ():
        is_whole = reads_nothing_in(worker.connection, after or [])
        key = worker.connection.address if is_whole else worker.place
        found.setdefault(key, LostQueue(worker.connection, [], is_whole)).workers.append(worker)
    # Wherever the workers are, none can read a store that no connection leads to.
    remaining = connections(head)
    for gone in (old for old in connections(base) if old.stores_jobs and all(map(old.difference, remaining))):
        if not any(loss.connection.shares_store(gone) for loss in found.values()):
            found[gone.address] = LostQueue(gone, [], True)
    return [*found.values()]


def abandoned(program: Program) -> Iterator[tuple[LostQueue, list[Sender]]]:
    """Each loss with the base's jobs that may be waiting there."""
    for loss in losses(program):
        base, _, before, _ = sides(program)
        senders = some_senders(base, before, loss.holds)
        if senders and not _has_left_the_repository(program, loss):
            yield loss, senders


def why_not_judged(program: Program) -> str | None:
    """Why the rules may be quiet about an edit to the workers, though it is not known to be safe."""
    if app_root(program.base) is None or app_root(program.head) is None:
        edited = next(filter(may_declare_workers, program.paths), None)
        return edited and f"{edited} may be for any of several apps in this repository"
    _, _, before, after = sides(program)
    if after is None:
        return f"{before[0].at.path} had the last workers that this repository declares" if before else None
    kept = {worker.place for worker in after}
    gone = [worker for worker in _distinct(before) if worker.place not in kept]
    for worker in (worker for worker in (*after, *before) if worker.queue.text is None):
        if worker.at.path in program.paths or (worker.place in kept and any(map(worker.may_read, gone))):
            return f"the queues of the worker at {worker.at.path}:{worker.at.line} cannot be worked out"
    if gone and (path := _unread_worker_file(program)):
        return f"{path} starts workers, and that kind of file is not read"
    moved = next((loss for loss in losses(program) if _has_left_the_repository(program, loss)), None)
    return moved and f"{moved.workers[0].at.path} is deleted, so its workers are taken to run elsewhere"


def doubts(program: Program, loss: LostQueue) -> list[str]:
    """The variables that only one side rests on. Production may set them so that nothing moves."""
    base, head, before, after = sides(program)
    if loss.is_whole_store:
        now = [worker.connection for worker in after or ()] if loss.workers else connections(head)
        return sorted({name for other in now for name in loss.connection.doubts(other)})
    beside = [worker.queue for worker in after or () if not loss.connection.difference(worker.connection)]
    old = {worker.queue.bare for worker in before}
    new = [queue for queue in beside if queue.bare not in old]
    known = {name for queue in (*old, *(c.queue for c in connections(base))) for name in queue.variables}
    kept = {name for queue in (*beside, *(c.queue for c in connections(head))) for name in queue.variables}
    dropped = loss.workers[0].queue.variables - kept if new else frozenset()
    return sorted(dropped | {name for queue in new for name in queue.variables - known})


def _has_left_the_repository(program: Program, loss: LostQueue) -> bool:
    """A file that is deleted, with none like it left and its queue still in use, has moved to a platform."""
    _, head, before, after = sides(program)
    places = {worker.place for worker in loss.workers}
    # Horizon takes its queues from the repository, wherever it runs.
    paths = {worker.at.path for worker in before if worker.place in places and worker.kind != "horizon"}
    if not paths or any(path in head.codebase.snapshot.blobs for path in paths):
        return False
    known = {(worker.at.path, worker.place) for worker in before}
    kinds = {_kind_of(path) for path in paths}
    if any((w.at.path, w.place) not in known or _kind_of(w.at.path) in kinds for w in after or ()):
        return False
    return bool(some_senders(head, before, loss.holds))


def _unread_worker_file(program: Program) -> str | None:
    """A changed file that starts workers, of a kind that is not read, such as a CDK stack."""
    was, now = (side.codebase.snapshot for side in program[:2])
    changed = (path for path, blob in now.blobs.items() if was.blobs.get(path) != blob)
    others = (p for p in changed if not (p.endswith(_PROSE) or may_declare_workers(p)))
    written = (p for p in others if is_for_production(p) and not p.startswith(_NO_DEPLOYMENT))
    return next((path for path in written if b"queue:work" in (now.read(path) or b"")), None)


def newly_stranded(program: Program, edits: QueueEdits) -> Iterator[list[Sender]]:
    """For each queue or store that no worker of the head reads, the jobs that the change leaves there."""
    base, head, before, after = sides(program)
    # A worker that the scheduler starts under a condition stands in for others, which are elsewhere.
    if not after or all(worker.is_optional for worker in after):
        return
    readers = _distinct(after)
    may_be_partial = any(worker.kind == "command" for worker in after)

    def is_unread(target: Target) -> bool:
        is_chosen_out_of_sight = target.is_assumed and target.named_queue == UNSET
        if is_chosen_out_of_sight or not _is_unread(target, readers):
            return False
        return not (may_be_partial and job_served_elsewhere(base, target.queue.text))

    @cache
    def had_jobs(place: object) -> bool:
        return bool(some_senders(base, before or after, lambda target: target.place == place))

    def is_as_before(now: Target, was: Target) -> bool:
        """The change may move the whole store, as by a new Redis prefix."""
        return was.place == now.place or (
            was.queue.text == now.queue.text and _is_unread(was, before or readers)
        )

    def is_new(sender: Sender) -> bool:
        target = sender.target
        # `queue-abandoned` speaks for a queue that loses its worker.
        # A `failover` member is reported when it is added, and not for each job that comes later.
        if (target.is_fallback or any(worker.reads(target) for worker in before)) and had_jobs(target.place):
            return False
        earlier = counterparts(base, before or after, partial(is_as_before, target), sender)
        was_stranded = before and earlier and is_dispatched(base, earlier[0])
        return not earlier or (not was_stranded and is_dispatched(head, sender))

    if edits.is_project_wide:
        found = all_senders(head, after, is_unread)
    else:
        found = senders_in(head, after, is_unread, edits.paths, edits.classes)
    by_queue: dict[object, list[Sender]] = {}
    for sender in filter(is_new, found):
        store = sender.target.connection
        key = store.address if reads_nothing_in(store, readers) else sender.target.place
        by_queue.setdefault(key, []).append(sender)
    yield from map(best_known, by_queue.values())


@remembered
def job_served_elsewhere(revision: Revision, queue: str | None = None) -> Sender | None:
    """A dispatched job that no declared worker takes, which suggests that a platform runs more of them.

    It vouches only for its own `queue`. Horizon and Vapor list all that they run, so where they are the
    whole set-up such a job is stranded.
    """
    workers = _distinct(declared_workers(revision) or ())
    if all(worker.kind != "command" for worker in workers):
        return None

    def is_unread(to: Target) -> bool:
        return queue in (None, to.queue.text) and not to.is_fallback and _is_unread(to, workers)

    return next((s for s in all_senders(revision, workers, is_unread) if is_dispatched(revision, s)), None)


def sign_of_other_workers(program: Program) -> str | None:
    """Why the declared workers may not be all."""
    base, _, before, after = sides(program)
    if not before and all(
        w.kind == "command" and w.queue.text != w.connection.queue.text for w in after or ()
    ):
        return "Those are the first workers in this repository"
    job = job_served_elsewhere(base)
    unread = job and (job.target.queue.text or job.target.connection.name)
    return unread and f"None of them reads `{unread}` either, which is already in use"


def reads_nothing_in(store: Connection, workers: list[Worker]) -> bool:
    return all(store.difference(worker.connection) for worker in workers)


def _is_unread(queue: Target | Worker, workers: list[Worker]) -> bool:
    return not any(worker.may_read(queue) for worker in workers)


def _distinct(workers: Iterable[Worker]) -> list[Worker]:
    """The first for each queue. Hundreds of workers may share one."""
    first: dict[object, Worker] = {}
    for worker in workers:
        first.setdefault((worker.place, worker.connection.store["driver"].variables), worker)
    return [*first.values()]


def _kind_of(path: str) -> str:
    return posixpath.splitext(path)[1].replace("yaml", "yml") or posixpath.basename(path)
