"""The columns that a migration renames."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.body.context import Context
from queuesafe.php.model.syntax import METHOD_CALLS, arguments, descendants, enclosing, field, parts


class Rename(NamedTuple):
    table: str
    old: str
    new: str
    # False where it drops one column and adds another, which may or may not take its place.
    is_stated: bool


def is_migration(path: str) -> bool:
    return "migrations/" in path.lower() and path.endswith(".php")


def renames(writer: Revision, reader: Revision, paths: list[str]) -> Iterator[Rename]:
    """Of the migrations among the paths that only the reader has."""
    dropped: dict[str, list[str]] = {}
    added: dict[str, list[str]] = {}
    for path in paths:
        if is_migration(path) and path not in writer.codebase.snapshot.blobs:
            for table, method, columns in _operations(reader, path):
                if method == "renamecolumn" and len(columns) == 2:
                    yield Rename(table, columns[0], columns[1], True)
                elif method in ("dropcolumn", "dropconstrainedforeignid"):
                    dropped.setdefault(table, []).extend(columns)
                elif not method.startswith("drop"):
                    added.setdefault(table, []).extend(columns[:1])
    for table, columns in dropped.items():
        pairs = product(columns, dict.fromkeys(added.get(table, ())))
        yield from (Rename(table, old, new, False) for old, new in pairs if new not in columns)


def _operations(revision: Revision, path: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each `$table->method('column')` inside a `Schema::table()` that is not in `down()`."""
    file = revision.codebase.file(path)
    if file is None:
        return
    source, context = file.source, Context(file.source)
    for call in source.calls_to("table"):
        given, method = arguments(call), enclosing(call, "method_declaration")
        table = revision.evaluator.text(given[0], context) if len(given) == 2 else None
        if table and method and source.word(field(method, "name")) != "down":
            for step in descendants(given[1], *METHOD_CALLS):
                if field(step, "object").type == "variable_name":
                    yield table, source.called(step), _names(revision, step, context)


def _names(revision: Revision, call: Node, context: Context) -> list[str]:
    lists = (
        [parts(e)[-1] for e in parts(a)] if a.type == "array_creation_expression" else [a]
        for a in arguments(call)
    )
    return [text for nodes in lists for node in nodes if (text := revision.evaluator.text(node, context))]
