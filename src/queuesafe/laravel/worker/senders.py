"""Searches a revision for the jobs that go to a queue. Lazy, since a few are evidence enough."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator

from queuesafe.laravel.framework.configuration import (
    UNSET,
    Config,
    Setting,
    Spot,
    config,
    config_path,
    scalar,
)
from queuesafe.laravel.framework.connections import connection
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.worker.class_options import METHODS, PROPERTIES
from queuesafe.laravel.worker.destinations import Destination, own_destinations
from queuesafe.laravel.worker.file_senders import ANY_JOB, Sender, file_senders, is_queued
from queuesafe.laravel.worker.queue_routes import forwards, routes
from queuesafe.php.codebase import File
from queuesafe.php.declarations import Class
from queuesafe.php.mentions import Mention
from queuesafe.php.source import decode

_PROPERTIES = "|".join(name.lower() for name, option in PROPERTIES.items() if option != "delay")
_METHODS = "|".join(name for name, option in METHODS.items() if option != "delay")
# Where the queue is given as a plain string, that is the first group.
_CHOICE = re.compile(
    rf"""(?:onqueue\s*\(|(?:\$|->)queue\s*=)\s*['"]([^'"$]*)['"]\s*[);]"""
    rf"|on(?:queue|connection)\s*\(|(?:{_METHODS})\s*\(|(?:\$|->)(?:{_PROPERTIES})\s*=[^=>]"
    r"|attributes\\[{qc]|(?:pushon|lateron|queueon|later|[>:]job|[>:]queue)\s*\(|queue(?:::|['\"]\))".encode()
)
_MARKERS = ("ShouldQueue", "ShouldQueueAfterCommit", "ShouldBroadcast", "AsAction", "AsJob")
_NOT_PACKAGES = ("queue", "horizon", "database")


def choosing_senders(revision: Revision, may_matter: Callable[[str], bool]) -> Iterator[Sender]:
    """Those that name a queue or connection. `may_matter` is shown each plain name, in lower case."""

    def chooses(mention: Mention) -> bool:
        found = _CHOICE.finditer(mention.text) if _may_choose(mention.text) else ()
        return any(
            choice[1] is None or forwards(revision) or may_matter(decode(choice[1])) for choice in found
        )

    for name, _ in routes(revision).values():
        declared = revision.codebase.find(name)
        yield from of_classes(revision, [declared] if declared else [])
    # Every file has its opening tag.
    for file in revision.codebase.files_with("php", chooses):
        yield from in_file(revision, file)


def marked_senders(revision: Revision) -> Iterator[Sender]:
    """Every class that says that it is queued, for those that leave the choice to config/queue.php."""
    for marker in (*_MARKERS, *(name.rpartition("\\")[2] for name in revision.settings.queued)):
        for file in revision.codebase.files_with(marker):
            yield from of_classes(revision, file.classes)


def in_file(revision: Revision, file: File) -> Iterator[Sender]:
    yield from file_senders(revision, file.source.path)
    text = file.source.lowered
    if re.search(
        rf"shouldqueue|attributes\\[{{qc]|\$this->on|{_METHODS}|[$>](?:{_PROPERTIES})\s*=".encode(), text
    ):
        yield from of_classes(revision, file.classes)


def of_classes(revision: Revision, classes: Iterable[Class]) -> Iterator[Sender]:
    codebase = revision.codebase
    for declared in (heir for parent in classes for heir in codebase.descendants(parent)):
        shape = codebase.shape_of(declared) if declared.concrete else None
        if shape and is_queued(revision, shape):
            at = Spot(declared.source.path, declared.name_node.start_point.row + 1)
            yield from (Sender(shape.name, d, at) for d in own_destinations(revision, shape))


def package_senders(revision: Revision) -> Iterator[Sender]:
    """A package such as Scout or Media Library queues jobs of its own, where its config file says."""
    folder = posixpath.dirname(config_path(revision, "queue"))
    for path in revision.codebase.snapshot.blobs:
        name = posixpath.basename(path).removesuffix(".php")
        is_config = path == f"{folder}/{name}.php" and name not in _NOT_PACKAGES
        if is_config and not _is_read_by_the_app(revision, name):
            for named, queue in _queues_in(config(revision, name)):
                if queue.at and (to := connection(revision, named)):
                    yield Sender(ANY_JOB, Destination(to, queue, None, named, queue), queue.at)


def _is_read_by_the_app(revision: Revision, name: str) -> bool:
    """Then it is the app's own file, and its queues count only where code sends a job to them."""
    reads = re.compile(rf"""config\(['"]{re.escape(name)}\.[\w.]*queue""".encode())
    return any(
        reads.search(file.source.lowered)
        for file in revision.codebase.files_with(name, lambda m: bool(reads.search(m.text)))
    )


def _queues_in(settings: Config | None) -> Iterator[tuple[Setting, Setting]]:
    for key, value in settings.items() if isinstance(settings, dict) else ():
        if key in ("queue", "queue_name") and isinstance(value, Setting) and isinstance(settings, dict):
            named = scalar(settings.get("connection", settings.get("queue_connection_name")))
            if value.text not in (None, "", "True"):
                yield named if named.text else UNSET, value
        yield from _queues_in(value)


def _may_choose(text: bytes) -> bool:
    return any(word in text for word in (b"queue", b"connection", b"job", b"later", b"pushon"))
