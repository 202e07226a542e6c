"""Follows one property through a class's methods: which reads can see the value that it started with."""

from bisect import bisect_left
from collections.abc import Callable, Container, Mapping
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.php.body.access import CONDITIONAL_CALLS, Access, Kind, base_of, may_change, proves_set
from queuesafe.php.body.constants import Constants, Context, only_assignment
from queuesafe.php.body.method_text import text_of
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import (
    CALLS,
    CLOSURES,
    arguments,
    contains,
    field,
    operator,
    part,
    parts,
    returned,
    unwrap,
)
from queuesafe.php.model.values import NULL, Value

# What is certain about the property at a point. Where paths meet, the least of their states holds.
UNTOUCHED, NOT_NULL, REPLACED, UNREACHABLE = range(4)

_WHOLE = ("argument", "binary_expression")


class Read(NamedTuple):
    access: Access
    source: Source
    # The method's name, for messages.
    where: str
    # True where a check or a `??=` has made sure that the property is not null.
    checked: bool = False
    method: Method | None = None


class Flow:
    """`known` gives values to other properties, so that a branch on `$this->payloadVersion` is followed.

    With `holds`, the property starts with that value, and a read is `checked` where the code may have
    ruled it out or changed it. No call is followed after an unchecked read of a kind that is `enough`.
    """

    def __init__(
        self,
        constants: Constants,
        accesses: Mapping[Method, list[Access]],
        calls: Callable[[Method], Mapping[Node, Method]],
        known: Mapping[str, Value] | None = None,
        holds: Value | None = None,
        enough: Container[Kind] = (),
    ) -> None:
        if holds:
            spellings = (m.source.code(access.node) for m, found in accesses.items() for access in found)
            known = {**(known or {}), **dict.fromkeys(spellings, holds)}
        self.holds, self.enough = holds, enough
        self.constants, self.accesses, self.calls, self.known = constants, accesses, calls, known
        self.reads: dict[Node, Read] = {}
        self._results: dict[tuple[Method, int], int] = {}
        self.relevant = {method for method, found in accesses.items() if found}
        callers: dict[Method, set[Method]] = {}
        for method in accesses.keys() - self.relevant:
            for callee in calls(method).values():
                callers.setdefault(callee, set()).add(method)
        waiting = list(self.relevant)
        for method in waiting:
            waiting += (fresh := callers.get(method, set()) - self.relevant)
            self.relevant |= fresh

    def run(self, method: Method | None, state: int = UNTOUCHED) -> int:
        """The state after a method returns."""
        if method is None or method not in self.relevant or state >= REPLACED:
            return state
        if (method, state) not in self._results:
            self._results[method, state] = state  # Ends recursion.
            self._results[method, state] = _Walk(self, method).through_method(state)
        return self._results[method, state]


class _Walk:
    """One pass over one method, entering only the nodes that hold an access, a call or a jump."""

    def __init__(self, flow: Flow, method: Method) -> None:
        self._flow, self._method, self._source = flow, method, method.source
        self._accesses = {access.node: access for access in flow.accesses.get(method, ())}
        self._calls = {node: callee for node, callee in flow.calls(method).items() if callee in flow.relevant}
        starts = (node.start_byte for node in (*self._accesses, *self._calls))
        self._marks = sorted([*starts, *text_of(method).jumps])
        self._on_return = self._on_break = UNREACHABLE

    def through_method(self, state: int) -> int:
        state = self._visit(self._method.node, state)
        return min(state, self._on_return, REPLACED)

    def _visit(self, node: Node | None, state: int) -> int:
        # Nothing can undo a replacement, so what follows one needs no visit.
        if node is None or state >= REPLACED:
            return state
        at = bisect_left(self._marks, node.start_byte)
        if at == len(self._marks) or self._marks[at] >= node.end_byte:
            return state
        if node in self._accesses:
            return self._access(self._accesses[node], state)
        return _VISITORS.get(node.type, _Walk._in_order)(self, node, state)

    def _in_order(self, node: Node, state: int) -> int:
        if node.type in CALLS and (acts_on := CONDITIONAL_CALLS.get(self._source.called(node))) is not None:
            return self._conditional_call(node, acts_on, state)
        callee = None
        for child in node.named_children:
            callee = self._calls.get(child, callee)
            state = self._visit(child, state)
        if callee is None:
            return state
        after = self._flow.run(callee, state)
        passed_on = node.type in ("string", "encapsed_string") or part(
            field(node, "arguments"), "variadic_placeholder"
        )
        return state if passed_on else after

    def _conditional_call(self, call: Node, acts_on: bool, state: int) -> int:
        """`when($a, fn ...)` or `throw_if($a, ...)`. Only a closure waits for the condition."""
        state = self._visit(call.child_by_field_name("object"), state)
        condition, *others = arguments(call) or [call.children[0]]
        acts, passes = self._branches(condition, state)[:: 1 if acts_on else -1]
        for argument, entry in zip(others, (acts, *[passes] * len(others)), strict=False):
            self._visit(argument, entry if argument.type in CLOSURES else state)
        throws = self._source.called(call).startswith(("throw", "abort"))
        return passes if throws else min(acts, passes)

    def _access(self, access: Access, state: int) -> int:
        if access.kind == "assign":
            return REPLACED
        reads = self._flow.reads
        if state == UNTOUCHED or access.node not in reads:
            reads[access.node] = Read(
                access, self._source, f"{self._method.name}()", state == NOT_NULL, self._method
            )
        if state == UNTOUCHED and access.kind in self._flow.enough:
            self._flow.relevant = set()
        is_changed = self._flow.holds and (access.kind == "update" or may_change(access.node, self._source))
        return NOT_NULL if is_changed or access.kind in ("fill", "append") else state

    def _assignment(self, node: Node, state: int) -> int:
        after_value = self._visit(field(node, "right"), state)
        return self._visit(field(node, "left"), state if operator(node) == "??=" else after_value)

    def _branches(self, condition: Node, state: int) -> tuple[int, int]:
        """The states where a condition holds and where it does not."""
        condition = unwrap(condition)
        if (kept := self._kept(condition)) != condition:
            # It was evaluated where it was assigned, so only what it proves counts here.
            reads = dict(self._flow.reads)
            outcomes = self._branches(kept, state)
            self._flow.reads = reads
            return outcomes
        sign = operator(condition)
        if sign == "!" and condition.type == "unary_op_expression":
            return self._branches(field(condition, "argument"), state)[::-1]
        if sign in ("&&", "and", "||", "or"):
            order = 1 if sign in ("&&", "and") else -1
            goes_on, stops = self._branches(field(condition, "left"), state)[::order]
            second_goes_on, second_stops = self._branches(field(condition, "right"), goes_on)[::order]
            stops = min(stops, second_stops)
            return (second_goes_on, stops) if order == 1 else (stops, second_goes_on)
        left, right = field(condition, "left"), field(condition, "right")
        if sign in ("===", "!==") and left.type in CALLS and right.type == "boolean":
            holds, fails = self._branches(left, state)
            return (
                (holds, fails) if (self._source.word(right) == "true") == (sign == "===") else (fails, holds)
            )
        if predicate := self._predicate(condition):
            return _Walk(self._flow, predicate)._branches(returned(predicate.node)[0], state)
        return self._outcomes(condition, self._visit(condition, state))

    def _kept(self, node: Node) -> Node:
        """What a variable stands for, if it keeps something about the property: `$has = isset(...)`."""
        if node.type != "variable_name" or node in self._accesses or not self._accesses:
            return node
        given = only_assignment(node, self._source)
        is_about = given and given.end_byte <= node.start_byte and self._mentions(given)
        return unwrap(given) if given and is_about else node

    def _mentions(self, node: Node) -> bool:
        return any(contains(node, found) for found in (*self._accesses, *self._calls))

    def _may_tell_apart(self, condition: Node) -> bool:
        """Whether a condition that could not be worked out looks at the value as a whole."""
        whole = (node for node in self._accesses if node.parent and node.parent.type in _WHOLE)
        return any(contains(condition, node) for node in (*whole, *self._calls))

    def _predicate(self, condition: Node) -> Method | None:
        """The class's own method that a condition calls, if all it does is return an expression."""
        callee = self._flow.calls(self._method).get(field(condition, "name"))
        statements = [statement.type for statement in parts(callee.body)] if callee else []
        is_simple = callee and statements == ["return_statement"] and not self._flow.calls(callee)
        return (
            callee if callee and is_simple and not callee.source.is_stub and returned(callee.node) else None
        )

    def _outcomes(self, condition: Node, state: int) -> tuple[int, int]:
        is_isset = condition.type == "function_call_expression" and self._source.called(condition) == "isset"
        proofs = (
            [(a, True) for a in arguments(condition)] if is_isset else [proves_set(condition, self._source)]
        )
        truth = self._value(condition).truth if self._flow.known else None
        for checked, outcome in filter(None, proofs) if self._flow.known else ():
            truth = not outcome if self._value(checked) == NULL else truth
        if truth is not None:
            return (state, UNREACHABLE) if truth else (UNREACHABLE, state)
        if self._flow.holds:
            return (max(state, NOT_NULL),) * 2 if self._may_tell_apart(condition) else (state, state)
        for checked, outcome in filter(None, proofs):
            if any(node in self._accesses for node in base_of(self._kept(unwrap(checked)))):
                return (max(state, NOT_NULL), state) if outcome else (state, max(state, NOT_NULL))
        return state, state

    def _value(self, node: Node) -> Value:
        return self._flow.constants.value(
            node, Context(self._source, self._method.host, known=self._flow.known)
        )

    def _if(self, node: Node, state: int) -> int:
        outcomes = []
        for clause in (node, *node.children_by_field_name("alternative")):
            condition = clause.child_by_field_name("condition")
            holds, state = self._branches(condition, state) if condition else (state, UNREACHABLE)
            outcomes.append(self._visit(clause.child_by_field_name("body"), holds))
        return min(*outcomes, state)

    def _ternary(self, node: Node, state: int) -> int:
        holds, fails = self._branches(field(node, "condition"), state)
        return min(
            self._visit(node.child_by_field_name("body"), holds),
            self._visit(field(node, "alternative"), fails),
        )

    def _binary(self, node: Node, state: int) -> int:
        if operator(node) in ("&&", "and", "||", "or"):
            return min(self._branches(node, state))
        state = self._visit(field(node, "left"), state)
        left = self._value(field(node, "left")) if self._flow.known and operator(node) == "??" else NULL
        if left.kind not in ("null", "unknown", "mixed"):
            return state
        after_right = self._visit(field(node, "right"), state)
        return state if operator(node) == "??" else after_right

    def _choice(self, node: Node, state: int) -> int:
        """A `switch` or a `match`."""
        subject = field(node, "condition")
        state = self._visit(subject, state)
        outer, self._on_break = self._on_break, UNREACHABLE
        outcomes, falls_through = [], UNREACHABLE
        for arm in parts(node.child_by_field_name("body")):
            tests = parts(arm.child_by_field_name("conditional_expressions")) or arm.children_by_field_name(
                "value"
            )
            entry = UNREACHABLE if tests else state
            for test in tests:
                holds, state = self._case(unwrap(subject), test, state)
                entry = min(entry, holds)
            falls_through = min(entry, falls_through) if node.type == "switch_statement" else entry
            for statement in parts(arm)[bool(tests) :]:
                falls_through = self._visit(statement, falls_through)
            outcomes.append(falls_through)
        if node.type == "switch_statement":
            unmatched = UNREACHABLE if part(field(node, "body"), "default_statement") else state
            outcomes = [falls_through, self._on_break, unmatched]
        self._on_break = outer
        return min(outcomes, default=state)

    def _case(self, subject: Node, test: Node, state: int) -> tuple[int, int]:
        if self._source.word(subject) == "true":
            return self._branches(test, state)
        state = self._visit(test, state)
        if self._flow.known and (given := self._value(subject)).exact and (wanted := self._value(test)).exact:
            return (state, UNREACHABLE) if given == wanted else (UNREACHABLE, state)
        return (
            (max(state, NOT_NULL),) * 2
            if self._flow.holds and self._may_tell_apart(subject)
            else (state, state)
        )

    def _loop(self, node: Node, state: int) -> int:
        """The body may never run, so nothing that it does is certain afterwards."""
        body, outer = node.child_by_field_name("body"), self._on_break
        inside = state
        for child in parts(node):
            inside = self._visit(child, inside)
            state = inside if child != body and node.type != "foreach_statement" else state
        self._on_break = outer
        return min(state, REPLACED)

    def _try(self, node: Node, state: int) -> int:
        clauses = parts(node)
        outcome = min(self._visit(clause, state) for clause in clauses if clause.type != "finally_clause")
        return max(outcome, self._visit(part(node, "finally_clause"), state))

    def _closure(self, node: Node, state: int) -> int:
        outer = self._on_return, self._on_break
        self._visit(node.child_by_field_name("body"), state)
        self._on_return, self._on_break = outer
        return state

    def _jump(self, node: Node, state: int) -> int:
        state = self._in_order(node, state)
        if node.type == "return_statement":
            self._on_return = min(self._on_return, state)
        elif node.type in ("break_statement", "continue_statement"):
            self._on_break = min(self._on_break, state)
        return UNREACHABLE


_VISITORS: dict[str, Callable[[_Walk, Node, int], int]] = {
    "assignment_expression": _Walk._assignment,
    "augmented_assignment_expression": _Walk._assignment,
    "binary_expression": _Walk._binary,
    "try_statement": _Walk._try,
    "if_statement": _Walk._if,
    "conditional_expression": _Walk._ternary,
    **dict.fromkeys(("switch_statement", "match_expression"), _Walk._choice),
    **dict.fromkeys(("for_statement", "foreach_statement", "while_statement", "do_statement"), _Walk._loop),
    **dict.fromkeys(CLOSURES, _Walk._closure),
    **dict.fromkeys(
        ("return_statement", "break_statement", "continue_statement", "throw_expression", "exit_statement"),
        _Walk._jump,
    ),
}
