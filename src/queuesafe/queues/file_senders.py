"""The calls in one file that choose a job's queue or connection."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.configuration import UNKNOWN, Spot, spot
from queuesafe.laravel.framework.names import BROADCASTS_EVENTS
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.framework.routing import SETTERS, parameters
from queuesafe.laravel.reachability.queued_classes import own_links
from queuesafe.php.body.destinations import receiver_text
from queuesafe.php.body.references import context_at
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import (
    CALLS,
    CLOSURES,
    NAMES,
    ancestors,
    chain_start,
    contains,
    descendants,
    parts,
)
from queuesafe.queues.choices import choosing_nodes
from queuesafe.queues.class_options import setting_up
from queuesafe.queues.options import Options, option_set
from queuesafe.queues.queue_edits import BUILDS
from queuesafe.queues.site_options import SiteOptions, passed, site_options
from queuesafe.queues.targets import Target, sent

CLOSURE = "Illuminate\\Queue\\CallQueuedClosure"
_COMMAND = "Illuminate\\Foundation\\Console\\QueuedCommand"
# What the worker hands any job to. It stands for one whose class the code does not show.
ANY_JOB = "Illuminate\\Queue\\CallQueuedHandler"
_STATEMENTS = ("method_declaration", "function_definition", "expression_statement")


class Sender(NamedTuple):
    class_name: str
    target: Target
    at: Spot

    def order(self) -> tuple[bool, str, Spot]:
        """Those whose class is known come first."""
        return self.class_name.startswith("Illuminate\\"), self.class_name, self.at


def is_queued(revision: Revision, shape: Shape) -> bool:
    """As a job of its own, and not as a name or a closure's `$this`."""
    if shape.is_a(BROADCASTS_EVENTS):
        return True
    return any(link.role not in ("closure", "notifiable", "name") for link in own_links(revision, shape))


@remembered
def file_senders(revision: Revision, path: str) -> list[Sender]:
    file = revision.codebase.file(path) if choosing_nodes(revision, path) else None
    if file is None:
        return []
    choices = [node for node in choosing_nodes(revision, path) if _is_choice(revision, file, node)]
    found: list[Sender] = []
    claimed: set[Node] = set()
    for scope in dict.fromkeys(map(_outermost_statement, choices)):
        for start in descendants(scope, *BUILDS):
            name, context = _class_built(start, file), context_at(file, start)
            if not name:
                continue
            chosen = [s for s in site_options(revision, start, context) if not {*choices}.isdisjoint(s.calls)]
            shape = revision.codebase.shape(name) if chosen else None
            if not shape or not revision.codebase.owns(shape.declared) or is_queued(revision, shape):
                targets = (target for site in chosen for target in sent(revision, shape, site))
                found += (Sender(shape.name if shape else name, to, spot(start, context)) for to in targets)
                claimed.update(call for site in chosen for call in site.calls)
    for call in (node for node in choices if node.type in CALLS and node not in claimed):
        found += _of_unknown_class(revision, file, call)
    return found


def _is_choice(revision: Revision, file: File, node: Node) -> bool:
    if parameters(node, file.source):
        return passed(revision, node, context_at(file, node)).names_any
    return option_set(node, file.source) is not None


def _outermost_statement(node: Node) -> Node:
    return [node, *(ancestor for ancestor in ancestors(node) if ancestor.type in _STATEMENTS)][-1]


def _class_built(node: Node, file: File) -> str | None:
    written = parts(node)[0] if parts(node) else node
    is_constant = node.type == BUILDS[-1] and file.source.word(parts(node)[-1]) != "class"
    if is_constant or written.type not in (*NAMES, "relative_scope"):
        return None
    name = context_at(file, node).class_named(written)
    is_facade = name.startswith("Illuminate\\") or "\\" not in name
    return None if is_facade else name


def _of_unknown_class(revision: Revision, file: File, call: Node) -> Iterator[Sender]:
    """A closure, a command, or a job that arrives in a variable."""
    source, start, context = file.source, chain_start(call), context_at(file, call)
    host, receiver = context.host, receiver_text(call, source)
    if source.is_this(start) and receiver.split()[1] in SETTERS:
        shape = revision.codebase.shape_of(host) if host else None
        if not shape or not is_queued(revision, shape):
            return
        if any(m.owner == host and contains(m.node, call) for m in setting_up(revision, shape)):
            return
        name = shape.name
    elif receiver.startswith("artisan "):
        name, shape = _COMMAND, None
    else:
        name, shape = CLOSURE if any(descendants(start, *CLOSURES)) else ANY_JOB, None
    if parameters(call, source):
        sites = [SiteOptions(passed(revision, call, context))]
    else:
        # A job in a variable may have chosen a queue of its own.
        weak = Options(queue=(UNKNOWN,)) if name == ANY_JOB else Options()
        sites = [
            s._replace(chained="chain" in receiver, weak=s.weak.over(weak))
            for s in site_options(revision, start, context)
        ]
    yield from (Sender(name, to, spot(call, context)) for site in sites for to in sent(revision, shape, site))
