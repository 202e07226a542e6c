"""From a change to its findings. Cheap to import: the parser loads only if PHP changed."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from queuesafe.analysis.opening import opened
from queuesafe.finding import Finding
from queuesafe.git.snapshot import Change
from queuesafe.scope import FIXTURE_SUFFIX
from queuesafe.settings import Settings

if TYPE_CHECKING:
    from queuesafe.php.codebase import File
    from queuesafe.rules.common.findings import Case

    Parsed = dict[tuple[str, str], File]


def find_findings(
    change: Change,
    settings: Settings,
    parsed: "Parsed | None" = None,
    seen: "Callable[[Case], Case]" = lambda case: case,
) -> list[Finding]:
    """`parsed` carries files from one run to the next, and `seen` is shown each case behind a finding."""
    with opened(change, settings) as programs:
        if not programs and not any(path.endswith(FIXTURE_SUFFIX) for path in change.paths):
            return []
        from queuesafe.rules.common.compare import cases, change_findings
        from queuesafe.rules.common.findings import merge
        from queuesafe.rules.common.rule import Checked

        found: list[Finding] = []
        for program in programs:
            if parsed is not None:
                program.head.codebase.library.parsed = parsed
            found += merge(map(seen, cases(program)))
        found = change_findings(Checked(change, settings, programs, found))
    return sorted(
        found, key=lambda f: (f.severity == "rollout", f.path, f.line, f.class_name, f.member or "")
    )
