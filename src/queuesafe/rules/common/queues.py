"""Puts into words the jobs that no worker takes."""

from collections.abc import Iterator

from queuesafe.analysis.programs import Program
from queuesafe.analysis.queue_edits import QueueEdits
from queuesafe.analysis.stranded_jobs import (
    Loss,
    has_left_the_repository,
    losses,
    senders_to,
    served_after,
    stranded,
)
from queuesafe.analysis.unserved_jobs import unserved
from queuesafe.finding import Excerpt, Finding, MemberKind
from queuesafe.git.snapshot import Change
from queuesafe.laravel.framework.configuration import Spot, app_root, config_path
from queuesafe.laravel.framework.connections import configured, connection_names, default_connection
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.worker.class_options import is_declared_default
from queuesafe.laravel.worker.file_senders import ANY_JOB, CLOSURE, Sender
from queuesafe.laravel.worker.queue_routes import forwarded
from queuesafe.laravel.worker.served import served
from queuesafe.php.source import decode, short

_WAITS = "No error: they wait for ever."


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
    member = name if loss.is_whole_store else loss.workers[0].queue.text or ""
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
    message = f"{_jobs(senders)} may be waiting on the `{member}` {kind}, and {cause}."
    finding = _finding(rule, senders, kind, member, program.base if at_base else program.head, at)
    mendable = kind == "queue" and not (at_base or is_forwarded) and _ends_horizons_list(program, loss, at)
    return finding._replace(message=message, remedy=remedy, worker=_WAITS, at_base=at_base, mendable=mendable)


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


def never_taken(rule: str, program: Program, edits: QueueEdits) -> Iterator[Finding]:
    for senders in unserved(program, edits):
        to = senders[0].destination
        workers = served_after(program) or []
        is_whole = all(to.connection.difference(worker.connection) for worker in workers)
        kind: MemberKind = "connection" if is_whole else "queue"
        member = (to.connection.name if is_whole else to.queue.text) or ""
        named = to.named_connection.at or default_connection(program.head).at if is_whole else to.queue.at
        files = ", ".join(sorted({worker.at.path for worker in workers}))
        listed = sorted(
            {
                name
                for w in workers
                if w.queue.at and w.queue.at.path == w.at.path
                for name in w.queue.variables
            }
            | to.queue.variables
        )
        doubt = f" Production may set {', '.join(listed)} otherwise." if listed and not is_whole else ""
        yield _finding(rule, senders, kind, member, program.head, named or senders[0].at)._replace(
            severity="unverified" if doubt else "breaking",
            message=f"{_jobs(senders)} will go to the `{member}` {kind}, "
            f"which no worker in {files} reads.{doubt}",
            worker=_WAITS,
            remedy=f"have a production worker read `{member}`, in this release or an earlier one",
        )


def unconfigured(rule: str, program: Program) -> Iterator[Finding]:
    base, head = program.base, program.head
    if app_root(base) is None or app_root(head) is None:
        return
    for name in (name for name in connection_names(base) if not configured(head, name)):
        senders = _chained_on(base, name)
        old = configured(base, name)
        if senders and old:
            at = old.store["driver"].at or Spot(config_path(base, "queue"), 1)
            yield _finding(rule, senders, "connection", name, base, at)._replace(
                message=f"{_jobs(senders)} may be waiting in a chain that names the `{name}` connection, "
                "and it is no longer configured.",
                worker=f"InvalidArgumentException: The [{name}] queue connection has not been configured.",
                remedy=f"keep `{name}` in config/queue.php beside the new name until those chains have run",
                at_base=True,
            )


def _chained_on(revision: Revision, name: str) -> list[Sender]:
    """The jobs that wait in a chain with the name of a connection in their payloads."""

    def stores_it(sender: Sender) -> bool:
        shape = revision.codebase.shape(sender.class_name)
        return not (shape and is_declared_default(revision, shape, sender.destination.named_connection))

    found = senders_to(
        revision, [], lambda to: to.chained and to.named_connection.text == name, lambda _: False
    )
    return [*filter(stores_it, found)]


def _jobs(senders: list[Sender]) -> str:
    names = [*dict.fromkeys(sender.class_name for sender in senders)]
    first = senders[0]
    if first.class_name in (ANY_JOB, CLOSURE):
        return f"{'Closures' if first.class_name == CLOSURE else 'Jobs'} from {first.at.path}:{first.at.line}"
    return f"{short(names[0])}{' and other' if names[1:] else ''} jobs"


def _finding(
    rule: str, senders: list[Sender], kind: MemberKind, member: str, side: Revision, at: Spot
) -> Finding:
    lines = decode(side.codebase.snapshot.read(at.path) or b"").removeprefix("\ufeff").split("\n")
    text = "".join(lines[at.line - 1 : at.line]).rstrip()
    start = text.find(member) if member in text else len(text) - len(text.lstrip())
    excerpt = Excerpt(text, start, start + len(member) if member in text else len(text)) if text else None
    affects = tuple(sorted({sender.class_name for sender in senders}))
    return Finding(rule, "breaking", senders[0].class_name, member, affects, *at, "", "", kind, excerpt)
