"""Puts into words a queue or store that has lost its workers."""

from collections.abc import Iterator

from queuesafe.change.programs import Program
from queuesafe.finding import Finding, MemberKind
from queuesafe.git.snapshot import Change
from queuesafe.laravel.framework.configuration import Spot, config_path
from queuesafe.queues.connections import configured, default_connection
from queuesafe.queues.file_senders import Sender
from queuesafe.queues.findings import WAITS, jobs, queue_finding
from queuesafe.queues.queue_routes import forwarded
from queuesafe.queues.served import served
from queuesafe.queues.stranded_jobs import (
    Loss,
    has_left_the_repository,
    losses,
    served_after,
    stranded,
)


def abandoned(rule: str, program: Program, change: Change) -> Iterator[Finding]:
    for loss in losses(program, change):
        senders = stranded(program.base, loss, served(program.base) or [])
        if senders and not has_left_the_repository(program, loss):
            yield _abandoned(rule, program, loss, senders)


def _abandoned(rule: str, program: Program, loss: Loss, senders: list[Sender]) -> Finding:
    name = loss.connection.name or "default"
    now = configured(program.head, name)
    setting = loss.connection.difference(now) if now else None
    kind: MemberKind = "connection" if loss.is_whole_store else "queue"
    member = loss.names[0]
    if now and setting:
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
    is_forwarded = kind == "queue" and forwarded(program.head, name, loss.workers[0].queue)[1].text != member
    if is_forwarded:
        cause = "`Queue::forward()` now sends its workers to another queue as well"
        remedy = f"send new jobs to the new queue by name, and forward `{member}` only once it is empty"
    at, at_base = _place(program, loss, now.store[setting].at if now and setting else None)
    message = f"{jobs(senders)} may be waiting on the `{member}` {kind}, and {cause}."
    finding = queue_finding(rule, senders, kind, member, program.base if at_base else program.head, at)
    mendable = kind == "queue" and not (at_base or is_forwarded) and _ends_horizons_list(program, loss, at)
    return finding._replace(message=message, remedy=remedy, worker=WAITS, at_base=at_base, mendable=mendable)


def _ends_horizons_list(program: Program, loss: Loss, at: Spot) -> bool:
    """Whether adding the queue to the list that ends there has a supervisor read it."""
    listed = (w for w in served_after(program) or [] if w.kind == "horizon" and w.at == at == w.queue.at)
    return at.path == config_path(program.head, "horizon") and any(
        worker.connection.shares_store(loss.connection) for worker in listed
    )


def _place(program: Program, loss: Loss, setting: Spot | None) -> tuple[Spot, bool]:
    """A line of the head if the file that lost the worker is still there, so that it can take a comment."""
    head = program.head
    old = loss.workers[0].at if loss.workers else Spot(config_path(program.base, "queue"), 1)
    beside = [worker for worker in served_after(program) or [] if worker.at.path == old.path]
    beside.sort(key=lambda w: (bool(loss.connection.difference(w.connection)), abs(w.at.line - old.line)))
    now = configured(head, loss.connection.name or "")
    spots = [setting, *(worker.at for worker in beside[:1])]
    if old.path in program.paths and not any(spots):
        return (old if loss.workers else loss.connection.store["driver"].at or old), True
    spots += [now.queue.at if now and not loss.is_whole_store else default_connection(head).at]
    known = [spot for spot in spots if spot]
    edited = [spot for spot in known if spot.path in program.paths]
    return ((edited or known)[0], False) if known else (old, True)
