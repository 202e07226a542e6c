from collections.abc import Iterator

from queuesafe.finding import Finding
from queuesafe.judging.rule import ChangeRule, Checked
from queuesafe.queues.queue_edits import queue_edits


def check(checked: Checked) -> Iterator[Finding]:
    for program in checked.programs:
        if edits := queue_edits(program):
            from queuesafe.queues.unserved import never_taken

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
