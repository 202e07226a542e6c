from collections.abc import Iterator, Sequence

from queuesafe.change.programs import Program
from queuesafe.change.scope import FIXTURE_SUFFIX
from queuesafe.finding import Finding
from queuesafe.judging.rule import ChangeRule
from queuesafe.php.model.source import short
from queuesafe.real_payloads.fixture_file import read_if_valid


def check(program: Program, reported: Sequence[Finding]) -> Iterator[Finding]:
    """A payload may move to another fixture, and its file may be laid out anew."""
    change = program.change
    paths = [path for path in change.paths if path.endswith(FIXTURE_SUFFIX)]
    now = filter(None, (read_if_valid(change.head.read(path)) for path in paths))
    kept = {payload for fixture in now for payload in fixture.payloads.values()}
    for path in paths:
        old = read_if_valid(change.base.read(path))
        if old and not kept.issuperset(old.payloads.values()):
            is_gone = path not in change.head.blobs
            yield Finding(
                RULE.name,
                "unverified",
                old.class_name,
                None,
                (old.class_name,),
                path,
                1,
                f"A frozen payload of {short(old.class_name)} was {'deleted' if is_gone else 'edited'}, "
                "so nothing shows that jobs in its format are still restored.",
                "restore the file, and freeze a new format beside it with `queuesafe fixture`",
                at_base=is_gone,
            )


RULE = ChangeRule(
    "fixture-changed",
    "A frozen payload was edited or deleted",
    """A fixture stands for jobs that are already queued, and those cannot be edited. One that new code has
regenerated proves only that the code reads what it writes.

Moving a fixture, or laying its JSON out anew, is no finding. Deleting it is the last step of retiring a
format, and the plan says how you know that no such payload is left.""",
    check,
)
