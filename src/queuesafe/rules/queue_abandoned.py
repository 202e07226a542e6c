from collections.abc import Iterator

from queuesafe.analysis.queue_edits import queue_edits
from queuesafe.finding import Finding
from queuesafe.rules.common.rule import ChangeRule, Checked


def check(checked: Checked) -> Iterator[Finding]:
    """A connection that `connection-removed` has named is not reported twice."""
    named = {
        (finding.member_kind, finding.member)
        for finding in checked.reported
        if finding.rule == "connection-removed"
    }
    for program in checked.programs:
        if (edits := queue_edits(program)) and edits.is_wide:
            from queuesafe.rules.common.queues import abandoned

            found = abandoned(RULE.name, program, checked.change)
            yield from (finding for finding in found if (finding.member_kind, finding.member) not in named)


RULE = ChangeRule(
    "queue-abandoned",
    "No worker reads a queue that holds jobs",
    """A job waits where it was sent. If no worker names that queue any more, or the workers move to another
connection, table or Redis prefix, it waits for ever, and nothing fails or is logged.

Workers are read from Horizon's production supervisors, vapor.yml, and `queue:work` commands in deployment
files and the scheduler. A queue that no job uses is free to drop.""",
    check,
)
