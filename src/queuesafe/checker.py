"""From a change to its findings. Cheap to import: the parser loads only if PHP changed."""

from queuesafe.finding import Finding
from queuesafe.git.snapshot import Change
from queuesafe.settings import Settings


def find_findings(change: Change, settings: Settings) -> list[Finding]:
    from queuesafe.rules.compare import compare_revisions

    return compare_revisions(change, settings)
