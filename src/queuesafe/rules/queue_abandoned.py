from collections.abc import Iterator

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.git.snapshot import Change
from queuesafe.judging.rule import ChangeRule, Checked
from queuesafe.queues.queue_edits import queue_edits


def check(checked: Checked) -> Iterator[Finding]:
    """A connection that `connection-removed` has named is not reported twice."""
    named = {
        (finding.member_kind, finding.member)
        for finding in checked.reported
        if finding.rule == "connection-removed"
    }
    for program in checked.programs:
        if _may_lose_a_worker(program):
            from queuesafe.queues.abandoned import abandoned

            found = abandoned(RULE.name, program, checked.change)
            yield from (finding for finding in found if (finding.member_kind, finding.member) not in named)


def dropped(program: Program, change: Change) -> list[list[str]]:
    """The names of each queue or connection that loses its workers, whether or not the base uses it."""
    if not _may_lose_a_worker(program):
        return []
    from queuesafe.queues.stranded_jobs import losses

    return [loss.names for loss in losses(program, change)]


def _may_lose_a_worker(program: Program) -> bool:
    edits = queue_edits(program)
    return bool(edits and (edits.may_move_workers or edits.may_rename))


RULE = ChangeRule(
    "queue-abandoned",
    "No worker reads a queue that holds jobs",
    """A job waits where it was sent. If no worker names that queue any more, or the workers move to another
connection, table or Redis prefix, it waits for ever, and nothing fails or is logged.

Workers are read from Horizon's production supervisors, vapor.yml, and `queue:work` commands in deployment
files and the scheduler. A queue that no job uses is free to drop.""",
    check,
)
