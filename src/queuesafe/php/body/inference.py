"""What an expression may evaluate to, as far as its own function shows."""

from collections.abc import Callable, Hashable, Iterable

from tree_sitter import Node

from queuesafe.php.body.access import Access
from queuesafe.php.body.context import Context
from queuesafe.php.body.evaluator import Evaluator
from queuesafe.php.body.locals import local_named, reaching_writes
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.declarations import Method, Parameter, docblock, read_parameters
from queuesafe.php.model.literals import literal
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import (
    CALLS,
    METHOD_CALLS,
    NAMES,
    PROPERTY_FETCHES,
    field,
    operator,
    part,
    parts,
    unwrap,
)
from queuesafe.php.model.types import declared_type, documented_type
from queuesafe.php.model.values import MIXED, NULL, Value, Values, values_of

_ANYTHING = frozenset([MIXED])
_CASTS = {"integer": "int", "boolean": "bool", "double": "float"} | {
    name: name for name in ("int", "bool", "float", "string", "array")
}
_TEXTS = ("encapsed_string", "heredoc")
_CONSTANT = ("null", "boolean", "integer", "float", "string", "nowdoc", "class_constant_access_expression")
_BOOLEAN = ("!", "&&", "||", "===", "!==", "==", "!=", "<", ">", "<=", ">=", "instanceof", "and", "or")


def inside(values: Iterable[Value]) -> Values:
    """The same objects, seen from an array or collection around them."""
    return frozenset(Value("inner", value.class_name) for value in values if value.class_name)


def documented(doc: str, variable: str, declared: Values, resolve: Callable[[str], str]) -> Values:
    """Declared values with what a docblock adds: the classes inside them, and a type where they have none."""
    outer, inner = documented_type(doc, variable, resolve) if "@" in doc else ((), ())
    stated = values_of(frozenset(outer)) if outer and MIXED in declared else declared
    return stated | {Value("inner", name) for name in inner}


class Inference:
    """`helper` says what a framework's own calls return, and `stands_for` which class gets a facade's calls.

    Without `hints`, docblocks are not believed.
    """

    def __init__(
        self,
        codebase: Codebase,
        evaluator: Evaluator,
        helper: Callable[["Inference", Node, Context], Values | None],
        stands_for: Callable[["Inference", Shape], Shape | None],
        hints: bool,
    ) -> None:
        self._stands_for = stands_for
        self.codebase, self.evaluator, self._helper, self.hints = codebase, evaluator, helper, hints
        self._variables: dict[Hashable, Values] = {}
        self._members: dict[Hashable, Values] = {}

    def values(self, node: Node, context: Context) -> Values:
        node = unwrap(node)
        kind, sign = node.type, operator(node)
        if kind == "variable_name":
            return self.variable(context.source.text(node), node, context)
        if kind == "object_creation_expression":
            name = part(node, *NAMES)
            return frozenset([Value("instance", context.class_named(name))]) if name else _ANYTHING
        if kind == "array_creation_expression":
            items = (self.values(parts(item)[-1], context) for item in parts(node) if parts(item))
            return inside(frozenset().union(*items)) | {Value("array") if parts(node) else Value("array", ())}
        if kind == "conditional_expression" or sign == "??":
            *_, first, second = parts(node)
            kept = self.values(first, context)
            return (kept if node.child_by_field_name("body") else kept - {NULL}) | self.values(
                second, context
            )
        if kind == "subscript_expression" and parts(node)[0].type == "class_constant_access_expression":
            table = self.evaluator.value(parts(node)[0], context)
            if table.kind == "array" and table.exact and table.items:
                return frozenset(item for _, item in table.items)
        if kind in ("clone_expression", "variadic_unpacking") and parts(node):
            return self.values(parts(node)[0], context)
        if kind in _CONSTANT or sign == "-" or (kind in _TEXTS and literal(node, context.source)):
            value = self.evaluator.value(node, context)
            return frozenset([value if value.exact else MIXED])
        scalar = (
            "string" if kind in _TEXTS or sign in (".", ".=")
            else "bool" if sign in _BOOLEAN
            else _CASTS.get(context.source.word(node.child_by_field_name("type")), "")
        )  # fmt: skip
        if scalar:
            return values_of(frozenset([scalar]))
        # Both ask for the receiver, which would double the work at each step of `$a->b->c->d`.
        key = node, context.host, context.runtime
        if context.known or key not in self._members:
            self._members[key] = self._helper(self, node, context) or self._member(node, context) or _ANYTHING
        return self._members.pop(key) if context.known else self._members[key]

    def parameter(self, parameter: Parameter, function: Node, context: Context) -> Values:
        values = values_of(parameter.type)
        if parameter.default and parameter.default.type == "null":
            values |= {NULL}
        elif parameter.default and parameter.default.type == "object_creation_expression":
            values |= self.values(parameter.default, context)
        if self.hints:
            doc = docblock(function, context.source) + docblock(parameter.node, context.source)
            resolve = context.source.scope(function).resolve
            values = documented(doc, f"${parameter.name}", values, resolve)
        return inside(values) | {Value("array")} if parameter.variadic else values

    def variable(self, name: str, place: Node, context: Context) -> Values:
        """All that a `$variable` may have been given by the time that the code gets to a place."""
        if name == "$this" and context.host:
            return frozenset([Value("object", (context.runtime or context.host).name)])
        variable = local_named(name, place, context.source)
        last, others = reaching_writes(variable, place)
        key = variable.function, name, context.runtime, last, *others
        if key not in self._variables:
            self._variables[key] = frozenset()  # Ends `$a = $a` in a loop.
            parameters = read_parameters(variable.function, context.source, context.host) if not last else ()
            declared = (
                self.parameter(p, variable.function, context) for p in parameters if f"${p.name}" == name
            )
            values = next(declared, frozenset())
            for write in filter(None, [last, *others]):
                values = (values - {NULL} if write.kind == "fill" else values) | self.written(write, context)
            self._variables[key] = values or _ANYTHING
        return self._variables[key]

    def written(self, write: Access, context: Context) -> Values:
        """What one write puts in a variable or a property."""
        if write.kind == "update":
            sign = operator(write.node.parent or write.node)
            return values_of(frozenset(["string"])) if sign == ".=" else _ANYTHING
        values = self.values(write.other, context) if write.other else _ANYTHING
        return inside(values) | {Value("array")} if write.kind == "append" else values

    def callees(self, call: Node, context: Context) -> list[Method]:
        name = context.source.called(call)
        return [
            shape.methods[name] for shape in self.receivers(call, context) if shape and name in shape.methods
        ]

    def receivers(self, node: Node, context: Context) -> list[Shape | None]:
        """The classes on which a call, a fetch or a `new` may run. None stands for one that is not known."""
        if node.type in ("scoped_call_expression", "object_creation_expression"):
            named = self.codebase.shape(context.class_named((parts(node) or [node])[0]))
            is_magic = named and node.type in CALLS and context.source.called(node) not in named.methods
            return [(named and is_magic and self._stands_for(self, named)) or named]
        is_member = node.type in (*METHOD_CALLS, *PROPERTY_FETCHES)
        values = self.values(field(node, "object"), context) if is_member else ()
        objects = (value for value in values if value.kind not in ("inner", "null"))
        return [self.codebase.shape(value.class_name) if value.class_name else None for value in objects]

    def _member(self, node: Node, context: Context) -> Values:
        """The declared type of a property, or of what a method returns."""
        found: set[Value] = {NULL} if node.type.startswith("nullsafe") else set()
        for shape in self.receivers(node, context):
            found |= self._declared_member(node, context, shape) if shape else _ANYTHING
        return frozenset(found)

    def _declared_member(self, node: Node, context: Context, shape: Shape) -> Values:
        if node.type in PROPERTY_FETCHES:
            name = context.source.text(field(node, "name"))
            return values_of(next((prop.type for prop in shape.properties if prop.name == name), None))
        name = context.source.called(node)
        if shape.declared.kind == "enum" and name in ("from", "tryfrom"):
            return values_of(frozenset([shape.name] if name == "from" else [shape.name, "null"]))
        method = shape.methods.get(name)
        returns = method and method.declaration.child_by_field_name("return_type")
        if not method or not returns:
            return _ANYTHING
        text = method.source.text(returns)
        type_ = declared_type(
            text, lambda n: shape.name if n.lower() == "static" else method.owner.resolve(n)
        )
        return values_of(type_)
