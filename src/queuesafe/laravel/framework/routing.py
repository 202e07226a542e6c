"""The calls, properties and attributes that choose a job's queue, connection or delay."""

import re
from typing import Literal

from tree_sitter import Node

from queuesafe.laravel.framework.queue_calls import sink
from queuesafe.php.body.calls import argument
from queuesafe.php.body.destinations import Destination, receiver_text
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import CALLS

Option = Literal["connection", "queue", "delay"]
SETTERS: dict[str, Option] = {
    "onqueue": "queue",
    "allonqueue": "queue",
    "onconnection": "connection",
    "allonconnection": "connection",
    "delay": "delay",
}
# Those with `job` in their names are lorisleiva/laravel-actions'.
PROPERTIES: dict[str, Option] = {
    "queue": "queue",
    "jobQueue": "queue",
    "broadcastQueue": "queue",
    "connection": "connection",
    "jobConnection": "connection",
    "delay": "delay",
}
METHODS: dict[str, Option] = {
    "viaqueue": "queue",
    "viaqueues": "queue",
    "broadcastqueue": "queue",
    "viaconnection": "connection",
    "viaconnections": "connection",
    "withdelay": "delay",
    # Filament's importers and exporters.
    "getjobqueue": "queue",
    "getjobconnection": "connection",
}
NOT_ASKED_OF_JOBS = ("viaqueue", "viaconnection", "getjobqueue", "getjobconnection")
ATTRIBUTES: dict[str, Option] = {
    "illuminate\\queue\\attributes\\queue": "queue",
    "illuminate\\queue\\attributes\\connection": "connection",
    "illuminate\\queue\\attributes\\delay": "delay",
}
# Calls that take a job with its options: a pattern for what they are called on, and their parameters.
PARAMETERS: dict[str, tuple[str, tuple[str, ...]]] = {
    "push": (r"queue\b|queuemanager", ("job", "data", "queue")),
    "bulk": (r"queue\b|queuemanager", ("jobs", "data", "queue")),
    "pushon": ("", ("queue", "job")),
    "later": ("", ("delay", "job", "data", "queue")),
    "lateron": ("", ("queue", "delay", "job")),
    "queue": ("mail", ("view", "queue")),
    "queueon": ("", ("queue", "view")),
    "onqueue": ("^mail$", ("queue", "view")),
    "job": ("schedule", ("job", "queue", "connection")),
}
# The methods of the Queue facade that send jobs elsewhere from a service provider.
REDIRECTS = ("route", "forward")
_OPTIONS: tuple[Option, ...] = ("connection", "queue", "delay")


def takes_job(destination: Destination, source: Source) -> bool:
    """Whether a call queues the argument that a value arrives as, if that is a job."""
    is_sent = sink(destination, source) in ("queue", "chain", "batch", "dispatch", "event", "send")
    return destination.argument is not None and (is_sent or bool(parameters(destination.node, source)))


def parameters(call: Node, source: Source) -> tuple[str, ...]:
    name = source.called(call) if call.type in CALLS else ""
    if name not in PARAMETERS:
        return ()
    (pattern, names), receiver = PARAMETERS[name], receiver_text(call, source).rpartition(" ")[0]
    if pattern and _is_on_an_apps_class(call, source):
        return ()
    if name == "later" and "mail" in receiver:
        return "delay", "view", "queue"
    return names if re.search(pattern, receiver) else ()


def _is_on_an_apps_class(call: Node, source: Source) -> bool:
    """Its own `Schedule::job()` or `Queue::push()` need not take what Laravel's does."""
    scope = call.child_by_field_name("scope")
    name = source.resolve(scope) if scope else ""
    return "\\" in name and not name.startswith("Illuminate\\")


def passed_options(call: Node, source: Source) -> dict[Option, Node]:
    names = parameters(call, source)
    given = ((o, argument(call, source, names.index(o), o)) for o in _OPTIONS if o in names)
    return {option: node for option, node in given if node}


def delay_words() -> list[str]:
    """A file that gives a job a delay has one of these."""
    named = (name for name, option in (SETTERS | METHODS).items() if option == "delay")
    return ["$delay", *named, *(name for name, (_, given) in PARAMETERS.items() if "delay" in given)]


def choosing_words() -> list[str]:
    """Where code may name a queue or a connection through a constant or a setting."""
    calls = (name for name, option in (SETTERS | METHODS).items() if option != "delay")
    properties = (sign + name for name, option in PROPERTIES.items() if option == "queue" for sign in "$>")
    return [*calls, *properties, "chain", "pushon", "lateron"]
