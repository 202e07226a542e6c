from collections.abc import Iterator

from queuesafe.finding import Finding
from queuesafe.judging.rule import ChangeRule, Checked


def check(checked: Checked) -> Iterator[Finding]:
    for program in checked.programs:
        if any(path.endswith("config/queue.php") for path in program.paths):
            from queuesafe.queues.unconfigured import unconfigured

            yield from unconfigured(RULE.name, program)


RULE = ChangeRule(
    "connection-removed",
    "A waiting chain names a connection that is gone",
    """The later jobs of a chain wait inside the payload of the first, each with the name of its connection.
If config/queue.php no longer has that name, the job before it throws once its own work is done, and the
rest of the chain never runs. It makes no difference that another name leads to the same store.""",
    check,
)
