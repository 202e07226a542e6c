"""Which of its own methods and properties each method of a class touches."""

from collections.abc import Iterable
from functools import cached_property

from tree_sitter import Node

from queuesafe.php.body.access import WRITES, Access, classify
from queuesafe.php.body.method_text import text_of
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import encode, fold
from queuesafe.php.model.syntax import METHOD_CALLS, PROPERTY_FETCHES, contains, enclosing, field


class Behaviour:
    def __init__(self, shape: Shape, codebase: Codebase) -> None:
        self.shape = shape
        self._codebase = codebase
        self._calls: dict[Method, dict[Node, Method]] = {}

    @cached_property
    def methods(self) -> list[Method]:
        """Every known method that can run on this class, such as an overridden one that it calls."""
        found = dict.fromkeys(m for m in self.shape.methods.values() if not m.source.is_stub)
        outlined = {name for name, method in self.shape.methods.items() if method.source.is_stub}
        waiting = list(found)
        for method in waiting:
            # Any other call is of a method that is here already, so its body need not be parsed.
            text = text_of(method)
            # In the class's own method, `self::` means what `$this->` does.
            is_scoped = text.scopes - {b"self"} if method.host == self.shape.declared else text.scopes
            if is_scoped or not outlined.isdisjoint(text.folded):
                waiting += [
                    callee for callee in dict.fromkeys(self.calls(method).values()) if callee not in found
                ]
                found |= dict.fromkeys(self.calls(method).values())
        return waiting

    @cached_property
    def member_names(self) -> set[str]:
        return {name for method in self.methods for name in self.fetched(method)}

    @cached_property
    def computed(self) -> dict[Method, set[str]]:
        return {method: uses for method in self.methods if (uses := self.computes_names(method))}

    @staticmethod
    def computes_names(method: Method) -> set[str]:
        """Whether a method may `call`, `write` or `read` a member whose name is not in the source."""
        return text_of(method).computed

    def around(self, prop: Property) -> dict[Method, list[Access]]:
        """The accesses to a property, in the methods that have one and in all that call those."""
        found = {
            method: accesses for method in self.touching(prop) if (accesses := self.accesses_to(method, prop))
        }
        waiting = list(found)
        for callee in waiting:
            names = (fold(callee.name), *self._aliases.get(callee, ()))
            for caller in (caller for name in names for caller in self._naming.get(name, ())):
                if caller not in found and callee in self.calls(caller).values():
                    found[caller] = []
                    waiting.append(caller)
        return found

    def touching(self, prop: Property) -> list[Method]:
        """The methods that may access a property, in their usual order."""
        named = self._naming.get(fold(prop.name), [])
        return sorted({*named, *self._constructors}, key=self._positions.__getitem__)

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

    @staticmethod
    def fetched(method: Method) -> dict[str, list[int]]:
        """The names that may be members of `$this` in a method, with their offsets."""
        return text_of(method).fetched

    def accesses(self, method: Method, name: str) -> list[Access]:
        """Each `$this->name` in a method."""
        known = text_of(method).accesses
        if name not in known:
            fetches = (node.parent for node in self._nodes(method, name))
            known[name] = [
                classify(fetch, method.source)
                for fetch in fetches
                if fetch and fetch.type in PROPERTY_FETCHES and self._is_on_this(fetch, method)
            ]
        return known[name]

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
        takes_all = self._codebase.library.exhaustive
        likely = (
            m for m in methods if takes_all or m in self._constructors or text_of(m).may_write(prop.name)
        )
        return [(m, access) for m in likely for access in self.accesses_to(m, prop) if access.kind in WRITES]

    @cached_property
    def _naming(self) -> dict[str, list[Method]]:
        found: dict[str, list[Method]] = {}
        for method in self.methods:
            for name in text_of(method).folded:
                found.setdefault(name, []).append(method)
        return found

    @cached_property
    def _constructors(self) -> list[Method]:
        return [method for method in self.methods if fold(method.name) == "__construct"]

    @cached_property
    def _positions(self) -> dict[Method, int]:
        return {method: position for position, method in enumerate(self.methods)}

    @cached_property
    def _aliases(self) -> dict[Method, list[str]]:
        found: dict[Method, list[str]] = {}
        for name, method in self.shape.methods.items():
            if name != fold(method.name):
                found.setdefault(method, []).append(name)
        return found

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
