"""`queuesafe payloads`: says which real stored payloads the new code cannot restore."""

import argparse
import re
import time
from contextlib import closing
from functools import partial

from queuesafe.change.opening import opened_app
from queuesafe.commands.revision_flags import add_revision_flags
from queuesafe.errors import CannotCheck
from queuesafe.git.snapshot import INDEX, WORK_TREE
from queuesafe.payloads.base import release_to_judge
from queuesafe.payloads.inputs import Inputs
from queuesafe.payloads.json_report import as_json
from queuesafe.payloads.judging import ReleaseJudge
from queuesafe.payloads.reading import read, read_until_safe
from queuesafe.payloads.tally import Tally
from queuesafe.payloads.text_report import as_text
from queuesafe.settings_file import settings_in_force
from queuesafe.terminal import write

_EXAMPLES = """\
It only reads, and prints no stored value. Here --base is the deployed revision itself. Its default is
the server's commit, else the newest `released` one, else the default branch.

examples:
  queuesafe payloads --via 'ssh shop "cd current && php"' --wait 10m
  queuesafe payloads --via 'docker exec -i app php' --base v2.3.0
  queuesafe payloads --from redis://localhost:6379/0 --from sqlite:///database/database.sqlite
  queuesafe payloads jobs.csv

exit status: 0 safe to deploy; 1 this code would break some; 2 some could not be read"""

_UNITS = {"s": 1, "m": 60, "h": 3600}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument("files", nargs="*", metavar="FILE", help="an export; - is standard input")
    parser.add_argument(
        "--via",
        metavar="COMMAND",
        action="append",
        help="ask the deployed app; COMMAND starts `php` in its folder",
    )
    parser.add_argument(
        "--from",
        dest="urls",
        action="append",
        default=[],
        metavar="URL",
        help="read redis://, rediss://, postgresql://, mysql:// or sqlite:///; may be repeated",
    )
    parser.add_argument(
        "--wait", type=_seconds, metavar="TIME", help="ask again until it is safe, for 90s, 10m or 1h"
    )
    parser.add_argument(
        "--accept-loss",
        action="append",
        default=[],
        metavar="NAME",
        help="let the jobs of this class, or the job with this id, fail; may be repeated",
    )
    parser.add_argument("--allow-empty", action="store_true", help="let an export with nothing in it pass")
    add_revision_flags(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def _seconds(text: str) -> int:
    if not re.fullmatch(r"(?:[0-9]{1,6}[smh])+", text):
        raise argparse.ArgumentTypeError("give a time such as 90s, 10m or 1h")
    return sum(int(number) * _UNITS[unit] for number, unit in re.findall(r"(\d+)(.)", text))


def run(args: argparse.Namespace) -> int:
    if args.via and args.via[1:]:
        raise CannotCheck("--via asks one app; run the command once for each.")
    if args.wait is not None and args.files:
        raise CannotCheck("an export never changes, so --wait needs --via or --from.")
    try:
        tally = _ask(args)
    except ModuleNotFoundError as error:
        raise CannotCheck(
            f"reading a store or an encrypted job needs the Python module {error.name}; use --via, or "
            'install the extra `live`, as with `pip install ".[live]"` in a clone of queuesafe.'
        ) from None
    write(as_json(tally) if args.format == "json" else as_text(tally))
    return tally.status


def _ask(args: argparse.Namespace) -> Tally:
    deadline = time.time() + (args.wait or 0)
    open_inputs = partial(Inputs, args.via and args.via[0], args.files, args.urls, args.allow_empty)
    with closing(open_inputs()) as inputs:
        app, notes = inputs.app, list[str]()
        head = args.head if args.head is not None else INDEX if args.staged else WORK_TREE
        change, deployed = release_to_judge(args.base, head, app.commit if app else None, notes)
        with opened_app(change, settings_in_force(change)[0]) as program:
            release = ReleaseJudge(program, deployed, app, notes)
            tally = read(inputs, release, args.accept_loss)
            if args.wait is None:
                return tally
            return read_until_safe(tally, open_inputs, release, args.accept_loss, deadline)
