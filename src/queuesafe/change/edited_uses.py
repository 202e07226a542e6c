"""What an edit does to a class's members, and to the ways in which its code uses those of any object."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.change.edits import is_edited
from queuesafe.change.twins import twin_in
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.body.access import classify
from queuesafe.php.body.behaviour import Behaviour, got_by
from queuesafe.php.body.comparisons import compared_with
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.control import deciding_tests
from queuesafe.php.model.declarations import Class, Method, Property, methods_not_in
from queuesafe.php.model.functions import functions_in
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source, decode, encode, once
from queuesafe.php.model.syntax import (
    EQUALITY,
    METHOD_CALLS,
    PROPERTY_FETCHES,
    arguments,
    descendants,
    field,
    operator,
    parts,
    tests_of,
    unwrap,
)
from queuesafe.php.model.types import admits_array

# Stands for the property behind a parameter, which may be given any.
PARAMETER = ""
# Stands for all members of an object that is handed to other code.
WHOLE = "*"
USES = (*PROPERTY_FETCHES, *METHOD_CALLS, "argument")
_TAKES_ANYTHING = ("", *EQUALITY)
_GUARDS = ("guarded", "fill")
# A method or a function.
Body = tuple[Node, Context]


class MemberUse(NamedTuple):
    """One way of using a member, such as `$this->options['as'] ?? ...` or `(array) $this->ids`."""

    # A method's ends in `()`.
    name: str
    # The code of the object that has it.
    receiver: str
    keys: tuple[str, ...]
    # As php/body/access.py classifies it; `call`; `match`; or an `arm` for each comparison.
    kind: str
    # The cast, the operator or the call that gets the value.
    taker: str


class EditedUses(NamedTuple):
    lost: frozenset[MemberUse] = frozenset()
    new: frozenset[MemberUse] = frozenset()

    def joined(self, other: "EditedUses") -> "EditedUses":
        return EditedUses(self.lost | other.lost, self.new | other.new)

    def on(self, receivers: Container[str]) -> "EditedUses":
        """Those of some objects' members, and those of parameters."""
        kept = {use for use in self.lost | self.new if use.receiver in receivers or use.name == PARAMETER}
        return EditedUses(self.lost & kept, self.new & kept)

    def through_getters(self, shape: Shape) -> "EditedUses":
        """With each use of what `format()` returns as one of the property behind it."""

        def as_property(use: MemberUse) -> MemberUse:
            method = shape.methods.get(use.name[:-2]) if use.name.endswith("()") else None
            return use._replace(name=got_by(method) or use.name) if method and use.kind != "call" else use

        return EditedUses(*(frozenset(map(as_property, side)) for side in self))

    @property
    def differing(self) -> set[str]:
        return {use.name for use in self.lost | self.new} - {PARAMETER}

    @property
    def lost_guards(self) -> set[str]:
        return {use.name for use in self.lost if use.kind in _GUARDS} - {PARAMETER}

    @property
    def unguarded(self) -> set[str]:
        """The names that lose a guard, or gain a use without one."""
        read_anew = {use.name for use in self.new if use.kind not in (*_GUARDS, "call")}
        return self.lost_guards | (read_anew - {PARAMETER})

    def loses_a_test_of(self, name: str) -> bool:
        return any(use.name == name and (use.kind in (*_GUARDS, "test") or use.taker) for use in self.lost)

    def may_refuse_older_values(self, prop: Property, through_variables: bool) -> bool:
        """A guard is gone; or the type leaves the value open, and a check is gone or more is demanded."""
        lost = [use for use in self.lost if use.name == prop.name]
        new = [use for use in self.new if use.name == prop.name]
        if any(use.kind == "match" or use.taker == "from" for use in new):
            return True
        if not has_loose_type(prop):
            return any(use.kind in (*_GUARDS, "arm") for use in lost)
        if any(use.kind in (*_GUARDS, "test", "arm", "append") for use in lost) or any(
            use.kind == "use" for use in new
        ):
            return True
        if prop.type and not has_loose_type(prop._replace(type=prop.type - {"null"})):
            return False
        elsewhere = (use for use in self.lost if through_variables and use.name == PARAMETER)
        return (
            any(use.taker not in _TAKES_ANYTHING for use in lost)
            or any(use.kind == "read" and (use.keys or use.taker not in _TAKES_ANYTHING) for use in new)
            or any(
                use.kind in _GUARDS or use.taker.startswith(("(", "is_", "instanceof")) for use in elsewhere
            )
        )


def has_loose_type(prop: Property) -> bool:
    """Whether its type leaves open what kind of value it holds, or which keys."""
    return admits_array(prop.type) or len(prop.type or ()) > 1


class CodeEdit(NamedTuple):
    uses: EditedUses = EditedUses()
    # The properties that an edited method had a guard for.
    guarded: frozenset[str] = frozenset()


@remembered
def redeclared_in(base: Revision, head: Revision, was: Class) -> set[str]:
    """The properties whose declaration differs, other than by a type that starts to admit null."""
    now = twin_in(head, was)
    if now is None or now is was:
        return set()
    nullable = {name for name, prop in now.properties.items() if "null" in (prop.type or ())}
    return {name for name, *_ in _declarations(was, nullable) ^ _declarations(now, nullable)}


@remembered
def code_edit_of(base: Revision, head: Revision, was: Class) -> CodeEdit:
    old, new = edited_methods(base, head, was)
    guards = (use for use in _uses_in_all(old) if use.kind in _GUARDS and use.receiver == "$this")
    return CodeEdit(edited_in(old, new), frozenset(use.name for use in guards))


def edited_in(was: Iterable[Body], now: Iterable[Body]) -> EditedUses:
    before, after = _uses_in_all(was), _uses_in_all(now)
    return EditedUses(before - after, after - before)


def _uses_in_all(bodies: Iterable[Body]) -> frozenset[MemberUse]:
    return frozenset(use for node, context in bodies for use in uses_of(node, context.source))


def uses_of(function: Node, source: Source) -> list[MemberUse]:
    return once(source.remembered, (uses_of, function), lambda: [*_uses(function, source)])


def own_reads(
    methods: Iterable[Method], name: str, is_call: bool = False
) -> tuple[Counter[MemberUse], set[str]]:
    """How methods use `$this->name` or `name()` once it is built, and the tests of `$this` around that."""
    uses, tests, member = Counter[MemberUse](), set[str](), f"{name.lower()}()" if is_call else name
    for method in (m for m in methods if m.name != "__construct" and name in Behaviour.fetched(m)):
        uses.update(use for use in uses_of(method.node, method.source) if use[:2] == (member, "$this"))
        tests |= once(method.source.remembered, (own_reads, method.node, name), partial(_flags, method, name))
    return uses, tests


def _flags(method: Method, name: str) -> set[str]:
    source = method.source
    fetches = (word.parent for word in source.nodes_named(name, method.node) if word.parent)
    own = (fetch for fetch in fetches if source.is_this(field(fetch, "object")))
    tests = (source.code(test) for fetch in own for test, _ in deciding_tests(fetch, source))
    return {test for test in tests if "$this->" in test}


def _bodies(methods: Iterable[Method]) -> list[Body]:
    return [(method.node, context_of(method)) for method in methods]


def edited_functions(file: File | None, other: File | None) -> list[Body]:
    """Those outside classes, such as an app's helpers, that the other version of a file has otherwise."""
    if not file or not other:
        return []
    source, texts = file.source, {*map(other.source.raw, functions_in(other.source).values())}
    edited = (node for node in functions_in(source).values() if source.raw(node) not in texts)
    return [(source.whole(node), Context(source)) for node in edited]


def edited_in_view(base: Revision, head: Revision, path: str) -> EditedUses:
    from queuesafe.laravel.worker.blade import as_php

    texts = [side.codebase.snapshot.read(path) for side in (base, head)]
    sources = [Source(path, encode("<?php " + as_php(decode(text), lambda *_: ""))) for text in texts if text]
    found = [frozenset(_uses(source.root, source, is_view=True)) for source in sources]
    return EditedUses(found[0] - found[1], found[1] - found[0]) if len(found) == 2 else EditedUses()


def uses_in(classes: Iterable[Class]) -> frozenset[MemberUse]:
    return _uses_in_all(_bodies(method for declared in classes for method in declared.methods.values()))


@remembered
def edited_methods(base: Revision, head: Revision, was: Class) -> tuple[list[Body], list[Body]]:
    """Before and after. One that moves to or from a trait or a parent is compared with what it is there."""
    now = twin_in(head, was)
    if now is None or now is was or not is_edited(was, head):
        return [], []
    old, new = base.codebase.shape_of(was), head.codebase.shape_of(now)
    assert old and new
    before, after = (
        [m for m in map(one.methods.get, was.methods | now.methods) if m and _is_only_in(m, other)]
        for one, other in ((old, new), (new, old))
    )
    return _bodies(methods_not_in(before, after)), _bodies(methods_not_in(after, before))


def _is_only_in(method: Method, other: Shape) -> bool:
    return not method.source.is_stub and method.owner not in other.lineage


def _declarations(declared: Class, nullable: set[str]) -> set[tuple[str, object, object]]:
    source, props = declared.source, declared.properties.values()
    types = {p.name: p.type | {"null"} if p.type and p.name in nullable else p.type for p in props}
    return {(p.name, (types[p.name], p.flags), p.default and source.code(p.default)) for p in props}


def object_and_member(use: Node, source: Source) -> tuple[Node, str]:
    """Of a fetch, a call or an argument."""
    if use.type == "argument":
        return parts(use)[-1], WHOLE
    name = f"{source.called(use)}()" if use.type in METHOD_CALLS else source.text(field(use, "name"))
    return field(use, "object"), name


def _uses(code: Node, source: Source, is_view: bool = False) -> Iterator[MemberUse]:
    """A variable stands for the property, or its element, that it was assigned from."""
    parameters = descendants(field(code, "parameters"), "variable_name") if not is_view else ()
    copies = {source.raw(parameter): (PARAMETER, "", list[str]()) for parameter in parameters}
    for node in descendants(code, "variable_name", *USES):
        if node.type != "variable_name":
            holder, name = object_and_member(node, source)
            receiver, keys = source.text(holder), list[str]()
        elif not is_view and source.raw(node) not in copies:
            continue
        else:
            name, receiver, keys = (source.text(node)[1:], "", []) if is_view else copies[source.raw(node)]
        if node.type not in ("variable_name", *PROPERTY_FETCHES):
            if name != WHOLE or holder.type in ("variable_name", *PROPERTY_FETCHES):
                yield MemberUse(name, receiver, (), "call", _taker(node, source))
            if name == WHOLE or arguments(node):
                continue  # Any other call may be of a getter.
        value = node
        while (outer := value.parent) and outer.type == "subscript_expression" and parts(outer)[0] == value:
            value, keys = outer, [*keys, "".join(map(source.code, parts(outer)[1:])).strip("'\"")]
        if outer and outer.type == "assignment_expression" and unwrap(field(outer, "right")) == value:
            copies[source.raw(field(outer, "left"))] = name, receiver, keys
        taker = _taker(outer, source) if outer else ""
        yield MemberUse(name, receiver, tuple(keys), classify(node, source).kind, taker)
        tests = compared_with(value, source)
        yield from (MemberUse(name, receiver, (), "arm", source.code(test)) for test in tests)
        if outer and outer.parent and outer.parent.type == "match_expression":
            arms = parts(field(outer.parent, "body"))
            yield MemberUse(name, receiver, (), "match", "" if all(map(tests_of, arms)) else "default")


def _taker(parent: Node, source: Source) -> str:
    if parent.type == "argument" and parent.parent and (call := parent.parent.parent):
        return source.called(call)
    if parent.type == "cast_expression":
        return f"({source.word(field(parent, 'type'))})"
    return operator(parent)
