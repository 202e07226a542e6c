"""Where a file refers to a class, and where a value goes from there."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from queuesafe.php.codebase import File
from queuesafe.php.constants import Context
from queuesafe.php.declarations import Class
from queuesafe.php.source import Source, fold, short
from queuesafe.php.syntax import (
    CALLS,
    CLOSURES,
    FUNCTIONS,
    METHOD_CALLS,
    PROPERTY_FETCHES,
    contains,
    descendants,
    enclosing,
    field,
    parts,
)

THIS_AS_ARGUMENT = re.compile(rb"\$this(?=\s*[,)])")
_CARRIERS = (
    "parenthesized_expression",
    "array_element_initializer",
    "array_creation_expression",
    "conditional_expression",
    "binary_expression",
    "variadic_unpacking",
    "clone_expression",
    "arrow_function",
    *("match_conditional_expression", "match_default_expression", "match_block", "match_expression"),
)
# Calls whose result holds what they were given.
_WRAPPERS = ("collect", "map", "array_map", "array_merge", "array_filter", "array_values", "tap")


class Reference(NamedTuple):
    # new: `new X`; call: `X::method()`; name: `X::class` or a string; constant: `X::A`;
    # type: a parameter's type, or `$this` as an argument.
    kind: Literal["new", "call", "name", "constant", "type"]
    node: Node
    file: File

    @property
    def context(self) -> Context:
        return context_at(self.file, self.node)


class Destination(NamedTuple):
    """A call, `new` or closure that a value reaches: as an argument, or else as receiver or capture."""

    node: Node
    argument: Node | None = None


def class_at(file: File, node: Node) -> Class | None:
    return next((declared for declared in file.classes if contains(declared.node, node)), None)


def context_at(file: File, node: Node) -> Context:
    return Context(file.source, class_at(file, node))


def references(file: File, name: str) -> Iterator[Reference]:
    source, key = file.source, fold(name)
    own = ("self", "static") if any(declared.key == key for declared in file.classes) else ()
    for word in (*source.spellings(name), *own):
        for node in source.nodes_named(word):
            if reference := _reference(node, file, key):
                yield reference
    for found in THIS_AS_ARGUMENT.finditer(source.content) if own else ():
        this = source.node_at(*found.span())
        if this and this.type == "variable_name" and (host := class_at(file, this)) and host.key == key:
            yield Reference("type", this, file)


def _reference(node: Node, file: File, key: str) -> Reference | None:
    parent = node.parent
    if parent and node.type == "string_content":
        written = file.source.text(parent)[1:-1].replace("\\\\", "\\").lstrip("\\").partition("@")[0]
        return Reference("name", parent, file) if fold(written) == key else None
    if parent and parent.type in ("qualified_name", "relative_name"):
        node, parent = parent, parent.parent
    if parent is None or node.type == "comment" or parent.named_child(0) != node:
        return None
    kind: Literal["new", "call", "name", "constant", "type"]
    match parent.type:
        case "object_creation_expression":
            kind = "new"
        case "scoped_call_expression":
            kind = "call"
        case "class_constant_access_expression":
            kind = "name" if file.source.word(parts(parent)[-1]) == "class" else "constant"
        case "named_type":
            kind = "type"
        case _:
            return None
    return Reference(kind, parent, file) if fold(context_at(file, node).class_named(node)) == key else None


def destinations(start: Node, source: Source) -> Iterator[Destination]:
    """Follows a value through arrays, fluent calls, local variables and its class's own methods."""
    waiting, seen = [start], {start}
    for node in waiting:
        parent = node.parent
        if parent is None:
            continue
        following: list[Node | None] = []
        if parent.type in _CARRIERS or (node == start and parent.type in ("optional_type", "union_type")):
            following = [parent]
        elif parent.type == "argument" and parent.parent and (call := parent.parent.parent):
            yield Destination(call, parent)
            if call.type in CALLS and source.called(call) in _WRAPPERS:
                following = [call]
            elif call.type in METHOD_CALLS and source.called(call) in ("push", "add"):
                following = [*_uses(field(call, "object"), source)]
        elif parent.type in METHOD_CALLS and field(parent, "object") == node:
            yield Destination(parent)
            following = [parent]
        elif parent.type == "assignment_expression" and field(parent, "right") == node:
            following = [*_uses(field(parent, "left"), source)]
        elif parent.type == "simple_parameter" and field(parent, "type") == node:
            following = [*_uses(field(parent, "name"), source)]
        elif (
            parent.type in ("property_promotion_parameter", "property_declaration")
            and field(parent, "type") == node
        ):
            following = [*_property_uses(parent, source)]
        elif parent.type == "return_statement":
            function = enclosing(parent, *FUNCTIONS)
            following = [*_results(function, source)] if function else []
        if (
            node.type == "variable_name"
            and (closure := enclosing(node, *CLOSURES))
            and not contains(closure, start)
        ):
            yield Destination(closure)
        fresh = [successor for successor in following if successor and successor not in seen]
        seen.update(fresh)
        waiting += fresh


def receiver_text(call: Node, source: Source) -> str:
    """The lower-case names along a call's chain, without arguments: `bus batch then` for a `->then()`."""
    names = []
    while call.type in (*METHOD_CALLS, "parenthesized_expression"):
        names.append(source.called(call))
        call = parts(call)[0]
    if call.type == "scoped_call_expression":
        scope = field(call, "scope")
        names += [source.called(call), short(fold(source.resolve(scope)))]
    elif call.type == "function_call_expression":
        # `app('queue')` is named by its argument.
        names.append(
            source.word(call)[:60] if source.called(call) in ("app", "resolve") else source.called(call)
        )
    else:
        names.append(source.word(call)[:60])
    return " ".join(reversed(names))


def _results(function: Node, source: Source) -> Iterator[Node | None]:
    """Where a function's result appears: in a closure's place, or at a method's calls in this file."""
    if function.type in CLOSURES:
        yield function
    else:
        names = source.nodes_named(source.text(field(function, "name")))
        calls = (name.parent for name in names if name.parent and name.parent.type in CALLS)
        yield from (call for call in calls if source.word(call.named_child(0)) in ("$this", "self", "static"))


def _property_uses(declaration: Node, source: Source) -> Iterator[Node | None]:
    name = source.text(next(descendants(declaration, "variable_name"), declaration))[1:]
    fetches = (node.parent for node in source.nodes_named(name, enclosing(declaration, "declaration_list")))
    return (
        f for f in fetches if f and f.type in PROPERTY_FETCHES and source.raw(field(f, "object")) == b"$this"
    )


def _uses(target: Node, source: Source) -> Iterator[Node]:
    variable = parts(target)[0] if target.type == "subscript_expression" else target
    if variable.type == "variable_name":
        function = enclosing(variable, *FUNCTIONS) or source.root
        yield from (use for use in source.variables(source.text(variable), function) if use != variable)
