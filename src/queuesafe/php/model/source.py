"""One PHP file: its text, its tree and what its names mean."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

from tree_sitter import Node

from queuesafe import limits
from queuesafe.php.index.bodies import body_spans
from queuesafe.php.index.headings import first_heading
from queuesafe.php.index.words import word_offsets
from queuesafe.php.model.parser import Span, parse
from queuesafe.php.model.syntax import CALLS, NAMES, PROPERTY_FETCHES, enclosing, field, part, parts, tokens

Fact = TypeVar("Fact")
CLASS_LIKES = ("class_declaration", "interface_declaration", "trait_declaration", "enum_declaration")
_BLOCKS = (
    "compound_statement",
    "if_statement",
    "else_clause",
    "else_if_clause",
    "colon_block",
    "declare_statement",
)


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def fold(name: str) -> str:
    """A name as PHP compares it: only ASCII letters lose their case."""
    return name.lower() if name.isascii() else decode(encode(name).lower())


def short(name: str) -> str:
    return name.rpartition("\\")[2]


def once(known: dict[Hashable, object], key: Hashable, work_out: Callable[[], Fact]) -> Fact:
    if key not in known:
        known[key] = work_out()
    return cast("Fact", known[key])


class Scope(NamedTuple):
    """A namespace block. Imports are keyed by kind (class, const, function) and folded alias."""

    start: int
    namespace: str
    imports: dict[tuple[str, str], str]

    def resolve(self, name: str, kind: str = "class") -> str:
        first, separator, rest = name.partition("\\")
        if not first:
            return rest
        if separator and fold(first) == "namespace":
            return self.qualify(rest)
        imported = self.imports.get(("class" if separator else kind, fold(first)))
        return imported + separator + rest if imported else self.qualify(name)

    def qualify(self, name: str) -> str:
        return f"{self.namespace}\\{name}" if self.namespace else name


class Source:
    """With `lazy`, a long function's body is parsed when asked for."""

    def __init__(self, path: str, content: bytes, lazy: bool = False) -> None:
        self.path = path
        self.is_stub = path.startswith("<")
        self.oversized = len(content) > limits.FILE_BYTES
        # The functions whose bodies were left out, in order, and those that have been parsed since.
        self._hollow: list[Node] = []
        self._starts: list[int] = []
        self._filled: dict[Node, Node] = {}
        self._code: dict[Node, str] = {}
        # What has been worked out about its methods and variables, which holds in every revision.
        self.remembered: dict[Hashable, object] = {}
        root = None if self.oversized else (self._parse_hollow(content) if lazy else None) or parse(content)
        # Whether all that is left is the first class's name and parents, which tell if it is queued.
        self.is_outline = root is None
        if root is None:
            heading = first_heading(content[: limits.BROKEN_FILE_BYTES - 2])
            content = heading and heading + b"}"
            root = parse(content)
        assert root
        self.content, self.root = content, root
        self.scopes = [Scope(0, "", {})]
        # Classes and constants at the top level, or in a block there.
        self.declarations: list[Node] = []
        self._read_top_level(self.root)

    def whole(self, function: Node) -> Node:
        """A function of `root`, with its body."""
        if function not in self._filled:
            is_hollow = self._hollow_at(function.start_byte) == function
            self._filled[function] = self._parse_function(function) if is_hollow else function
        return self._filled[function]

    def node_at(self, start: int, end: int) -> Node | None:
        """The smallest named node around some text."""
        function = self._hollow_at(start)
        return (self.whole(function) if function else self.root).named_descendant_for_byte_range(start, end)

    @cached_property
    def lowered(self) -> bytes:
        return self.content.lower()

    @property
    def unreadable(self) -> bool:
        return self.is_outline or self.root.has_error

    def first_error(self) -> Node:
        node = self.root
        while not node.is_error and (inner := next((c for c in node.children if c.has_error), None)):
            node = inner
        return node

    def text(self, node: Node) -> str:
        return decode(self.content[node.start_byte : node.end_byte])

    def code(self, node: Node) -> str:
        """A node's text without its layout and comments."""
        if node not in self._code:
            self._code[node] = decode(b"".join(tokens(node, self.content)))
        return self._code[node]

    def raw(self, node: Node) -> bytes:
        return self.content[node.start_byte : node.end_byte]

    def word(self, node: Node | None) -> str:
        """A keyword, or the name of a function or method, without its letter case."""
        return decode(self.raw(node).lower()) if node else ""

    def called(self, call: Node) -> str:
        """The folded name of the function or method that a call names."""
        return short(self.word(call.child_by_field_name("name") or call.child_by_field_name("function")))

    def is_this(self, node: Node) -> bool:
        return self.raw(node) == b"$this"

    def own_property(self, node: Node) -> str | None:
        """The name in `$this->name`."""
        is_own = node.type in PROPERTY_FETCHES and self.is_this(field(node, "object"))
        return self.text(field(node, "name")) if is_own else None

    def is_own_call(self, call: Node) -> bool:
        """On `$this`, `self` or `static`."""
        return self.word(call.named_child(0)) in ("$this", "self", "static")

    def calls_to(self, *names: str, within: Node | None = None) -> Iterator[Node]:
        """The calls of a function or a method."""
        for word in (word for name in names for word in self.names_before(name, b"(", within)):
            call = word.parent.parent if word.parent and word.parent.type in NAMES else word.parent
            if call and call.type in CALLS and self.called(call) == self.word(word):
                yield call

    def scope(self, node: Node) -> Scope:
        return self.scope_at(node.start_byte)

    def scope_at(self, offset: int) -> Scope:
        return next(scope for scope in reversed(self.scopes) if scope.start <= offset)

    def resolve(self, name: Node) -> str:
        return self.scope(name).resolve(self.text(name))

    def spellings(self, name: str) -> list[str]:
        """The folded words by which this file may write a class: its short name, and its aliases."""
        key = fold(name)
        return [short(key), *self._aliases.get(key, ())]

    @cached_property
    def _aliases(self) -> dict[str, dict[str, None]]:
        found: dict[str, dict[str, None]] = {}
        for (_, alias), target in (item for scope in self.scopes for item in scope.imports.items()):
            if not (key := fold(target)).endswith(f"\\{alias}") and key != alias:
                found.setdefault(key, {})[alias] = None
        return found

    def offsets(self, word: str, within: Node | None = None) -> Iterator[int]:
        start, end = (within.start_byte, within.end_byte) if within else (0, len(self.content))
        return word_offsets(self.lowered, encode(word).lower(), start, end)

    def offsets_of(self, words: tuple[str, ...], within: Node) -> list[int]:
        return once(
            self.remembered, (within, words), lambda: [at for w in words for at in self.offsets(w, within)]
        )

    def nodes_named(self, word: str, within: Node | None = None) -> Iterator[Node]:
        """The smallest node at each use of a word: a name, or else a string or comment around it."""
        size = len(encode(word))
        return filter(None, (self.node_at(at, at + size) for at in self.offsets(word, within)))

    def names_before(self, word: str, sign: bytes, within: Node | None = None) -> Iterator[Node]:
        """Only the uses that a sign may follow, such as a call's bracket. That spares parsing most bodies."""
        size, text = len(encode(word)), self.lowered
        ends = (at + size for at in self.offsets(word, within))
        likely = (end for end in ends if text[end : end + 200].lstrip().startswith((sign, b"/", b"#")))
        return filter(None, (self.node_at(end - size, end) for end in likely))

    def variables(self, name: str, within: Node) -> Iterator[Node]:
        """Each use of a `$variable`."""
        needle = encode(name)
        at = self.content.find(needle, within.start_byte, within.end_byte)
        while at >= 0:
            node = self.node_at(at, at + len(needle))
            if node and node.type == "variable_name" and node.end_byte - node.start_byte == len(needle):
                yield node
            at = self.content.find(needle, at + 1, within.end_byte)

    def _parse_hollow(self, content: bytes) -> Node | None:
        """None unless the tree confirms that all that was left out is the inside of function bodies."""
        bodies = list(body_spans(content))
        edges = [0, *(at for body in bodies for at in body), len(content)]
        root = parse(content, list(zip(edges[::2], edges[1::2], strict=True))) if len(edges) > 2 else None
        if root is None or root.has_error:
            return None
        hollow = []
        for start, end in bodies:
            body = root.named_descendant_for_byte_range(start - 1, end + 1)
            function = body and body.byte_range == (start - 1, end + 1) and body.parent
            if not function or function.type not in ("method_declaration", "function_definition"):
                return None
            # A method of an anonymous class cannot be parsed apart from the `new` around it.
            if enclosing(function, "anonymous_class"):
                return None
            hollow.append(function)
        self._hollow, self._starts = hollow, [function.start_byte for function in hollow]
        return root

    def _hollow_at(self, offset: int) -> Node | None:
        at = bisect_right(self._starts, offset)
        return self._hollow[at - 1] if at and offset < self._hollow[at - 1].end_byte else None

    def _parse_function(self, function: Node) -> Node:
        """Parses it between the opening tag and its class's braces, so that it keeps its offsets."""
        comment = function.prev_named_sibling
        start = (comment if comment and comment.type == "comment" else function).start_byte
        spans: list[Span] = [(start, function.end_byte)]
        if function.type == "method_declaration" and (body := function.parent) and body.parent:
            closing = body.end_byte - 1, body.end_byte
            spans = [(body.parent.start_byte, body.start_byte + 1), *spans, closing]
        tag = self.root.children[0 if self.root.children[0].type == "php_tag" else 1]
        root = parse(self.content, [(tag.start_byte, tag.end_byte + 1), *spans])
        found = root and root.named_descendant_for_byte_range(*function.byte_range)
        return found if found and found.type == function.type else function

    def _read_top_level(self, block: Node) -> None:
        for node in block.named_children:
            kind = node.type
            if kind == "namespace_use_declaration":
                self._read_imports(node)
            elif kind in CLASS_LIKES or kind == "const_declaration":
                self.declarations.append(node)
            elif kind == "namespace_definition":
                name = node.child_by_field_name("name")
                self.scopes.append(Scope(node.start_byte, self.text(name) if name else "", {}))
                self._read_top_level(node)
            elif kind in _BLOCKS:
                self._read_top_level(node)

    def _read_imports(self, statement: Node) -> None:
        group = statement.child_by_field_name("body")
        prefix = part(statement, "namespace_name") if group else None
        kind = self.word(statement.child_by_field_name("type")) or "class"
        for clause in parts(group or statement):
            target = part(clause, *NAMES)
            if target is None:
                continue
            name = (f"{self.text(prefix)}\\{self.text(target)}" if prefix else self.text(target)).lstrip("\\")
            own_kind = self.word(clause.child_by_field_name("type")) or kind
            # Outside a group, `use const A, B;` puts the keyword on the first clause only.
            kind = kind if group else own_kind
            alias = self.text(field(clause, "alias")) if clause.child_by_field_name("alias") else short(name)
            self.scopes[-1].imports[own_kind, fold(alias)] = name
