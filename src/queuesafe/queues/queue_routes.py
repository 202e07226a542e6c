"""`Queue::route()` and `Queue::forward()`, which send jobs elsewhere from a service provider."""

from collections.abc import Iterator

from queuesafe.laravel.framework.configuration import UNSET, Config, Setting, evaluate, scalar
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.body.calls import argument
from queuesafe.php.body.destinations import receiver_text
from queuesafe.php.body.references import context_at
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.syntax import CALLS
from queuesafe.queues.choices import may_redirect
from queuesafe.queues.environment import runs_in_production

# A connection and a queue.
Route = tuple[Setting, Setting]


def route(revision: Revision, shape: Shape) -> Route:
    """That of the class, or else of its nearest parent, interface or trait."""
    known = routes(revision)
    keys = [*(declared.key for declared in shape.lineage), *sorted(shape.keys)]
    return next((known[key][1] for key in keys if key in known), (UNSET, UNSET))


@remembered
def routes(revision: Revision) -> dict[str, tuple[str, Route]]:
    """By folded class name, each with the name as it is written."""
    found: dict[str, tuple[str, Route]] = {}
    for given in _calls(revision, "route", ("class", "queue", "connection")):
        classes = given.get("class", UNSET)
        if not isinstance(classes, dict):
            classes = {classes.text or "": {0: given.get("connection", UNSET), 1: given.get("queue", UNSET)}}
        for name, to in classes.items():
            pair = (scalar(to.get(0)), scalar(to.get(1))) if isinstance(to, dict) else (UNSET, to)
            found[fold(str(name))] = str(name), (_named(pair[0]), _named(pair[1]))
    return found


def forwarded(revision: Revision, connection: str | None, queue: Setting) -> Route:
    """The connection that a queue's jobs are forwarded to, and the queue. Workers follow the queue too."""
    to_connection, to_queue = forwards(revision).get(queue.text, (UNSET, UNSET))
    applies = to_queue.text != "" and (connection is None or to_connection.text in ("", connection))
    return to_connection, to_queue if applies else queue


@remembered
def forwards(revision: Revision) -> dict[str | None, Route]:
    found: dict[str | None, Route] = {}
    for given in _calls(revision, "forward", ("queue", "to", "connection")):
        queues = given.get("queue", UNSET)
        pairs = queues if isinstance(queues, dict) else {queues.text or "": given.get("to", UNSET)}
        found |= {str(name): (scalar(given.get("connection")), scalar(to)) for name, to in pairs.items()}
    return found


@remembered
def _files(revision: Revision) -> list[File]:
    return [*revision.codebase.files_with("queue", lambda mention: may_redirect(mention.text))]


def _calls(revision: Revision, method: str, parameters: tuple[str, ...]) -> Iterator[dict[str, Config]]:
    for file in _files(revision):
        source = file.source
        for call in (name.parent for name in source.nodes_named(method)):
            is_redirect = call and call.type in CALLS and "queue" in receiver_text(call, source)
            if call and is_redirect and runs_in_production(revision, call, context_at(file, call)):
                given = {name: argument(call, source, at, name) for at, name in enumerate(parameters)}
                yield {name: evaluate(revision, n, context_at(file, call)) for name, n in given.items() if n}


def _named(name: Setting) -> Setting:
    return UNSET if name.text == "" else name
