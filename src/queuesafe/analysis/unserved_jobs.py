"""The jobs that a change sends to a queue which none of the declared workers reads."""

from collections.abc import Iterator
from itertools import chain

from queuesafe.analysis.programs import Program
from queuesafe.analysis.queue_edits import QueueEdits
from queuesafe.analysis.stranded_jobs import connections, senders_to, served_after
from queuesafe.laravel.framework.connections import default_connection
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.worker.class_options import class_options, method_options
from queuesafe.laravel.worker.destinations import Destination
from queuesafe.laravel.worker.file_senders import Sender, file_senders
from queuesafe.laravel.worker.matching import in_production, may_read
from queuesafe.laravel.worker.senders import in_file, of_classes
from queuesafe.laravel.worker.served import Worker, served


def unserved(program: Program, edits: QueueEdits) -> Iterator[list[Sender]]:
    """For each such queue, the head's jobs on it."""
    base, head = program.base, program.head
    paths = [path for path in edits.paths if _choices(base, path) != _choices(head, path)]
    workers = served_after(program) if paths or edits.is_wide else None
    if not workers:
        return
    before = served(base) or []
    names = {worker.queue.text.lower() for worker in workers if worker.queue.text}
    # Where only workers change, the queues that they drop are the other rule's.
    is_wide = edits.is_wide and not all(path.endswith("config/horizon.php") for path in program.code_paths)
    # With one store, a plain name that a worker reads is served. With more, it may be in the wrong one.
    stores = [c for c in connections(head) if any(c.shares_store(w.connection) for w in workers)]
    is_simple = all(c.shares_store(workers[0].connection) for c in stores) and _keeps_default_connection(
        program
    )

    def is_unserved(destination: Destination) -> bool:
        return not any(may_read(worker, destination.connection, destination.queue) for worker in workers)

    found = (
        senders_to(head, workers, is_unserved, lambda name: not is_simple or name not in names)
        if is_wide
        else _edited_senders(program, paths, workers)
    )
    by_queue: dict[tuple[str | None, str | None], list[Sender]] = {}
    for sender in (
        s for s in found if is_unserved(s.destination) and _is_followed(s.destination, base, before, workers)
    ):
        by_queue.setdefault((sender.destination.connection.name, sender.destination.queue.text), []).append(
            sender
        )
    for senders in by_queue.values():
        if not _is_served_elsewhere(base, before or workers, senders[0].destination):
            yield senders


def _choices(revision: Revision, path: str) -> object:
    """What a file's code asks for, without where it stands."""
    codebase = revision.codebase
    file = codebase.file(path)
    shapes = filter(None, map(codebase.shape_of, file.classes if file else ()))
    own = {
        (shape.name, frozenset(shape.keys), *(name.bare for name in (*options.connection, *options.queue)))
        for shape in shapes
        for options in [method_options(revision, shape).over(class_options(revision, shape))]
        if any(word in key for key in shape.keys for word in ("queue", "shouldbroadcast", "lorisleiva"))
        or any(name.text != "" for name in options.queue)
    }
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


def _keeps_default_connection(program: Program) -> bool:
    return default_connection(program.base).bare == default_connection(program.head).bare


def _is_followed(
    destination: Destination, base: Revision, before: list[Worker], workers: list[Worker]
) -> bool:
    """A fallback counts only if the base rests on the same variable. A new one may be set to anything."""
    known = {
        frozenset[str](),
        *(w.queue.variables for w in before),
        *(c.queue.variables for c in connections(base)),
    }
    return all(queue.variables in known for queue in (destination.queue, *(w.queue for w in workers)))


def _is_served_elsewhere(base: Revision, workers: list[Worker], destination: Destination) -> bool:
    """Whether the base's own jobs show that there are workers outside the repository.

    Horizon's settings list all that it runs, so beside those only a job on this very queue shows it.
    """
    is_complete = all(worker.kind != "command" for worker in workers)
    read = {worker.queue.text for worker in workers}
    name = (destination.queue.text or "").lower()

    def shows_it(old: Destination) -> bool:
        if old.queue.text == destination.queue.text and not old.connection.difference(destination.connection):
            return True
        return not is_complete and not any(may_read(w, old.connection, old.queue) for w in workers)

    return bool(senders_to(base, workers, shows_it, lambda n: n == name or not (is_complete or n in read)))
