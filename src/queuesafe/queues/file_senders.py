"""The calls in one file that choose a job's queue or connection."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.configuration import UNKNOWN, Spot, spot
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.queued_classes import own_links
from queuesafe.php.body.destinations import receiver_text
from queuesafe.php.body.references import class_at, context_at
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import (
    CALLS,
    CLOSURES,
    METHOD_CALLS,
    NAMES,
    ancestors,
    contains,
    descendants,
    field,
    parts,
)
from queuesafe.queues.choices import choices_in
from queuesafe.queues.class_options import setting_up
from queuesafe.queues.destinations import Destination, sent
from queuesafe.queues.options import SETTERS, Options
from queuesafe.queues.site_options import (
    TAKERS,
    SiteOptions,
    passed,
    site_options,
    taker,
    written_option,
)

CLOSURE = "Illuminate\\Queue\\CallQueuedClosure"
_COMMAND = "Illuminate\\Foundation\\Console\\QueuedCommand"
# What the worker hands any job to. It stands for one whose class the code does not show.
ANY_JOB = "Illuminate\\Queue\\CallQueuedHandler"
_CHOOSERS = (
    *(name for name, option in SETTERS.items() if option != "delay"),
    *(name for name, (_, parameters) in TAKERS.items() if "queue" in parameters),
)
_BUILDS = ("object_creation_expression", "scoped_call_expression", "class_constant_access_expression")
_STATEMENTS = ("method_declaration", "function_definition", "expression_statement")


class Sender(NamedTuple):
    class_name: str
    destination: Destination
    at: Spot


def is_queued(revision: Revision, shape: Shape) -> bool:
    """As a job of its own, and not as a name or a closure's `$this`."""
    if shape.is_a("Illuminate\\Database\\Eloquent\\BroadcastsEvents"):
        return True
    return any(link.role not in ("closure", "notifiable", "name") for link in own_links(revision, shape))


@remembered
def file_senders(revision: Revision, path: str) -> list[Sender]:
    codebase = revision.codebase
    file = (
        codebase.file(path)
        if codebase.library.exhaustive or any(choices_in(codebase.lowered(path)))
        else None
    )
    if file is None:
        return []
    calls = _choosing_calls(revision, file)
    names = (name for option in ("queue", "connection") for name in file.source.names_before(option, b"="))
    writes = [write for _, write in filter(None, (written_option(name, file) for name in names))]
    found: list[Sender] = []
    claimed: set[Node] = set()
    for scope in dict.fromkeys(map(_outermost_statement, calls + writes)):
        for start in descendants(scope, *_BUILDS):
            name = _class_built(start, file)
            site = site_options(revision, file, start) if name else None
            if name and site and not {*calls, *writes}.isdisjoint(site.calls):
                shape = revision.codebase.shape(name)
                if not shape or not revision.codebase.owns(shape.declared) or is_queued(revision, shape):
                    at = spot(start, context_at(file, start))
                    found += (
                        Sender(shape.name if shape else name, d, at) for d in sent(revision, shape, site)
                    )
                    claimed.update(site.calls)
    for call in (call for call in calls if call not in claimed):
        found += _of_unknown_class(revision, file, call)
    return found


def _choosing_calls(revision: Revision, file: File) -> list[Node]:
    source = file.source
    named = (node.parent for name in dict.fromkeys(_CHOOSERS) for node in source.names_before(name, b"("))
    calls = [call for call in named if call and call.type in CALLS and source.called(call) in _CHOOSERS]
    return [
        call
        for call in dict.fromkeys(calls)
        if (
            passed(revision, file, call)[:2] != Options()[:2]
            if taker(call, file)
            else call.type in METHOD_CALLS and source.called(call) in SETTERS
        )
    ]


def _outermost_statement(node: Node) -> Node:
    return [node, *(ancestor for ancestor in ancestors(node) if ancestor.type in _STATEMENTS)][-1]


def _class_built(node: Node, file: File) -> str | None:
    written = parts(node)[0] if parts(node) else node
    is_constant = node.type == _BUILDS[-1] and file.source.word(parts(node)[-1]) != "class"
    if is_constant or written.type not in (*NAMES, "relative_scope"):
        return None
    name = context_at(file, node).class_named(written)
    is_facade = name.startswith("Illuminate\\") or "\\" not in name
    return None if is_facade else name


def _of_unknown_class(revision: Revision, file: File, call: Node) -> Iterator[Sender]:
    """A closure, a command, or a job that arrives in a variable."""
    source, start = file.source, call
    while start.type in METHOD_CALLS:
        start = field(start, "object")
    host = class_at(file, call)
    if source.raw(start) == b"$this" and receiver_text(call, source).split()[1] in SETTERS:
        shape = revision.codebase.shape_of(host) if host else None
        if not shape or not is_queued(revision, shape):
            return
        if any(m.owner == host and contains(m.node, call) for m in setting_up(revision, shape)):
            return
        name = shape.name
    elif receiver_text(call, source).startswith("artisan "):
        name, shape = _COMMAND, None
    else:
        name, shape = CLOSURE if any(descendants(start, *CLOSURES)) else ANY_JOB, None
    if taker(call, file):
        site = SiteOptions(passed(revision, file, call))
    else:
        site = site_options(revision, file, start)
        site = site._replace(chained=any("chain" in word for word in receiver_text(call, source).split()))
        # A job in a variable may have chosen a queue of its own.
        site = site._replace(weak=Options(queue=(UNKNOWN,))) if name == ANY_JOB else site
    yield from (Sender(name, d, spot(call, context_at(file, call))) for d in sent(revision, shape, site))
