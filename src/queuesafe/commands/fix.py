"""`queuesafe fix`: applies the remedies that are known to work."""

import argparse
import sys
from collections.abc import Iterator

from queuesafe.commands.revision_flags import add_revision_flags, chosen_change
from queuesafe.finding import Finding
from queuesafe.fix.diff import unified
from queuesafe.fix.draft import Draft, Identity
from queuesafe.fix.mend import mend_all
from queuesafe.fix.remedies import NO_REMEDY
from queuesafe.fix.work_tree import line_end_on_disk, save
from queuesafe.gate.judge import judge
from queuesafe.git.snapshot import WORK_TREE, compare
from queuesafe.php.model.source import decode
from queuesafe.terminal import discard, paint, printable, write
from queuesafe.wording import counted, listed

_EXAMPLES = """\
It edits the work tree and stages nothing. It leaves alone what is documented or not clear, and says why.

examples:
  queuesafe fix --diff                  show the edits, and write nothing
  queuesafe fix                         make them
  queuesafe fix --staged                only for what the hook has just stopped
  queuesafe fix --diff --head feature   for a commit; needs no work tree

exit status: 0 no finding is left to close the gate; 1 some are, as always after --diff; 2 could not check"""

_DIFF_STYLES = {"+": "green", "-": "red", "@": "blue"}
_ROLLOUT = "it concerns old workers, which takes two releases"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add_revision_flags(parser)
    parser.add_argument("--diff", action="store_true", help="print the edits as a patch, and write nothing")


def run(args: argparse.Namespace) -> int:
    # With --diff, standard output holds the patch alone.
    log = sys.stderr if args.diff else sys.stdout
    change, settings = chosen_change(args)
    # Whatever was compared, the edits go on top of what the work tree holds, unstaged edits included.
    on_disk = not (args.diff and args.head is not None)
    is_same = not on_disk or change.head.revision == WORK_TREE
    start = Draft(change if is_same else compare(change.base.revision, WORK_TREE), settings)
    present = _blocking(start)
    asked = present if is_same else _blocking(Draft(change, settings))
    if not asked:
        write("Nothing to fix: no finding closes the gate.\n", log)
        return 0

    def guard(path: str) -> object:
        return on_disk and line_end_on_disk(path, start.original.head.read(path))

    wanted = [key for key, finding in present.items() if key in asked and finding.severity != "rollout"]
    draft, reasons = mend_all(start, wanted, guard)
    if args.diff:
        _print_patch(unified(draft, draft.files))
    else:
        save(draft)
    left = {key: finding for key, finding in _blocking(draft).items() if key in asked or key not in present}
    absent = [finding for key, finding in asked.items() if key not in present]
    lines = [
        *_done(draft, args.diff),
        *_not_done(left, absent, reasons),
        _outcome(draft, len(left), args.diff),
    ]
    write("\n".join(lines) + "\n", log)
    return 1 if left or args.diff else 0


def _blocking(draft: Draft) -> dict[Identity, Finding]:
    judgements = judge(draft.findings, draft.change, draft.settings).judgements
    return {j.finding.identity: j.finding for j in judgements if j.blocks}


def _done(draft: Draft, is_preview: bool) -> Iterator[str]:
    for _, patch in draft.patches:
        paths = printable(listed(sorted(patch.files), at_most=3))
        yield f"{paint('would fix' if is_preview else 'fixed', 'green')} {paths}: {printable(patch.summary)}."
        yield from (f"  {paint('note:', 'yellow')} {printable(caveat)}" for caveat in patch.caveats)


def _not_done(
    left: dict[Identity, Finding], absent: list[Finding], reasons: dict[Identity, str]
) -> Iterator[str]:
    for key, finding in left.items():
        reason = reasons.get(key, _ROLLOUT if finding.severity == "rollout" else NO_REMEDY)
        about = f"{finding.path}:{finding.line} ({finding.rule}, {finding.subject}): {reason}."
        yield f"{paint('left alone', 'yellow')} {printable(about)}"
        yield f"  by hand: {printable(finding.remedy)}"
    for finding in absent:
        yield printable(
            f"{finding.subject} ({finding.rule}) is not a finding in the work tree, so needs no edit."
        )


def _outcome(draft: Draft, left: int, is_preview: bool) -> str:
    files = counted(len(draft.files), "file")
    if not draft.files:
        done = "Nothing was changed."
    else:
        done = (
            f"`queuesafe fix` would edit {files}." if is_preview else f"Edited {files}; review and `git add`."
        )
    return (
        f"{done} {counted(left, 'finding')} left, to mend by hand or document with `queuesafe plan`."
        if left
        else done
    )


def _print_patch(patch: bytes) -> None:
    """A pipe gets the exact bytes, for `git apply`. A terminal gets no control characters."""
    if sys.stdout.isatty():
        for line in decode(patch).replace("\r\n", "\n").split("\n")[:-1]:
            shown, style = "\t".join(map(printable, line.split("\t"))), _DIFF_STYLES.get(line[:1])
            write(f"{paint(shown, style) if style else shown}\n")
        return
    try:
        sys.stdout.buffer.write(patch)
        sys.stdout.flush()
    except BrokenPipeError:
        discard(sys.stdout)
