"""Each stored class of a revision, with its kind, its queues and the way by which it gets there."""

from collections.abc import Iterator
from typing import NamedTuple

from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.links import Trail
from queuesafe.laravel.reachability.narrowing import survey
from queuesafe.laravel.reachability.queued_classes import own_links
from queuesafe.laravel.serialization.stored_trails import trails
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold, short
from queuesafe.queues.destinations import Destination, own_destinations
from queuesafe.queues.matching import in_production, may_read, reads
from queuesafe.queues.served import served
from queuesafe.queues.waiting import is_of_other_job, may_wait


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


def candidates(revision: Revision, name: str | None = None) -> list[Shape]:
    """The project's classes that may be stored, or else those with a full or short name."""
    codebase = revision.codebase
    if name is None and not revision.settings.exhaustive:
        found = (codebase.find(sighting.name) for sighting in survey(revision).classes.values())
    else:
        paths = codebase.paths_with(short(name)) if name else codebase.library.search.paths
        classes = (c for file in map(codebase.file, paths) if file for c in file.classes)
        found = (codebase.find(c.name) for c in classes if not name or f"\\{c.key}".endswith(_ending(name)))
    own = dict.fromkeys(declared for declared in found if declared and codebase.owns(declared))
    return sorted(filter(None, map(codebase.shape_of, own)), key=lambda shape: shape.name)


def entries(revision: Revision, shapes: list[Shape]) -> Iterator[Entry]:
    for shape in (shape for shape in shapes if shape.declared.concrete):
        found = [trail for trail in trails(revision, shape) if may_wait(revision, trail)]
        found.sort(key=lambda trail: (not _is_own(shape, trail), trail.root == shape, len(trail.spelt(""))))
        if found:
            yield Entry(shape, _kind(shape, found[0]), _queues(revision, found), found)


def _ending(name: str) -> str:
    return "\\" + fold(name.lstrip("\\"))


def _is_own(shape: Shape, trail: Trail) -> bool:
    return len(trail.links) == 1 and trail.root == shape and not is_of_other_job(trail)


def _kind(shape: Shape, trail: Trail) -> str:
    if kind(shape) in ("model", "enum") or (trail.first.prop and kind(shape) != "job"):
        return kind(shape)
    role = trail.first.role
    if role in ("job", "object") and _is_own(shape, trail):
        return "job"
    return "object" if role in ("property", "argument", "context") else role


def _queues(revision: Revision, found: list[Trail]) -> list[Queue]:
    roots = dict.fromkeys(trail.root for trail in found if not is_of_other_job(trail))
    queued = (root for root in roots if own_links(revision, root))
    places = (
        queue for root in queued for to in own_destinations(revision, root) for queue in _at(revision, to)
    )
    return sorted(set(places), key=lambda queue: (queue.name or "~", queue.connection or "~"))


def _at(revision: Revision, destination: Destination) -> Iterator[Queue]:
    workers = served(revision)
    for to in in_production(destination, workers or []):
        is_read = any(reads(worker, to) for worker in workers or ())
        may_be = workers is None or any(may_read(worker, to.connection, to.queue) for worker in workers)
        yield Queue(to.connection.name, to.queue.text, is_read or (None if may_be else False))
