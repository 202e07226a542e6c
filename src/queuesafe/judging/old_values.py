"""Follows the new worker with a value that old payloads hold and new code never stores."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from queuesafe.judging.new_branches import is_for_new_jobs_only
from queuesafe.judging.old_meaning import does_as_before, old_meaning
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import handler
from queuesafe.laravel.framework.revision import behaviour
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.laravel.worker.dry_run import DryRun, Work, work_in
from queuesafe.laravel.worker.failures import failure
from queuesafe.laravel.worker.object_uses import is_logging
from queuesafe.laravel.worker.value_reads import copied_to, reached_by, receivers
from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.constants import Context
from queuesafe.php.body.control import always_runs
from queuesafe.php.body.flow import Read
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import short
from queuesafe.php.model.syntax import CALLS, ancestors, contains, descendants, enclosing, field, operator
from queuesafe.php.model.values import NULL, Value

PLACEHOLDERS = (NULL, Value("int", 0), Value("float", 0.0), Value("string", b""), Value("array", ()))
_CHOICES = ("if_statement", "conditional_expression", "match_expression", "switch_statement")
# A job that does only this has given up.
_GIVING_UP = ("$this fail", "$this delete", "$this release", "abort")
# With these, an empty value leaves the other operand as it is, or is looked at and no more.
_NEUTRAL_SIGNS = ("+", "-", ".", "+=", ".=", "<", "<=", ">", ">=", "==", "===", "!=", "!==")
_NEUTRAL_CALLS = ("array_merge", "array_diff", "merge", "except", "count", "in_array", "collect")


class Trouble(NamedTuple):
    read: Read
    # What the worker then does.
    worker: str
    certain: bool = True


def fails_on(restoration: Restoration, arrival: Arrival, value: Value) -> Trouble | None:
    """Where a read throws."""
    for read in _reached(restoration, arrival, value):
        error = failure(restoration.reader, read, value)
        if error and not is_for_new_jobs_only(restoration, read, value):
            return Trouble(read, error)
    return None


def never_worked(restoration: Restoration, slot: Slot, value: Value) -> bool:
    """Whether the old worker threw on it too."""
    writer, old = restoration.writer, restoration.old
    if not slot.prop or writer is restoration.reader:
        return False
    earlier = reached_by(writer, old, slot.prop, value, restoration.earlier_reads(slot.prop))
    return any(failure(writer, read, value) for read in earlier)


def skips_old_work(restoration: Restoration, arrival: Arrival, value: Value) -> Trouble | None:
    """Where a test of the value makes the worker throw, or keeps it from what the old worker did."""
    assert restoration.restorable
    reader, new = restoration.reader, restoration.restorable
    reads = [read for read in restoration.reads(arrival) if read.method]
    code = behaviour(reader, new)
    own = [read for read in reads if read.method in code.methods]
    entered = set(code.around(arrival.prop)) if own else set[Method]()
    callees = {callee for method in entered for callee in code.calls(method).values() if callee != method}
    # A helper may be given the value, and test it.
    entered |= {callee for read in own for callee, _ in receivers(reader, read) if callee in code.methods}
    runs = [(new, entry, own) for entry in code.methods if entry in entered and entry not in callees]
    runs = [run for run in runs if any(read.method in code.reach([run[1]]) for read in own)]
    for method in dict.fromkeys(read.method for read in reads if read not in own):
        if method and (host := reader.codebase.shape_of(method.host)):
            runs.append((host, method, [read for read in reads if read.method == method]))
    found = (_skipped(restoration, value, entered, *run) for run in runs)
    return max(filter(None, found), key=lambda trouble: trouble.certain, default=None)


def unwelcome(restoration: Restoration, arrival: Arrival, value: Value) -> Trouble | None:
    """Where a placeholder goes somewhere that is not declared to take one."""
    reads = [read for read in _reached(restoration, arrival, value) if not _is_welcome(restoration, read)]
    meaning = old_meaning(restoration, arrival, reads) if reads else None
    as_before = [
        use.read
        for use in (meaning.uses if meaning else ())
        if does_as_before(restoration.reader, use, value)
    ]
    for read in reads:
        if read not in as_before and not is_for_new_jobs_only(restoration, read, value):
            return Trouble(read, "it goes on with that value, which no new job has", certain=False)
    return None


def _reached(restoration: Restoration, arrival: Arrival, value: Value) -> list[Read]:
    assert restoration.restorable
    return reached_by(
        restoration.reader, restoration.restorable, arrival.prop, value, restoration.reads(arrival)
    )


def _is_welcome(restoration: Restoration, read: Read) -> bool:
    """A copy is judged where it is used, and a parameter that refuses the value is a failure."""
    node, context = read.access.node, Context(read.source)
    around, call = node.parent or node, call_taking(node)
    if read.access.kind != "read" or copied_to(read) or receivers(restoration.reader, read):
        return True
    if operator(around) in _NEUTRAL_SIGNS or around.type in ("variadic_unpacking", "encapsed_string"):
        return True
    if any(outer.type in CALLS and is_logging(outer, context) for outer in ancestors(node)):
        return True
    return bool(call and call.type in CALLS and read.source.called(call) in _NEUTRAL_CALLS)


def _skipped(
    restoration: Restoration,
    value: Value,
    entered: set[Method],
    shape: Shape,
    entry: Method,
    reads: list[Read],
) -> Trouble | None:
    is_own = shape == restoration.restorable
    was = restoration.old if is_own else restoration.writer.codebase.shape(shape.name)
    old_entry = was and (
        was.methods.get(entry.name.lower()) or (handler(was) if entry == handler(shape) else None)
    )
    if not was or not old_entry:
        return None
    subjects = {read.source.code(read.access.node) for read in reads}
    run = partial(DryRun, restoration.reader, shape, entered, restoration.known if is_own else {}, subjects)
    plain = run(value)
    returns = plain.call(entry)
    if not (plain.decided or plain.open):
        return None
    with_any = run()
    if with_any.call(entry) is None:
        return None
    old_work = [work for m in behaviour(restoration.writer, was).reach([old_entry]) for work in work_in(m)]

    def judged(ran: DryRun, returns: bool | None) -> Trouble | None:
        read = next(
            (r for r in reads if any(contains(test, r.access.node) for test in ran.decided)), reads[0]
        )
        if returns is None:
            return Trouble(read, _thrown(ran), certain=not ran.forced)
        for work in _left_undone(ran, with_any, old_work):
            does = "may skip" if ran.forced else "skips"
            return Trouble(
                read, f"no error, but it {does} {work.called}(), which the old worker ran", not ran.forced
            )
        return None

    def forced_runs() -> Iterator[Trouble | None]:
        for test in dict.fromkeys(plain.open):
            # A placeholder equals no real value.
            outcomes = {"==": [False], "===": [False], "!=": [True], "!==": [True]}.get(
                operator(test), [True, False]
            )
            for ran in (run(value, {test: outcome}) for outcome in outcomes):
                yield judged(ran, ran.call(entry))

    return judged(plain, returns) or next(filter(None, forced_runs() if value in PLACEHOLDERS else ()), None)


def _thrown(ran: DryRun) -> str:
    for method, throw in ran.thrown[::-1]:
        for built in descendants(throw, "object_creation_expression"):
            return f"it throws {short(method.source.text(built.named_children[0]))} in {method.name}()"
    return "it throws"


def _left_undone(ran: DryRun, with_any: DryRun, old_work: list[Work]) -> Iterator[Work]:
    """Nothing is, where the value picks a branch that has work of its own, as an older version's has."""
    choices = {enclosing(test, *_CHOICES) for test in ran.decided}
    in_branches = (work for work in ran.work if not choices.isdisjoint(ancestors(work.call)))
    if any(work.name not in _GIVING_UP for work in in_branches):
        return
    code = behaviour(ran.revision, ran.shape)

    def with_helpers(done: list[Work]) -> list[Work]:
        called = (code.calls(work.method).get(field(work.call, "name")) for work in done)
        return [*done, *(work for helper in code.reach(called) for work in work_in(helper))]

    left = with_helpers([work for work in with_any.work if work not in ran.work])
    done = {work.name for work in with_helpers([*ran.work])} if left else set()
    for work in (work for work in left if work.name not in done):
        for old in (old for old in old_work if old.name == work.name):
            is_same = old.method.source.code(old.call) == work.method.source.code(work.call)
            if is_same or always_runs(old.call, old.method.source):
                yield work
