"""A test of an old value that makes the new worker throw, or keeps it from what the old worker did."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from queuesafe.judging.old_values import PLACEHOLDERS, Trouble, reached
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import handler
from queuesafe.laravel.framework.revision import behaviour
from queuesafe.laravel.reachability.call_sites import built_by
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.worker.dry_run import DryRun, Work, work_in
from queuesafe.laravel.worker.object_uses import is_call_of_next
from queuesafe.laravel.worker.value_reads import receivers
from queuesafe.php.body.context import context_of
from queuesafe.php.body.control import always_runs
from queuesafe.php.body.flow import Read
from queuesafe.php.body.locals import local
from queuesafe.php.body.references import references
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.library import File
from queuesafe.php.model.literals import literal
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold, short
from queuesafe.php.model.syntax import (
    CALLS,
    ancestors,
    arguments,
    contains,
    descendants,
    enclosing,
    field,
    operator,
)
from queuesafe.php.model.values import Value

_CHOICES = ("if_statement", "conditional_expression", "match_expression", "switch_statement")
# A job that does only this has given up.
_GIVING_UP = ("$this fail", "$this delete", "$this release", "abort")
# A placeholder equals no real value. Any other test may go either way.
_OUTCOMES = {"==": [False], "===": [False], "!=": [True], "!==": [True]}


class _Start(NamedTuple):
    """A method from which to run the new worker, its reads of the value, and the helpers to enter."""

    shape: Shape
    method: Method
    reads: list[Read]
    entered: set[Method]


def skips_old_work(restoration: Restoration, arrival: Arrival, value: Value) -> Trouble | None:
    starts = [*_in_own_class(restoration, arrival), *_in_other_classes(restoration, arrival, value)]
    found = (_skipped(restoration, start, value) for start in starts)
    return max(filter(None, found), key=lambda trouble: trouble.certain, default=None)


def _in_own_class(restoration: Restoration, arrival: Arrival) -> Iterator[_Start]:
    assert restoration.restorable
    reader, new = restoration.reader, restoration.restorable
    code = behaviour(reader, new)
    reads = [read for read in restoration.reads(arrival) if read.method in code.methods]
    having = list(code.around(arrival.prop)) if reads else []
    called = {callee for method in having for callee in code.calls(method).values() if callee != method}
    given_it = {callee for read in reads for callee, _ in receivers(reader, read) if callee in code.methods}
    for method in (method for method in having if method not in called):
        if any(read.method in code.reach([method]) for read in reads):
            yield _Start(new, method, reads, {*having, *given_it})


def _in_other_classes(restoration: Restoration, arrival: Arrival, value: Value) -> Iterator[_Start]:
    """Listeners and holders, and the services that are now also given the value."""
    assert restoration.restorable
    reader, own = restoration.reader, behaviour(restoration.reader, restoration.restorable).methods
    reads = [read for read in restoration.reads(arrival) if read.method not in own]
    all_reached = reached(restoration, arrival, value)
    services = {
        callee
        for read in all_reached
        for callee, _ in receivers(reader, read)
        if callee not in own and read.method and _called_before(restoration, read.method, callee)
    }
    reads += (r for r in all_reached if r.method in services and local(r.access.node, r.source).parameter)
    for method in dict.fromkeys(read.method for read in reads):
        if method and (host := reader.codebase.shape_of(method.host)):
            yield _Start(host, method, [read for read in reads if read.method == method], set())


def _called_before(restoration: Restoration, caller: Method, callee: Method) -> bool:
    was = restoration.writer.codebase.find(caller.owner.name)
    calls = (
        (m.source, call)
        for m in (was.methods.values() if was else ())
        for call in descendants(m.node, *CALLS)
    )
    return any(source.called(call) == callee.name.lower() for source, call in calls)


def _skipped(restoration: Restoration, start: _Start, value: Value) -> Trouble | None:
    shape, method, reads, entered = start
    is_own = shape == restoration.restorable
    subjects = {read.source.code(read.access.node) for read in reads}
    run = partial(
        DryRun, restoration.reader, shape, method, entered, restoration.known if is_own else {}, subjects
    )
    plain = run(value)
    if not (plain.decided or plain.open) or not (with_any := run()).returns:
        return None
    if not (old_work := _old_work(restoration, shape, method)) and not is_own:
        return None
    tests = dict.fromkeys(plain.open if value in PLACEHOLDERS else ())
    forced = (
        run(value, {test: outcome})
        for test in tests
        for outcome in _OUTCOMES.get(operator(test), [True, False])
    )
    for ran in chain([plain], forced):
        testing = (read for read in reads if any(contains(test, read.access.node) for test in ran.decided))
        read = next(testing, reads[0])
        if not ran.returns:
            return Trouble(read, _how_it_ends(ran), certain=not ran.forced)
        instead = _done_instead(ran)
        if not any(_queues_again(work, shape) for work in instead):
            # Work of its own may be an older version's way to do the job, or only mark it as failed.
            does = "may skip" if ran.forced or instead else "skips"
            for work in _left_undone(ran, with_any, old_work, instead):
                worker = f"no error, but it {does} {work.called}(), which the old worker ran"
                return Trouble(read, worker, certain=does == "skips")
    return None


def _old_work(restoration: Restoration, shape: Shape, method: Method) -> list[Work]:
    """What the old worker did in a method's place. Without a middleware, it went on to the job."""
    writer = restoration.writer
    was = restoration.old if shape == restoration.restorable else writer.codebase.shape(shape.name)
    before = was and (
        was.methods.get(method.name.lower()) or (handler(was) if method == handler(shape) else None)
    )
    going_on = [work for work in work_in(method) if is_call_of_next(work.call, method.source)]
    was_named, is_named = (_names(job, shape) for job in (restoration.old, restoration.new))
    is_new_to_it = going_on and is_named and not was_named
    if was and before and not is_new_to_it:
        return [work for each in behaviour(writer, was).reach([before]) for work in work_in(each)]
    return going_on


def _names(job: Shape | None, middleware: Shape) -> bool:
    files = (File(declared.source, [declared]) for declared in (job.lineage if job else ()))
    return any(any(references(file, middleware.name)) for file in files)


def _how_it_ends(ran: DryRun) -> str:
    for method, end in ran.ends[::-1]:
        if end.type != "throw_expression":
            return f"no error, but {method.name}() has the job dropped"
        for built in descendants(end, "object_creation_expression"):
            return f"it throws {short(method.source.text(built.named_children[0]))} in {method.name}()"
    return "it throws"


def _done_instead(ran: DryRun) -> list[Work]:
    """The work in the branches that the value picks."""
    choices = {enclosing(test, *_CHOICES) for test in ran.decided}
    own = (work for work in ran.work if work.name not in _GIVING_UP)
    return [work for work in own if not choices.isdisjoint(ancestors(work.call))]


def _queues_again(work: Work, shape: Shape) -> bool:
    """Whether it builds the job anew, and so in today's format."""
    file, context = File(work.method.source, [work.method.owner]), context_of(work.method)
    built = (built_by(node, file) for node in descendants(work.call, "object_creation_expression", *CALLS))
    return any(name and shape.is_a(context.class_named(name)) for name in built)


def _left_undone(ran: DryRun, with_any: DryRun, old_work: list[Work], instead: list[Work]) -> Iterator[Work]:
    code = behaviour(ran.revision, ran.shape)

    def with_helpers(done: list[Work]) -> list[Work]:
        called = (code.calls(work.method).get(field(work.call, "name")) for work in done)
        return [*done, *(work for helper in code.reach(called) for work in work_in(helper))]

    left = with_helpers([work for work in with_any.work if work not in ran.work])
    done = {work.name for work in with_helpers([*ran.work])} if left else set()
    # An older version's way may have moved to a class of its own.
    for own in instead:
        services = ran.revision.declared.callees(own.call, context_of(own.method))
        done.update(work.name for service in services for work in work_in(service))
    still_called = {name.rpartition(" ")[2] for name in done}
    does_new_work = not done <= {old.name for old in old_work}
    for work in (work for work in left if work.name not in done):
        # The old worker may have fetched for itself what the property now holds.
        by_method = ran.is_on_the_property(work) and fold(work.called) not in still_called
        for old in (o for o in old_work if o.name == work.name or (by_method and o.called == work.called)):
            is_same = old.method.source.code(old.call) == work.method.source.code(work.call)
            has_moved = does_new_work and _differ_in_a_literal(old, work)
            if is_same or (always_runs(old.call, old.method.source) and not has_moved):
                yield work


def _differ_in_a_literal(one: Work, other: Work) -> bool:
    """`header('Reply-To', $a)` is other work than `header('Return-Path', $b)`."""
    firsts = [
        literal(given, work.method.source) for work in (one, other) for given in arguments(work.call)[:1]
    ]
    return len({*filter(None, firsts)}) == 2
