"""Reads and judges all that is stored: once, or until the release is safe."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from queuesafe.errors import CannotCheck
from queuesafe.payloads.inputs import Inputs
from queuesafe.payloads.judging import ReleaseJudge
from queuesafe.payloads.live.failures import may_hold_jobs
from queuesafe.payloads.next_steps import why_waiting_cannot_help
from queuesafe.payloads.tally import AcceptedLosses, Job, Tally
from queuesafe.queues.workers import declared_workers
from queuesafe.terminal import write
from queuesafe.wording import counted, listed

_PROGRESS_EVERY = 2000
_LONGEST_PAUSE = 10


def read(inputs: Inputs, release: ReleaseJudge, accepted: list[str]) -> Tally:
    base, head, _ = release.program
    app, losses = release.app, AcceptedLosses(accepted)
    tally = Tally(app and app.environment, release.deployed, [*release.notes])
    with _progress() as show:
        for count, (origin, record) in enumerate(inputs.records(tally.notes), 1):
            payload, outcome = release.take(record)
            # A failed job's id stands bare, as Laravel's commands take it.
            is_bare = payload.id and record.place and record.place.state == "failed"
            id_ = payload.id or f"{record.unit} {record.number}"
            job = Job(record, payload, id_ if is_bare else origin + id_)
            tally.add(job, outcome, release.already_broken(record, payload.name, outcome.findings), losses)
            if count % _PROGRESS_EVERY == 0:
                show(f"{count:,} payloads read")
    tally.stores = inputs.stores
    if inputs.deployed and app:
        running = (base,) if release.deployed else (base, head)
        tally.unread = [
            each
            for each in inputs.deployed.unread
            if any(may_hold_jobs(each, app.connections, revision) for revision in running)
        ]
    has_queued_jobs = any(place.is_queued for place in tally.places)
    if tally.stores and has_queued_jobs and declared_workers(head) is None:
        tally.notes.append("This repository declares no worker, so see that each queue has one.")
    if losses.unused:
        tally.notes.append(
            f"No failing job answers to {listed([f'`{name}`' for name in losses.unused])}, of --accept-loss."
        )
    return tally


def read_until_safe(
    tally: Tally,
    open_inputs: Callable[[], Inputs],
    release: ReleaseJudge,
    accepted: list[str],
    deadline: float,
) -> Tally:
    """Returns the last reading. `tally` is the first."""
    pause = 0.5
    while tally.status:
        reason = why_waiting_cannot_help(tally, deadline)
        if reason or time.time() >= deadline:
            tally.notes.append(f"Waiting cannot help: {reason}." if reason else "The time of --wait is up.")
            break
        pause, left = min(pause * 2, _LONGEST_PAUSE), deadline - time.time()
        blocking = sum(tally.counts[v] for v in ("failing", "unverified", "encrypted", "unreadable"))
        with _progress() as show:
            show(f"Waiting for {counted(blocking, 'payload')}; {left // 60:.0f}m{left % 60 // 1:02.0f}s left")
            time.sleep(max(0, min(pause, left)))
            inputs = open_inputs()
        with closing(inputs):
            if inputs.app != release.app:
                raise CannotCheck("the deployed app changed during the wait; run it again.")
            tally = read(inputs, release, accepted)
    return tally


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """One line on a terminal, which is wiped at the end."""
    is_shown = False

    def show(text: str) -> None:
        nonlocal is_shown
        if is_shown := sys.stderr.isatty():
            write(f"\r{text}\x1b[K", sys.stderr)

    try:
        yield show
    finally:
        if is_shown:
            write("\r\x1b[K", sys.stderr)
