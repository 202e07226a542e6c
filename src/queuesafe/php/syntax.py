"""PHP bytes to a syntax tree, and small questions about its nodes."""

import re
from collections.abc import Iterator
from importlib.machinery import PathFinder
from itertools import count

from tree_sitter import Language, Node, Parser

from queuesafe import limits
from queuesafe.errors import CannotCheck


def _grammar() -> Language:
    """Loads the compiled grammar alone. Its package's own imports would cost most of a Python start."""
    package = PathFinder.find_spec("tree_sitter_php")
    spec = package and PathFinder.find_spec("tree_sitter_php._binding", package.submodule_search_locations)
    binding = spec and spec.loader and spec.loader.create_module(spec)
    if not (spec and spec.loader and binding):
        raise CannotCheck("tree-sitter-php is not installed; install queuesafe again.")
    spec.loader.exec_module(binding)
    return Language(binding.language_php())


_PARSER = Parser(_grammar())

# To PHP every byte above 127 is a letter. The grammar wants UTF-8, so it is shown a plain letter instead.
_HIGH_BYTES_AS_LETTERS = bytes(range(128)) + b"_" * 128
_ERROR_STEPS = 200
_HALT = re.compile(rb"^[ \t]*__halt_compiler\s*\(\s*\)", re.IGNORECASE | re.MULTILINE)

# Valid PHP that the grammar trips on. Each first group is overwritten with the filler, which keeps offsets.
_GRAMMAR_GAPS = (
    (rb"(\(\s*void\s*\))", b" "),
    (rb"[(,]\s*([a-z])[a-z_]*\s*:(?!:)", b"_"),
    (rb"\b(e)xit\s*\(\s*\w+\s*:", b"_"),
    (rb"\bconst\s+(?:\w+\s+)?(\w)\w*\s*=", b"_"),
    (rb"\binsteadof\s+[\w\\]+(\s*,[\w\\,\s]+)", b" "),
    (rb"\bas\s+(f)inal\s*;", b"_"),
    (rb"\bas\s+(final)\s", b" "),
    (rb"(\{\s*(?:final\s+)?&?[gs]et\b(?:[^{}]|\{[^{}]*\})*+\})\s*[,)]", b" "),
)

NAMES = ("name", "qualified_name", "relative_name")
CLOSURES = ("anonymous_function", "arrow_function")
PROPERTY_FETCHES = ("member_access_expression", "nullsafe_member_access_expression")
METHOD_CALLS = ("member_call_expression", "nullsafe_member_call_expression")
CALLS = (*METHOD_CALLS, "scoped_call_expression", "function_call_expression")
FUNCTIONS = ("method_declaration", "function_definition", *CLOSURES)


def parse(source: bytes) -> Node | None:
    """The root of a tree whose offsets fit `source`, or None if it is far from being PHP.

    Take text from `source`, never from the nodes.
    """
    shown = source if source.isascii() else source.translate(_HIGH_BYTES_AS_LETTERS)
    if b"halt_compiler" in shown and (halt := _HALT.search(shown)):
        shown = shown[: halt.start()]
    root = _parse_within_limit(shown)
    if root and not root.has_error:
        return root
    mended = bytearray(shown)
    for pattern, filler in _GRAMMAR_GAPS:
        for gap in re.finditer(pattern, bytes(mended), re.IGNORECASE):
            mended[gap.start(1) : gap.end(1)] = re.sub(rb"[^\n]", filler, gap[1])
    return root if mended == shown else _parse_within_limit(bytes(mended))


def _parse_within_limit(text: bytes) -> Node | None:
    """Recovering from error after error takes minutes in a large file, so there it is given up."""
    if len(text) < limits.BROKEN_FILE_BYTES:
        return _PARSER.parse(text).root_node
    errors = count()

    def gives_up(offset: int, has_error: bool) -> bool:
        return has_error and next(errors) > _ERROR_STEPS

    try:
        return _PARSER.parse(lambda at, _: text[at : at + 65536], progress_callback=gives_up).root_node
    except ValueError:
        _PARSER.reset()
        return None


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def part(node: Node, *types: str) -> Node | None:
    return next((child for child in node.named_children if child.type in types), None)


def field(node: Node, name: str) -> Node:
    """A child that the grammar requires. In broken code, where it can be absent, the node itself."""
    return node.child_by_field_name(name) or node


def operator(node: Node) -> str:
    sign = node.child_by_field_name("operator")
    return sign.type if sign else ""


def unwrap(node: Node) -> Node:
    while node.type == "parenthesized_expression" and (inner := parts(node)):
        node = inner[0]
    return node


def ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        node = parent
        yield node


def enclosing(node: Node, *types: str) -> Node | None:
    return next((ancestor for ancestor in ancestors(node) if ancestor.type in types), None)


def contains(outer: Node | None, inner: Node) -> bool:
    return outer is not None and outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def arguments(call: Node) -> list[Node]:
    """The expressions passed by a call or by `new`."""
    return [parts(argument)[-1] for argument in parts(part(call, "arguments")) if parts(argument)]


def descendants(node: Node, *types: str) -> Iterator[Node]:
    """Nodes of these types in source order, the node itself included. For small subtrees."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if node.type in types:
            yield node
        waiting += reversed(node.named_children)


def returned(function: Node) -> list[Node]:
    """The expressions that a function returns, leaving out those of closures inside it."""
    return [
        unwrap(parts(statement)[0])
        for statement in descendants(function, "return_statement")
        if parts(statement) and enclosing(statement, "method_declaration", *CLOSURES) == function
    ]


def tokens(node: Node, content: bytes) -> list[bytes]:
    """The text of a node without its layout and comments."""
    if node.type == "comment":
        return []
    if not node.child_count:
        return [content[node.start_byte : node.end_byte]]
    return [token for child in node.children for token in tokens(child, content)]
