"""`queuesafe replay`: which past commits the gate would have stopped, and why."""

import argparse
import json
from collections.abc import Iterator, Sequence

from queuesafe.errors import CannotCheck
from queuesafe.gate.causes import causes
from queuesafe.git.revisions import commit
from queuesafe.git.run import work_tree_root
from queuesafe.git.snapshot import WORK_TREE
from queuesafe.replay import Replayed, commits_since, replay, timestamp
from queuesafe.report.json import finding_entry
from queuesafe.settings_file import settings_at
from queuesafe.terminal import paint, printable, status_line, write
from queuesafe.wording import counted

_EXAMPLES = """\
Each commit is compared with its first parent, so a merged branch counts as one. Today's settings apply.

examples:
  queuesafe replay --since "3 months"
  queuesafe replay --since 2026-01-01 --head origin/main --format json

exit status: 0 every commit was checked, whatever was found; 2 some were not"""

_BAR_WIDTH = 30
_MOST_CAUSES = 3


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument("--since", metavar="DATE", required=True, help='such as 2026-09-01, or "3 months"')
    parser.add_argument("--head", metavar="REV", help="the branch to replay (default: this one)")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run(args: argparse.Namespace) -> int:
    tip = commit("HEAD" if args.head is None else args.head)
    # From the work tree, so that a team can try settings on its history before it commits them.
    settings = settings_at(WORK_TREE if args.head is None and work_tree_root() else tip)
    commits = commits_since(timestamp(args.since), tip)
    done: list[Replayed] = []
    with status_line() as show:
        show(_bar(done, len(commits)))
        for replayed in replay(commits, settings):
            done.append(replayed)
            show(_bar(done, len(commits)))
    done.reverse()
    write(_as_json(done) if args.format == "json" else "\n".join(_as_text(done, args.since)) + "\n")
    if unchecked := [each for each in done if each.error]:
        raise CannotCheck(f"{counted(len(unchecked), 'commit')} could not be checked; the report says why.")
    return 0


def _stopped(done: Sequence[Replayed]) -> list[Replayed]:
    return [each for each in done if each.verdict and not each.verdict.passed]


def _bar(done: Sequence[Replayed], total: int) -> str:
    filled = "#" * (_BAR_WIDTH * len(done) // max(total, 1))
    return f"[{filled:.<{_BAR_WIDTH}}] {len(done)}/{total} commits, {len(_stopped(done))} stopped"


def _as_text(done: Sequence[Replayed], since: str) -> Iterator[str]:
    for each in done:
        if reasons := [*_reasons(each)]:
            name, _, date, subject = each.commit
            yield f"{paint(name[:10], 'yellow')} {date} {paint(printable(subject), 'bold')}"
            yield from (f"  {printable(reason)}" for reason in reasons)
            yield ""
    stopped, checked = _stopped(done), sum(each.error is None for each in done)
    if not done:
        yield f"This branch has no commit in that time (--since {printable(since)})."
    else:
        yield f"The gate would have stopped {len(stopped) or 'none'} of {counted(checked, 'commit')}."
    if stopped:
        name, parent, *_ = stopped[0].commit
        yield paint(f"To see one in full: queuesafe check --base {parent[:10]} --head {name[:10]}", "dim")


def _reasons(replayed: Replayed) -> Iterator[str]:
    if replayed.verdict is None:
        yield f"not checked: {replayed.error}"
        return
    found = causes(judgement.finding for judgement in replayed.verdict.judgements if judgement.blocks)
    for cause in found[:_MOST_CAUSES]:
        first = cause.first
        yield f"{first.path}:{first.line}  {first.severity}  {first.heading}"
        yield f"  {cause.summary}"
    if rest := found[_MOST_CAUSES:]:
        yield f"and {sum(len(cause.findings) for cause in rest)} more"


def _as_json(done: Sequence[Replayed]) -> str:
    """Keys may be added, but none is removed or renamed."""
    commits = [
        {
            "commit": each.commit.id,
            "parent": each.commit.parent,
            "date": each.commit.date,
            "subject": each.commit.subject,
            "php_files": each.php_files,
            "seconds": round(each.seconds, 3),
            "passed": each.verdict.passed if each.verdict else None,
            "findings": [*map(finding_entry, each.verdict.judgements)] if each.verdict else [],
            "notes": each.verdict.notes if each.verdict else [],
            "error": each.error,
        }
        for each in done
    ]
    return json.dumps({"commits": commits, "stopped": len(_stopped(done))}, indent=2) + "\n"
