from collections.abc import Iterator

from queuesafe.finding import Finding
from queuesafe.judging.findings import finding_of
from queuesafe.judging.rule import ChangeRule, Checked


def check(checked: Checked) -> Iterator[Finding]:
    for program in checked.programs:
        if any("migrations/" in path.lower() for path in program.paths):
            from queuesafe.judging.renamed_columns import lost_columns

            for problem, affects in lost_columns(program):
                yield finding_of(RULE.name, problem, affects)


RULE = ChangeRule(
    "column-renamed",
    "The worker reads a renamed column from a model that was stored whole",
    """Without SerializesModels, and in a plain event or a queued observer, a model is stored with its
attributes and is not fetched again. A migration does not reach those, so the new column is null.""",
    check,
)
