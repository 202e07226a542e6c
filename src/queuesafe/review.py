"""The whole path from a change to its verdict."""

from typing import TYPE_CHECKING

from queuesafe.check.examine import examine
from queuesafe.fix.mendable import Proposals
from queuesafe.gate.verdict import Verdict
from queuesafe.git.snapshot import INDEX, Change
from queuesafe.settings import Settings
from queuesafe.settings_file import settings_in_force
from queuesafe.wording import counted

if TYPE_CHECKING:
    from queuesafe.history.window import Remote
    from queuesafe.php.model.library import Shared


def review(change: Change) -> Verdict:
    settings, notes = settings_in_force(change)
    verdict = review_under(settings, change)
    state = "committed or staged" if change.head.revision == INDEX else "changed"
    scope = f"{counted(len(change.paths), 'file')} {state} since {change.base.revision[:7]}"
    return verdict._replace(notes=notes + verdict.notes, scope=scope)


def review_under(
    settings: Settings, change: Change, remote: "Remote | None" = None, shared: "Shared | None" = None
) -> Verdict:
    proposals = Proposals(is_optional=True)
    findings, notes, _ = examine(change, settings, remote, shared, proposals.seen)
    if not findings:
        return Verdict((), notes)
    from queuesafe.gate.judge import judge

    verdict = judge(proposals.marked(findings, change), change, settings)
    return verdict._replace(notes=notes + verdict.notes)
