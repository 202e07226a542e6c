"""`queuesafe fix`: writes the patches that are proved right, and those that the user accepts."""

import argparse
import sys
from collections.abc import Iterator

from queuesafe.commands.revision_flags import add_revision_flags, chosen_change
from queuesafe.errors import CannotCheck
from queuesafe.finding import Finding
from queuesafe.fix.draft import Draft
from queuesafe.fix.mend import mend_all
from queuesafe.fix.mendable import Identity
from queuesafe.fix.remedies import NO_REMEDY
from queuesafe.gate.judge import judge
from queuesafe.git.snapshot import WORK_TREE, compare
from queuesafe.php.model.source import decode
from queuesafe.report.ways_out import accept_name, accepting
from queuesafe.terminal import discard, paint, printable, write
from queuesafe.wording import counted, listed, nearest

_EXAMPLES = """\
It edits the work tree and stages nothing. It writes only what the source proves right, and asks
about the rest.

examples:
  queuesafe fix --diff                  show the edits, and write nothing
  queuesafe fix                         make them
  queuesafe fix --accept 'Report::$id'  also one that it asked about, if your answer is yes
  queuesafe fix --staged                only for what the hook has just stopped
  queuesafe fix --diff --head feature   for a commit; needs no work tree

exit status: 0 no finding is left to close the gate; 1 some are, as always after --diff; 2 could not check"""

_DIFF_STYLES = {"+": "green", "-": "red", "@": "blue"}
_ROLLOUT = "it concerns old workers, which takes two releases"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add_revision_flags(parser)
    parser.add_argument("--diff", action="store_true", help="print the edits as a patch, and write nothing")
    parser.add_argument(
        "--accept",
        action="append",
        default=[],
        metavar="NAME",
        help="also write the unproved patch for this class, Class::$member or queue; may be repeated",
    )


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
    accepted = {key for name in args.accept for key in _named(name, asked)}
    if not asked:
        write("Nothing to fix: no finding closes the gate.\n", log)
        return 0
    wanted = [
        key
        for key, finding in present.items()
        if key in asked and (finding.mendable or (finding.question and key in accepted))
    ]
    draft, failed = mend_all(start, wanted, lambda path: on_disk and start.line_end_on_disk(path))
    reasons = {key: why for (key, _), why in draft.proposals.items() if isinstance(why, str)} | failed
    if args.diff:
        _print_patch(draft.diff(draft.files))
    else:
        draft.save()
    left = {key: finding for key, finding in _blocking(draft).items() if key in asked or key not in present}
    # Each question is about the user's own edit, not about that edit with other patches on top.
    left |= {key: present[key] for key in left if key in present and present[key].question}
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


def _named(name: str, findings: dict[Identity, Finding]) -> list[Identity]:
    """A class by its short or full name, one of its members, or a queue."""

    def names(finding: Finding) -> set[str]:
        classes = finding.short_class, finding.class_name
        return {*classes, *map(finding.subject_as, classes), accept_name(finding)}

    found = [key for key, finding in findings.items() if name.lstrip("\\") in names(finding)]
    if not found:
        known = [accept_name(finding) for finding in findings.values() if finding.question]
        hint = nearest(name, known) if known else "`fix` has no question about this change."
        quotes = " Put the name in single quotes, or the shell drops its `$member`." * name.endswith("::")
        raise CannotCheck(f"`--accept {name}` names no finding that closes the gate; {hint}{quotes}")
    asking = sorted({key[1] for key in found if findings[key].question and key[2] != name})
    if asking[1:] and "\\" not in name:
        raise CannotCheck(f"`--accept {name}` could mean {listed(asking, at_most=3)}; give the full name.")
    return found


def _done(draft: Draft, is_preview: bool) -> Iterator[str]:
    for _, patch in draft.patches:
        paths = printable(listed(sorted(patch.files), at_most=3))
        yield f"{paint('would fix' if is_preview else 'fixed', 'green')} {paths}: {printable(patch.summary)}."
        yield from (f"  {paint('note:', 'yellow')} {printable(caveat)}" for caveat in patch.caveats)


def _not_done(
    left: dict[Identity, Finding], absent: list[Finding], reasons: dict[Identity, str]
) -> Iterator[str]:
    for key, finding in left.items():
        about = f"{finding.path}:{finding.line} ({finding.rule}, {finding.subject})"
        if key not in reasons and finding.question:
            yield f"{paint('to confirm', 'yellow')} {printable(f'{about}: {accepting(finding)}')}"
            continue
        reason = _ROLLOUT if finding.severity == "rollout" else reasons.get(key, NO_REMEDY)
        yield f"{paint('left alone', 'yellow')} {printable(f'{about}: {reason}.')}"
        yield f"  by hand: {printable(finding.remedy)}"
    for finding in absent:
        yield printable(
            f"{finding.subject} ({finding.rule}) is not a finding in the work tree, so needs no edit."
        )


def _outcome(draft: Draft, left: int, is_preview: bool) -> str:
    files = counted(len(draft.files), "file")
    done = f"`queuesafe fix` would edit {files}." if is_preview else f"Edited {files}; review and `git add`."
    rest = f" {counted(left, 'finding')} left, to mend or to document with `queuesafe plan`." if left else ""
    return (done if draft.files else "Nothing was changed.") + rest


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
