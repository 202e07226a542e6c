"""The value of an expression, through constants, locals and helpers that only return something."""

import posixpath
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from tree_sitter import Node

from queuesafe import limits
from queuesafe.errors import CannotCheck
from queuesafe.php.body.access import Access
from queuesafe.php.body.calls import bind, is_spread
from queuesafe.php.body.locals import local_named, reaching_writes, surely_precedes
from queuesafe.php.index.mentions import preceded_by
from queuesafe.php.model.built_ins import FUNCTIONS_WITH_RESULTS, result_of
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.declarations import Class, read_constants, read_parameters
from queuesafe.php.model.functions import function_named
from queuesafe.php.model.literals import BUILT_IN_CONSTANTS, literal, literal_piece
from queuesafe.php.model.operators import (
    binary,
    cast,
    choice,
    concatenated,
    element,
    spread,
    unary,
    with_items,
)
from queuesafe.php.model.source import Source, decode, encode, fold, short
from queuesafe.php.model.syntax import (
    CALLS,
    METHOD_CALLS,
    NAMES,
    PROPERTY_FETCHES,
    arguments,
    field,
    only_result,
    operator,
    parts,
    tests_of,
    unwrap,
)
from queuesafe.php.model.values import MIXED, NO_ENTRIES, NULL, Value, array_of, either, unknown

_MAY_BE_KNOWN = ("variable_name", *PROPERTY_FETCHES, *CALLS)
_OPERATIONS = ("binary_expression", "unary_op_expression", "conditional_expression", "subscript_expression")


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
    """`framework` says what its own helpers, such as `env()`, return."""

    def __init__(
        self, codebase: Codebase, framework: "Callable[[Constants, Node, Context], Value | None]"
    ) -> None:
        self.codebase, self._framework = codebase, framework
        self._named: dict[Hashable, Value] = {}
        self._definitions: dict[str, tuple[Node, Context] | None] = {}
        # Within one question, the locals and calls that have been worked out. Each may be used many times.
        self._seen: dict[tuple[Node, int], tuple[Value, Context]] = {}
        self._running: set[Node] = set()
        self._depth = self._constants_entered = 0

    def value(self, node: Node, context: Context) -> Value:
        """Exact, or else of the kind `unknown`, unless `known` gives another."""
        node = unwrap(node)
        if self._depth >= limits.VALUE_DEPTH:
            if self._constants_entered > 1:
                raise CannotCheck(
                    f"{context.source.path} nests constants past the limit of {limits.VALUE_DEPTH} levels."
                )
            return unknown(context.source.code(node))
        self._depth += 1
        try:
            value = literal(node, context.source) or self._compute(node, context)
        finally:
            self._depth -= 1
        if not self._depth:
            self._seen.clear()
        if value is None:
            return unknown(context.source.code(node))
        return unknown(value) if _is_too_large(value) else value

    def text(self, node: Node, context: Context) -> str | None:
        value = self.value(node, context)
        return (
            value.text.decode("utf-8", "surrogateescape") if value.kind == "string" and value.exact else None
        )

    def rounds(self, loop: Node, context: Context) -> list[Context]:
        """The context of each round of a `foreach` over a constant array."""
        subject, target, *_ = parts(loop)
        items = self.value(subject, context)
        names = [context.source.text(name) for name in (parts(target) if target.type == "pair" else [target])]
        bound = (
            zip(names[::-1], pair[::-1], strict=False)
            for pair in (items.items if items.kind == "array" else ())
        )
        return [context._replace(known={**(context.known or {}), **dict(variables)}) for variables in bound]

    def _compute(self, node: Node, context: Context) -> Value | None:
        kind, source = node.type, context.source
        if context.known and kind in _MAY_BE_KNOWN and (known := context.known.get(source.code(node))):
            return known
        if kind == "variable_name" or kind in CALLS:
            if (key := (node, id(context))) not in self._seen:
                self._seen[key] = unknown("cycle"), context
                found = (
                    self._call(node, context)
                    if kind in CALLS
                    else self.local(source.text(node), node, context)
                )
                self._seen[key] = found or unknown(source.code(node)), context
            return self._seen[key][0]
        if kind == "array_creation_expression":
            return with_items(NO_ENTRIES, (i for each in parts(node) for i in self._items(each, context)))
        if kind == "class_constant_access_expression" and len(pair := parts(node)) == 2:
            return self._class_constant(context.class_named(pair[0]), source.text(pair[1]), context)
        if kind in NAMES:
            return self._global_constant(node, context)
        if kind in PROPERTY_FETCHES:
            holder = self.value(field(node, "object"), context)
            if holder == NULL and kind.startswith("nullsafe"):
                return NULL
            return self.case_property(holder, source.text(field(node, "name")))
        if kind == "encapsed_string":
            return concatenated([literal_piece(p, source) or self.value(p, context) for p in parts(node)])
        if kind == "cast_expression":
            return cast(source.word(field(node, "type")), self.value(field(node, "value"), context))
        if kind == "assignment_expression":
            return self.value(field(node, "right"), context)
        if kind == "match_expression":
            return self._match(node, context)
        if operator(node) == "instanceof":
            return self._is_instance(node, context)
        if kind not in _OPERATIONS:
            return None
        operands = [self.value(operand, context) for operand in parts(node)]
        return _operate(kind, operator(node), operands) or unknown(kind, operator(node), operands)

    def local(self, name: str, place: Node, context: Context) -> Value | None:
        """What a `$variable` holds at a place, by the writes that can reach it."""
        variable = local_named(name, place, context.source)
        last, others = reaching_writes(variable, place)
        held = MIXED if variable.parameter and not last else None
        for write in filter(None, [last, *others]):
            written = self._written(held, write, context)
            is_sure = write == last or (
                surely_precedes(write, place) and write.node.end_byte < place.end_byte
            )
            held = (
                written
                if is_sure or (held is None and write.kind == "assign")
                else either(held or MIXED, written)
            )
        return None if held == MIXED else held

    def _written(self, held: Value | None, write: Access, context: Context) -> Value:
        """What a variable holds after one write."""
        if write.other is None:
            return MIXED
        given, around = self.value(write.other, context), write.node.parent or write.node
        if write.kind == "assign":
            return given
        if write.kind == "append":
            is_element = around.type == "subscript_expression"
            key = self.value(parts(around)[1], context) if is_element and len(parts(around)) > 1 else None
            # `$a['b']['c'] = 1` says only that there is a key `b`.
            is_nested = is_element and (around.parent or around).type == "subscript_expression"
            entries = held.entries if held else NO_ENTRIES
            return with_items(entries, [(key, MIXED if is_nested else given)]) if entries else MIXED
        return (held and binary(operator(around).removesuffix("="), held, given)) or MIXED

    def _items(self, item: Node, context: Context) -> list[tuple[Value | None, Value]]:
        *key, last = parts(item) or [item]
        if last.type == "variadic_unpacking":
            return spread(self.value(parts(last)[0], context))
        return [(self.value(key[0], context) if key else None, self.value(last, context))]

    def _match(self, node: Node, context: Context) -> Value | None:
        subject, arms = self.value(field(node, "condition"), context), parts(field(node, "body"))
        tests = [(self.value(test, context), arm) for arm in arms for test in tests_of(arm)]
        if not subject.exact or not all(value.exact for value, _ in tests):
            return None
        chosen = [arm for value, arm in tests if value == subject] + [
            arm for arm in arms if not tests_of(arm)
        ]
        return self.value(parts(chosen[0])[-1], context) if chosen else None

    def _is_instance(self, node: Node, context: Context) -> Value | None:
        value, wanted = self.value(field(node, "left"), context), context.class_named(field(node, "right"))
        if not value.class_name:
            return None if value.kind in ("unknown", "mixed") else Value("bool", False)
        held, target = self.codebase.shape(value.class_name), self.codebase.shape(wanted)
        if fold(value.class_name) == fold(wanted) or (held and held.is_a(wanted)):
            return Value("bool", True)
        is_other = held and target and target.declared.kind != "interface" and not target.is_a(held.name)
        return Value("bool", False) if is_other else None

    def _call(self, call: Node, context: Context) -> Value | None:
        source = context.source
        function, given = (
            source.called(call) if call.type == "function_call_expression" else "",
            arguments(call),
        )
        if function in FUNCTIONS_WITH_RESULTS and not is_spread(call):
            return result_of(function, [self.value(node, context) for node in given])
        if function == "compact":
            names = [self.value(node, context) for node in given]
            texts = (decode(name.text) if name.kind == "string" else "" for name in names)
            held = (self.local(f"${text}", call, context) or MIXED for text in texts)
            return with_items(NO_ENTRIES, zip(names, held, strict=True))
        if function in ("array_map", "array_column") and len(given) == 2:
            return self._mapped(function, given, context)
        if source.called(call) == "cases" and call.type == "scoped_call_expression":
            enum = self.codebase.find(context.class_named(field(call, "scope")))
            cases = [(None, Value("case", (enum.name, name))) for name in enum.cases] if enum else []
            return with_items(NO_ENTRIES, cases) if cases else None
        if function == "get_class" and context.host and [*map(source.text, given)] == ["$this"]:
            return Value("string", encode((context.runtime or context.host).name))
        return self._framework(self, call, context) or self._helper_result(call, context)

    def _mapped(self, function: str, given: list[Node], context: Context) -> Value | None:
        """`array_column($cases, 'value')`, and `array_map()` with a function's name or an arrow function."""
        how, array = given if function == "array_map" else given[::-1]
        name, entries = self.text(how, context), self.value(array, context).entries

        def result(item: Value) -> Value | None:
            if name:
                return result_of(name, [item]) if function == "array_map" else self.case_property(item, name)
            parameters = (
                read_parameters(how, context.source, context.host) if how.type == "arrow_function" else []
            )
            known = {**(context.known or {}), **{f"${parameter.name}": item for parameter in parameters[:1]}}
            return self.value(field(how, "body"), context._replace(known=known)) if parameters else None

        return entries and array_of(
            ((key, result(item) or MIXED) for key, item in entries.items), entries.is_open
        )

    def _helper_result(self, call: Node, context: Context) -> Value | None:
        """Of one of the project's methods or functions, if all that it does is return an expression."""
        callee = self._callee(call, context)
        result = callee and only_result(callee[0])
        if not callee or not result or is_spread(call) or callee[0] in self._running:
            return None
        if len(self._running) >= limits.HELPER_DEPTH:
            return None
        function, inside = callee
        parameters = read_parameters(function, inside.source, inside.host)
        known = {
            **(inside.known or {}),
            **{f"${p.name}": self.value(p.default, inside) for p in parameters if p.default},
        }
        for parameter, given in bind(call, context.source, parameters):
            known[f"${parameter.name}"] = (
                MIXED if parameter.variadic else self.value(parts(given)[-1], context)
            )
        self._running.add(function)
        try:
            return self.value(result, inside._replace(known=known))
        finally:
            self._running.remove(function)

    def _callee(self, call: Node, context: Context) -> tuple[Node, Context] | None:
        name, source = context.source.called(call), context.source
        if call.type == "function_call_expression":
            # Finding one takes a search, which is worth it only for what looks like a constant.
            written = source.text(field(call, "function"))
            found = None if arguments(call) else function_named(self.codebase, written, source.scope(call))
            return found and (found[1], Context(found[0]))
        receiver = call.child_by_field_name("scope") or field(call, "object")
        is_own = source.word(receiver) in ("$this", "self", "static", "parent")
        may_be_case = call.type in METHOD_CALLS and receiver.type in (
            "variable_name",
            "class_constant_access_expression",
        )
        if may_be_case and not is_own and (case := self.value(receiver, context)).kind == "case":
            shape, known = self.codebase.shape(case.case[0]), {"$this": case}
        elif (call.type == "scoped_call_expression" and receiver.type in NAMES) or (is_own and context.host):
            shape = self.codebase.shape(context.class_named(receiver))
            known = {
                code: value
                for code, value in (context.known or {}).items()
                if is_own and code.startswith("$this")
            }
        else:
            return None
        method = shape and shape.methods.get(name)
        if not shape or not method or method.source.is_stub:
            return None
        return method.node, Context(
            method.source, method.host, context.runtime if is_own else shape.declared, known
        )

    def _class_constant(self, class_name: str, name: str, context: Context) -> Value:
        if name.lower() == "class":
            return Value("string", encode(class_name))
        shape = self.codebase.shape(class_name)
        if shape and name in shape.declared.cases:
            return Value("case", (shape.name, name))
        found = shape and shape.constant(name)
        if not shape or not found:
            return unknown(fold(class_name), name)
        owner, node = found
        return self.once(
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
        return next(filter(None, map(self._defined, names)), None) or unknown(written.lstrip("\\"))

    def _defined(self, name: str) -> Value | None:
        if name not in self._definitions:
            files = self.codebase.files_with(short(name), preceded_by(b"const", b"define"))
            found = ((global_constants(file.source).get(name), Context(file.source)) for file in files)
            self._definitions[name] = next(((node, context) for node, context in found if node), None)
        definition = self._definitions[name]
        return self.once(name, *definition) if definition else None

    def backing(self, value: Value) -> Value:
        """An enum's value, or its name if it has none. Anything else is itself."""
        return self.case_property(value, "value") if value.kind == "case" else value

    def case_property(self, case: Value, name: str) -> Value:
        enum = self.codebase.find(case.case[0]) if case.kind == "case" else None
        if enum is None or name not in ("name", "value") or case.case[1] not in enum.cases:
            return unknown(case, name)
        backing = enum.cases[case.case[1]].child_by_field_name("value") if name == "value" else None
        return (
            self.once(case, backing, Context(enum.source, enum))
            if backing
            else Value("string", encode(case.case[1]))
        )

    def once(self, key: Hashable, node: Node, context: Context, meanwhile: Value | None = None) -> Value:
        """A value that has a name. Where it refers to itself, that counts as `meanwhile`."""
        if key not in self._named:
            self._named[key] = meanwhile or unknown("cycle")
            self._constants_entered += 1
            self._named[key] = self.value(node, context)
            self._constants_entered -= 1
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


def _operate(kind: str, sign: str, operands: list[Value]) -> Value | None:
    if kind == "unary_op_expression":
        return unary(sign, operands[0]) if operands else None
    if len(operands) < 2:
        return None
    first, last = operands[0], operands[-1]
    if kind == "binary_expression":
        return binary(sign, first, last)
    if kind == "subscript_expression":
        return element(first, last)
    return choice(first, operands[1] if len(operands) == 3 else None, last)


def _is_too_large(value: Value) -> bool:
    size, waiting = 0, [value]
    while waiting and size <= limits.VALUE_SIZE:
        item = waiting.pop().fallback
        size += len(item.text) if item.kind == "string" and item.exact else 0
        inner = [nested for _, nested in item.entries.items] if item.entries else item.pieces[1:]
        size += len(inner)
        waiting += inner
    return size > limits.VALUE_SIZE
