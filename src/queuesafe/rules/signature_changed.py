from collections.abc import Iterator
from typing import TYPE_CHECKING

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule, place_of
from queuesafe.laravel.framework.actions import contract, hooks
from queuesafe.laravel.framework.lifecycle import handler, kind
from queuesafe.laravel.reachability.links import Trail
from queuesafe.laravel.reachability.listeners import handled
from queuesafe.laravel.reachability.queued_classes import is_marked
from queuesafe.php.model.declarations import Method, Parameter
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold

if TYPE_CHECKING:
    from queuesafe.judging.stored_arguments import Mismatch

_BY_NAME = ("listener", "channel", "middleware", "string job")


def check(restoration: Restoration) -> Iterator[Problem]:
    if new := restoration.new:
        yield from _of_stored_arguments(restoration, new)
        yield from _of_hooks(restoration, new)
        yield from _of_injected(restoration, new)
        yield from _of_constructor(restoration, new)


def _of_stored_arguments(restoration: Restoration, new: Shape) -> Iterator[Problem]:
    old = restoration.old
    receiver = contract(old)
    for name, before in restoration.old_methods.items():
        after = (before == receiver and contract(new)) or new.methods.get(name)
        if not after or after.declaration == before.declaration or after.head == before.head:
            continue
        if not before.public or name == "__construct":
            continue
        trails = [t for t in restoration.calls if t.first.role in ("listener", "action", "notification")]
        if trails := [trail for trail in trails if before.name in trail.first.methods]:
            from queuesafe.judging.stored_arguments import mismatches

            if found := next(mismatches(restoration, before, after, trails[0].first.role), None):
                yield _unsuited(before, after, found, trails)


def _of_hooks(restoration: Restoration, new: Shape) -> Iterator[Problem]:
    receiver = contract(restoration.old)
    for after in hooks(new) if receiver else ():
        before = restoration.old.methods.get(fold(after.name))
        is_edited = not before or before.head != after.head
        trails = [trail for trail in restoration.calls if trail.first.role == "action"] if is_edited else []
        if receiver and trails:
            from queuesafe.judging.stored_arguments import hook_mismatches

            if found := next(hook_mismatches(restoration, receiver, before, after), None):
                yield _unsuited(before or after, after, found, trails)


def _unsuited(before: Method, after: Method, found: "Mismatch", trails: list[Trail]) -> Problem:
    subject = f"{before.owner.short}::{before.name}()"
    return _about(before, after)._replace(
        message=f"Payloads already in the queue hold the arguments of {subject}, and {found.reason}.",
        worker="it passes the stored arguments as they are, and injects nothing",
        remedy=found.remedy,
        certain=found.certain,
        rollout=f"An old worker's {subject} does not take the new arguments.",
        trails=trails,
    )


def _of_injected(restoration: Restoration, new: Shape) -> Iterator[Problem]:
    """The methods that the worker calls through the container, with nothing from the payload."""
    old = restoration.old
    if contract(old):
        before, after, role = (
            contract(old),
            None if contract(new) else new.methods.get("__construct"),
            "action",
        )
    elif kind(old) == "mailable":
        before, after, role = old.methods.get("build"), new.methods.get("build"), "mailable"
    else:
        before, after, role = handler(old), handler(new), "job"
    earlier = old.methods.get("__construct") if role == "action" else before
    if not before or not after or (earlier and earlier.head == after.head):
        return
    from queuesafe.laravel.worker.injection import has_bound_method, unfilled

    for parameter in _added(earlier, after):
        outcome = unfilled(restoration.reader, after, parameter)
        is_other_form = bool(contract(old)) != bool(contract(new))
        if role == "job" and _takes_what_it_held(restoration, new):
            outcome = outcome or f"no error, but ${parameter.name} has nothing of what the job stored"
            is_other_form = True
        trails = [trail for trail in restoration.calls if trail.first.role == role] if outcome else []
        if outcome and trails and not has_bound_method(restoration.reader, new):
            problem = _unfilled(restoration, before, after, parameter)._replace(worker=outcome, trails=trails)
            stored = f"store ${parameter.name} in a property, or give the parameter a default"
            yield problem if is_other_form else problem._replace(remedy=stored)
            return


def _takes_what_it_held(restoration: Restoration, new: Shape) -> bool:
    """A job that becomes a service or a listener gets as an argument what it kept in a property."""
    dropped = [slot.prop for slot in restoration.dropped if slot.values]
    if not dropped or (is_marked(restoration.reader, new) and not handled(restoration.reader, new)):
        return False
    return any(map(restoration.earlier_reads, dropped))


def _of_constructor(restoration: Restoration, new: Shape) -> Iterator[Problem]:
    """Where payloads have only the class's name, the container builds it."""
    before, after = (shape.methods.get("__construct") for shape in (restoration.old, new))
    if not after or not (added := _added(before, after)):
        return
    from queuesafe.laravel.worker.injection import is_bound, unfilled

    if before and any(unfilled(restoration.writer, before, p) for p in before.parameters):
        return  # Its callers build it, as they do a job.
    for parameter in added:
        if (outcome := unfilled(restoration.reader, after, parameter)) and (trails := restoration.calls):
            is_by_name = all(trail.first.role in _BY_NAME and not trail.first.state for trail in trails)
            if is_by_name and not is_bound(restoration.reader, new):
                problem = _unfilled(restoration, before or after, after, parameter)
                yield problem._replace(worker=outcome, trails=trails)
            return


def _added(before: Method | None, after: Method) -> list[Parameter]:
    kept = {(p.name, p.type, p.required) for p in before.parameters} if before else set()
    return [p for p in after.parameters if (p.name, p.type, p.required) not in kept]


def _unfilled(restoration: Restoration, before: Method, after: Method, parameter: Parameter) -> Problem:
    assert restoration.new
    subject = f"{restoration.new.declared.short}::{after.name}()"
    return _about(before, after)._replace(
        message=f"Payloads already in the queue hold no arguments for {subject}, "
        f"and the container cannot fill its new ${parameter.name}.",
        remedy=f"keep {restoration.old.declared.short} as it is, and give the new form another name",
        rollout=f"An old worker's {subject} needs ${parameter.name}, which new payloads do not pass.",
    )


def _about(before: Method, after: Method) -> Problem:
    written_at, read_at = place_of(before), place_of(after)
    return Problem(
        before.owner.name, before.name, written_at=written_at, read_at=read_at, member_kind="method"
    )


RULE = Rule(
    "signature-changed",
    "A method that the worker calls no longer takes what it gets",
    """A queued listener is stored with its event, and a queued action (laravel-actions, queueable-action)
with the arguments of the call, even surplus ones. The worker passes exactly those, so the method's
signature is part of the payload's format. So are those of an action's `getJobMiddleware()`,
`getJobUniqueId()` and `jobFailed()`, which get the same arguments.

A job's `handle()` gets only what the container can build. That is never a scalar or an enum, and a model
arrives empty. So a job cannot become an action under the same name. The same goes for a listener's
constructor, so a listener cannot become a job.""",
    check,
)
