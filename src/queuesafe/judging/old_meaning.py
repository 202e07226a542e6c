"""What the old worker did at the places where a new property is now read."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from tree_sitter import Node

from queuesafe import limits
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.reachability.call_sites import bound_arguments
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.type_fit import converted, fit
from queuesafe.laravel.worker.value_reads import copied_to, passed_on, with_copies
from queuesafe.php.body.access import classify
from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.comparisons import values_told_apart
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.counterparts import Expression, Rewrite
from queuesafe.php.body.flow import Read
from queuesafe.php.body.locals import local, only_assignment
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import CALLS, ancestors, contains, descendants, operator, parts, unwrap
from queuesafe.php.model.types import Type
from queuesafe.php.model.values import MIXED, NULL, Value

# A read is followed out through these, to the argument or condition that it decides.
_OPERATIONS = (
    *("parenthesized_expression", "binary_expression", "unary_op_expression", "conditional_expression"),
    *("encapsed_string", "member_access_expression", "nullsafe_member_access_expression", "cast_expression"),
)


class Replacement(NamedTuple):
    """One read, in an expression that took the place of another."""

    read: Read
    now: Node
    # None where the expression is a condition that is new.
    before: Expression | None
    # What the old code had there. Not exact where it was computed.
    result: Value
    # Where `now` is only handed on: what became of the place that gets it.
    onward: "Replacement | None" = None


class OldMeaning(NamedTuple):
    # The value with which the worker does what it did. None where the old code computed it.
    value: Value | None
    uses: list[Replacement]

    @property
    def expression(self) -> Expression | None:
        """What the old code had in the very place of the property."""
        in_place = (use for use in self.uses if use.now == use.read.access.node and not use.onward)
        return next((use.before for use in in_place), None)

    @property
    def computation(self) -> Expression | None:
        return next((use.before for use in self.uses if not use.result.exact), None)


def old_meaning(
    restoration: Restoration, arrival: Arrival, reads: Sequence[Read] | None = None
) -> OldMeaning | None:
    """None where the source does not show it, as for a read in code that is all new."""
    assert restoration.restorable
    reads = restoration.reads(arrival) if reads is None else reads
    usual = assigned(restoration.reader, restoration.restorable, arrival.prop).usual
    return meaning_at(restoration, reads, arrival.prop.type, [arrival.fallback, usual])


def meaning_at(
    restoration: Restoration, reads: Sequence[Read], type_: Type | None, likely: list[Value | None]
) -> OldMeaning | None:
    """Of a property or a parameter. Where several values would do, the first that is `likely` is taken."""
    uses = [use for read in reads for use in _uses(restoration, read)]
    if not uses:
        return None
    candidates = [
        *(use.result for use in uses if use.before),
        *(*likely, Value("bool", False), Value("bool", True), NULL),
        *(
            value
            for read, *_ in uses
            for value in values_told_apart(restoration.reader.evaluator, read.access.node, read.context)
        ),
    ]
    for value in (converted(value, type_) for value in candidates if value and value.exact):
        is_admitted = not type_ or fit(value, type_, restoration.reader, coerces=False) == "fits"
        if is_admitted and all(does_as_before(restoration.reader, use, value) for use in uses):
            return OldMeaning(value, uses)
    return OldMeaning(None, uses) if any(use.before for use in uses) else None


def reads_as_before(
    restoration: Restoration, arrival: Arrival, reads: list[Read], value: Value
) -> list[Read]:
    """Those at which a value only leaves new behaviour off."""
    meaning = old_meaning(restoration, arrival, reads) if reads else None
    uses = meaning.uses if meaning else []
    # One read of a copy says nothing of its others.
    return [use.read for use in uses if not use.onward and does_as_before(restoration.reader, use, value)]


def does_as_before(reader: Revision, use: Replacement, value: Value) -> bool:
    """Whether the expression comes to what the old one did, when the property holds this value."""
    result = _result(reader, use.read, use.now, value)
    if use.onward:
        getting = (each.access.node for each in _getting(reader, use.read, use.now, result))
        return use.onward.read.access.node not in getting or does_as_before(reader, use.onward, result)
    if use.before is None:
        return result.truth == use.result.truth
    around = use.now.parent or use.now
    if result == NULL and (around.type == "encapsed_string" or operator(around) == "."):
        return use.result in (NULL, Value("string", b""))
    return result == use.result or (result.kind == "float" and result.data == use.result.data)


def _result(reader: Revision, read: Read, around: Node, value: Value) -> Value:
    """Of an expression around a read that gets this value."""
    return reader.evaluator.value(
        around, read.context._replace(known={read.source.code(read.access.node): value})
    )


def _uses(restoration: Restoration, read: Read, depth: int = 0) -> Iterator[Replacement]:
    if not read.method:
        return
    rewrite = _rewrite_around(restoration, read.method)
    if not rewrite.before or (depth and read.method not in rewrite.after):
        return
    if depth and _may_fall_back(restoration.reader, read):
        return
    for node in (read.access.node, *takewhile(lambda n: n.type in _OPERATIONS, ancestors(read.access.node))):
        now = Expression(read.method, unwrap(node))
        if old := rewrite.counterpart(now) or _left_out_argument(restoration, now, rewrite.before):
            yield from filter(None, [_replacement(restoration, read, now, old)])
            return
        if (taken := rewrite.branch_taken(now)) is not None:
            yield Replacement(read, now.node, None, Value("bool", taken))
            return
    if old := _former_local(read, rewrite.before):
        yield Replacement(read, read.access.node, old, _value(restoration.writer, old))
    elif depth < limits.HELPER_DEPTH and _result(restoration.reader, read, node, NULL).exact:
        for later in _getting(restoration.reader, read, node, MIXED):
            for use in _uses(restoration, later, depth + 1):
                yield Replacement(read, node, use.before, use.result, use)


def _may_fall_back(reader: Revision, read: Read) -> bool:
    """Whether the value goes on to a property, or to code that tests it and so may replace it."""
    around, (_, *onward) = read.access.node.parent or read.access.node, with_copies(reader, [read], MIXED)
    is_kept = around.type == "assignment_expression" and not copied_to(read)
    return is_kept or any(each.access.kind in ("guarded", "fill", "test") for each in onward)


def _getting(reader: Revision, read: Read, around: Node, value: Value) -> list[Read]:
    """The reads that get the value of an expression around a read."""
    return passed_on(reader, read._replace(access=classify(around, read.source)), value)


def _former_local(read: Read, before: list[Method]) -> Expression | None:
    """What the old method assigned to the variable that is now its parameter."""
    node, method = read.access.node, read.method
    if not method or read.access.kind not in ("read", "use") or node.type != "variable_name":
        return None
    variable = local(node, read.source)
    for old in (m for m in before if m.name == method.name and variable.parameter and not variable.writes):
        for mention in [*old.source.variables(read.source.text(node), old.node)][-1:]:
            if given := only_assignment(mention, old.source):
                return Expression(old, given)
    return None


def _rewrite_around(restoration: Restoration, method: Method) -> Rewrite:
    writer, reader, old, new = restoration.writer, restoration.reader, restoration.old, restoration.new
    if new and method.owner not in new.lineage:  # A listener, a service, or a class that holds this one.
        was, now = (side.codebase.shape(method.owner.name) for side in (writer, reader))
        return _rewrite(writer, reader, was, now, method.name == "__construct")
    return _rewrite(writer, reader, old, new, False)


@remembered
def _rewrite(
    writer: Revision, reader: Revision, old: Shape | None, new: Shape | None, builds: bool
) -> Rewrite:
    """Of the constructors if the worker `builds` the class, else of its other methods."""
    sides = (behaviour(side, s).methods if s else [] for side, s in ((writer, old), (reader, new)))
    return Rewrite(*([m for m in methods if (m.name == "__construct") == builds] for methods in sides))


def _replacement(
    restoration: Restoration, read: Read, now: Expression, old: Expression
) -> Replacement | None:
    if added := _added_operand(now, old, read):
        return Replacement(read, added, None, Value("bool", operator(now.node) in ("&&", "and")))
    if old.node.type == "variable_name" and old.code not in _variables(now):
        old = old._replace(node=only_assignment(old.node, old.method.source) or old.node)
    if now.node != read.access.node and (text := _inserted_text(restoration, read, now, old)) is not None:
        return Replacement(read, read.access.node, old, Value("string", text))
    use = Replacement(read, now.node, old, _value(restoration.writer, old))
    # An expression that has only grown, as a message does by a word, replaces nothing.
    others = set(_variables(now)) - set(_variables(Expression(now.method, read.access.node)))
    is_whole = now.node.type != "encapsed_string" and not others and not now.has_part(old)
    candidates = (NULL, Value("bool", False), Value("bool", True))
    is_kept = any(does_as_before(restoration.reader, use, value) for value in candidates)
    return use if is_whole or is_kept else None


def _added_operand(now: Expression, old: Expression, read: Read) -> Node | None:
    """The `$this->notify` of `$a && $this->notify`, where the condition was `$a`."""
    sign = operator(now.node)
    if sign not in ("&&", "and", "||", "or"):
        return None
    was = {old.method.source.code(node) for node in _operands(old.node, sign)}
    added = [node for node in _operands(now.node, sign) if now.method.source.code(node) not in was]
    is_all_kept = len(_operands(now.node, sign)) == len(was) + 1
    return added[0] if is_all_kept and len(added) == 1 and contains(added[0], read.access.node) else None


def _operands(node: Node, sign: str) -> list[Node]:
    node = unwrap(node)
    return (
        [each for side in parts(node) for each in _operands(side, sign)] if operator(node) == sign else [node]
    )


def _variables(expression: Expression) -> Iterator[str]:
    return map(expression.method.source.text, descendants(expression.node, "variable_name"))


def _value(revision: Revision, expression: Expression) -> Value:
    method, node = expression
    return revision.evaluator.value(node, context_of(method))


def _inserted_text(restoration: Restoration, read: Read, now: Expression, old: Expression) -> bytes | None:
    """The `pdf` of `"$name.pdf"`, which is now `"$name.{$this->format}"`."""
    known = {read.source.code(read.access.node): MIXED}
    pieces = _letters(
        restoration.reader.evaluator.value(now.node, Context(read.source, now.method.host, known=known))
    )
    if pieces.count(MIXED) != 1:
        return None
    start, end = pieces[: pieces.index(MIXED)], pieces[pieces.index(MIXED) + 1 :]
    was = _letters(_value(restoration.writer, old))
    inserted = was[len(start) : len(was) - len(end)]
    letters = [letter for letter in inserted if isinstance(letter, int)]
    return bytes(letters) if start + inserted + end == was and len(letters) == len(inserted) else None


def _letters(text: Value) -> list[int | Value]:
    """Its bytes, with each piece that is not known in between."""
    return [
        each
        for piece in text.pieces
        for each in (piece.text if piece.kind == "string" and piece.exact else [piece])
    ]


def _left_out_argument(restoration: Restoration, now: Expression, before: list[Method]) -> Expression | None:
    """The default of a parameter for which the same call passed nothing."""
    argument, source = now.node.parent, now.method.source
    call = call_taking(now.node)
    if not call or call.type not in CALLS:
        return None
    name, writer = source.called(call), restoration.writer
    for method in (method for method in before if method.name == now.method.name):
        calls = _calls_by_name(writer, method, call.type).get(name, [])
        context = context_of(method)
        for callee in writer.declared.callees(calls[0], context)[:1] if len(calls) == 1 else ():
            passed = dict(bound_arguments(calls[0], method.source, callee.parameters))
            for parameter, given in bound_arguments(call, source, callee.parameters):
                if given == argument and parameter.default and parameter not in passed:
                    return Expression(callee, parameter.default)
    return None


@remembered
def _calls_by_name(revision: Revision, method: Method, kind: str) -> dict[str, list[Node]]:
    calls: dict[str, list[Node]] = {}
    for call in descendants(method.node, kind):
        calls.setdefault(method.source.called(call), []).append(call)
    return calls
