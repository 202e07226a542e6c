from collections.abc import Iterator

from queuesafe.analysis.queue_edits import queue_edits
from queuesafe.finding import Finding
from queuesafe.rules.common.rule import ChangeRule, Checked


def check(checked: Checked) -> Iterator[Finding]:
    for program in checked.programs:
        if edits := queue_edits(program):
            from queuesafe.rules.queues.unserved import never_taken

            yield from never_taken(RULE.name, program, edits)


RULE = ChangeRule(
    "queue-unserved",
    "A job is sent to a queue that no worker reads",
    """A worker reads only the queues that it is given, and `queue:work` without `--queue` reads one. Laravel
accepts a job for any other name, and it waits there for ever.

This is reported only where the repository declares its production workers, and its jobs show no sign of
other workers elsewhere.""",
    check,
)
