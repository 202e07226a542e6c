from collections.abc import Iterator

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.judging.findings import finding_of
from queuesafe.judging.rule import ChangeRule, Checked
from queuesafe.laravel.framework.revision import Revision


def check(checked: Checked) -> Iterator[Finding]:
    for program in checked.programs:
        if any(path.endswith("config/database.php") for path in program.paths):
            yield from _of_lost_connections(checked, program)


def _of_lost_connections(checked: Checked, program: Program) -> list[Finding]:
    from queuesafe.history.stored_names import for_each_writer
    from queuesafe.judging.database_connections import lost_connections, stored_with

    lost = lost_connections(program.base, program.head)

    def judge(writer: Revision) -> Iterator[Finding]:
        return (
            finding_of(RULE.name, *found)
            for name in lost
            for found in stored_with(writer, program.head, name)
        )

    return for_each_writer(checked.change, program, judge, lost) if lost else []


RULE = ChangeRule(
    "model-connection-removed",
    "A stored model names a database connection that is gone",
    """A model is stored with the name of the connection that it was read from, even if that is the default
one. The worker fetches it through that name, whatever the model's `$connection` says now.""",
    check,
)
