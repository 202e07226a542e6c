"""Searches a revision for the jobs that go to a queue."""

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from itertools import chain

from queuesafe.laravel.framework.configuration import (
    UNSET,
    Config,
    Setting,
    Spot,
    bare,
    config,
    config_path,
    scalar,
)
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.call_sites import sites
from queuesafe.laravel.reachability.queued_classes import has_role, is_made_for_a_queue
from queuesafe.php.index.given_strings import has_dotted_key
from queuesafe.php.model.declarations import Class
from queuesafe.php.model.source import encode, short
from queuesafe.queues.choices import names_chosen
from queuesafe.queues.class_options import is_declared_default
from queuesafe.queues.connections import connection
from queuesafe.queues.file_senders import ANY_JOB, Sender, file_senders, is_queued
from queuesafe.queues.options import Options
from queuesafe.queues.queue_routes import routes
from queuesafe.queues.site_options import SiteOptions
from queuesafe.queues.targets import Target, own_targets, sent
from queuesafe.queues.workers import Worker, in_production

# A queued class, or one of its parents, has one of these in its file.
_MARKERS = (
    "ShouldQueue",
    "ShouldQueueAfterCommit",
    "ShouldBroadcast",
    "AsAction",
    "AsJob",
    "Queueable",
    "Mailable",
)
# Every job may use the default queue, and finding them all takes seconds.
_MOST_CLASSES = 12
_NOT_PACKAGES = ("queue", "horizon", "database")
Wanted = Callable[[Target], bool]


def some_senders(revision: Revision, workers: list[Worker], is_wanted: Wanted) -> list[Sender]:
    """One for each of the first few classes, which is evidence enough."""
    found: dict[str, Sender] = {}
    for sender in all_senders(revision, workers, is_wanted):
        found.setdefault(sender.class_name, sender)
        if len(found.keys() - {ANY_JOB}) == _MOST_CLASSES:
            break
    return best_known(found.values())


def best_known(senders: Collection[Sender]) -> list[Sender]:
    """One whose class is not known adds nothing to jobs that are known by name."""
    return sorted([s for s in senders if s.class_name != ANY_JOB] or senders, key=Sender.order)


def all_senders(revision: Revision, workers: list[Worker], is_wanted: Wanted) -> Iterator[Sender]:
    """A file that plainly names only other queues is not parsed."""

    @cache
    def may_lead_there(queue: str | None) -> bool:
        named = _targets_named(revision, queue)
        return queue is None or any(is_wanted(to) for each in named for to in in_production(each, workers))

    routed = filter(None, (revision.codebase.find(name) for name, _ in routes(revision).values()))
    paths = (path for path, names in _choosing_files(revision).items() if any(map(may_lead_there, names)))
    found = chain(
        _of_classes(revision, _marked(revision) if may_lead_there("") else ()),
        _of_classes(revision, routed),
        _in_files(revision, paths),
        _of_packages(revision),
    )
    return _arriving(found, workers, is_wanted)


def senders_in(
    revision: Revision, workers: list[Worker], is_wanted: Wanted, paths: Iterable[str], classes: Iterable[str]
) -> Iterator[Sender]:
    """As `all_senders`, but only those of some files and classes."""
    declared = filter(None, map(revision.codebase.find, classes))
    return _arriving(chain(_of_classes(revision, declared), _in_files(revision, paths)), workers, is_wanted)


def counterparts(
    revision: Revision, workers: list[Worker], is_wanted: Wanted, sender: Sender
) -> list[Sender]:
    """Those that send the same class in another revision, which may have it in another namespace."""
    codebase, name = revision.codebase, sender.class_name
    if declared := codebase.find(name):
        classes = [declared] if codebase.owns(declared) else []
    else:
        classes = [*codebase.classes_in(codebase.library.search.paths_by_stem.get(short(name).lower(), ()))]
    found = chain(
        _of_classes(revision, classes),
        file_senders(revision, sender.at.path),
        _of_packages(revision) if name == ANY_JOB else (),
    )
    same = (other for other in found if short(other.class_name) == short(name))
    return [*_arriving(same, workers, is_wanted)]


def chained_on(revision: Revision, name: str) -> list[Sender]:
    """The jobs that wait in a chain with the name of a connection in their payloads."""

    def stores_it(sender: Sender) -> bool:
        shape = revision.codebase.shape(sender.class_name)
        return not (shape and is_declared_default(revision, shape, sender.target.named_connection))

    found = some_senders(revision, [], lambda to: to.chained and to.named_connection.text == name)
    return [*filter(stores_it, found)]


def is_dispatched(revision: Revision, sender: Sender) -> bool:
    """Not a job that no other file builds or names. Laravel itself finds a listener, and builds a model."""
    shape = revision.codebase.shape(sender.class_name)
    if not shape or not revision.codebase.owns(shape.declared) or kind(shape) == "model":
        return True
    paths = {site.reference.file.source.path for site in sites(revision, shape)}
    return bool(paths - {shape.declared.source.path}) or has_role(revision, shape, "listener")


def _arriving(senders: Iterable[Sender], workers: list[Worker], is_wanted: Wanted) -> Iterator[Sender]:
    for sender in senders:
        for target in filter(is_wanted, in_production(sender.target, workers)):
            yield sender._replace(target=target)


@remembered
def _targets_named(revision: Revision, queue: str | None) -> list[Target]:
    return [*sent(revision, None, SiteOptions(Options(queue=(Setting(queue),))))]


@remembered
def _choosing_files(revision: Revision) -> dict[str, set[str | None]]:
    # Every file has its opening tag.
    named = ((path, names_chosen(revision, path)) for path in revision.codebase.paths_with("php"))
    return {path: names for path, names in named if names}


def _marked(revision: Revision) -> Iterator[Class]:
    """Every class that may be queued, for those that leave the choice to config/queue.php."""
    for marker in (*_MARKERS, *map(short, revision.settings.queued)):
        yield from (declared for file in revision.codebase.files_with(marker) for declared in file.classes)


def _in_files(revision: Revision, paths: Iterable[str]) -> Iterator[Sender]:
    for file in filter(None, map(revision.codebase.file, paths)):
        yield from file_senders(revision, file.source.path)
        yield from _of_classes(revision, file.classes)


def _of_classes(revision: Revision, classes: Iterable[Class]) -> Iterator[Sender]:
    for parent in classes:
        if not _of_heirs(revision, parent):
            shapes = revision.codebase.shapes_of([parent])
            revision.searches.stored.update(s for s in shapes if is_made_for_a_queue(revision, s))
        yield from _of_heirs(revision, parent)


@remembered
def _of_heirs(revision: Revision, parent: Class) -> list[Sender]:
    codebase, found = revision.codebase, list[Sender]()
    for declared in codebase.descendants(parent) if codebase.owns(parent) else ():
        shape = codebase.shape_of(declared) if declared.concrete else None
        if shape and is_queued(revision, shape):
            at = Spot(declared.source.path, declared.name_node.start_point.row + 1)
            found += (Sender(shape.name, target, at) for target in own_targets(revision, shape))
    return found


def _of_packages(revision: Revision) -> Iterator[Sender]:
    """A package such as Scout or Media Library queues jobs of its own, where its config file says."""
    folder = posixpath.dirname(config_path(revision, "queue"))
    for path in revision.codebase.paths_with("queue") + revision.codebase.paths_with("queue_name"):
        name = posixpath.basename(path).removesuffix(".php")
        is_config = path == f"{folder}/{name}.php" and name not in _NOT_PACKAGES
        for named, queue in _queues_in(config(revision, name)) if is_config else ():
            if queue.at and (to := connection(revision, named)) and not _is_read_by_the_app(revision, name):
                yield Sender(ANY_JOB, Target(to, queue, None, named, queue), queue.at)


@remembered
def _is_read_by_the_app(revision: Revision, name: str) -> bool:
    """Then it is the app's own file, and its queues count only where code sends a job to them."""
    files = revision.codebase.files_with(
        name, lambda m: has_dotted_key(m.text, encode(name.lower()), b"queue")
    )
    strings = ((f.source, n) for f in files for n in f.source.nodes_named(name) if n.type == "string_content")
    keys = (source.text(node) for source, node in strings)
    return any(key.startswith(f"{name}.") and "queue" in key for key in keys)


def _queues_in(settings: Config | None) -> Iterator[tuple[Setting, Setting]]:
    """Each connection and queue that a config file names, at any depth."""
    if not isinstance(settings, dict) or UNSET in (
        bare(settings.get(key, {})) for key in ("enable", "enabled")
    ):
        return
    named = scalar(settings.get("connection", settings.get("queue_connection_name")))
    for key, value in settings.items():
        if key in ("queue", "queue_name") and scalar(value).text not in (None, "", "True"):
            yield named if named.text else UNSET, scalar(value)
        yield from _queues_in(value)
