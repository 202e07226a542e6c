"""`queuesafe check`: the verdict on a change."""

import argparse
import os
import sys

from queuesafe.commands.revision_flags import add_revision_flags, chosen_change, named_change
from queuesafe.errors import CannotCheck
from queuesafe.gate.verdict import Verdict
from queuesafe.hook import review_as_hook, review_push
from queuesafe.report import FORMATS, render
from queuesafe.review import review
from queuesafe.terminal import write

_EXAMPLES = """\
examples:
  queuesafe check                               the work tree, since it left the default branch
  queuesafe check --staged                      the next commit: what the hook runs
  queuesafe check --base main --head feature    a pull request; needs no work tree
  queuesafe check --base v2.3.0 --format json   everything since a release, for a script

exit status: 0 nothing to do, or all documented; 1 the gate is closed; 2 could not check"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add_revision_flags(parser)
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    parser.add_argument(
        "--all", action="store_true", help="in text, show every finding instead of one a cause"
    )
    parser.add_argument(
        "--pre-push", action="store_true", help="check the branches that git names on standard input"
    )


def run(args: argparse.Namespace) -> int:
    verdict = _verdict(args)
    is_quiet_hook = (args.staged or args.pre_push) and args.format == "text" and not args.all
    if not (is_quiet_hook and verdict.passed and not verdict.notes):
        write(_rendered(args, verdict))
    return 0 if verdict.passed else 1


def _rendered(args: argparse.Namespace, verdict: Verdict) -> str:
    if args.format == "text":
        from queuesafe.report import text

        return text.render(verdict, everything=args.all)
    if args.format != "markdown" or verdict.passed or args.staged or args.pre_push:
        return render(args.format, verdict)
    from queuesafe.fix import preview
    from queuesafe.gate.circumstances import circumstances
    from queuesafe.report import markdown

    blocking = [judgement.finding for judgement in verdict.judgements if judgement.blocks]
    change, settings = chosen_change(args)
    diffs, known = preview(change, settings, blocking), circumstances(blocking, change, settings)
    return markdown.render(verdict, diffs=diffs, known=known)


def _verdict(args: argparse.Namespace) -> Verdict:
    if args.pre_push:
        if args.staged or args.head is not None or sys.stdin.isatty():
            raise CannotCheck("--pre-push is for git's pre-push hook; by hand, use --head BRANCH instead.")
        return review_push(map(os.fsdecode, sys.stdin.buffer), args.base)
    return review_as_hook(args.base) if args.staged else review(named_change(args))
