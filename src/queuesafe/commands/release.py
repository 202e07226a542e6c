"""`queuesafe release`: one checklist for deploying all that was merged since the last deploy."""

import argparse

from queuesafe.gate.release import release_of
from queuesafe.git.revisions import commit
from queuesafe.git.snapshot import compare
from queuesafe.report.checklist import FORMATS
from queuesafe.settings_file import settings_at
from queuesafe.terminal import write

_EXAMPLES = """\
It exits 0 once the checklist is printed. `queuesafe payloads` says when it is safe to go ahead.

examples:
  queuesafe release --base v2.3.0                     from that release to the last commit
  queuesafe release --base v2.3.0 --head v2.4.0 --format markdown
  queuesafe release --base v2.4.0 --head v2.3.0       for a rollback"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument("--base", metavar="REV", required=True, help="the commit that is deployed now")
    parser.add_argument("--head", metavar="REV", default="HEAD", help="the one to deploy (default: HEAD)")
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")


def run(args: argparse.Namespace) -> int:
    # Not from the merge base: a hotfix that was never merged back has queued jobs too.
    change = compare(commit(args.base), commit(args.head))
    # All of it is merged, so the newest settings apply.
    release = release_of(change, settings_at(change.head.revision))
    write(FORMATS[args.format](release))
    return 0
