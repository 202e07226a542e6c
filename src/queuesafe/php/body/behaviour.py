"""Which of its own methods and properties each method of a class touches."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import cast

from tree_sitter import Node

from queuesafe.php.body.access import WRITES, Access, classify
from queuesafe.php.body.calls import call_taking
from queuesafe.php.index.members import MethodText
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import encode, fold, once
from queuesafe.php.model.syntax import (
    METHOD_CALLS,
    PROPERTY_FETCHES,
    contains,
    enclosing,
    field,
    only_result,
    parts,
)

_MEMBERS = (*PROPERTY_FETCHES, *METHOD_CALLS)


class Behaviour:
    def __init__(self, shape: Shape, codebase: Codebase) -> None:
        self.shape = shape
        self._codebase = codebase
        self._calls: dict[Method, dict[Node, Method]] = {}

    @cached_property
    def methods(self) -> list[Method]:
        """Every known method that can run on this class, such as an overridden one that it calls."""
        found = dict.fromkeys(m for m in self.shape.methods.values() if not m.source.is_stub)
        stubbed = {name for name, method in self.shape.methods.items() if method.source.is_stub}
        waiting = list(found)
        for method in waiting:
            # Any other call is of a method that is here already, so its body need not be parsed.
            text = text_of(method)
            # In the class's own method, `self::` means what `$this->` does.
            is_scoped = text.scopes - {"self"} if method.host == self.shape.declared else text.scopes
            if is_scoped or not stubbed.isdisjoint(map(fold, text.fetched)):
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
        found = set()
        for this, around in _bare_this(method):
            if around.type in _MEMBERS and field(around, "name").type != "name":
                is_write = (
                    around.type in PROPERTY_FETCHES and classify(around, method.source).kind == "assign"
                )
                found.add("call" if around.type in METHOD_CALLS else "write" if is_write else "read")
            elif (call := call_taking(this)) and method.source.called(call) == "get_object_vars":
                found.add("read")
        return found

    @staticmethod
    def hands_itself_on(method: Method) -> list[Node]:
        """Each `$this` that is a value of its own, as in `return $this` or `send($this)`."""
        values = (this for this, around in _bare_this(method) if around.type not in _MEMBERS)
        return [this for this in values if not _names_a_method(this)]

    def around(
        self, prop: Property, also: Mapping[Method, list[Access]] | None = None
    ) -> dict[Method, list[Access]]:
        """The accesses to a property and `also` others, by method, with all the methods that call those."""
        found = {
            method: accesses for method in self.touching(prop) if (accesses := self.accesses_to(method, prop))
        }
        found |= {method: [*found.get(method, ()), *others] for method, others in (also or {}).items()}
        return self.with_callers(found)

    def with_callers(self, accesses: Mapping[Method, list[Access]]) -> dict[Method, list[Access]]:
        found = dict(accesses)
        waiting = list(found)
        for callee in waiting:
            names = (fold(callee.name), *self._aliases.get(callee, ()))
            for caller in (caller for name in names for caller in self._naming.get(name, ())):
                if caller not in found and callee in self.calls(caller).values():
                    found[caller] = []
                    waiting.append(caller)
        return found

    def getters(self, prop: Property) -> list[Method]:
        return [m for m in self.touching(prop) if got_by(m) == prop.name and self.accesses_to(m, prop)]

    def getter_calls(self, prop: Property) -> dict[Method, list[Access]]:
        """Each `$this->format()`, which stands for `$this->format`, by method."""
        found: dict[Method, list[Access]] = {}
        for getter in self.getters(prop):
            for caller in self._naming.get(fold(getter.name), ()):
                calls = (name.parent for name, callee in self.calls(caller).items() if callee == getter)
                for call in (call for call in calls if call and call.type in METHOD_CALLS):
                    found.setdefault(caller, []).append(classify(call, caller.source))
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
        known, key = method.source.remembered, (method.declaration, name)
        if key not in known:
            fetches = (node.parent for node in self._nodes(method, name))
            known[key] = [
                classify(fetch, method.source)
                for fetch in fetches
                if fetch and fetch.type in PROPERTY_FETCHES and self._is_on_this(fetch, method)
            ]
        return cast("list[Access]", known[key])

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
            m for m in methods if takes_all or m in self._constructors or prop.name in text_of(m).written
        )
        return [(m, access) for m in likely for access in self.accesses_to(m, prop) if access.kind in WRITES]

    @cached_property
    def _naming(self) -> dict[str, list[Method]]:
        found: dict[str, list[Method]] = {}
        for method in self.methods:
            for name in set(map(fold, self.fetched(method))):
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
        passed_on = name.type == "string_content" and name.start_byte == call.start_byte + 1
        called = call.type in METHOD_CALLS and self._is_on_this(call, caller)
        return self.shape.methods.get(word) if passed_on or called else None

    def _is_on_this(self, member: Node, method: Method) -> bool:
        """Inside an anonymous class `$this` is another object."""
        if method.source.text(field(member, "object")) != "$this":
            return False
        has_other_class = method.source.offsets_of(("class",), method.declaration)
        return not has_other_class or contains(enclosing(member, "declaration_list"), method.node)


def _names_a_method(this: Node) -> bool:
    """`[$this, 'send']`, which counts as a call."""
    items = (
        parts(this.parent.parent) if this.parent and this.parent.type == "array_element_initializer" else []
    )
    return len(items) == 2 and parts(items[0]) == [this] and parts(items[1])[0].type.endswith("string")


def got_by(method: Method) -> str:
    """The property that a method returns, if it does nothing else."""
    result = only_result(method.node)
    return (result and method.source.own_property(result)) or ""


def text_of(method: Method) -> MethodText:
    """The same for every class that inherits the method."""
    source, declaration = method.source, method.declaration
    return once(source.remembered, declaration, lambda: MethodText(source.content, *declaration.byte_range))


def _bare_this(method: Method) -> Iterator[tuple[Node, Node]]:
    """With what stands around each."""
    found = (method.source.node_at(at, at + len("$this")) for at in text_of(method).bare_this)
    return ((this, this.parent) for this in found if this and this.type == "variable_name" and this.parent)
