"""The order in which a function's code runs: its branches, loops and jumps."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from tree_sitter import Node

from queuesafe.php.body.access import CONDITIONAL_CALLS
from queuesafe.php.model.literals import literal
from queuesafe.php.model.operators import binary
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import (
    CALLS,
    CLOSURES,
    EQUALITY,
    FUNCTIONS,
    LOOPS,
    ancestors,
    arguments,
    contains,
    enclosing,
    field,
    operator,
    part,
    parts,
    tests_of,
    unwrap,
)
from queuesafe.php.model.values import MIXED, NULL, Value

State = TypeVar("State")
_JUMPS = ("return_statement", "break_statement", "continue_statement", "throw_expression", "exit_statement")
_JUMP_WORDS = ("return", "throw", "break", "continue", "exit", "die", "abort")
_AND, _OR = ("&&", "and"), ("||", "or")


class Walk(Generic[State]):
    """Carries a state along every path through a function. None is the state where no path gets.

    A subclass says how states meet and what changes them. Given `marks`, which are the offsets that it
    cares about, only the code around those and around jumps is visited.
    """

    def __init__(self, source: Source, function: Node, marks: Iterable[int] | None = None) -> None:
        self.source, self.function = source, function
        self._marks = None if marks is None else sorted([*marks, *source.offsets_of(_JUMP_WORDS, function)])
        self._on_return: State | None = None
        self._on_break: State | None = None
        # While `answers` runs: the states in which the function has returned a true value, and a false one.
        self._answers: list[tuple[State | None, State | None]] | None = None

    def meet(self, one: State, other: State) -> State:
        """What holds where two paths join."""
        raise NotImplementedError

    def value(self, node: Node, state: State) -> Value:
        """What is known of an expression, which may decide a branch."""
        return MIXED

    def has_no_items(self, subject: Node, state: State) -> bool:
        """Whether a `foreach` is known to have nothing to go over."""
        return self.value(subject, state) == Value("array", ())

    def undecided(self, condition: Node, state: State) -> tuple[State | None, State | None]:
        """The states where a test that cannot be worked out holds, and where it fails."""
        return state, state

    def after(self, node: Node, state: State) -> State | None:
        """The effect of a call or an assignment whose parts have been visited."""
        return state

    def run(self, state: State) -> State | None:
        """The state in which the function returns."""
        ended = self._in_order(self.function, state)
        return self.join(ended, self._on_return)

    def answers(self, state: State) -> tuple[State | None, State | None]:
        """As `branches`, for a call of the function."""
        answers = self._answers = []
        answers.append((None, self.run(state)))
        return self.join(*(holds for holds, _ in answers)), self.join(*(fails for _, fails in answers))

    def join(self, *states: State | None) -> State | None:
        joined = None
        for state in states:
            joined = joined if state is None else state if joined is None else self.meet(joined, state)
        return joined

    def visit(self, node: Node | None, state: State | None) -> State | None:
        if node is None or state is None:
            return state
        if self._marks is not None:
            at = bisect_left(self._marks, node.start_byte)
            if at == len(self._marks) or self._marks[at] >= node.end_byte:
                return state
        return self.enter(node, state)

    def enter(self, node: Node, state: State) -> State | None:
        after: State | None = _VISITORS.get(node.type, Walk._in_order)(self, node, state)
        return after

    def branches(self, condition: Node, state: State | None) -> tuple[State | None, State | None]:
        """The states where a condition holds and where it does not."""
        condition = unwrap(condition)
        sign, left, right = operator(condition), field(condition, "left"), field(condition, "right")
        if sign == "!" and condition.type == "unary_op_expression":
            return self.branches(field(condition, "argument"), state)[::-1]
        if sign in _AND:
            holds, fails = self.branches(left, state)
            holds, second_fails = self.branches(right, holds)
            return holds, self.join(fails, second_fails)
        if sign in _OR:
            holds, fails = self.branches(left, state)
            second_holds, fails = self.branches(right, fails)
            return self.join(holds, second_holds), fails
        call, wanted = (right, left) if left.type == "boolean" else (left, right)
        is_answer = sign in EQUALITY and call.type in CALLS and wanted.type == "boolean"
        if is_answer and state is not None and self.value(condition, state).truth is None:
            is_plain = (self.source.word(wanted) == "true") == sign.startswith("=")
            holds, fails = self.branches(call, state)
            return (holds, fails) if is_plain else (fails, holds)
        return self.test(condition, state)

    def test(self, condition: Node, state: State | None) -> tuple[State | None, State | None]:
        """As `branches`, for a condition that has no `!`, `&&` or `||` around it."""
        if (state := self.visit(condition, state)) is None:
            return None, None
        truth = (literal(condition, self.source) or self.value(condition, state)).truth
        return (
            self.undecided(condition, state) if truth is None else (state, None) if truth else (None, state)
        )

    def _in_order(self, node: Node, state: State | None) -> State | None:
        name = self.source.called(node) if node.type in CALLS else ""
        if name in CONDITIONAL_CALLS and arguments(node):
            return self._conditional_call(node, name, state)
        for child in node.named_children:
            state = self.visit(child, state)
        is_abort = name in ("abort", "die") and node.type == "function_call_expression"
        return None if state is None or is_abort else self.after(node, state)

    def _conditional_call(self, call: Node, name: str, state: State | None) -> State | None:
        """`when($a, fn ...)` or `throw_if($a, ...)`. Only a closure waits for the condition."""
        state = self.visit(parts(call)[0], state)
        condition, *others = arguments(call)
        acts, passes = self.branches(condition, state)[:: 1 if CONDITIONAL_CALLS[name] else -1]
        for at, given in enumerate(others):
            is_eager = given.type not in CLOSURES
            acts = self.visit(given, acts) if is_eager or at == 0 else acts
            passes = self.visit(given, passes) if is_eager or at > 0 else passes
        return passes if name.startswith(("throw", "abort")) else self.join(acts, passes)

    def _assignment(self, node: Node, state: State) -> State | None:
        with_value = self.visit(field(node, "right"), state)
        # `$a ??= throw ...` goes on where $a is set.
        with_value = self.join(state, with_value) if operator(node) == "??=" else with_value
        written = self.visit(field(node, "left"), with_value)
        return None if written is None else self.after(node, written)

    def _if(self, node: Node, state: State | None) -> State | None:
        outcomes = []
        for clause in (node, *node.children_by_field_name("alternative")):
            condition = clause.child_by_field_name("condition")
            holds, state = self.branches(condition, state) if condition else (state, None)
            outcomes.append(self.visit(clause.child_by_field_name("body"), holds))
        return self.join(*outcomes, state)

    def _ternary(self, node: Node, state: State) -> State | None:
        holds, fails = self.branches(field(node, "condition"), state)
        body = node.child_by_field_name("body")
        return self.join(self.visit(body, holds), self.visit(field(node, "alternative"), fails))

    def _binary(self, node: Node, state: State | None) -> State | None:
        if operator(node) in (*_AND, *_OR):
            return self.join(*self.branches(node, state))
        if operator(node) != "??":
            return self._in_order(node, state)
        if (state := self.visit(field(node, "left"), state)) is None:
            return None
        left = self.value(field(node, "left"), state)
        if left.kind not in ("null", "unknown", "mixed"):
            return state
        return self.join(self.visit(field(node, "right"), state), None if left == NULL else state)

    def _choice(self, node: Node, state: State | None) -> State | None:
        """A `switch` or a `match`."""
        subject, is_switch = unwrap(field(node, "condition")), node.type == "switch_statement"
        state = self.visit(subject, state)
        arms = parts(node.child_by_field_name("body"))
        entries: dict[Node, State | None] = {}
        for arm in arms:
            for test in tests_of(arm):
                holds, state = self._case(subject, test, state)
                entries[arm] = self.join(entries.get(arm), holds)
        outer, self._on_break = self._on_break, None
        outcomes: list[State | None] = [None]
        for arm in arms:
            inside = self.join(entries.get(arm, state), outcomes[-1] if is_switch else None)
            for statement in parts(arm)[arm in entries :]:
                inside = self.visit(statement, inside)
            outcomes.append(inside)
        if is_switch:
            outcomes = [outcomes[-1], self._on_break, state if len(entries) == len(arms) else None]
        self._on_break = outer
        return self.join(*outcomes)

    def _case(self, subject: Node, test: Node, state: State | None) -> tuple[State | None, State | None]:
        if self.source.word(subject) == "true":
            return self.branches(test, state)
        if (state := self.visit(test, state)) is None:
            return None, None
        sign = "==" if (test.parent or test).type == "case_statement" else "==="
        if is_equal := binary(sign, self.value(subject, state), self.value(test, state)):
            return (state, None) if is_equal.truth else (None, state)
        return self.undecided(subject.parent or subject, state)

    def _loop(self, node: Node, state: State | None) -> State | None:
        """The body may never run, so nothing that it does is certain afterwards."""
        condition, outer, self._on_break = node.child_by_field_name("condition"), self._on_break, None
        inside, skipped = state, None
        for at, child in enumerate(parts(node)):
            if child == condition:
                inside, skipped = self.branches(condition, inside)
            elif node.type == "foreach_statement" and at == 0:
                skipped = self.visit(child, inside)
                inside = None if skipped is None or self.has_no_items(child, skipped) else skipped
            else:  # A `continue` goes on to the condition.
                inside = self.join(self.visit(child, inside), self._on_break)
        broken, self._on_break = self._on_break, outer
        return self.join(skipped, inside, broken)

    def _try(self, node: Node, state: State) -> State | None:
        outer, self._on_return, last = self._on_return, None, part(node, "finally_clause")
        tried = self.visit(field(node, "body"), state)
        # What is thrown may come from anywhere in the block.
        midway = self.join(state, tried)
        caught = [self.visit(clause, midway) for clause in parts(node) if clause.type == "catch_clause"]
        returning, self._on_return = self._on_return, outer
        self.visit(last, midway)
        self._on_return = self.join(self.visit(last, returning), self._on_return)
        return self.visit(last, self.join(tried, *caught))

    def _closure(self, node: Node, state: State) -> State | None:
        """It may run at once, later or never."""
        outer, self._answers = (self._on_return, self._on_break, self._answers), None
        called = self.visit(node.child_by_field_name("body"), state)
        self._on_return, self._on_break, self._answers = outer
        return self.join(state, called)

    def _jump(self, node: Node, state: State) -> State | None:
        if node.type == "return_statement" and self._answers is not None and parts(node):
            self._answers.append(self.branches(parts(node)[0], state))
            return None
        left = self._in_order(node, state)
        if node.type == "return_statement":
            self._on_return = self.join(self._on_return, left)
        elif node.type in ("break_statement", "continue_statement"):
            self._on_break = self.join(self._on_break, left)
        return None


_VISITORS: dict[str, Callable[[Walk[Any], Node, Any], Any]] = {
    "assignment_expression": Walk._assignment,
    "augmented_assignment_expression": Walk._assignment,
    "binary_expression": Walk._binary,
    "try_statement": Walk._try,
    "if_statement": Walk._if,
    "conditional_expression": Walk._ternary,
    **dict.fromkeys(("switch_statement", "match_expression"), Walk._choice),
    **dict.fromkeys(LOOPS, Walk._loop),
    **dict.fromkeys(CLOSURES, Walk._closure),
    **dict.fromkeys(_JUMPS, Walk._jump),
}


_Seen = frozenset[frozenset[Node]]
_AT_START: _Seen = frozenset([frozenset()])


class _Paths(Walk[_Seen]):
    """For each kind of path, which of some nodes it has run."""

    def __init__(self, source: Source, function: Node, watched: set[Node]) -> None:
        super().__init__(source, function, [node.start_byte for node in watched])
        self._watched = watched

    def meet(self, one: _Seen, other: _Seen) -> _Seen:
        return one | other

    def enter(self, node: Node, state: _Seen) -> _Seen | None:
        return super().enter(node, self._noting(node, state))

    def branches(self, condition: Node, state: _Seen | None) -> tuple[_Seen | None, _Seen | None]:
        return super().branches(condition, state and self._noting(unwrap(condition), state))

    def _noting(self, node: Node, state: _Seen) -> _Seen:
        return frozenset(path | {node} for path in state) if node in self._watched else state


def always_runs(node: Node, source: Source, given: Node | None = None) -> bool:
    """Whether its function runs a node on every path that ends without an exception.

    With `given`, only the paths that run that other node count, be it before or after.
    """
    function = enclosing(given or node, *FUNCTIONS) or source.root
    paths = _Paths(source, function, {node, given or node}).run(_AT_START) or ()
    counted = [path for path in paths if given is None or given in path]
    return bool(counted) and all(node in path for path in counted)


def leaves(statement: Node, source: Source) -> bool:
    """Whether the code after a statement or a block is never reached from it."""
    return _Paths(source, statement, set()).visit(statement, _AT_START) is None


def deciding_tests(node: Node, source: Source) -> Iterator[tuple[Node, Node]]:
    """The tests in its function that may keep a node from running, each with the expression that it looks at.

    The two differ only for a `case` or an arm of a `match`.
    """
    inner = node
    for around in ancestors(node):
        if around.type in ("case_statement", "match_conditional_expression"):
            subject = unwrap(
                field(enclosing(around, "switch_statement", "match_expression") or around, "condition")
            )
            is_by_truth = source.word(subject) == "true"
            yield from (
                (test, test if is_by_truth else subject)
                for test in tests_of(around)
                if not contains(test, node)
            )
        elif around.type in ("if_statement", "else_if_clause", "conditional_expression"):
            if (test := field(around, "condition")) != inner:
                yield unwrap(test), unwrap(test)
        elif operator(around) in (*_AND, *_OR) and field(around, "right") == inner:
            yield unwrap(field(around, "left")), unwrap(field(around, "left"))
        elif around.type == "compound_statement":
            earlier = (
                each
                for each in parts(around)
                if each.type == "if_statement" and each.end_byte <= inner.start_byte
            )
            exits = (
                unwrap(field(each, "condition")) for each in earlier if leaves(field(each, "body"), source)
            )
            yield from ((test, test) for test in exits)
        elif around.type in ("method_declaration", "function_definition"):
            return
        inner = around


class _Between(Walk[bool]):
    """The state says whether the first expression may have run."""

    def __init__(self, source: Source, function: Node, first: Node, second: Node) -> None:
        super().__init__(source, function, [first.start_byte, second.start_byte])
        self._first, self._second, self.is_reached = first, second, False

    def meet(self, one: bool, other: bool) -> bool:
        return one or other

    def enter(self, node: Node, state: bool) -> bool | None:
        self.is_reached |= state and node == self._second
        return super().enter(node, state or node == self._first)


def may_precede(first: Node, second: Node, source: Source) -> bool:
    """Not from another branch, or one that leaves. A call's arguments run before it."""
    if first.end_byte > second.start_byte:
        return contains(second, first) and first != second and second.type not in CLOSURES
    function = enclosing(second, "method_declaration", "function_definition") or source.root
    walk = _Between(source, function, first, second)
    walk.run(False)
    return walk.is_reached
