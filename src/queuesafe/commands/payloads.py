"""`queuesafe payloads`: says which real stored payloads the new code cannot restore."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from typing import TextIO

from queuesafe.analysis.opening import opened
from queuesafe.commands.revision_flags import add_revision_flags, named_change
from queuesafe.comparison import change_between
from queuesafe.errors import CannotCheck
from queuesafe.git.run import current_folder
from queuesafe.git.snapshot import INDEX, WORK_TREE, Change
from queuesafe.payloads import report
from queuesafe.payloads.envelope import open_record
from queuesafe.payloads.exports import Record, records
from queuesafe.payloads.tally import Tally
from queuesafe.php.codebase import Codebase
from queuesafe.rules.real_payloads.judge import Judge
from queuesafe.settings_file import settings_in_force
from queuesafe.terminal import write
from queuesafe.wording import listed

_EXAMPLES = """\
It reads JSON lines, a JSON or CSV export of `jobs` or `failed_jobs`, the output of sqlite3, psql,
mysql and redis-cli, and bare serialized strings. It runs no PHP and prints no stored value.

examples:
  queuesafe payloads jobs.csv failed_jobs.csv
  redis-cli lrange queues:default 0 -1 | queuesafe payloads -
  queuesafe payloads --base v2.3.0 jobs.json    v2.3.0 is what runs in production

exit status: 0 all are restored; 1 some would fail; 2 some are encrypted or unreadable"""

_PROGRESS_EVERY = 2000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument("files", nargs="+", metavar="FILE", help="an export; - is standard input")
    parser.add_argument("--allow-empty", action="store_true", help="let an export with nothing in it pass")
    add_revision_flags(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run(args: argparse.Namespace) -> int:
    tally = Tally()
    with ExitStack() as stack:
        streams = {name: stack.enter_context(_open(name)) for name in dict.fromkeys(args.files)}
        change = _change(args, tally.notes)
        [program] = stack.enter_context(opened(change, settings_in_force(change)[0], current_folder()))
        _require_one_app(program.head.codebase)
        judge = Judge(program)
        for name, record in _with_progress(streams, tally.notes, args.allow_empty):
            payload = open_record(record, judge.outliner)
            id_ = payload.id or f"{record.unit} {record.number}"
            tally.add(payload, f"{name}:{id_}" if len(streams) > 1 else id_, judge.outcome(payload.parts))
    write(report.as_json(tally) if args.format == "json" else report.as_text(tally))
    return tally.status


def _require_one_app(codebase: Codebase) -> None:
    if not codebase.library.search.paths:
        raise CannotCheck("this repository has no PHP; run it in that of the app that works the queue.")
    visible = (package for package in codebase.packages if not codebase.hides(f"{package.root}/"))
    apps = {tuple(folders): p.root or "." for p in visible if (folders := p.autoload.prefixes.get("App\\"))}
    if len(apps) > 1:
        raise CannotCheck(
            f"{listed(sorted(apps.values()), 3)} are separate apps; run it in the folder of one."
        )


def _open(name: str) -> TextIO:
    if name == "-" and sys.stdin.isatty():
        raise CannotCheck("`-` stands for standard input; pipe an export into the command, or name a file.")
    file = sys.stdin.fileno() if name == "-" else name
    return open(file, encoding="utf-8-sig", errors="surrogateescape", newline="", closefd=name != "-")


def _change(args: argparse.Namespace, notes: list[str]) -> Change:
    """The base only adds to what payloads show, so a deploy's shallow clone can do without it."""
    try:
        return named_change(args)
    except CannotCheck:
        if args.base is not None:
            raise
    head = args.head or (INDEX if args.staged else WORK_TREE)
    change = change_between(args.head or "HEAD", head)
    notes.append("No base was found, so a changed default cannot be seen; name the deployed one with --base.")
    return change


def _with_progress(
    streams: dict[str, TextIO], notes: list[str], allow_empty: bool
) -> Iterator[tuple[str, Record]]:
    is_watched, count = sys.stderr.isatty(), 0
    try:
        for name, stream in streams.items():
            before, label = count, "standard input" if name == "-" else name
            for record in records(stream, label, allow_empty):
                yield name, record
                count += 1
                if is_watched and count % _PROGRESS_EVERY == 0:
                    write(f"\r{count:,} payloads read", sys.stderr)
            if count == before and len(streams) > 1:
                notes.append(f"There is no payload in {label}.")
    finally:
        if is_watched and count >= _PROGRESS_EVERY:
            write("\r\x1b[K", sys.stderr)
