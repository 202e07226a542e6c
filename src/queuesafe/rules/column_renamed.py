from collections.abc import Iterator

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.judging.findings import finding_of
from queuesafe.judging.rule import ChangeRule, Checked
from queuesafe.laravel.framework.revision import Revision


def check(checked: Checked) -> Iterator[Finding]:
    for program in checked.programs:
        if any("migrations/" in path.lower() for path in program.paths):
            yield from _of_migrations(checked, program)


def _of_migrations(checked: Checked, program: Program) -> list[Finding]:
    from queuesafe.history.stored_names import for_each_writer
    from queuesafe.judging.renamed_columns import lost_columns
    from queuesafe.laravel.framework.migrations import renames

    renamed = [*renames(program.base, program.head, program.code_paths)]

    def judge(writer: Revision) -> Iterator[Finding]:
        return (finding_of(RULE.name, *each) for each in lost_columns(program._replace(base=writer), renamed))

    return for_each_writer(checked.change, program, judge, ()) if renamed else []


RULE = ChangeRule(
    "column-renamed",
    "The worker reads a renamed column from a model that was stored whole",
    """Without SerializesModels, and in a plain event or a queued observer, a model is stored with its
attributes and is not fetched again. A migration does not reach those, so the new column is null.""",
    check,
)
