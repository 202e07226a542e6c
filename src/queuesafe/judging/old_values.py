"""Follows the new worker with a value that old payloads hold and new code never stores."""

from typing import NamedTuple

from queuesafe.judging.guarding_tests import is_behind_new_test, was_reached_before
from queuesafe.judging.old_meaning import reads_as_before
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.wording import refusal
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.given_values import given_values
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.laravel.worker.failures import failure
from queuesafe.laravel.worker.object_uses import is_logging
from queuesafe.laravel.worker.value_reads import copied_to, reached_by, receivers, with_copies
from queuesafe.php.body.access import classify
from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.context import Context
from queuesafe.php.body.flow import Read
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.syntax import CALLS, ancestors, operator
from queuesafe.php.model.values import NULL, Value

PLACEHOLDERS = (NULL, Value("int", 0), Value("float", 0.0), Value("string", b""), Value("array", ()))
# With these, an empty value leaves the other operand as it is, or is looked at and no more.
_NEUTRAL_SIGNS = ("+", "-", ".", "+=", ".=", "<", "<=", ">", ">=", "==", "===", "!=", "!==")
_NEUTRAL_CALLS = (
    "array_merge",
    "array_diff",
    "merge",
    "except",
    "wherenotin",
    "count",
    "in_array",
    "collect",
    "when",
)
# Laravel takes null here for nobody, or for its default disk, connection, mailer, queue or locale.
_TAKE_NULL = ("optional", "disk", "connection", "mailer", "onqueue", "onconnection", "locale")


class Trouble(NamedTuple):
    read: Read
    # What the worker then does.
    worker: str
    certain: bool = True


def fails_on(
    restoration: Restoration, arrival: Arrival, value: Value, earlier: Property | None = None
) -> Trouble | None:
    """Where a read throws, unless the old worker threw for the same jobs on its `earlier` property."""
    doubted, reads = None, restoration.use(arrival).reached(value)
    errors = [(read, error) for read in reads if (error := failure(restoration.reader, read, value))]
    threw = [*restoration.earlier_use(earlier).throwing(value)] if earlier and errors else []
    for read, error in errors:
        if any(was_reached_before(restoration, each, read, value) for each in threw):
            continue
        if not is_behind_new_test(restoration, read, value):
            return Trouble(read, error)
        doubted = doubted or Trouble(read, error, certain=False)
    return None if doubted and is_still_given(restoration, arrival, value) else doubted


def fallback_fails(restoration: Restoration, arrival: Arrival) -> Trouble | None:
    """Where `??` or `??=` puts a constant, or another stored property, in the place of a null."""
    reader, prop = restoration.reader, arrival.prop
    for read in reached(restoration, arrival, NULL):
        whole = read.access.node.parent
        for value in _fallbacks(restoration, read):
            if read.access.kind == "fill" and prop.type and fit(value, prop.type, reader, True) == "refused":
                return Trouble(read, refusal(prop, value))
            if whole and operator(whole) == "??":
                for use in with_copies(reader, [read._replace(access=classify(whole, read.source))], value):
                    if error := failure(reader, use, value):
                        return Trouble(read, error, not is_behind_new_test(restoration, use, value))
    return None


def _fallbacks(restoration: Restoration, read: Read) -> list[Value]:
    kind, _, other, _ = read.access
    if not other or kind not in ("guarded", "fill"):
        return []
    if (constant := restoration.reader.evaluator.value(other, read.context)).exact:
        return [constant]
    name = read.source.own_property(other)
    slots = (each.slot for each in restoration.arrivals if each.slot and each.prop.name == name)
    return [value for slot in slots for value in slot.values if value.kind not in ("mixed", "inner", "null")]


def is_still_given(restoration: Restoration, arrival: Arrival, value: Value) -> bool:
    """Whether new payloads may hold it too. The constructor's own `??` takes out a null that calls give."""
    assert restoration.restorable
    side = restoration.reader, restoration.restorable, arrival.prop
    state = assigned(*side)
    if not state.always and value == arrival.fallback:
        return True
    return all(any(each.covers(value) for each in step) for step in (given_values(*side), state.values))


def unwelcome(restoration: Restoration, arrival: Arrival, value: Value) -> Trouble | None:
    """Where a placeholder goes somewhere that is not declared to take one."""
    reads = [
        read for read in reached(restoration, arrival, value) if not _is_welcome(restoration, read, value)
    ]
    as_before = reads_as_before(restoration, arrival, reads, value)
    for read in reads:
        if read not in as_before:
            return Trouble(read, "it goes on with that value, which no new job has", certain=False)
    return None


def reached(restoration: Restoration, arrival: Arrival, value: Value) -> list[Read]:
    use = restoration.use(arrival)
    return reached_by(use.revision, use.shape, use.prop, value, use.reads, use.known)


def _is_welcome(restoration: Restoration, read: Read, value: Value) -> bool:
    """A copy is judged where it is used, and a parameter that refuses the value is a failure."""
    node, context = read.access.node, Context(read.source)
    around, call = node.parent or node, call_taking(node)
    if read.access.kind == "guarded" and read.access.other and value != NULL:
        # `??` was put there for old jobs, and passes over anything but null.
        return restoration.reader.evaluator.value(read.access.other, context) == value
    if read.access.kind != "read" or copied_to(read) or receivers(restoration.reader, read):
        return True
    if operator(around) in _NEUTRAL_SIGNS or around.type in ("variadic_unpacking", "encapsed_string"):
        return True
    # Which arm it gets to is for `fails_on` and `skips_old_work` to judge.
    if (around.parent or around).type in ("match_expression", "switch_statement"):
        return True
    if any(outer.type in CALLS and is_logging(outer, context) for outer in ancestors(node)):
        return True
    name = read.source.called(call) if call and call.type in CALLS else ""
    return name in _NEUTRAL_CALLS or (value == NULL and name in _TAKE_NULL)
