"""Runs a constructor on paper: what it leaves in each property, for some arguments."""

from collections.abc import Mapping

from tree_sitter import Node

from queuesafe import limits
from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.php.body.calls import bind
from queuesafe.php.body.context import context_of
from queuesafe.php.body.control import Walk
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import (
    CALLS,
    arguments,
    chain_start,
    field,
    operator,
    parts,
    unwrap,
    without_keys,
)
from queuesafe.php.model.values import MIXED, NULL, Value

_SETTERS = {"onqueue": "queue", "onconnection": "connection", "delay": "delay", "locale": "locale"}
_SWITCHES = {"aftercommit": True, "beforecommit": False}

# A value that the code computes is None. A default that cannot be worked out is of the kind `unknown`.
Constructed = dict[str, Value | None]
# By `$variable` and `$this->property`.
_Held = dict[str, Value]
_THIS = "$this->"


def constructed(revision: Revision, shape: Shape, given: Mapping[str, Value | None]) -> Constructed:
    """By property. `given` has the arguments by parameter, and the others take their defaults."""
    constructor = shape.methods.get("__construct")
    passed = {name: value or MIXED for name, value in given.items()}
    properties = _Construction(revision, shape, constructor).call({}, passed) if constructor else None
    return {code[len(_THIS) :]: None if v == MIXED else v for code, v in (properties or {}).items()}


@remembered
def usual_state(revision: Revision, shape: Shape) -> Constructed:
    """What the constructor gives each property when the caller says nothing."""
    return constructed(revision, shape, {})


class _Construction(Walk[_Held]):
    """One method of those that build the object. `callers` are those that are running."""

    def __init__(
        self, revision: Revision, shape: Shape, method: Method, callers: tuple[Method, ...] = ()
    ) -> None:
        super().__init__(method.source, method.node)
        self._revision, self._shape, self._method, self._callers = revision, shape, method, callers
        self._context = context_of(method, shape.declared)

    def call(self, properties: _Held, passed: Mapping[str, Value]) -> _Held | None:
        """The properties once the method returns."""
        state = dict(properties)
        for parameter in self._method.parameters:
            default = parameter.default and self._revision.evaluator.value(parameter.default, self._context)
            state[f"${parameter.name}"] = value = passed.get(parameter.name, default or MIXED)
            own = self._method.owner.properties.get(parameter.name)
            if own and own.declaration.start_byte == parameter.node.start_byte:
                state[_THIS + parameter.name] = value
        returned = self.run(state)
        return None if returned is None else _properties_in(returned)

    def meet(self, one: _Held, other: _Held) -> _Held:
        return {code: one[code] if one.get(code) == other.get(code) else MIXED for code in one | other}

    def value(self, node: Node, state: _Held) -> Value:
        value = self._revision.evaluator.value(node, self._context._replace(known=state))
        is_copy = unwrap(node).type == "variable_name" and self.source.code(unwrap(node)) in state
        return value if value.exact or value.kind == "made" or is_copy else MIXED

    def after(self, node: Node, state: _Held) -> _Held | None:
        if node.type in CALLS:
            return self._after_call(node, state)
        if not node.type.endswith("assignment_expression"):
            return state
        whole = without_keys(target := field(node, "left"))
        code, value = self.source.code(whole), self.value(field(node, "right"), state)
        if operator(node) == "??=" and state.get(code, MIXED) != NULL:
            value = state.get(code, MIXED)
        elif whole != target or operator(node) not in ("", "??="):
            value = MIXED
        return (
            state | {code: value}
            if self.source.own_property(whole) or whole.type == "variable_name"
            else state
        )

    def _after_call(self, call: Node, state: _Held) -> _Held | None:
        revision, running = self._revision, (*self._callers, self._method)
        callee = behaviour(revision, self._shape).calls(self._method).get(field(call, "name"))
        if callee and not callee.source.is_stub:
            if callee in running or len(running) > limits.HELPER_DEPTH:
                return state
            bound = bind(call, self.source, callee.parameters)
            passed = {parameter.name: self.value(parts(given)[-1], state) for parameter, given in bound}
            after = _Construction(revision, self._shape, callee, running).call(_properties_in(state), passed)
            return None if after is None else state | after
        name, given = self.source.called(call), arguments(call)
        if not self.source.is_this(chain_start(call)):
            return state
        if name in _SETTERS and given and (value := self.value(given[0], state)) != MIXED:
            # The framework keeps the value of an enum that names a queue.
            return state | {_THIS + _SETTERS[name]: revision.evaluator.named.backing(value)}
        return state | {f"{_THIS}afterCommit": Value("bool", _SWITCHES[name])} if name in _SWITCHES else state


def _properties_in(state: _Held) -> _Held:
    return {code: value for code, value in state.items() if code.startswith(_THIS)}
