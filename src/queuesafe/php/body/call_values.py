"""The value of a call: of one of PHP's functions, or of a helper that only returns an expression."""

from tree_sitter import Node

from queuesafe import limits
from queuesafe.php.body.calls import bind, is_spread
from queuesafe.php.body.context import Context, Evaluate
from queuesafe.php.body.locals import local_value
from queuesafe.php.body.named_values import NamedValues
from queuesafe.php.model.built_ins import FUNCTIONS_WITH_RESULTS, result_of
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.declarations import read_parameters
from queuesafe.php.model.functions import function_called
from queuesafe.php.model.operators import (
    with_items,
)
from queuesafe.php.model.source import decode, encode
from queuesafe.php.model.syntax import (
    NAMES,
    arguments,
    field,
    only_result,
    parts,
)
from queuesafe.php.model.values import MIXED, NO_ENTRIES, Value, array_of

_MAY_BE_A_CASE = ("variable_name", "class_constant_access_expression")


class CallValues:
    def __init__(self, codebase: Codebase, value: Evaluate, named: NamedValues) -> None:
        self._codebase, self._value, self._named = codebase, value, named
        self._running: set[Node] = set()

    def of_built_in(self, call: Node, context: Context) -> Value | None:
        name, given = context.source.called(call), arguments(call)
        if name == "cases" and call.type == "scoped_call_expression":
            enum = self._codebase.find(context.class_named(field(call, "scope")))
            cases = [(None, Value("case", (enum.name, case))) for case in enum.cases] if enum else []
            return with_items(NO_ENTRIES, cases) if cases else None
        if call.type != "function_call_expression" or is_spread(call):
            return None
        if name in FUNCTIONS_WITH_RESULTS:
            return result_of(name, [self._value(node, context) for node in given])
        if name == "compact":
            keys = [self._value(node, context) for node in given]
            variables = (f"${decode(key.text)}" if key.kind == "string" else "$" for key in keys)
            held = (local_value(variable, call, context, self._value) or MIXED for variable in variables)
            return with_items(NO_ENTRIES, zip(keys, held, strict=True))
        if name in ("array_map", "array_column") and len(given) == 2:
            how, array = given if name == "array_map" else given[::-1]
            entries = self._value(array, context).entries
            items = (
                (key, self._mapped(item, how, name, context) or MIXED)
                for key, item in (entries.items if entries else ())
            )
            return entries and array_of(items, entries.is_open)
        if name == "get_class" and context.host and [*map(context.source.text, given)] == ["$this"]:
            return Value("string", encode((context.runtime or context.host).name))
        return None

    def of_helper(self, call: Node, context: Context) -> Value | None:
        callee = None if is_spread(call) else self._callee(call, context)
        if callee is None or callee[0] in self._running or len(self._running) >= limits.HELPER_DEPTH:
            return None
        function, inside = callee
        if (result := only_result(function)) is None:
            return None
        parameters, known = read_parameters(function, inside.source, inside.host), dict(inside.known or {})
        known |= {f"${p.name}": self._value(p.default, inside) for p in parameters if p.default}
        for parameter, given in bind(call, context.source, parameters):
            known[f"${parameter.name}"] = (
                MIXED if parameter.variadic else self._value(parts(given)[-1], context)
            )
        self._running.add(function)
        try:
            return self._value(result, inside._replace(known=known))
        finally:
            self._running.remove(function)

    def _mapped(self, item: Value, how: Node, function: str, context: Context) -> Value | None:
        """By an arrow function or a function's name, or for `array_column()` by the property of a case."""
        if how.type == "arrow_function":
            given = {f"${p.name}": item for p in read_parameters(how, context.source, context.host)[:1]}
            return self._value(field(how, "body"), context._replace(known={**(context.known or {}), **given}))
        if (name := self._value(how, context)).kind != "string":
            return None
        if function == "array_map":
            return result_of(decode(name.text), [item])
        return self._named.case_property(item, decode(name.text))

    def _callee(self, call: Node, context: Context) -> tuple[Node, Context] | None:
        source = context.source
        if call.type == "function_call_expression":
            # Finding one takes a search, which is worth it only for what looks like a constant.
            found = None if arguments(call) else function_called(self._codebase, call, source)
            return found and (found[1], Context(found[0]))
        receiver = call.child_by_field_name("scope") or field(call, "object")
        known: dict[str, Value] = {}
        if is_own := source.word(receiver) in ("$this", "self", "static", "parent"):
            shape = context.host and self._codebase.shape(context.class_named(receiver))
            known = {code: each for code, each in (context.known or {}).items() if code.startswith("$this")}
        elif call.type == "scoped_call_expression":
            shape = self._codebase.shape(context.class_named(receiver)) if receiver.type in NAMES else None
        elif receiver.type in _MAY_BE_A_CASE and (case := self._value(receiver, context)).kind == "case":
            shape, known = self._codebase.shape(case.case[0]), {"$this": case}
        else:
            return None
        method = shape and shape.methods.get(source.called(call))
        if not shape or not method or method.source.is_stub:
            return None
        runtime = context.runtime if is_own else shape.declared
        return method.node, Context(method.source, method.host, runtime, known)
