"""The closures that a file queues, and the code around its other calls that store a value."""

from collections.abc import Callable

from tree_sitter import Node

from queuesafe.laravel.framework.queue_calls import STORING, TAKING_CLOSURES, Sink, sink, storing_calls
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.call_sites import is_after_response
from queuesafe.php.body.destinations import Destination, destinations, receiver_text
from queuesafe.php.body.members import feeding
from queuesafe.php.body.references import Reference, references
from queuesafe.php.index.signs import closure_keywords
from queuesafe.php.model.parser import Span
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import CALLS, CLOSURES


@remembered
def queueing_members(revision: Revision, path: str) -> list[Span]:
    """The parts of a file from which a value can reach a call that stores it."""
    file = revision.codebase.file(path)
    if file is None:
        return []
    if revision.settings.exhaustive:
        return [(0, len(file.source.content))]
    return feeding(file, sorted(at for at, _ in storing_calls(file.source.lowered)))


@remembered
def queued_closures(revision: Revision, path: str) -> list[Node]:
    file = revision.codebase.file(path)
    if file is None:
        return []
    source = file.source
    spans = (
        at for span in queueing_members(revision, path) for at in closure_keywords(source.lowered, *span)
    )
    keywords = (source.node_at(*span) for span in spans)
    closures = dict.fromkeys(node for node in keywords if node and node.type in CLOSURES)
    # Only the first call counts: the closure in `Bus::batch($ids->map(fn ...))` runs at once.
    first = ((c, next((d for d in destinations(c, source) if d.node.type in CALLS), None)) for c in closures)
    return [closure for closure, destination in first if destination and _queues(destination, source)]


def uses_this(closure: Node, source: Source) -> bool:
    """Then the object around it is stored too."""
    return any(True for _ in source.variables("$this", closure))


def _queues(destination: Destination, source: Source) -> bool:
    what = sink(destination, source) if destination.argument else None
    if what == "dispatch":
        is_of_bus = receiver_text(destination.node, source) in ("dispatch", "bus dispatch")
        return is_of_bus and not is_after_response(destination.node, source)
    return what in TAKING_CLOSURES


def near_storing_calls(revision: Revision, name: str, is_wanted: Callable[[str], bool]) -> list[Reference]:
    """The references to a class, in the files wanted, from which a value can reach a call that stores it."""
    codebase = revision.codebase
    files = filter(None, (codebase.file(m.path) for m in codebase.mentions(name) if is_wanted(m.path)))
    return [r for file in files for r in references(file, name, queueing_members(revision, file.source.path))]


def storing_sinks(revision: Revision, path: str) -> frozenset[Sink]:
    """What a file's calls may do to store a value, going by its text."""
    codebase = revision.codebase
    if revision.settings.exhaustive:
        return STORING
    return codebase.fact_about(
        path, storing_calls, lambda: frozenset(s for _, s in storing_calls(codebase.lowered(path)))
    )


def has_queued_closure(revision: Revision, path: str) -> bool:
    return bool(storing_sinks(revision, path) & TAKING_CLOSURES) and revision.codebase.fact_about(
        path, queued_closures, lambda: bool(queued_closures(revision, path))
    )
