from collections.abc import Iterator

from queuesafe.finding import Finding
from queuesafe.judging.rule import ChangeRule, Checked


def check(checked: Checked) -> Iterator[Finding]:
    for program in checked.programs:
        if any(path.endswith("config/database.php") for path in program.paths):
            from queuesafe.judging.database_connections import lost_connections
            from queuesafe.judging.named import finding

            for problem, affects in lost_connections(program.base, program.head):
                yield finding(RULE.name, problem, affects)


RULE = ChangeRule(
    "model-connection-removed",
    "A stored model names a database connection that is gone",
    """A model is stored with the name of the connection that it was read from, even if that is the default
one. The worker fetches it through that name, whatever the model's `$connection` says now.""",
    check,
)
