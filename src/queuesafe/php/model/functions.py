"""Functions outside classes, such as an app's helpers."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.php.index.headings import function_words
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.source import Scope, Source, encode, fold, once, short
from queuesafe.php.model.syntax import field


def functions_in(source: Source) -> dict[str, Node]:
    """By folded full name."""
    found = _declarations(source.root)
    return {fold(source.scope(node).qualify(source.text(field(node, "name")))): node for node in found}


def function_called(codebase: Codebase, call: Node, source: Source) -> tuple[Source, Node] | None:
    return function_named(codebase, source.text(field(call, "function")), source.scope(call))


def function_named(codebase: Codebase, written: str, scope: Scope) -> tuple[Source, Node] | None:
    """PHP looks in the caller's namespace first, and then for a global function."""
    full = scope.resolve(written, "function")
    sources = [file.source for file in map(codebase.file, _declaring(codebase, fold(short(full)))) if file]
    for name in (full, written):
        for source in sources:
            if node := functions_in(source).get(fold(name)):
                return source, source.whole(node)
    return None


def _declaring(codebase: Codebase, word: str) -> list[str]:
    """The files that may declare a function. Most that have the word only call it."""

    def may_declare(path: str) -> bool:
        words = codebase.fact_about(path, function_words, lambda: function_words(codebase.lowered(path)))
        return codebase.library.exhaustive or encode(word) in words

    return once(
        codebase.remembered, (_declaring, word), lambda: [*filter(may_declare, codebase.paths_with(word))]
    )


def _declarations(block: Node) -> Iterator[Node]:
    """Also those behind `if (! function_exists(...))`."""
    for node in block.named_children:
        if node.type == "function_definition":
            yield node
        elif node.type in ("namespace_definition", "if_statement", "compound_statement", "colon_block"):
            yield from _declarations(node)
