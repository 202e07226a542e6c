"""What a revision has: each stored class, with its queues and its way there, and the production workers."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from queuesafe.laravel.framework.configuration import app_root
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.narrowing import survey
from queuesafe.laravel.reachability.queued_classes import own_links
from queuesafe.laravel.serialization.stored_trails import trails
from queuesafe.laravel.worker.commands import command
from queuesafe.laravel.worker.queued_commands import QueuedCommand, queued_commands
from queuesafe.php.body.references import context_at
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold, short
from queuesafe.queues.environment import as_deployed
from queuesafe.queues.site_options import site_options
from queuesafe.queues.targets import Target, own_targets, sent
from queuesafe.queues.waiting import is_of_other_job, may_wait
from queuesafe.queues.workers import Worker, declared_workers, in_production


class Queue(NamedTuple):
    """None is what the source does not show."""

    connection: str | None
    name: str | None
    has_worker: bool | None


class Entry(NamedTuple):
    shape: Shape
    kind: str
    queues: list[Queue]
    # The shortest first.
    trails: list[Trail]

    @property
    def is_queued_itself(self) -> bool:
        return _is_own(self.shape, self.trails[0])


class Workers(NamedTuple):
    declared: list[Worker]
    # For each rule about workers, why it is off. None if it is on.
    rules: dict[str, str | None]


def candidates(revision: Revision, name: str | None = None) -> list[Shape]:
    """The project's classes that may be stored, or else those with a full or short name."""
    codebase = revision.codebase
    if name is None and not revision.settings.exhaustive:
        names = [*(sighting.name for sighting in survey(revision).classes.values()), *_commands(revision)]
        found = (codebase.find(each) for each in names)
    else:
        paths = codebase.paths_with(short(name)) if name else codebase.library.search.paths
        classes = (c for file in map(codebase.file, paths) if file for c in file.classes)
        ending = "\\" + fold(name.lstrip("\\")) if name else ""
        found = (codebase.find(c.name) for c in classes if f"\\{c.key}".endswith(ending))
    own = dict.fromkeys(declared for declared in found if declared and codebase.owns(declared))
    return sorted(codebase.shapes_of(own), key=lambda shape: shape.name)


def entries(revision: Revision, shapes: list[Shape]) -> Iterator[Entry]:
    for shape in (shape for shape in shapes if shape.declared.concrete):
        found = [trail for trail in trails(revision, shape) if may_wait(revision, trail)]
        found.sort(key=lambda trail: (not _is_own(shape, trail), trail.root == shape, len(trail.spelt(""))))
        if found:
            yield Entry(shape, _kind(shape, found[0]), _queues(revision, _targets(revision, found)), found)
        elif calls := _commands(revision).get(shape.name):
            yield _command_entry(revision, shape, calls)


@remembered
def _commands(revision: Revision) -> dict[str, list[QueuedCommand]]:
    """The calls of `Artisan::queue()`, by the class of their command."""
    found: dict[str, list[QueuedCommand]] = {}
    for queued in queued_commands(revision):
        if known := command(revision, queued.invocation.name):
            found.setdefault(known.class_name, []).append(queued)
    return found


def _command_entry(revision: Revision, shape: Shape, calls: list[QueuedCommand]) -> Entry:
    """A payload holds its name and parameters, and nothing of the object."""
    deployed = as_deployed(revision)
    files = ((revision.codebase.file(queued.source.path), queued.call) for queued in calls)
    sites = (s for file, call in files if file for s in site_options(deployed, call, context_at(file, call)))
    queues = _queues(revision, (target for site in sites for target in sent(deployed, None, site)))
    return Entry(shape, "command", queues, [Trail((Link("command", shape, state=False),))])


def _is_own(shape: Shape, trail: Trail) -> bool:
    return len(trail.links) == 1 and trail.root == shape and not is_of_other_job(trail)


def _kind(shape: Shape, trail: Trail) -> str:
    if kind(shape) in ("model", "enum") or (trail.first.prop and kind(shape) != "job"):
        return kind(shape)
    role = trail.first.role
    if role in ("job", "object") and _is_own(shape, trail):
        return "job"
    return "object" if role in ("property", "argument", "context") else role


def _targets(revision: Revision, found: list[Trail]) -> Iterator[Target]:
    roots = dict.fromkeys(trail.root for trail in found if not is_of_other_job(trail))
    return (
        to for root in roots if own_links(revision, root) for to in own_targets(as_deployed(revision), root)
    )


def _queues(revision: Revision, targets: Iterable[Target]) -> list[Queue]:
    queues = {queue for target in targets for queue in _at(revision, target)}
    return sorted(queues, key=lambda queue: (queue.name or "~", queue.connection or "~"))


def _at(revision: Revision, target: Target) -> Iterator[Queue]:
    workers = declared_workers(revision)
    for to in in_production(target, workers or []):
        is_read = any(worker.reads(to) for worker in workers or ())
        may_be = workers is None or any(worker.may_read(to) for worker in workers)
        yield Queue(to.connection.name, to.queue.text, is_read or (None if may_be else False))


def workers_of(revision: Revision) -> Workers:
    rules = ("queue-abandoned", "queue-unserved")
    reasons = {rule: next(_why_off(revision, rule), None) for rule in rules}
    return Workers(declared_workers(revision) or [], reasons)


def _why_off(revision: Revision, rule: str) -> Iterator[str]:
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
    if rule == "queue-unserved" and all(worker.is_optional for worker in workers):
        yield "the only workers start under a condition, so there must be others elsewhere"
