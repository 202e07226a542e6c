"""Follows one property through a class's methods: which reads can see the value that it started with."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.php.body.access import Access, base_of, may_change, proves_set
from queuesafe.php.body.context import Context
from queuesafe.php.body.control import Walk
from queuesafe.php.body.evaluator import Evaluator
from queuesafe.php.body.locals import only_assignment
from queuesafe.php.model.declarations import Class, Method
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import (
    CALLS,
    METHOD_CALLS,
    arguments,
    contains,
    field,
    part,
    unwrap,
)
from queuesafe.php.model.values import MIXED, NULL, Value

# What is certain about the property at a point. Where paths meet, the least of their states holds.
UNTOUCHED, NOT_NULL, REPLACED = range(3)

_WHOLE = ("argument", "binary_expression")


class Read(NamedTuple):
    access: Access
    source: Source
    # The method's name, for messages.
    where: str
    # True where a check or a `??=` has made sure that the property is not null.
    checked: bool = False
    method: Method | None = None
    # Then no report can show the place, since a view is read as the PHP that it compiles to.
    is_in_view: bool = False
    # Whether code that cannot be followed gets the object, and only may read it.
    is_supposed: bool = False

    @property
    def context(self) -> Context:
        return Context(self.source, self.method and self.method.host)

    @property
    def is_by_getter(self) -> bool:
        """Then the read in the getter itself is among the reads too."""
        return self.access.node.type in METHOD_CALLS


class Flow:
    """`known` gives values to other properties, so that a branch on `$this->payloadVersion` is followed.

    With `holds`, the property starts with that value, and a read is `checked` where the code may have
    ruled it out or changed it. `runtime` is the class of `$this`, whose methods may override others.
    """

    def __init__(
        self,
        evaluator: Evaluator,
        accesses: Mapping[Method, list[Access]],
        calls: Callable[[Method], Mapping[Node, Method]],
        known: Mapping[str, Value] | None = None,
        holds: Value | None = None,
        runtime: Class | None = None,
    ) -> None:
        if holds:
            spellings = (m.source.code(access.node) for m, found in accesses.items() for access in found)
            known = {**(known or {}), **dict.fromkeys(spellings, holds)}
        self.holds, self.runtime = holds, runtime
        self.evaluator, self.accesses, self.calls, self.known = evaluator, accesses, calls, known
        self.reads: dict[Node, Read] = {}
        self._results: dict[tuple[Method, int], int] = {}
        self._answers: dict[tuple[Method, int], tuple[int | None, int | None]] = {}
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
            after = _Walk(self, method).run(state)
            self._results[method, state] = REPLACED if after is None else after
        return self._results[method, state]

    def answers(self, method: Method, state: int) -> tuple[int | None, int | None]:
        """The states after a method returns a true value, and a false one."""
        if (method, state) not in self._answers:
            self._answers[method, state] = state, state  # Ends recursion.
            self._answers[method, state] = _Walk(self, method).answers(state)
        return self._answers[method, state]


class _Walk(Walk[int]):
    """One pass over one method, entering only the nodes that hold an access, a call or a jump."""

    def __init__(self, flow: Flow, method: Method) -> None:
        self._flow, self._method = flow, method
        self._accesses = {access.node: access for access in flow.accesses.get(method, ())}
        self._calls = {node: callee for node, callee in flow.calls(method).items() if callee in flow.relevant}
        marks = (node.start_byte for node in (*self._accesses, *self._calls))
        super().__init__(method.source, method.node, marks)

    def meet(self, one: int, other: int) -> int:
        return min(one, other)

    def enter(self, node: Node, state: int) -> int | None:
        # Nothing can undo a replacement, so what follows one needs no visit.
        if state >= REPLACED:
            return state
        if node not in self._accesses:
            return super().enter(node, state)
        # The call of a getter runs it, too.
        return self._access(self._accesses[node], self.after(node, state))

    def after(self, node: Node, state: int) -> int:
        callee = next((self._calls[child] for child in node.named_children if child in self._calls), None)
        if callee is None:
            return state
        called = self._flow.run(callee, state)
        is_passed_on = node.type not in CALLS or part(field(node, "arguments"), "variadic_placeholder")
        return state if is_passed_on else called

    def _access(self, access: Access, state: int) -> int:
        if access.kind == "assign":
            return REPLACED
        reads = self._flow.reads
        if state == UNTOUCHED or access.node not in reads:
            where = f"{self._method.name}()"
            reads[access.node] = Read(access, self.source, where, state == NOT_NULL, self._method)
        is_changed = self._flow.holds and (access.kind == "update" or may_change(access.node, self.source))
        is_filled = access.kind == "fill" and self._flow.holds in (None, NULL, MIXED)
        return NOT_NULL if is_changed or is_filled or access.kind == "append" else state

    def test(self, condition: Node, state: int | None) -> tuple[int | None, int | None]:
        if (kept := self._kept(condition)) != condition:
            # It was evaluated where it was assigned, so only what it proves counts here.
            reads = dict(self._flow.reads)
            outcomes = self.branches(kept, state)
            self._flow.reads = reads
            return outcomes
        predicate = self._predicate(condition)
        if predicate and state is not None and self.value(condition, state).truth is None:
            return self._flow.answers(predicate, state)
        return super().test(condition, state)

    def value(self, node: Node, state: int) -> Value:
        if not self._flow.known:
            return MIXED
        return self._flow.evaluator.value(
            node, Context(self.source, self._method.host, self._flow.runtime, self._flow.known)
        )

    def undecided(self, condition: Node, state: int) -> tuple[int | None, int | None]:
        is_isset = condition.type == "function_call_expression" and self.source.called(condition) == "isset"
        proofs = (
            [(a, True) for a in arguments(condition)] if is_isset else [proves_set(condition, self.source)]
        )
        checked = max(state, NOT_NULL)
        for subject, outcome in filter(None, proofs):
            if self.value(subject, state) == NULL:
                return (None, state) if outcome else (state, None)
        if self._flow.holds:
            return (checked, checked) if self._may_tell_apart(condition) else (state, state)
        for subject, outcome in filter(None, proofs):
            # `$this instanceof Paged` proves nothing about a property.
            fetched = (node for node in base_of(self._kept(unwrap(subject))) if not self.source.is_this(node))
            if any(node in self._accesses for node in fetched):
                return (checked, state) if outcome else (state, checked)
        return state, state

    def _kept(self, node: Node) -> Node:
        """What a variable stands for, if it keeps something about the property: `$has = isset(...)`."""
        if node.type != "variable_name" or node in self._accesses or not self._accesses:
            return node
        given = only_assignment(node, self.source)
        is_about = given and any(contains(given, found) for found in (*self._accesses, *self._calls))
        return unwrap(given) if given and is_about and given.end_byte <= node.start_byte else node

    def _may_tell_apart(self, condition: Node) -> bool:
        """Whether a condition that could not be worked out looks at the value as a whole."""
        whole = (node for node in self._accesses if node.parent and node.parent.type in _WHOLE)
        return any(contains(condition, node) for node in (*whole, *self._calls))

    def _predicate(self, condition: Node) -> Method | None:
        """The class's own method that a condition calls, unless the property is in its arguments."""
        callee = self._flow.calls(self._method).get(field(condition, "name"))
        if not callee or not (callee in self._flow.relevant or self._flow.known):
            return None
        given = field(condition, "arguments")
        return None if any(contains(given, node) for node in (*self._accesses, *self._calls)) else callee
