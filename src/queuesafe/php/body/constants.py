"""Works out constant expressions, following constants across files."""

import posixpath
from collections.abc import Hashable, Mapping
from typing import NamedTuple

from tree_sitter import Node

from queuesafe import limits
from queuesafe.errors import CannotCheck
from queuesafe.php.body.access import WRITES, classify, may_change
from queuesafe.php.index.mentions import preceded_by
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.declarations import Class, read_constants
from queuesafe.php.model.literals import BUILT_IN_CONSTANTS, literal
from queuesafe.php.model.operators import array_key, binary, unary
from queuesafe.php.model.source import Source, encode, fold, short
from queuesafe.php.model.syntax import (
    NAMES,
    PROPERTY_FETCHES,
    arguments,
    enclosing,
    field,
    operator,
    parts,
    unwrap,
)
from queuesafe.php.model.values import NULL, Value


class Context(NamedTuple):
    """Where an expression stands. `known` gives values to `$name` and `$this->name`."""

    source: Source
    # The class that `self` means, and the one that `static` means if that is another.
    host: Class | None = None
    runtime: Class | None = None
    known: Mapping[str, Value] | None = None

    def class_named(self, node: Node) -> str:
        word = self.source.word(node)
        if self.host and word in ("self", "static", "parent", "$this"):
            return (
                (self.runtime or self.host).name if word in ("static", "$this") else self.host.resolve(word)
            )
        return self.source.resolve(node)


class Constants:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._named: dict[Hashable, Value] = {}
        self._definitions: dict[str, tuple[Node, Context] | None] = {}
        self._depth = 0

    def value(self, node: Node, context: Context) -> Value:
        node = unwrap(node)
        if self._depth >= limits.VALUE_DEPTH:
            if b"::" in context.source.raw(node):
                raise CannotCheck(
                    f"{context.source.path} nests constants past the limit of {limits.VALUE_DEPTH} levels."
                )
            return _unknown("".join(context.source.text(node).split()))
        self._depth += 1
        try:
            value = literal(node, context.source) or self._compute(node, context)
        finally:
            self._depth -= 1
        return (
            _unknown(value)
            if value.kind in ("string", "array") and value.exact and _is_too_large(value)
            else value
        )

    def text(self, node: Node, context: Context) -> str | None:
        value = self.value(node, context)
        return (
            value.text.decode("utf-8", "surrogateescape") if value.kind == "string" and value.exact else None
        )

    def rounds(self, loop: Node, context: Context) -> list[Context]:
        """The context of each round of a `foreach` over a constant array."""
        subject, target, *_ = parts(loop)
        if subject.type == "variable_name" and (given := only_assignment(subject, context.source)):
            subject = given
        items = self.value(subject, context)
        names = [context.source.text(name) for name in (parts(target) if target.type == "pair" else [target])]
        bound = (
            zip(names[::-1], pair[::-1], strict=False)
            for pair in (items.items if items.kind == "array" else ())
        )
        return [context._replace(known={**(context.known or {}), **dict(variables)}) for variables in bound]

    def _compute(self, node: Node, context: Context) -> Value:
        kind, source = node.type, context.source
        if kind == "array_creation_expression":
            return self._array(node, context)
        if kind == "class_constant_access_expression" and len(pair := parts(node)) == 2:
            return self._class_constant(context.class_named(pair[0]), source.text(pair[1]), context)
        if kind in NAMES:
            return self._global_constant(node, context)
        if known := context.known and context.known.get("".join(source.text(node).split())):
            return known
        if kind in PROPERTY_FETCHES:
            return self.case_property(
                self.value(field(node, "object"), context), source.text(field(node, "name"))
            )
        is_call = kind == "function_call_expression"
        if is_call and context.host and "".join(source.word(node).split()).lstrip("\\") == "get_class($this)":
            return Value("string", encode((context.runtime or context.host).name))
        if context.known and (truth := self._answer(node, context)) is not None:
            return Value("bool", truth)
        if kind not in (
            "binary_expression",
            "unary_op_expression",
            "conditional_expression",
            "subscript_expression",
        ):
            return _unknown("".join(source.text(node).split()))
        operands = [self.value(operand, context) for operand in parts(node)]
        return _operate(kind, operator(node), operands) or _unknown(kind, operator(node), operands)

    def _answer(self, node: Node, context: Context) -> bool | None:
        """What a check such as `isset()` or `instanceof` says of a known value."""
        if node.type == "function_call_expression":
            from queuesafe.php.model.questions import answer

            return answer(context.source.called(node), [self.value(a, context) for a in arguments(node)])
        if operator(node) != "instanceof":
            return None
        value, wanted = self.value(field(node, "left"), context), context.class_named(field(node, "right"))
        if not value.class_name:
            return None if value.kind in ("unknown", "mixed") else False
        held, target = self._codebase.shape(value.class_name), self._codebase.shape(wanted)
        if fold(value.class_name) == fold(wanted) or (held and held.is_a(wanted)):
            return True
        is_other = held and target and target.declared.kind != "interface" and not target.is_a(held.name)
        return False if is_other else None

    def _array(self, node: Node, context: Context) -> Value:
        items: dict[Value, Value] = {}
        following = 0
        for element in parts(node):
            *key, last = parts(element) or [element]
            spread = last.type == "variadic_unpacking"
            value = self.value(parts(last)[0] if spread else last, context)
            pairs: list[tuple[Value | None, Value]]
            if spread and value.kind == "array" and value.exact:
                pairs = [(None if k.kind == "int" else k, v) for k, v in value.items]
            else:
                pairs = [(array_key(self.value(key[0], context)) if key else None, value)]
            for given, item in pairs:
                index = given or Value("int", following)
                items[index] = item
                following = max(following, int(index.number) + 1) if index.kind == "int" else following
        exact = all(key.exact and item.exact for key, item in items.items())
        return Value("array", tuple(items.items())) if exact else _unknown(list(items.items()))

    def _class_constant(self, class_name: str, name: str, context: Context) -> Value:
        if name.lower() == "class":
            return Value("string", encode(class_name))
        shape = self._codebase.shape(class_name)
        if shape and name in shape.declared.cases:
            return Value("case", (shape.name, name))
        found = shape and shape.constant(name)
        if not shape or not found:
            return _unknown(fold(class_name), name)
        owner, node = found
        return self._once(
            (shape, name), node, Context(owner.source, shape.declared if owner.kind == "trait" else owner)
        )

    def _global_constant(self, node: Node, context: Context) -> Value:
        written, scope = context.source.text(node), context.source.scope(node)
        magic = {
            "__class__": context.host.name if context.host else "",
            "__namespace__": scope.namespace,
            "__dir__": posixpath.dirname(f"/{context.source.path}"),
        }
        if written.lower() in magic:
            return Value("string", encode(magic[written.lower()]))
        if built_in := BUILT_IN_CONSTANTS.get(short(written).upper()):
            return built_in
        is_class = node.parent is not None and operator(node.parent) == "instanceof"
        names = () if is_class else (scope.resolve(written, "const"), written)
        return next(filter(None, map(self._defined, names)), None) or _unknown(written.lstrip("\\"))

    def _defined(self, name: str) -> Value | None:
        if name not in self._definitions:
            files = self._codebase.files_with(short(name), preceded_by(b"const", b"define"))
            found = ((global_constants(file.source).get(name), Context(file.source)) for file in files)
            self._definitions[name] = next(((node, context) for node, context in found if node), None)
        definition = self._definitions[name]
        return self._once(name, *definition) if definition else None

    def case_property(self, case: Value, name: str) -> Value:
        enum = self._codebase.find(case.case[0]) if case.kind == "case" else None
        if enum and name == "name":
            return Value("string", encode(case.case[1]))
        backing = enum and enum.cases[case.case[1]].child_by_field_name("value")
        return (
            self._once(case, backing, Context(enum.source, enum))
            if enum and backing
            else _unknown(case, name)
        )

    def _once(self, key: Hashable, node: Node, context: Context) -> Value:
        if key not in self._named:
            self._named[key] = _unknown("cycle")
            self._named[key] = self.value(node, context)
        return self._named[key]


def global_constants(source: Source) -> dict[str, Node]:
    """The constants that a file declares with `const` or `define()`, by full name."""
    found = {
        source.scope(statement).qualify(name): node
        for statement in source.declarations
        for name, node in read_constants(source, [statement]).items()
    }
    for word in source.nodes_named("define"):
        given = (
            arguments(word.parent) if word.parent and word.parent.type == "function_call_expression" else []
        )
        if len(given) > 1 and (name := literal(given[0], source)) and name.kind == "string":
            found[name.text.decode("utf-8", "surrogateescape")] = given[1]
    return found


def only_assignment(variable: Node, source: Source) -> Node | None:
    """The value of a variable that its function assigns first, and never changes."""
    function = enclosing(variable, "method_declaration", "function_definition") or source.root
    first, *others = (classify(use, source) for use in source.variables(source.text(variable), function))
    is_changed = any(use.kind in WRITES or may_change(use.node, source) for use in others)
    return first.other if first.kind == "assign" and not is_changed else None


def _operate(kind: str, sign: str, operands: list[Value]) -> Value | None:
    if kind == "unary_op_expression":
        return unary(sign, operands[0]) if operands else None
    if len(operands) < 2:
        return None
    first, last = operands[0], operands[-1]
    if kind == "binary_expression":
        return binary(sign, first, last)
    if kind == "subscript_expression":
        if not (first.exact and last.exact and first.kind in ("array", "null")):
            return None
        return dict(first.items if first.kind == "array" else ()).get(array_key(last), NULL)
    return None if first.truth is None else operands[-2] if first.truth else last


def _unknown(*origin: object) -> Value:
    """A fingerprint keeps the value small however often it is doubled."""
    return Value("unknown", hash(repr(origin)))


def _is_too_large(value: Value) -> bool:
    size, waiting = 0, [value]
    while waiting and size <= limits.VALUE_SIZE:
        if not (item := waiting.pop()).exact:
            continue
        size += len(item.text) if item.kind == "string" else 0
        if item.kind == "array":
            size += len(item.items)
            waiting += (nested for _, nested in item.items)
    return size > limits.VALUE_SIZE
