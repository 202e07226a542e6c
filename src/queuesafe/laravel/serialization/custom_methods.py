"""Follows the literal keys in a class's own `__serialize`, `__sleep` and `__unserialize`."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.serialization.copying_loops import property_filled_by
from queuesafe.laravel.serialization.mechanism import is_serializes_models
from queuesafe.php.body.access import classify
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.control import always_runs
from queuesafe.php.body.locals import local
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import decode, encode
from queuesafe.php.model.syntax import (
    PROPERTY_FETCHES,
    arguments,
    enclosing,
    field,
    operator,
    parts,
    returned,
    unwrap,
)
from queuesafe.php.model.values import MIXED, Value, array_of

# All the keys that a payload may have, each with what is sure of its value. None where that is not known.
Held = tuple[tuple[str, Value], ...] | None


class KeyLookup(NamedTuple):
    """Where a restored value comes from: the first of these keys that the payload has."""

    keys: tuple[str, ...]
    # Whether restoring fails if it has none of them.
    required: bool = False
    fallback: Value | None = None
    # Whether the value passes through other code on its way.
    converted: bool = False


class Steps:
    """What one of these methods does to the array of stored values, which has `held`."""

    def __init__(self, revision: Revision, shape: Shape, method: Method, variable: str, held: Held) -> None:
        self.method = method
        # Whether it hands the array to SerializesModels, or starts from the one that the trait makes.
        self.delegates = False
        # Whether it also uses the array in a way that cannot be followed.
        self.opaque = False
        # Whether it takes or fills every property under the property's plain name.
        self.by_name = False
        # Whether it fills each property from any key that ends in its name, whatever class the key names.
        self.by_any_key = False
        self._is_restored = False
        self.written: dict[str, Node | None] = {}
        self.rewritten: dict[str, KeyLookup] = {}
        self.assigned: dict[str, KeyLookup] = {}
        # The properties among those that it fills before it hands the array to the trait.
        self.assigned_early: set[str] = set()
        # Each expression that is a stored value as it came, with its key.
        self.lookups: list[tuple[str, Node]] = []
        self._held = dict(held or ())
        self._is_open, self._is_sure, self._has_returned = held is None, True, False
        self._constants, self._shape, self._code = revision.evaluator, shape, behaviour(revision, shape)
        self._enter(method, variable)
        self._statements(method.body, conditional=False)

    def _enter(self, method: Method, variable: str) -> None:
        self._source, self._variable, self._locals = method.source, variable, dict[str, KeyLookup]()
        self._context = Context(method.source, method.host, self._shape.declared, {})
        calls = self._code.calls(method).items()
        self._delegations = {name.parent for name, callee in calls if is_serializes_models(callee)}
        self._last = parts(method.body)[-1:]
        self._parents = {
            name.parent: callee
            for name, callee in calls
            if callee.name == "__unserialize" and callee.host != method.host and callee.parameters
        }

    def origin(self, key: str) -> KeyLookup:
        return self.rewritten.get(key) or KeyLookup((key,))

    def origin_of(self, name: str) -> KeyLookup:
        """For a property that the method fills by itself."""
        return self.assigned.get(name) or (self.origin(name) if self.by_name else KeyLookup(()))

    def _statements(self, node: Node | None, conditional: bool) -> None:
        if node is None or self._has_returned:
            return
        if node.type in ("compound_statement", "colon_block", "expression_statement"):
            for child in parts(node):
                self._statements(child, conditional)
        elif node.type == "if_statement":
            self._branches(node)
        elif node.type == "foreach_statement" and (
            name := property_filled_by(node, self._variable, self._source)
        ):
            self.by_name |= name.type == "variable_name"
            self.by_any_key |= name.type != "variable_name"
        elif node.type == "foreach_statement" and (rounds := self._constants.rounds(node, self._context)):
            outer = self._context
            for context in rounds:
                self._context = context
                self._statements(node.child_by_field_name("body"), conditional)
            self._context = outer
        elif node.type == "unset_statement":
            for key in filter(None, map(self._key, parts(node))):
                self.written[key], self._held[key] = None, MIXED
        elif node.type == "return_statement" and parts(node):
            self._start_from(unwrap(parts(node)[0]))
        elif node.type == "return_statement":
            self._has_returned = self._is_sure
        elif node in self._delegations:
            self._delegate(unwrap((arguments(node) or [node])[0]))
            self._is_restored, self.assigned_early = True, {*self.assigned}
        elif node in self._parents and self._hands_over(node):
            own, parent = len(self.lookups), self._parents[node]
            self._enter(parent, f"${parent.parameters[0].name}")
            self._statements(parent.body, conditional)
            del self.lookups[own:]
        elif not (node.type.endswith("assignment_expression") and self._assignment(node, conditional)):
            self.opaque |= self._mentions_array(node) or (node.type == "throw_expression" and conditional)

    def _hands_over(self, call: Node) -> bool:
        """Whether the method ends in `parent::__unserialize($values)`."""
        return [call.parent] == self._last and [*map(self._source.text, arguments(call))] == [self._variable]

    def _branches(self, node: Node) -> None:
        """Only those that the payload may take."""
        was_sure = self._is_sure
        for clause in (node, *node.children_by_field_name("alternative")):
            test = clause.child_by_field_name("condition")
            if (holds := self._outcome(test) if test else True) is not False:
                self._is_sure &= bool(holds)
                self._statements(field(clause, "body"), conditional=True)
            if holds:
                break
        self._is_sure = was_sure

    def _outcome(self, test: Node) -> bool | None:
        items = ((Value("string", encode(key)), value) for key, value in self._held.items())
        known = {**(self._context.known or {}), self._variable: array_of(items, self._is_open)}
        for lookup in (use.parent or use for use in self._source.variables(self._variable, test)):
            is_absent = not self._is_open and self._key(lookup) not in (None, *self._held)
            if is_absent and classify(lookup, self._source).kind != "guarded":
                self.opaque |= always_runs(lookup, self._source, unwrap(test))
        return self._constants.value(test, self._context._replace(known=known)).truth

    def _delegate(self, given: Node) -> None:
        self.delegates = True
        self.opaque |= not (self._source.text(given) == self._variable or self._adds_defaults(given))

    def _adds_defaults(self, array: Node) -> bool:
        """Whether an expression is the array with constants for the keys that it lacks, which are noted."""
        source, items = self._source, parts(array)
        # The array that wins comes first in a union, and last in a merge or a spread.
        merged = arguments(array)[::-1] if self._is_merge(array) else []
        pair = items if operator(array) in ("+", "+=") else merged
        if len(pair) == 2 and source.text(pair[0]) == self._variable:
            defaults = self._constants.value(pair[1], self._context)
            if self._mentions_array(pair[1]) and pair[1].type == "array_creation_expression":
                return all(self._adds_key(*parts(each)) for each in parts(pair[1]))
        elif (
            array.type == "array_creation_expression"
            and source.code([array, *items][-1]) == f"...{self._variable}"
        ):
            known = {**(self._context.known or {}), self._variable: array_of([])}
            defaults = self._constants.value(array, self._context._replace(known=known))
        else:
            return False
        for key, value in defaults.items if defaults.kind == "array" else ():
            name = decode(key.text) if key.kind == "string" else str(key.data)
            self.rewritten[name] = self.origin(name)._replace(fallback=value, required=False)
            self._held[name] = MIXED
        return defaults.kind == "array"

    def _adds_key(self, key: Node, value: Node | None = None) -> bool:
        """As in `$values += ['new' => $values['old'] ?? null]`."""
        name, origin = self._literal_key(key), value and self._origin_of(unwrap(value), conditional=False)
        # The union is worked out for new payloads too, which lack the old key.
        if name is None or not origin or origin.required:
            return False
        self.rewritten[name] = origin._replace(keys=(*self.origin(name).keys, *origin.keys))
        self._held[name] = MIXED
        return True

    def _is_merge(self, node: Node) -> bool:
        return node.type == "function_call_expression" and self._source.called(node) == "array_merge"

    def _start_from(self, array: Node) -> None:
        if array in self._delegations:
            self.delegates = True
        elif array.type == "array_creation_expression":
            for element in parts(array):
                *key, value = parts(element)
                if value.type == "variadic_unpacking":
                    self._start_from(parts(value)[0])
                elif key and (name := self._literal_key(key[0])) is not None:
                    self.written[name] = value
                elif not key:
                    self.written[str(sum(name.isdigit() for name in self.written))] = value
                else:
                    self.opaque = True
        elif self._source.called(array) == "get_object_vars" and [
            *map(self._source.text, arguments(array))
        ] == ["$this"]:
            self.by_name = True
        elif operator(array) == "+" or self._is_merge(array):
            for operand in arguments(array) or parts(array):
                self._start_from(unwrap(operand))
        else:
            self.opaque |= self._source.text(array) != self._variable

    def _assignment(self, node: Node, conditional: bool) -> bool:
        target, value, fills = field(node, "left"), unwrap(field(node, "right")), operator(node) == "??="
        if self._source.text(target) == self._variable:
            if self.method.parameters and self._adds_defaults(node if operator(node) == "+=" else value):
                return True
            self._start_from(value)
            return True
        if target.type == "list_literal" and self._source.text(value) == self._variable:
            return self._destructure(parts(target))
        key = self._key(target)
        name = self._own_property(target)
        if target.type == "variable_name" and (constant := self._constants.value(value, self._context)).exact:
            self._context = self._context._replace(
                known={**(self._context.known or {}), self._source.text(target): constant}
            )
        origin = self._origin_of(value, conditional)
        if origin and target.type == "variable_name":
            return self._keep_in_local(target, origin)
        if origin is None or (key is None and name is None):
            return False
        earlier = self.origin(key) if key is not None else self.origin_of(name or "")
        if fills or conditional:
            keys = earlier.keys + origin.keys if fills else origin.keys + earlier.keys
            origin = origin._replace(
                keys=tuple(dict.fromkeys(keys)), fallback=origin.fallback or earlier.fallback
            )
        if key is not None and not self._is_restored:
            self.rewritten[key], self.written[key], self._held[key] = origin, value, MIXED
        elif name and origin.keys:
            self.assigned[name] = origin
        return True

    def _keep_in_local(self, variable: Node, origin: KeyLookup) -> bool:
        """Only a local that is written once can stand for a stored value, if a payload has one."""
        if origin.keys:
            self._locals[self._source.text(variable)] = origin
        found = local(variable, self._source)
        is_absent = origin.required and not self._is_open and self._held.keys().isdisjoint(origin.keys)
        # Then the key is found missing where the value goes.
        is_passed_on = any(field(use.parent or use, "right") == use for use in found.mentions)
        return not origin.keys or (len(found.writes) == 1 and (is_passed_on or not is_absent))

    def _destructure(self, items: list[Node]) -> bool:
        keyed = any(item.type not in PROPERTY_FETCHES for item in items)
        keys = map(self._literal_key, items[::2]) if keyed else map(str, range(len(items)))
        pairs = list(zip(keys, map(self._own_property, items[1::2] if keyed else items), strict=False))
        self.assigned |= {name: KeyLookup((key,), required=True) for key, name in pairs if key and name}
        return all(key and name for key, name in pairs)

    def _origin_of(self, value: Node, conditional: bool) -> KeyLookup | None:
        """None if the expression uses the array other than by a literal key."""
        lookups = [use.parent or use for use in self._source.variables(self._variable, value)]
        keys = [self._key(lookup) for lookup in lookups if lookup.type != "argument"]
        calls = (enclosing(lookup, "arguments") for lookup in lookups if lookup.type == "argument")
        if None in keys or any(
            self._source.called(c.parent) != "array_key_exists" for c in calls if c and c.parent
        ):
            return None
        guarded = conditional or value.child_by_field_name("body") is not None
        required = not guarded and any(classify(lookup, self._source).kind != "guarded" for lookup in lookups)
        alternatives = [value]
        while operator(alternatives[-1]) == "??":
            alternatives[-1:] = map(unwrap, parts(alternatives[-1]))
        last = field(value, "alternative") if value.type == "conditional_expression" else alternatives[-1]
        fallback = None if self._mentions_array(last) else self._constants.value(last, self._context)
        origins = {lookup: self.origin(key) for lookup in lookups if (key := self._key(lookup))}
        origins |= {use: self._locals[self._source.text(use)] for use in self._uses_of_locals(value)}
        required |= any(self._locals[self._source.text(use)].required for use in self._uses_of_locals(value))
        for use, origin in origins.items():
            if not origin.converted:
                self.lookups += ((key, use) for key in origin.keys)
        converted = any(use not in alternatives for use in (*lookups, *origins))
        return KeyLookup(
            tuple(dict.fromkeys(key for origin in origins.values() for key in origin.keys)),
            required and not any(origin.fallback for origin in origins.values()),
            next(
                (
                    origin.fallback
                    for use, origin in origins.items()
                    if origin.fallback and use in alternatives
                ),
                fallback,
            ),
            converted or any(origin.converted for origin in origins.values()),
        )

    def _key(self, lookup: Node) -> str | None:
        """The key in `$values['key']`."""
        pair = parts(lookup) if lookup.type == "subscript_expression" else []
        return (
            self._literal_key(pair[1])
            if len(pair) == 2 and self._source.text(pair[0]) == self._variable
            else None
        )

    def _literal_key(self, node: Node) -> str | None:
        key = self._constants.value(node, self._context)
        return decode(key.text) if key.kind == "string" else str(key.data) if key.kind == "int" else None

    def _own_property(self, node: Node) -> str | None:
        name, is_named = self._source.own_property(node), field(node, "name").type == "name"
        return name if is_named or not name else self._literal_key(field(node, "name"))

    def _mentions_array(self, node: Node) -> bool:
        return any(self._source.variables(self._variable, node)) or any(self._uses_of_locals(node))

    def _uses_of_locals(self, node: Node) -> Iterator[Node]:
        return (use for name in self._locals for use in self._source.variables(name, node))


@remembered
def steps(revision: Revision, shape: Shape, hook: str, held: Held = None) -> Steps:
    method = shape.methods[hook]
    variables = [f"${parameter.name}" for parameter in method.parameters]
    variables += [method.source.text(node) for node in returned(method.node) if node.type == "variable_name"]
    return Steps(revision, shape, method, variables[0] if variables else "$ none", held)


def sleep_names(revision: Revision, method: Method) -> list[str] | None:
    """The properties that `__sleep` keeps; None if it computes them."""
    lists = [revision.evaluator.value(node, context_of(method)) for node in returned(method.node)]
    if len(lists) != 1 or lists[0].kind != "array":
        return None
    return [decode(name.text) for _, name in lists[0].items if name.kind == "string"]
