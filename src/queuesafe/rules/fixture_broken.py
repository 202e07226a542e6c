from collections.abc import Iterator, Sequence

from queuesafe.change.programs import Program
from queuesafe.change.scope import FIXTURE_SUFFIX
from queuesafe.finding import Finding
from queuesafe.judging.rule import ChangeRule
from queuesafe.real_payloads.fixture_file import from_bytes
from queuesafe.real_payloads.replay import Replay
from queuesafe.rules import fixture_changed


def check(program: Program, reported: Sequence[Finding]) -> Iterator[Finding]:
    """One for each cause that is not yet reported, however many fixtures it breaks."""
    codebase = program.head.codebase
    paths = sorted(p for p in codebase.snapshot.blobs if p.endswith(FIXTURE_SUFFIX) and not codebase.hides(p))
    gating = [finding for finding in reported if finding.severity != "rollout"]
    named = {(finding.class_name, finding.member) for finding in gating}
    edited = {finding.path for finding in fixture_changed.check(program, reported)}
    replay, causes = Replay(program), dict[tuple[str, str | None], Finding]()
    for path in (path for path in paths if path not in edited):
        fixture = from_bytes(codebase.snapshot.read(path) or b"", path)
        for found in replay.new_failures(fixture, path):
            key = found.class_name, found.member
            if key not in named:
                cause = causes.get(key) or _worded(found, path)
                causes[key] = cause._replace(affects=tuple(sorted({*cause.affects, fixture.class_name})))
    yield from causes.values()


def _worded(found: Finding, path: str) -> Finding:
    message = f"The frozen payload in {path} is no longer restored as it was. {found.message}"
    return found._replace(rule=RULE.name, message=message, path=found.path or path, line=found.line or 1)


RULE = ChangeRule(
    "fixture-broken",
    "A frozen payload is restored at the base, and no longer is",
    """The other rules compare two revisions, and so know only the format that the base writes. A fixture from
`queuesafe fixture` keeps an older one under test for as long as delayed and failed jobs may hold it. Each is
restored on paper at the base and at the head, by the same rules.

A cause that another finding already names is not reported twice.""",
    check,
)
