"""Where a file may choose a queue or a connection. Its text tells whether it is worth parsing."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.framework.routing import (
    ATTRIBUTES,
    METHODS,
    PARAMETERS,
    PROPERTIES,
    REDIRECTS,
    SETTERS,
)
from queuesafe.php.index.given_strings import given_to_calls, given_to_properties, may_call_on
from queuesafe.php.index.mentions import has_any
from queuesafe.php.model.library import File
from queuesafe.php.model.source import decode, encode
from queuesafe.php.model.syntax import (
    CALLS,
    PROPERTY_FETCHES,
)

_CHOOSERS = [name for name, option in (SETTERS | METHODS).items() if option != "delay"]
CHOOSING_PROPERTIES = [name for name, option in PROPERTIES.items() if option != "delay"]
_TAKE_A_QUEUE = {name: encode(on) for name, (on, parameters) in PARAMETERS.items() if "queue" in parameters}
_ATTRIBUTE_NAMESPACES = tuple({encode(name.rpartition("\\")[0].replace("\\", "\\\\")) for name in ATTRIBUTES})


def names_chosen(revision: Revision, path: str) -> set[str | None]:
    """The queues that a file's text may choose. None stands for any choice but a plain queue's name."""
    if revision.settings.exhaustive:
        return {None}
    return revision.codebase.fact_about(path, names_chosen, lambda: _names_in(content(revision, path)))


def _names_in(written: bytes) -> set[str | None]:
    text = written.lower()
    takers = (has_any(text, (_TAKE_A_QUEUE[call.name],)) for call in given_to_calls(text, _TAKE_A_QUEUE))
    if any(takers) or has_any(text, _ATTRIBUTE_NAMESPACES):
        return {None}
    given = [*given_to_calls(text, _CHOOSERS), *given_to_properties(text, CHOOSING_PROPERTIES)]
    is_queue = (SETTERS | PROPERTIES).get
    return {decode(written[g.string]) if g.string and is_queue(g.name) == "queue" else None for g in given}


def may_redirect(text: bytes) -> bool:
    return may_call_on(text, "queue", REDIRECTS)


def content(revision: Revision, path: str) -> bytes:
    """Unlike `Codebase.lowered`, this does not load the whole project."""
    snapshot = revision.codebase.snapshot
    return revision.codebase.library.search.read(path, snapshot) if path in snapshot.blobs else b""


@remembered
def choosing_nodes(revision: Revision, path: str) -> list[Node]:
    """The calls, methods and assignments of a file that may choose a queue or a connection."""
    file = revision.codebase.file(path) if names_chosen(revision, path) else None
    if file is None:
        return []
    fetches = (node.parent for name in CHOOSING_PROPERTIES for node in file.source.names_before(name, b"="))
    writes = (fetch.parent for fetch in fetches if fetch and fetch.type in PROPERTY_FETCHES)
    return [*calls_named(file, [*_CHOOSERS, *_TAKE_A_QUEUE, "connection"]), *filter(None, writes)]


def calls_named(file: File, names: Iterable[str]) -> Iterator[Node]:
    named = (node.parent for name in names for node in file.source.names_before(name, b"("))
    return (node for node in named if node and node.type in (*CALLS, "method_declaration"))
