"""Which of its own methods and properties each method of a class touches."""

import re
from collections.abc import Iterable
from functools import cached_property

from tree_sitter import Node

from queuesafe.php.access import WRITES, Access, classify
from queuesafe.php.codebase import Codebase
from queuesafe.php.declarations import Method, Property
from queuesafe.php.shape import Shape
from queuesafe.php.source import decode, encode, fold
from queuesafe.php.syntax import METHOD_CALLS, PROPERTY_FETCHES, contains, enclosing, field

# Candidates are found in the text, which is far quicker than a walk, and then confirmed in the tree.
_MEMBER = re.compile(rb"(?:->|::|\$this\s*,\s*['\"])\s*([\w\x80-\xff]+)")
_BY_COMPUTED_NAME = re.compile(
    rb"\$this\s*->\s*(?:\$\w+|\{[^}]*\})\s*(\(|=(?!=))?|get_object_vars\s*\(\s*\$this"
)


def written_names(method: Method) -> set[str]:
    """The properties that a method writes, without regard to the rest of its class."""
    source = method.source
    mentions = source.variables("$this", method.node) if b"$this" in source.raw(method.declaration) else ()
    fetches = (this.parent for this in mentions if this.parent and this.parent.type in PROPERTY_FETCHES)
    return {source.text(field(f, "name")) for f in fetches if classify(f, source).kind in WRITES}


class Behaviour:
    def __init__(self, shape: Shape, codebase: Codebase) -> None:
        self.shape = shape
        self._codebase = codebase
        self._names: dict[Node, dict[str, list[int]]] = {}
        self._calls: dict[Method, dict[Node, Method]] = {}
        self._accesses: dict[tuple[Method, str], list[Access]] = {}

    @cached_property
    def methods(self) -> list[Method]:
        """Every method in sight that can run on this class, such as an overridden one that it calls."""
        return self.reach(m for m in self.shape.methods.values() if not m.source.is_stub)

    @cached_property
    def member_names(self) -> set[str]:
        return {name for method in self.methods for name in self.fetched(method)}

    def reach(self, starts: Iterable[Method | None]) -> list[Method]:
        found = list(dict.fromkeys(filter(None, starts)))
        seen = set(found)
        for method in found:
            for callee in self.calls(method).values():
                if callee not in seen:
                    seen.add(callee)
                    found.append(callee)
        return found

    def calls(self, method: Method) -> dict[Node, Method]:
        """The class's own methods that a method calls or passes on, by the node that names each."""
        if method not in self._calls:
            names = (name for name in self.fetched(method) if fold(name) in self.shape.methods)
            nodes = (node for name in names for node in self._nodes(method, name))
            self._calls[method] = {node: callee for node in nodes if (callee := self._callee(node, method))}
        return self._calls[method]

    def fetched(self, method: Method) -> dict[str, list[int]]:
        """The names that may be members of `$this` in a method, with their offsets."""
        if method.declaration not in self._names:
            names = self._names[method.declaration] = {}
            for found in _MEMBER.finditer(method.source.content, *method.declaration.byte_range):
                names.setdefault(decode(found[1]), []).append(found.start(1))
        return self._names[method.declaration]

    def accesses(self, method: Method, name: str) -> list[Access]:
        """Each `$this->name` in a method."""
        if (method, name) not in self._accesses:
            fetches = (node.parent for node in self._nodes(method, name))
            self._accesses[method, name] = [
                classify(fetch, method.source)
                for fetch in fetches
                if fetch and fetch.type in PROPERTY_FETCHES and self._is_on_this(fetch, method)
            ]
        return self._accesses[method, name]

    def accesses_to(self, method: Method, prop: Property) -> list[Access]:
        """Like `accesses`, but minding that a private property belongs to one class alone."""
        own = method.owner.properties.get(prop.name)
        if method.host != prop.host and "private" in (prop.visibility, own and own.visibility):
            return []
        promoted = own and "promoted" in own.flags and method.name.lower() == "__construct"
        promotion = [Access("assign", own.node, own.node)] if own and promoted else []
        touched = prop.name in self.fetched(method)
        return promotion + self.accesses(method, prop.name) if touched else promotion

    def writes(self, methods: Iterable[Method], prop: Property) -> list[tuple[Method, Access]]:
        return [(m, access) for m in methods for access in self.accesses_to(m, prop) if access.kind in WRITES]

    def computes_names(self, method: Method) -> set[str]:
        """Whether a method may `call`, `write` or `read` a member whose name is not in the source."""
        uses = _BY_COMPUTED_NAME.finditer(method.source.content, *method.declaration.byte_range)
        return {{b"(": "call", b"=": "write", None: "read"}[use[1]] for use in uses}

    def _nodes(self, method: Method, name: str) -> list[Node]:
        size = len(encode(name))
        nodes = (
            method.node.named_descendant_for_byte_range(at, at + size)
            for at in self.fetched(method).get(name, ())
        )
        return [node for node in nodes if node and node.type in ("name", "string_content")]

    def _callee(self, name: Node, caller: Method) -> Method | None:
        call, word = name.parent, caller.source.word(name)
        if call is None:
            return None
        if call.type == "scoped_call_expression":
            scope = caller.source.word(field(call, "scope"))
            host = self._codebase.shape_of(caller.host)
            shape = {"self": host, "static": self.shape, "parent": host and host.parent}.get(scope)
            return shape.methods.get(word) if shape else None
        passed_on = name.type == "string_content" and caller.source.content[name.start_byte - 1] in b"'\""
        called = call.type in METHOD_CALLS and self._is_on_this(call, caller)
        return self.shape.methods.get(word) if passed_on or called else None

    def _is_on_this(self, member: Node, method: Method) -> bool:
        if method.source.raw(field(member, "object")) != b"$this":
            return False
        # Inside an anonymous class `$this` is another object.
        suspect = method.source.lowered.find(b"function", method.node.start_byte, member.start_byte)
        if method.source.lowered.find(b"function", suspect + 1, member.start_byte) < 0:
            return True
        return contains(enclosing(member, "declaration_list"), method.node)
