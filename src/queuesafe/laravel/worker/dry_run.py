"""Runs a method on paper with one value in a property: which of its work is done, and whether it returns."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from queuesafe import limits
from queuesafe.laravel.framework.idle_calls import given_to_helper, nothing_collected, null_that_ends
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.worker.object_uses import is_logging
from queuesafe.php.body.calls import bind, call_taking
from queuesafe.php.body.context import Context
from queuesafe.php.body.control import Walk
from queuesafe.php.body.destinations import receiver_text
from queuesafe.php.body.locals import chain_origin
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import (
    CALLS,
    FUNCTIONS,
    METHOD_CALLS,
    PROPERTY_FETCHES,
    arguments,
    descendants,
    enclosing,
    field,
    operator,
    parts,
    tests_of,
)
from queuesafe.php.model.values import MIXED, NULL, Value

_CHOICES = (
    *("conditional_expression", "match_expression"),
    *("match_conditional_expression", "match_default_expression"),
)


class Work(NamedTuple):
    """A call that is a statement of its own, or whose result is assigned or returned."""

    method: Method
    call: Node

    @property
    def name(self) -> str:
        """The same whatever the arguments are: `mail to send`."""
        return receiver_text(self.call, self.method.source)

    @property
    def called(self) -> str:
        return self.method.source.text(self.call.child_by_field_name("name") or field(self.call, "function"))


def work_in(method: Method) -> Iterator[Work]:
    return (Work(method, call) for call in descendants(method.node, *CALLS) if _is_work(call, method))


class _Outcome(NamedTuple):
    # Whether the property still holds the value afterwards. None if the method never returns.
    holds: bool | None
    result: Value = MIXED


class DryRun:
    """`subjects` are the ways in which the code spells the property. Without a `value` it may hold anything.

    Only the `entered` methods of the class are run, and a call of any other is one piece of work.
    `forced` gives an outcome to tests that cannot be worked out.
    """

    def __init__(
        self,
        revision: Revision,
        shape: Shape,
        method: Method,
        entered: set[Method],
        known: Mapping[str, Value],
        subjects: set[str],
        value: Value | None = None,
        forced: Mapping[Node, bool] | None = None,
    ) -> None:
        self.revision, self.shape, self.entered, self.subjects = revision, shape, entered, subjects
        self.others = {code: each for code, each in known.items() if code not in subjects}
        self.value, self.forced = value, forced or {}
        self.work: dict[Work, None] = {}
        # The tests that the value decides, and those of it that are left open.
        self.decided: list[Node] = []
        self.open: list[Node] = []
        # Each `throw`, and each place where Laravel is told to drop the job.
        self.ends: list[tuple[Method, Node]] = []
        self._results: dict[object, _Outcome] = {}
        self.returns = self.call(method).holds is not None

    def is_on_the_property(self, work: Work) -> bool:
        return _receiver(work.call, work.method.source) in self.subjects

    def call(
        self, method: Method, holds: bool = True, passed: Mapping[str, Value] | None = None, depth: int = 0
    ) -> _Outcome:
        key = method, holds, *(passed or {}).items()
        if key not in self._results and depth <= limits.HELPER_DEPTH:
            self._results[key] = _Outcome(holds)  # Ends recursion.
            self._results[key] = _Walk(self, method, passed or {}, depth).outcome(holds)
        return self._results.get(key, _Outcome(holds))


class _Walk(Walk[bool]):
    """The state is whether the property still holds the value."""

    def __init__(self, run: DryRun, method: Method, passed: Mapping[str, Value], depth: int) -> None:
        super().__init__(method.source, method.node)
        self._run, self._method, self._depth = run, method, depth
        self._calls = behaviour(run.revision, run.shape).calls(method)
        self._without = Context(method.source, method.host, run.shape.declared, run.others)
        held = dict.fromkeys(run.subjects, run.value) if run.value else {}
        self._with = self._without._replace(known={**run.others, **held, **passed})
        self._is_should_send = (
            depth == 0 and method.name.lower() == "shouldsend" and kind(run.shape) == "notification"
        )
        # What this method returns, and what each helper that it entered did.
        self._returned: set[Value] = set()
        self._helpers: dict[Node, Value | None] = {}

    def outcome(self, holds: bool) -> _Outcome:
        at_end = self._in_order(self.function, holds)
        results = self._returned | ({NULL} if at_end is not None else set())
        return _Outcome(self.join(at_end, self._on_return), results.pop() if len(results) == 1 else MIXED)

    def meet(self, one: bool, other: bool) -> bool:
        return one and other

    def enter(self, node: Node, state: bool) -> bool | None:
        if node.type in METHOD_CALLS:
            given = node, self.source, partial(self.value, state=state)
            if start := null_that_ends(*given) or nothing_collected(*given):
                return self.visit(start, state)
        return super().enter(node, state)

    def has_no_items(self, subject: Node, state: bool) -> bool:
        items = nothing_collected(subject, self.source, partial(self.value, state=state))
        return bool(items) or super().has_no_items(subject, state)

    def value(self, node: Node, state: bool) -> Value:
        evaluator = self._run.revision.evaluator
        value = self._helpers.get(node) or evaluator.value(node, self._with if state else self._without)
        if value.exact and state and not evaluator.value(node, self._without).exact:
            self._run.decided.append(node)
        return value

    def undecided(self, condition: Node, state: bool) -> tuple[bool | None, bool | None]:
        if (outcome := self._run.forced.get(condition)) is not None:
            self._run.decided.append(condition)
            return (state, None) if outcome else (None, state)
        operands = descendants(condition, "variable_name", *PROPERTY_FETCHES)
        if state and any(map(self._is_the_value, operands)):
            self._run.open.append(condition)
        return state, state

    def after(self, node: Node, state: bool) -> bool | None:
        run = self._run
        if node.type == "throw_expression":
            run.ends.append((self._method, node))
        is_result_used = self._depth or self._is_should_send
        if (
            node.type == "return_statement"
            and is_result_used
            and enclosing(node, *FUNCTIONS) == self.function
        ):
            given = (run.revision.evaluator.value(each, self._with) for each in parts(node))
            self._returned.add(result := next(given, NULL) if state else MIXED)
            # Only `false` keeps a notification back, and not `null`.
            if self._is_should_send and (result.kind == "bool" or not result.exact) and parts(node):
                return self._let_through(node, parts(node)[0], state, True)
        if node.type.endswith("assignment_expression"):
            return state and self.source.code(field(node, "left")).partition("[")[0] not in run.subjects
        callee = self._calls.get(field(node, "name")) if node.type in CALLS else None
        if callee and callee in run.entered:
            bound = bind(node, self.source, callee.parameters)
            passed = {
                f"${p.name}": run.value or MIXED
                for p, given in bound
                if state and self._is_the_value(parts(given)[-1])
            }
            holds, result = run.call(callee, state, passed, self._depth + 1)
            self._helpers[node] = result if result.exact else None
            return holds
        if node.type in CALLS and _is_work(node, self._method):
            run.work[Work(self._method, node)] = None
        return state

    def _conditional_call(self, call: Node, name: str, state: bool | None) -> bool | None:
        if receiver_text(call, self.source) not in ("skip when", "skip unless"):
            return super()._conditional_call(call, name, state)
        given = arguments(call)[0]
        condition = field(given, "body") if given.type == "arrow_function" else given
        return self._let_through(call, condition, state, name == "unless")

    def _let_through(self, gate: Node, condition: Node, state: bool | None, wanted: bool) -> bool | None:
        passes = self.branches(condition, state)[not wanted]
        if passes is None:
            self._run.ends.append((self._method, gate))
        return passes

    def _is_the_value(self, node: Node) -> bool:
        value = self._run.revision.evaluator.value
        return value(node, self._with) == self._run.value != value(node, self._without)


def _receiver(call: Node, source: Source) -> str:
    """The code that a chain of calls starts from, also behind a local or `optional()`."""
    start = chain_origin(call, source)
    return source.code(given_to_helper("optional", start, source) or start)


def _is_work(call: Node, method: Method) -> bool:
    around = call.parent or call
    is_whole = around.type in ("return_statement", "assignment_expression") or _is_a_statement(call)
    return is_whole and not is_logging(call, Context(method.source))


def _is_a_statement(node: Node) -> bool:
    """Also as a branch of one, as in `$ready && send();` or `when($ready, fn () => send());`."""
    around = node.parent or node
    if around.type == "arrow_function" and (call := call_taking(around)):
        return field(around, "body") == node and _is_a_statement(call)
    is_branch = (
        around.type in ("parenthesized_expression", "match_block")
        or (operator(around) in ("&&", "||", "and", "or") and field(around, "right") == node)
        or (around.type in _CHOICES and node not in (field(around, "condition"), *tests_of(around)))
    )
    return around.type == "expression_statement" or (is_branch and _is_a_statement(around))
