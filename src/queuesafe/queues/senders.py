"""Searches a revision for the jobs that go to a queue. A few are evidence enough."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain

from queuesafe.laravel.framework.configuration import (
    UNSET,
    Config,
    Setting,
    Spot,
    config,
    config_path,
    scalar,
)
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.index.mentions import Mention
from queuesafe.php.model.declarations import Class
from queuesafe.php.model.library import File
from queuesafe.php.model.source import decode, encode
from queuesafe.queues.choices import choices_in, may_choose_for_itself
from queuesafe.queues.connections import connection
from queuesafe.queues.destinations import Destination, own_destinations, sent
from queuesafe.queues.file_senders import ANY_JOB, Sender, file_senders, is_queued
from queuesafe.queues.matching import in_production
from queuesafe.queues.options import Options
from queuesafe.queues.queue_routes import routes
from queuesafe.queues.served import Worker
from queuesafe.queues.site_options import SiteOptions

_MARKERS = ("ShouldQueue", "ShouldQueueAfterCommit", "ShouldBroadcast", "AsAction", "AsJob")
# Every job may use the default queue, and finding them all takes seconds.
_MOST_CLASSES = 12
_NOT_PACKAGES = ("queue", "horizon", "database")


def senders_to(
    revision: Revision, workers: list[Worker], is_there: Callable[[Destination], bool]
) -> list[Sender]:
    """One for each class, and those whose class is known first."""

    def arrivals(destinations: Iterable[Destination]) -> list[Destination]:
        return [to for each in destinations for to in in_production(each, workers) if is_there(to)]

    @cache
    def leads_there(queue: str) -> bool:
        options = Options(queue=(Setting(queue),))
        return bool(arrivals(sent(revision, None, SiteOptions(options))))

    found: dict[str, Sender] = {}
    for sender in chain(_marked(revision) if leads_there("") else (), _choosing(revision, leads_there)):
        for destination in arrivals([sender.destination]):
            found.setdefault(sender.class_name, sender._replace(destination=destination))
        if len(found) == _MOST_CLASSES:
            break
    packages = (sender for sender in _of_packages(revision) if arrivals([sender.destination]))
    return sorted(
        found.values() or packages, key=lambda s: (s.class_name.startswith("Illuminate\\"), s.class_name)
    )


def _choosing(revision: Revision, leads_there: Callable[[str], bool]) -> Iterator[Sender]:
    """Those that name a queue or connection. A file that plainly names only other queues is not parsed."""
    codebase = revision.codebase

    def chooses(mention: Mention) -> bool:
        choices = [*choices_in(mention.text)]
        written = codebase.library.search.read(mention.path, codebase.snapshot) if choices else b""
        return any(c[1] is None or leads_there(decode(written[c.start(1) : c.end(1)])) for c in choices)

    for name, _ in routes(revision).values():
        declared = revision.codebase.find(name)
        yield from of_classes(revision, [declared] if declared else [])
    # Every file has its opening tag.
    for file in revision.codebase.files_with("php", chooses):
        yield from in_file(revision, file)


def _marked(revision: Revision) -> Iterator[Sender]:
    """Every class that says that it is queued, for those that leave the choice to config/queue.php."""
    for marker in (*_MARKERS, *(name.rpartition("\\")[2] for name in revision.settings.queued)):
        for file in revision.codebase.files_with(marker):
            yield from of_classes(revision, file.classes)


def in_file(revision: Revision, file: File) -> Iterator[Sender]:
    yield from file_senders(revision, file.source.path)
    if may_choose_for_itself(file.source.lowered):
        yield from of_classes(revision, file.classes)


def of_classes(revision: Revision, classes: Iterable[Class]) -> Iterator[Sender]:
    codebase = revision.codebase
    for declared in (heir for parent in classes for heir in codebase.descendants(parent)):
        shape = codebase.shape_of(declared) if declared.concrete else None
        if shape and is_queued(revision, shape):
            at = Spot(declared.source.path, declared.name_node.start_point.row + 1)
            yield from (Sender(shape.name, d, at) for d in own_destinations(revision, shape))


def _of_packages(revision: Revision) -> Iterator[Sender]:
    """A package such as Scout or Media Library queues jobs of its own, where its config file says."""
    folder = posixpath.dirname(config_path(revision, "queue"))
    for path in revision.codebase.paths_with("queue") + revision.codebase.paths_with("queue_name"):
        name = posixpath.basename(path).removesuffix(".php")
        is_config = path == f"{folder}/{name}.php" and name not in _NOT_PACKAGES
        for named, queue in _queues_in(config(revision, name)) if is_config else ():
            if queue.at and (to := connection(revision, named)) and not _is_read_by_the_app(revision, name):
                yield Sender(ANY_JOB, Destination(to, queue, None, named, queue), queue.at)


def _is_read_by_the_app(revision: Revision, name: str) -> bool:
    """Then it is the app's own file, and its queues count only where code sends a job to them."""
    reads = re.compile(encode(rf"""config\(['"]{re.escape(name.lower())}\.[\w.]*queue"""))
    return any(reads.search(revision.codebase.lowered(path)) for path in revision.codebase.paths_with(name))


def _queues_in(settings: Config | None) -> Iterator[tuple[Setting, Setting]]:
    for key, value in settings.items() if isinstance(settings, dict) else ():
        if key in ("queue", "queue_name") and isinstance(value, Setting) and isinstance(settings, dict):
            named = scalar(settings.get("connection", settings.get("queue_connection_name")))
            if value.text not in (None, "", "True"):
                yield named if named.text else UNSET, value
        yield from _queues_in(value)
