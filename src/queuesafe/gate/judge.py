"""Holds each finding against the paperwork that the same change adds."""

import os
from collections.abc import Iterator, Sequence

from queuesafe.finding import Finding
from queuesafe.gate.causes import grouped
from queuesafe.gate.changelog import Changelog
from queuesafe.gate.ignores import Ignores
from queuesafe.gate.markdown import decode
from queuesafe.gate.names import Names
from queuesafe.gate.places import is_changelog, is_markdown
from queuesafe.gate.plans import Plans
from queuesafe.gate.verdict import Judgement, Verdict
from queuesafe.git.checkout_form import stand_in
from queuesafe.git.snapshot import INDEX, Change, on_disk
from queuesafe.settings import Settings
from queuesafe.wording import listed


def judge(findings: Sequence[Finding], change: Change, settings: Settings) -> Verdict:
    quiet = {finding for finding in findings if finding.severity == "rollout" and not settings.rolling}
    gating = [finding for finding in findings if finding not in quiet]
    if not gating:
        return Verdict(tuple(Judgement(finding, gating=False) for finding in findings))
    names = Names(gating)
    changelog, plans = Changelog(change, settings, names), Plans(change, names)
    ignores = Ignores(change, gating, names)

    def judged(finding: Finding) -> Judgement:
        if finding in quiet:
            return Judgement(finding, gating=False)
        missing = changelog.missing_for(finding), plans.missing_for(finding)
        # Paperwork comes first: in a release, an earlier pull request's comment may name the same class.
        if any(missing) and (reason := ignores.reason_for(finding)):
            return Judgement(finding, gating=True, ignored=reason)
        return Judgement(finding, True, *missing, plan=plans.answers_for(finding))

    verdict = Verdict(tuple(map(judged, findings)))
    if verdict.passed:
        return verdict
    unseen = *_unreadable_paperwork(change, settings), *_unstaged_plans(change, settings)
    return verdict._replace(notes=(*ignores.notes(), *unseen))


def _unstaged_plans(change: Change, settings: Settings) -> Iterator[str]:
    """`git commit -a` leaves out the new file that `plan` drafts."""
    folder = on_disk(settings.plans) if change.head.revision == INDEX else ""
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        if is_markdown(path := f"{settings.plans}/{name}") and path not in change.head.blobs:
            yield f"`{path}` is not staged, so it does not count; `git add` it."


def _unreadable_paperwork(change: Change, settings: Settings) -> Iterator[str]:
    """Why a file that is there on disk may not count."""
    paths = (path for path in change.paths if is_markdown(path) or is_changelog(path, settings))
    for reason, files in grouped(paths, lambda path: _why_unreadable(change.head.read(path) or b"")).items():
        if reason:
            names = listed([f"`{path}`" for path in files], at_most=3)
            yield f"No entry or plan in {names} counts, since it is {reason}."


def _why_unreadable(content: bytes) -> str | None:
    return stand_in(content) or ("not plain text" if "\0" in decode(content[:8000]) else None)
