"""Puts into words a job that is sent where no worker reads."""

from collections.abc import Iterator

from queuesafe.change.programs import Program
from queuesafe.finding import Finding, MemberKind
from queuesafe.queues.connections import default_connection
from queuesafe.queues.findings import WAITS, jobs, queue_finding
from queuesafe.queues.queue_edits import QueueEdits
from queuesafe.queues.stranded_jobs import (
    served_after,
)
from queuesafe.queues.unserved_jobs import unserved


def never_taken(rule: str, program: Program, edits: QueueEdits) -> Iterator[Finding]:
    for senders in unserved(program, edits):
        to = senders[0].destination
        workers = served_after(program) or []
        is_whole = all(to.connection.difference(worker.connection) for worker in workers)
        kind: MemberKind = "connection" if is_whole else "queue"
        member = (to.connection.name if is_whole else to.queue.text) or ""
        named = to.named_connection.at or default_connection(program.head).at if is_whole else to.queue.at
        files = ", ".join(sorted({worker.at.path for worker in workers}))
        own_lists = (w.queue for w in workers if w.queue.at and w.queue.at.path == w.at.path)
        listed = sorted({name for queue in (to.queue, *own_lists) for name in queue.variables})
        doubt = f" Production may set {', '.join(listed)} otherwise." if listed and not is_whole else ""
        yield queue_finding(rule, senders, kind, member, program.head, named or senders[0].at)._replace(
            severity="unverified" if doubt else "breaking",
            message=f"{jobs(senders)} will go to the `{member}` {kind}, "
            f"which no worker in {files} reads.{doubt}",
            worker=WAITS,
            remedy=f"have a production worker read `{member}`, in this release or an earlier one",
        )
