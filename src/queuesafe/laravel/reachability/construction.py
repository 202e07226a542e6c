"""Runs a constructor on paper: what it leaves in each property, for some arguments."""

from collections.abc import Mapping

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.reachability.call_sites import bound_arguments
from queuesafe.php.body.constants import Context
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import (
    METHOD_CALLS,
    PROPERTY_FETCHES,
    arguments,
    descendants,
    field,
    operator,
    parts,
    unwrap,
)
from queuesafe.php.model.values import NULL, Value

_SETTERS = {"onqueue": "queue", "onconnection": "connection", "delay": "delay", "locale": "locale"}
_SWITCHES = {"aftercommit": True, "beforecommit": False}
_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression")

# A value that the code computes is None. A default that cannot be worked out is of the kind `unknown`.
State = dict[str, Value | None]


def constructed(revision: Revision, shape: Shape, given: Mapping[str, Value | None]) -> State:
    """By property. `given` has the arguments by parameter, and the others take their defaults."""
    construction = _Construction(revision, shape)
    if constructor := shape.methods.get("__construct"):
        construction.run(constructor, given)
    return {name.removeprefix("$this->"): value for name, value in construction.properties.items()}


@remembered
def usual_state(revision: Revision, shape: Shape) -> State:
    """What the constructor gives each property when the caller says nothing."""
    return constructed(revision, shape, {})


def _cast(value: Value, kind: str) -> Value | None:
    if value.kind == kind:
        return value
    if kind == "bool" and value.truth is not None:
        return Value("bool", value.truth)
    if value.kind == "string" and kind != "array" and value.text[:1].isalpha():
        value = Value("int", 0)
    if value.kind not in ("int", "float", "bool") or not abs(value.number) < 2**53:
        return None
    text = Value("string", b"" if value.data is False else b"%.14G" % value.number)
    numbers = {"int": Value("int", int(value.number)), "float": Value("float", float(value.number))}
    return text if kind == "string" and b"E" not in text.text else numbers.get(kind)


class _Construction:
    def __init__(self, revision: Revision, shape: Shape) -> None:
        self._revision, self._shape = revision, shape
        self.properties: State = {}
        # The methods that are running, each with its variables.
        self._stack: list[tuple[Method, State]] = []

    def run(self, method: Method, given: Mapping[str, Value | None]) -> None:
        if any(method == running for running, _ in self._stack):
            return
        self._stack.append((method, variables := {}))
        for parameter in method.parameters:
            default = parameter.default and self._revision.constants.value(parameter.default, self._context())
            variables[f"${parameter.name}"] = value = given.get(parameter.name, default)
            own = method.owner.properties.get(parameter.name)
            if own and own.declaration.start_byte == parameter.node.start_byte:
                self.properties[f"$this->{parameter.name}"] = value
        self._statement(method.body)
        self._stack.pop()

    def _statement(self, node: Node | None) -> None:
        if node is None:
            return
        if node.type in ("compound_statement", "expression_statement", "else_clause"):
            for inner in parts(node):
                self._statement(unwrap(inner))
        elif node.type == "if_statement":
            self._branches([node, *node.children_by_field_name("alternative")])
        elif node.type == "assignment_expression":
            self._statement(field(node, "right"))
            self._assign(field(node, "left"), self._value(field(node, "right")))
        elif operator(node) == "??=" and (held := self._value(field(node, "left"))):
            self._assign(field(node, "left"), self._value(field(node, "right")) if held == NULL else held)
        elif node.type in (*METHOD_CALLS, "scoped_call_expression"):
            self._call(node)
        else:
            self._forget(node)

    def _branches(self, clauses: list[Node]) -> None:
        for at, clause in enumerate(clauses):
            condition = clause.child_by_field_name("condition")
            value = self._value(condition) if condition else Value("bool", True)
            if value is None or value.truth is None:
                for undecided in clauses[at:]:
                    self._forget(field(undecided, "body"))
                return
            if value.truth:
                self._statement(clause.child_by_field_name("body"))
                return

    def _forget(self, node: Node) -> None:
        """What is assigned in code that may or may not run."""
        for assignment in descendants(node, *_ASSIGNMENTS):
            target = field(assignment, "left")
            while target.type == "subscript_expression":
                target = parts(target)[0]
            self._assign(target, None)

    def _call(self, call: Node) -> None:
        method = self._stack[-1][0]
        callee = behaviour(self._revision, self._shape).calls(method).get(field(call, "name"))
        if call.type in METHOD_CALLS and field(call, "object").type in METHOD_CALLS:
            self._call(field(call, "object"))
        name, given = method.source.called(call), arguments(call)
        if callee and not callee.source.is_stub:
            bound = bound_arguments(call, method.source, callee.parameters)
            self.run(callee, {parameter.name: self._value(parts(passed)[-1]) for parameter, passed in bound})
        elif not method.source.raw(call).startswith(b"$this"):
            return
        elif name in _SETTERS and given and (value := self._value(given[0])):
            self.properties[f"$this->{_SETTERS[name]}"] = self._backing(value)
        elif name in _SWITCHES:
            self.properties["$this->afterCommit"] = Value("bool", _SWITCHES[name])

    def _assign(self, target: Node, value: Value | None) -> None:
        method, variables = self._stack[-1]
        if target.type == "variable_name":
            variables[method.source.text(target)] = value
        elif target.type in PROPERTY_FETCHES and method.source.raw(field(target, "object")) == b"$this":
            self.properties[method.source.code(target)] = value
        elif target.type == "subscript_expression":
            self._assign(parts(target)[0], None)

    def _context(self) -> Context:
        method, variables = self._stack[-1]
        known = {name: value for name, value in (self.properties | variables).items() if value}
        return Context(method.source, method.host, self._shape.declared, known)

    def _value(self, node: Node) -> Value | None:
        node, context = unwrap(node), self._context()
        if node.type == "assignment_expression":
            return self._value(field(node, "right"))
        if operator(node) == "??":
            left = self._value(field(node, "left"))
            return self._value(field(node, "right")) if left == NULL else left
        if node.type == "cast_expression":
            value = self._value(field(node, "value"))
            return value and _cast(value, context.source.word(field(node, "type")))
        if node.type == "variable_name":
            return self._stack[-1][1].get(context.source.text(node))
        value = self._revision.constants.value(node, context)
        return value if value.exact or value.kind == "made" else None

    def _backing(self, value: Value) -> Value:
        """The framework keeps the value of an enum that names a queue."""
        enum = self._revision.codebase.find(value.case[0]) if value.kind == "case" else None
        backing = enum and enum.cases[value.case[1]].child_by_field_name("value")
        return (
            self._revision.constants.value(backing, Context(enum.source, enum)) if enum and backing else value
        )
