"""Small questions about the nodes of a syntax tree."""

from collections.abc import Iterator

from tree_sitter import Node

NAMES = ("name", "qualified_name", "relative_name")
CLOSURES = ("anonymous_function", "arrow_function")
PROPERTY_FETCHES = ("member_access_expression", "nullsafe_member_access_expression")
METHOD_CALLS = ("member_call_expression", "nullsafe_member_call_expression")
CALLS = (*METHOD_CALLS, "scoped_call_expression", "function_call_expression")
LOOPS = ("for_statement", "foreach_statement", "while_statement", "do_statement")
FUNCTIONS = ("method_declaration", "function_definition", *CLOSURES)
EQUALITY = ("===", "!==", "==", "!=")


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def part(node: Node, *types: str) -> Node | None:
    for child in node.named_children:
        if child.type in types:
            return child
    return None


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
    around = node.parent
    while around and around.type not in types:
        around = around.parent
    return around


def contains(outer: Node | None, inner: Node) -> bool:
    return outer is not None and outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def arguments(call: Node) -> list[Node]:
    """The expressions passed by a call or by `new`."""
    return [parts(argument)[-1] for argument in parts(part(call, "arguments")) if parts(argument)]


def descendants(node: Node, *types: str) -> Iterator[Node]:
    """Nodes of these types in source order, the node itself included. For small subtrees."""
    # A node keeps the children that were read, and so would keep the whole walk in memory. A copy does not.
    waiting = [node.walk().node or node]
    while waiting:
        node = waiting.pop()
        if node.type in types:
            yield node
        if node.named_child_count:
            waiting += node.named_children[::-1]


def returned(function: Node) -> list[Node]:
    """The expressions that a function returns, leaving out those of closures inside it."""
    if function.type == "arrow_function":
        return [unwrap(field(function, "body"))]
    return [
        unwrap(parts(statement)[0])
        for statement in descendants(function, "return_statement")
        if parts(statement) and enclosing(statement, *FUNCTIONS) == function
    ]


def is_result(node: Node) -> bool:
    """Not as an argument or an item, as in `return $this->view('welcome')` or `return ['mail']`."""
    around = enclosing(
        node, "return_statement", "arguments", "array_creation_expression", "compound_statement"
    )
    return around is not None and around.type == "return_statement"


def tokens(node: Node, content: bytes) -> list[bytes]:
    """The text of a node without its layout and comments, and with single quotes wherever they would do."""
    found, waiting = [], [node]
    while waiting:
        node = waiting.pop()
        kind = node.type
        if kind == "encapsed_string" and all(piece.type == "string_content" for piece in node.named_children):
            found.append(b"'%s'" % content[node.start_byte + 1 : node.end_byte - 1].replace(b"'", b"\\'"))
        elif node.child_count and kind != "string":
            waiting += reversed(node.children)
        elif kind != "comment":
            found.append(content[node.start_byte : node.end_byte])
    return found


def only_result(function: Node) -> Node | None:
    """What a function returns, if it does nothing else."""
    body = parts(function.child_by_field_name("body"))
    is_return = len(body) == 1 and body[0].type == "return_statement"
    return unwrap(parts(body[0])[0]) if is_return and parts(body[0]) else None


def tests_of(arm: Node) -> list[Node]:
    """What an arm of a `match`, or a `case`, compares with. Empty for `default`."""
    return parts(arm.child_by_field_name("conditional_expressions")) or arm.children_by_field_name("value")


def chain_start(node: Node) -> Node:
    """The `$a` of `$a->b()->c()`."""
    while node.type in METHOD_CALLS:
        node = unwrap(field(node, "object"))
    return node


def without_keys(node: Node) -> Node:
    """The `$a` of `$a['b'][]`."""
    while node.type == "subscript_expression":
        node = parts(node)[0]
    return node
