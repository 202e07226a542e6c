from collections.abc import Iterator, Sequence

from queuesafe.change.programs import Program
from queuesafe.finding import Finding, MemberKind
from queuesafe.history.stored_names import for_each_sender
from queuesafe.judging.queue_findings import in_doubt, queue_finding
from queuesafe.judging.rule import ChangeRule
from queuesafe.laravel.framework.configuration import Spot, config_path
from queuesafe.queues.connections import configured, default_connection
from queuesafe.queues.file_senders import Sender
from queuesafe.queues.queue_routes import forwarded
from queuesafe.queues.stranded_jobs import LostQueue, abandoned, doubts, losses, sides, why_not_judged


def check(program: Program, reported: Sequence[Finding]) -> Iterator[Finding]:
    """A connection that `connection-removed` has named is not reported twice."""
    named = {(f.member_kind, f.member) for f in reported if f.rule == "connection-removed"}
    lost = {_subject(loss): loss for loss in losses(program) if _subject(loss) not in named}

    def judge(older: Program) -> Iterator[Finding]:
        found = (_finding(older, loss, senders) for loss, senders in abandoned(older))
        return (finding for finding in found if (finding.member_kind, finding.member) not in named)

    is_default = any(
        loss.is_whole_store or loss.connection.queue.text in loss.names for loss in lost.values()
    )
    yield from for_each_sender(program, judge, {key: loss.names for key, loss in lost.items()}, is_default)


def _subject(loss: LostQueue) -> tuple[MemberKind, str]:
    return "connection" if loss.is_whole_store else "queue", loss.names[0]


def notes(program: Program) -> list[str]:
    """Where the change edits the workers in a way that cannot be judged."""
    reason = why_not_judged(program)
    return [f"Could not check that every queue keeps a worker: {reason}."] if reason else []


def _finding(program: Program, loss: LostQueue, senders: list[Sender]) -> Finding:
    head, name, (kind, member) = sides(program).head, loss.connection.name or "default", _subject(loss)
    now = configured(head, name)
    setting = loss.connection.difference(now) if now else None
    is_forwarded = kind == "queue" and forwarded(head, name, loss.workers[0].queue)[1].text != member
    if is_forwarded:
        cause = "`Queue::forward()` now sends its workers to another queue as well"
        remedy = f"send new jobs to the new queue by name, and forward `{member}` only once it is empty"
    elif now and setting:
        was, becomes = (
            f"`{c.store[setting].text}`" if c.store[setting].text else "none" for c in (loss.connection, now)
        )
        cause = f"its {setting} changes from {was} to {becomes}, so no worker looks where they are"
        remedy = (
            f"keep the old {setting} under another connection name, and run a worker on it until it is empty"
        )
    elif not now and loss.is_whole_store and loss.connection.name:
        cause = "it is no longer configured"
        remedy = f"keep the `{name}` connection, and a worker on it, until it is empty"
    else:
        cause = "no production worker reads it any more"
        remedy = f"serve both: keep a worker on `{member}` until it is empty, and drop it in a later release"
    at, at_base = _place(program, loss, now.store[setting].at if now and setting else None)
    fate = f"may be waiting on the `{member}` {kind}, and {cause}."
    finding = queue_finding(RULE.name, senders, kind, member, program.base if at_base else head, at, fate)
    mendable = kind == "queue" and not (at_base or is_forwarded) and _ends_horizons_list(program, loss, at)
    return in_doubt(
        finding._replace(remedy=remedy, at_base=at_base, mendable=mendable), doubts(program, loss)
    )


def _ends_horizons_list(program: Program, loss: LostQueue, at: Spot) -> bool:
    """Whether adding the queue to the list that ends there has a supervisor read it."""
    listed = (w for w in sides(program).after or [] if w.kind == "horizon" and w.at == at == w.queue.at)
    return at.path.endswith("config/horizon.php") and any(
        worker.connection.shares_store(loss.connection) for worker in listed
    )


def _place(program: Program, loss: LostQueue, setting: Spot | None) -> tuple[Spot, bool]:
    """A line of the head if the file that lost the worker is still there, so that it can take a comment."""
    base, head, _, after = sides(program)
    old = loss.workers[0].at if loss.workers else Spot(config_path(base, "queue"), 1)
    beside = [worker for worker in after or [] if worker.at.path == old.path]
    beside.sort(key=lambda w: (bool(loss.connection.difference(w.connection)), abs(w.at.line - old.line)))
    now = configured(head, loss.connection.name or "")
    spots = [setting, *(worker.at for worker in beside[:1])]
    if old.path in program.paths and not any(spots):
        return (old if loss.workers else loss.connection.store["driver"].at or old), True
    spots += [now.queue.at if now and not loss.is_whole_store else default_connection(head).at]
    known = [spot for spot in spots if spot and spot.path in head.codebase.snapshot.blobs]
    edited = [spot for spot in known if spot.path in program.paths]
    return ((edited or known)[0], False) if known else (old, True)


RULE = ChangeRule(
    "queue-abandoned",
    "No worker reads a queue that holds jobs",
    """A job waits where it was sent. If no worker names that queue any more, or the workers move to another
connection, table or Redis prefix, it waits for ever, and nothing fails or is logged.

Workers are read from Horizon's production supervisors, vapor.yml, and `queue:work` commands in deployment
files and the scheduler. A queue that no job uses is free to drop.""",
    check,
    notes=notes,
)
