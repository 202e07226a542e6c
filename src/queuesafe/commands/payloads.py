"""`queuesafe payloads`: says which real stored payloads the new code cannot restore."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cache, partial

from queuesafe.change.opening import opened_app
from queuesafe.commands.revision_flags import add_revision_flags, named_change
from queuesafe.comparison import change_between
from queuesafe.errors import CannotCheck
from queuesafe.git.snapshot import INDEX, WORK_TREE, Change
from queuesafe.payloads import report
from queuesafe.payloads.decryption import app_keys
from queuesafe.payloads.envelope import open_record
from queuesafe.payloads.inputs import Inputs
from queuesafe.payloads.record import Record
from queuesafe.payloads.tally import Tally
from queuesafe.payloads.unread_queues import unread_queue
from queuesafe.queues.workers import declared_workers
from queuesafe.real_payloads.judge import Judge
from queuesafe.settings_file import settings_in_force
from queuesafe.terminal import write

_EXAMPLES = """\
It only reads, runs no PHP and prints no stored value. An export is JSON, CSV, or the output of
sqlite3, psql, mysql or redis-cli.

examples:
  queuesafe payloads --env-file .env.production    the app's Redis and database, with its APP_KEY
  queuesafe payloads --from redis://localhost:6379/0 --from sqlite:///database/database.sqlite
  queuesafe payloads --base v2.3.0 jobs.csv        an export; v2.3.0 is what runs in production

exit status: 0 all are restored; 1 some would fail; 2 some could not be read"""

_PROGRESS_EVERY = 2000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument("files", nargs="*", metavar="FILE", help="an export; - is standard input")
    parser.add_argument("--env-file", metavar="FILE", help="read the stores that a .env names, with its keys")
    parser.add_argument(
        "--from",
        dest="urls",
        action="append",
        default=[],
        metavar="URL",
        help="read redis://, rediss://, postgresql://, mysql:// or sqlite:///; may be repeated",
    )
    parser.add_argument("--allow-empty", action="store_true", help="let an export with nothing in it pass")
    add_revision_flags(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run(args: argparse.Namespace) -> int:
    try:
        tally = _judge_all(args)
    except ModuleNotFoundError as error:
        raise CannotCheck(
            f"reading a store or an encrypted job needs the Python module {error.name}; "
            'install the extra `live`, as with `pip install ".[live]"` in a clone of queuesafe.'
        ) from None
    write(report.as_json(tally) if args.format == "json" else report.as_text(tally))
    return tally.status


def _judge_all(args: argparse.Namespace) -> Tally:
    tally = Tally()
    with ExitStack() as stack:
        inputs = stack.enter_context(closing(Inputs(args.files, args.urls, args.env_file, args.allow_empty)))
        keys = app_keys(inputs.env)
        change = _change(args, tally.notes)
        program = stack.enter_context(opened_app(change, settings_in_force(change)[0]))
        inputs.find_stores(program)
        tally.unread_connections = inputs.unreadable
        judge, unread = Judge(program), cache(partial(unread_queue, program))
        for origin, record in _with_progress(inputs.records(tally.notes)):
            payload = open_record(record, judge.outliner, keys)
            outcome = judge.outcome(payload.parts)
            if place := record.place:
                tally.places[place] += 1
                if place.is_queued and (finding := unread(place.driver, place.queue)):
                    outcome = outcome._replace(findings=outcome.findings | {finding})
            tally.add(payload, origin + (payload.id or f"{record.unit} {record.number}"), outcome)
        tally.stores = list(dict.fromkeys(store.address.label for store in inputs.stores))
        if any(place.is_queued for place in tally.places) and declared_workers(program.head) is None:
            tally.notes.append("This repository declares no worker, so see that each queue has one.")
    return tally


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


def _with_progress(records: Iterator[tuple[str, Record]]) -> Iterator[tuple[str, Record]]:
    is_watched, count = sys.stderr.isatty(), 0
    try:
        for count, record in enumerate(records, 1):
            yield record
            if is_watched and count % _PROGRESS_EVERY == 0:
                write(f"\r{count:,} payloads read", sys.stderr)
    finally:
        if is_watched and count >= _PROGRESS_EVERY:
            write("\r\x1b[K", sys.stderr)
