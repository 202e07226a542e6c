"""The jobs that a change sends to a queue which none of the declared workers reads."""

from collections.abc import Iterator
from itertools import chain

from queuesafe.change.programs import Program
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.queued_classes import is_marked
from queuesafe.queues.choices import choices_in
from queuesafe.queues.class_options import class_options, method_options
from queuesafe.queues.connections import default_connection
from queuesafe.queues.destinations import Destination
from queuesafe.queues.file_senders import Sender, file_senders
from queuesafe.queues.matching import in_production, may_read
from queuesafe.queues.options import Options
from queuesafe.queues.queue_edits import QueueEdits
from queuesafe.queues.senders import in_file, of_classes, senders_to
from queuesafe.queues.served import Worker, served
from queuesafe.queues.stranded_jobs import connections, served_after

# Past this, a search of all the text costs less than parsing both sides of each file.
FILES_BEFORE_SEARCH = 20


def unserved(program: Program, edits: QueueEdits) -> Iterator[list[Sender]]:
    """For each such queue, the head's jobs on it."""
    base, head = program.base, program.head
    likely = [path for path in edits.paths if _may_choose_otherwise(program, path)]
    is_wide = (
        len(likely) > FILES_BEFORE_SEARCH
        or edits.may_rename
        or (edits.may_move_workers and _settings(base) != _settings(head))
    )
    paths = [] if is_wide else [path for path in likely if _choices(base, path) != _choices(head, path)]
    workers = served_after(program) if paths or is_wide else None
    # A worker that the scheduler starts under a condition stands in for others, which are elsewhere.
    if not workers or all(worker.is_optional for worker in workers):
        return

    def is_unserved(destination: Destination) -> bool:
        return not any(may_read(worker, destination.connection, destination.queue) for worker in workers)

    found = senders_to(head, workers, is_unserved) if is_wide else _edited_senders(program, paths, workers)
    by_queue: dict[tuple[str | None, str | None], list[Sender]] = {}
    for sender in (sender for sender in found if is_unserved(sender.destination)):
        to = sender.destination
        by_queue.setdefault((to.connection.name, to.queue.text), []).append(sender)
    for senders in by_queue.values():
        to = senders[0].destination
        names = [to.queue, *(worker.queue for worker in workers)]
        is_followed = all(_rests_on(base, each) for each in {name.variables for name in names} if each)
        if is_followed and not _is_served_elsewhere(base, served(base) or workers, to):
            yield senders


def _may_choose_otherwise(program: Program, path: str) -> bool:
    """Not where neither side makes a choice of its own, and both inherit from the same."""
    was, now = program.base.codebase, program.head.codebase
    return (
        was.library.exhaustive
        or any(any(choices_in(side.lowered(path))) for side in (was, now))
        or was.supertype_words(path) != now.supertype_words(path)
    )


def _choices(revision: Revision, path: str) -> object:
    """What a file's code asks for, without where it stands."""
    file = revision.codebase.file(path)
    own: set[object] = set()
    for shape in filter(None, map(revision.codebase.shape_of, file.classes if file else ())):
        options = method_options(revision, shape).over(class_options(revision, shape))
        is_job = is_marked(revision, shape)
        if is_job or options[:2] != Options()[:2]:
            own.add((shape.name, is_job, *(name.bare for name in (*options.connection, *options.queue))))
    at_sites = ((sender.class_name, sender.destination) for sender in file_senders(revision, path))
    return own | {(name, to.named_connection.bare, to.named_queue.bare) for name, to in at_sites}


def _edited_senders(program: Program, paths: list[str], workers: list[Worker]) -> list[Sender]:
    """A call that no longer names a queue sends its job to the default one."""
    head = program.head
    files = filter(None, map(head.codebase.file, paths))
    once_named = {sender.class_name for path in paths for sender in file_senders(program.base, path)}
    classes = filter(None, map(head.codebase.find, sorted(once_named)))
    found = chain(*(in_file(head, file) for file in files), of_classes(head, classes))
    return [s._replace(destination=d) for s in found for d in in_production(s.destination, workers)]


def _settings(revision: Revision) -> object:
    """All of config/queue.php that decides where a job goes."""
    listed = [(c.name, c.queue.bare, *(s.bare for s in c.store.values())) for c in connections(revision)]
    return default_connection(revision).bare, listed


def _rests_on(base: Revision, variables: frozenset[str]) -> bool:
    """A fallback counts only if the base rests on the same variable. A new one may be set to anything."""
    workers = served(base) or []
    known = [*(worker.queue for worker in workers), *(each.queue for each in connections(base))]
    if any(queue.variables == variables for queue in known):
        return True
    return bool(senders_to(base, workers, lambda to: to.queue.variables == variables))


def _is_served_elsewhere(base: Revision, workers: list[Worker], destination: Destination) -> bool:
    """Whether the base's own jobs show that there are workers outside the repository.

    Horizon's settings list all that it runs, so beside those only a job on this very queue shows it.
    """
    is_complete = all(worker.kind != "command" for worker in workers)

    def shows_it(old: Destination) -> bool:
        if old.queue.text == destination.queue.text and not old.connection.difference(destination.connection):
            return True
        return not is_complete and not any(may_read(w, old.connection, old.queue) for w in workers)

    return bool(senders_to(base, workers, shows_it))
