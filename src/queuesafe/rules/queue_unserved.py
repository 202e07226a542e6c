from collections.abc import Iterator, Sequence

from queuesafe.change.programs import Program
from queuesafe.finding import Finding, MemberKind
from queuesafe.judging.queue_findings import in_doubt, queue_finding
from queuesafe.judging.rule import ChangeRule
from queuesafe.laravel.framework.configuration import Spot
from queuesafe.queues.connections import default_connection
from queuesafe.queues.file_senders import Sender
from queuesafe.queues.queue_edits import queue_edits
from queuesafe.queues.stranded_jobs import newly_stranded, reads_nothing_in, sides, sign_of_other_workers


def check(program: Program, reported: Sequence[Finding]) -> Iterator[Finding]:
    if edits := queue_edits(program):
        found = (_finding(program, senders) for senders in newly_stranded(program, edits))
        # A job is found once for each store that the default connection may be.
        yield from {(each.identity, each.affects): each for each in found}.values()


def _finding(program: Program, senders: list[Sender]) -> Finding:
    to, workers = senders[0].target, sides(program).after or []
    is_whole = reads_nothing_in(to.connection, workers)
    kind: MemberKind = "connection" if is_whole else "queue"
    member = (to.connection.name if is_whole else to.queue.text) or ""
    files = ", ".join(sorted({worker.at.path for worker in workers}))
    verb = "fail over" if to.is_fallback else "go"
    fate = f"will {verb} to the `{member}` {kind}, which no production worker in {files} reads"
    remedy = f"have a production worker read `{member}`, in this release or an earlier one"
    other = next((w.connection.name for w in workers if w.queue.text == member), None)
    if other and to.connection.name and not is_whole:
        fate += f" on the `{to.connection.name}` connection"
        remedy = f"send them to the `{other}` connection, where that queue is read"
    finding = queue_finding(
        RULE.name, senders, kind, member, program.head, _place(program, senders, is_whole), f"{fate}."
    )._replace(remedy=remedy)
    if sign := sign_of_other_workers(program):
        message = f"{finding.message} {sign}, so others may run elsewhere."
        return finding._replace(severity="unverified", message=message)
    if is_whole:
        return in_doubt(
            finding, sorted({name for w in workers for name in to.connection.doubts(w.connection)})
        )
    own_lists = (w.queue for w in workers if w.queue.at and w.queue.at.path == w.at.path)
    return in_doubt(finding, sorted({name for queue in (to.queue, *own_lists) for name in queue.variables}))


def _place(program: Program, senders: list[Sender], is_whole: bool) -> Spot:
    """Where the name is given, else at the job, else at the workers: first of all in a changed file."""
    default = default_connection(program.head).at
    own = [sender for sender in senders if sender.class_name == senders[0].class_name]
    names = (s.target.named_connection.at or default if is_whole else s.target.queue.at for s in own)
    spots = [*sorted(filter(None, names)), *(s.at for s in own), *(w.at for w in sides(program).after or ())]
    return next((spot for spot in spots if spot.path in program.paths), spots[0])


RULE = ChangeRule(
    "queue-unserved",
    "A job is sent to a queue that no worker reads",
    """A worker reads only the queues that it is given, and `queue:work` without `--queue` reads one. Laravel
accepts a job for any other name, and it waits there for ever.

This is reported only where the repository declares its production workers. Beside `queue:work` commands
there may be others on a platform. So there it stays quiet about a queue that the code already dispatches to,
and if none of them reads that one, a new queue is only `unverified`.""",
    check,
)
