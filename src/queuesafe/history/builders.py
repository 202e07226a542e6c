"""Whether a file may build or dispatch a class. Only what surely does not is left out."""

import re
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.index.mentions import Mention
from queuesafe.php.model.source import CLASS_LIKES, Source, encode, fold
from queuesafe.php.model.syntax import CALLS, CLOSURES, NAMES, arguments, contains, enclosing, field

_NEVER_BUILDS = ("namespace_use_clause", "base_clause", "class_interface_clause", "namespace_name")
_DECLARES_ALIASES = (b"class_alias", b"aliasloader", b"'aliases'", b'"aliases"')
_BUILDING = ("object_creation_expression", "scoped_call_expression")


class Wanted(NamedTuple):
    """A class of which no payload exists unless some code builds it."""

    name: str
    # Its own file; empty for an alias.
    path: str
    # To take an event as a parameter, or to register a listener for it, does not build it.
    is_event: bool = False
    # In a package, whose classes other projects build, and for an alias, which was a class until then.
    declaring_counts: bool = False


@remembered
def a_builder(revision: Revision, wanted: Wanted) -> str | None:
    """The path of one PHP file that may build the class. Few files are parsed where there is one."""
    if wanted.declaring_counts and wanted.path:
        return wanted.path

    def calls_it(mention: Mention) -> bool:
        text = mention.text
        return any(text.startswith((b"(", b"::dispatch"), end) for _, end in mention.spans)

    for test in (calls_it, lambda mention: not calls_it(mention)):
        for file in revision.codebase.files_naming(wanted.name, test):
            if builds(file.source, wanted):
                return file.source.path
    return None


def builds(source: Source, wanted: Wanted) -> bool:
    key = fold(wanted.name)
    if source.is_outline:
        return True
    if source.path == wanted.path:
        return wanted.declaring_counts or _queues_itself(source, key)
    nodes = (node for word in source.spellings(wanted.name) for node in source.nodes_named(word))
    if not wanted.path and any(sign in source.lowered for sign in _DECLARES_ALIASES):
        nodes = (node for node in nodes if _is_called(node))
    return any(_may_build(node, source, wanted) for node in nodes)


def spells_out(text: bytes, name: str) -> bool:
    """Whether lower-case text has the full name, with its backslashes doubled or not."""
    pattern = rb"\\+".join(map(re.escape, encode(fold(name)).split(b"\\")))
    return re.search(pattern + rb"(?![\w\x80-\xff])", text) is not None


def _may_build(node: Node, source: Source, wanted: Wanted) -> bool:
    if node.type == "comment":
        return False
    if node.type != "name":
        around = enclosing(node, "string", "encapsed_string", "heredoc", "nowdoc") or node
        is_named = spells_out(source.raw(around).lower(), wanted.name)
        return is_named and not (wanted.is_event and _registers(around, source))
    node = node.parent if node.parent and node.parent.type in NAMES else node
    parent = node.parent
    if parent is None or parent.type in _NEVER_BUILDS:
        return False
    if parent.type in CLASS_LIKES:
        declared = source.scope(node).qualify(source.text(node))
        return wanted.declaring_counts and fold(declared) == fold(wanted.name)
    if parent.child_by_field_name("name") == node or fold(source.resolve(node)) != fold(wanted.name):
        return False
    is_type = parent.type in ("named_type", "binary_expression")
    return not (wanted.is_event and (is_type or (not _is_called(node) and _registers(node, source))))


def _is_called(name: Node) -> bool:
    parent = name.parent.parent if name.parent and name.parent.type in NAMES else name.parent
    return parent is not None and parent.type in _BUILDING


def _registers(node: Node, source: Source) -> bool:
    """Whether it names the event that a listener is registered for."""
    around = enclosing(node, *CALLS, *CLOSURES, "property_element", "method_declaration")
    if around and around.type in CALLS:
        return source.called(around) == "listen" and any(contains(a, node) for a in arguments(around)[:1])
    return around is not None and source.word(field(around, "name")) in ("$listen", "subscribe")


def _queues_itself(source: Source, key: str) -> bool:
    """A job that dispatches its own next run is in the queue long after anything else named it."""
    own = (node for word in ("self", "static", *source.spellings(key)) for node in source.nodes_named(word))
    calls = filter(None, (enclosing(node, *_BUILDING) for node in own if _is_called(node)))
    return any(call.type not in CALLS or "dispatch" in source.called(call) for call in calls)
