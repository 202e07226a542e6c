"""Where a file refers to a class."""

from collections.abc import Container, Iterator, Sequence
from typing import Literal, NamedTuple

from tree_sitter import Node

from queuesafe.php.body.context import Context
from queuesafe.php.body.inference import Inference
from queuesafe.php.index.members import bare_this
from queuesafe.php.index.mentions import Test, anywhere
from queuesafe.php.index.signs import as_member
from queuesafe.php.index.words import word_offsets
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.declarations import Class, Method
from queuesafe.php.model.library import File
from queuesafe.php.model.parser import Span
from queuesafe.php.model.source import Source, encode, fold
from queuesafe.php.model.syntax import contains, field, parts


class Reference(NamedTuple):
    # In this order: `new X`; `X::method()`; `X::class` or a string; `X::A`; and a parameter's type, or
    # `$this` as an argument.
    kind: Literal["new", "call", "name", "constant", "type"]
    node: Node
    file: File

    @property
    def context(self) -> Context:
        return context_at(self.file, self.node)


def class_at(file: File, node: Node) -> Class | None:
    return next((declared for declared in file.classes if contains(declared.node, node)), None)


def context_at(file: File, node: Node) -> Context:
    return Context(file.source, class_at(file, node))


def calls_in(
    codebase: Codebase, name: str, test: Test = anywhere, among: Container[str] | None = None
) -> Iterator[tuple[Node, File]]:
    """Each call of a function or a method of this name."""
    return (
        (call, file) for file in codebase.files_with(name, test, among) for call in file.source.calls_to(name)
    )


def calls_of(
    inference: Inference, function: Node, source: Source, among: Container[str] | None = None
) -> Iterator[tuple[Node, File]]:
    """Each call of a function's name, unless it is known to go to a method in another file."""
    test = as_member if function.type == "method_declaration" else anywhere
    for call, file in calls_in(inference.codebase, source.text(field(function, "name")), test, among):
        callees = inference.callees(call, context_at(file, call))
        if not callees or any(each.source.path == source.path or each.is_abstract for each in callees):
            yield call, file


def references(file: File, name: str, spans: Sequence[Span] | None = None) -> Iterator[Reference]:
    """In the whole file, or in some of its members."""
    source, key = file.source, fold(name)
    own = ("self", "static") if any(declared.key == key for declared in file.classes) else ()
    words = [encode(word) for word in (*source.spellings(name), *own)]
    for start, end in [(0, len(source.content))] if spans is None else spans:
        for word in words:
            for at in word_offsets(source.lowered, word, start, end):
                node = source.node_at(at, at + len(word))
                if node and (reference := _reference(node, file, key)):
                    yield reference
        for at in bare_this(source.content, start, end) if own else ():
            this = source.node_at(at, at + len("$this"))
            is_passed = this and this.parent and this.parent.type in ("argument", "array_element_initializer")
            if this and is_passed and (host := class_at(file, this)) and host.key == key:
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


def references_in(method: Method, name: str) -> Iterator[Reference]:
    """Those to a class in one method."""
    return references(File(method.source, [method.owner]), name, [method.declaration.byte_range])
