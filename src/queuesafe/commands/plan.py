"""`queuesafe plan`: starts the paperwork that the gate asks for."""

import argparse
from collections.abc import Iterator, Sequence

from queuesafe.check.examine import find_findings
from queuesafe.commands.revision_flags import add_revision_flags, chosen_change
from queuesafe.files import write_files
from queuesafe.finding import Finding
from queuesafe.gate.changelog import Changelog
from queuesafe.gate.circumstances import circumstances
from queuesafe.gate.judge import judge
from queuesafe.gate.names import Names
from queuesafe.gate.paperwork import Paperwork, file_name
from queuesafe.gate.plans import Plans
from queuesafe.git.checkout import is_outside_sparse_checkout
from queuesafe.git.links import links
from queuesafe.git.run import FATAL, ask
from queuesafe.git.snapshot import WORK_TREE, Change, compare, on_disk
from queuesafe.report.drafts import changelog_line, plan_draft
from queuesafe.settings import Settings
from queuesafe.terminal import printable, write
from queuesafe.wording import listed

_EXAMPLES = """\
It adds only what is missing and never removes text, so it is safe to run again.
The gate opens once the draft's four questions are answered.

examples:
  queuesafe plan                 for what this branch changes
  queuesafe plan --staged        for what the hook has just stopped
  queuesafe plan --base v2.3.0   for everything since a release"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add_revision_flags(parser)


def run(args: argparse.Namespace) -> int:
    change, settings = chosen_change(args)
    judgements = judge(find_findings(change, settings), change, settings).judgements
    blocking = [judgement.finding for judgement in judgements if judgement.blocks]
    if not blocking:
        write("Nothing to write: no finding needs paperwork.\n")
        return 0
    names = Names(judgement.finding for judgement in judgements if judgement.gating)
    for step in _write_missing(blocking, names, change, settings):
        write(f"{printable(step)}\n")
    return 0


def _write_missing(
    findings: Sequence[Finding], names: Names, change: Change, settings: Settings
) -> Iterator[str]:
    # Whatever was compared, earlier runs left their text in the work tree.
    saved = compare(change.base.revision, WORK_TREE)
    changelog, plans = Changelog(saved, settings, names), Plans(saved, names)
    paperwork, done = Paperwork(settings), []
    if unlogged := [finding for finding in findings if changelog.missing_for(finding)]:
        entry = changelog_line(unlogged)
        if not changelog.new_part(entry):
            entry = f"{entry.removesuffix('.')} (changed again since {saved.base.revision[:7]})."
        paths = [*saved.head.blobs, *links(WORK_TREE)]
        done.append(f"Added a changelog entry to {paperwork.add_entry(entry, file_name(unlogged), paths)}")
    drafts = [plans.plan_for(finding) for finding in findings]
    unfinished = {draft.path for draft in drafts if draft and draft.unanswered}
    if unplanned := [finding for finding, draft in zip(findings, drafts, strict=True) if draft is None]:
        text = plan_draft(unplanned, circumstances(unplanned, change, settings))
        unfinished.add(path := paperwork.add_draft(text, file_name(unplanned)))
        done.append(f"Drafted a migration plan in {path}")
    write_files(paperwork.files)
    yield from done
    yield from filter(None, map(_how_to_add, paperwork.files))
    if unfinished:
        yield f"Next: answer the questions in {listed(sorted(unfinished))}, then `git add` it all."
    else:
        yield from _last_step(findings, saved, settings)


def _how_to_add(path: str) -> str | None:
    if ask("check-ignore", "--quiet", "--", on_disk(path), no=FATAL) is not None:
        return f"git ignores {path}, so it counts only after `git add --force`."
    if is_outside_sparse_checkout(path):
        return f"{path} is outside the sparse checkout, so add it with `git add --sparse`."
    return None


def _last_step(findings: Sequence[Finding], saved: Change, settings: Settings) -> Iterator[str]:
    """Only the gate can say that the paperwork is complete."""
    verdict = judge(findings, compare(saved.base.revision, WORK_TREE), settings)
    missing = dict.fromkeys(part for judgement in verdict.judgements for part in judgement.missing)
    yield from (f"The gate does not yet see {part}." for part in missing)
    if not missing:
        yield "The paperwork is complete in the work tree; `git add` and commit it."
