"""Functions outside classes, such as an app's helpers."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.php.index.mentions import as_function
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.source import Scope, Source, fold, short
from queuesafe.php.model.syntax import field


def functions_in(source: Source) -> dict[str, Node]:
    """By folded full name."""
    found = _declarations(source.root)
    return {fold(source.scope(node).qualify(source.text(field(node, "name")))): node for node in found}


def function_named(codebase: Codebase, written: str, scope: Scope) -> tuple[Source, Node] | None:
    """PHP looks in the caller's namespace first, and then for a global function."""
    full = scope.resolve(written, "function")
    sources = [file.source for file in codebase.files_with(short(full), as_function)]
    for name in (full, written):
        for source in sources:
            if node := functions_in(source).get(fold(name)):
                return source, source.whole(node)
    return None


def _declarations(block: Node) -> Iterator[Node]:
    """Also those behind `if (! function_exists(...))`."""
    for node in block.named_children:
        if node.type == "function_definition":
            yield node
        elif node.type in ("namespace_definition", "if_statement", "compound_statement", "colon_block"):
            yield from _declarations(node)
