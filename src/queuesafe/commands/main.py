"""Chooses the command, and turns every failure into one sentence and exit status 2."""

import argparse
import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import NoReturn

from queuesafe.errors import CannotCheck
from queuesafe.terminal import discard, printable, write
from queuesafe.wording import nearest

# Each is a module of this package with `configure(parser)` and `run(args) -> int`.
COMMANDS = {
    "check": "Find edits that break jobs already in the queue",
    "list": "Show what is stored in queues, and which old support can go",
    "plan": "Write the changelog line and a draft of the migration plan",
    "explain": "List the rules, or teach one",
    "fix": "Apply the remedies that are known to work",
    "fixture": "Freeze an old payload and write its test",
    "release": "Print one checklist for deploying all that was merged",
    "payloads": "Say which real stored payloads this code cannot restore",
    "replay": "Show which past commits the gate would have stopped",
    "github": "Check a pull request and comment on it, as the Action does",
}

CANNOT_CHECK = 2
INTERRUPTED = 130

_EXAMPLES = """\
examples:
  queuesafe list                        which classes does this project queue?
  queuesafe replay --since "3 months"   what would the gate have stopped?
  queuesafe check                       what has this branch done to queued payloads?
  queuesafe fix --diff                  show the edits that would make it compatible
  queuesafe plan                        or document it, to open the gate
  queuesafe check --help                the flags of one command

exit status: 0 nothing to do, or all documented; 1 the gate is closed; 2 could not check"""

# With a fixed width, argparse does not import shutil on every run.
_FORMATTER = partial(argparse.RawDescriptionHelpFormatter, width=100)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CannotCheck(f"{message}; see `{self.prog} --help`.")


def main() -> NoReturn:
    """The process. Nearly all that it builds lives until the end, so freeing any of it is wasted time."""
    gc.set_threshold(1_000_000)
    # A process may be started with a stream closed.
    sys.stdout, sys.stderr = (stream or open(os.devnull, "w") for stream in (sys.stdout, sys.stderr))  # noqa: SIM115
    status = run()
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(status)


def run(argv: Sequence[str] | None = None) -> int:
    try:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        status = _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except CannotCheck as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return _fail("interrupted.", INTERRUPTED)
    except MemoryError:
        return _fail("ran out of memory, so the change was not checked; allow it 400 MB or more.")
    except OSError as error:
        discard(sys.stdout)
        return _fail(f"{error.filename or 'input or output failed'}: {error.strerror or error}.")
    except Exception as error:
        if os.environ.get("QUEUESAFE_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        return _fail(
            f"internal error ({type(error).__name__}: {error}); "
            "please report it with the traceback that QUEUESAFE_DEBUG=1 prints."
        )
    return status


def _fail(sentence: str, status: int = CANNOT_CHECK) -> int:
    sentence = re.sub(r"://\S*@", "://", sentence)  # A mistyped argument may be a URL with a password.
    write(f"queuesafe: {printable(sentence)}\n", sys.stderr)
    return status


def _dispatch(argv: Sequence[str]) -> int:
    if not argv or argv[0] not in COMMANDS:
        return _without_command(argv)
    name = argv[0]
    command = import_module(f"queuesafe.commands.{name}")
    parser = _Parser(
        f"queuesafe {name}", description=f"{COMMANDS[name]}.", formatter_class=_FORMATTER, allow_abbrev=False
    )
    command.configure(parser)
    status: int = command.run(parser.parse_args(argv[1:]))
    return status


def _without_command(argv: Sequence[str]) -> int:
    if argv and not argv[0].startswith("-"):
        raise CannotCheck(f"there is no command `{argv[0]}`; {nearest(argv[0], COMMANDS)}")
    from importlib.metadata import version

    table = "\n".join(f"  {name:<10} {summary}" for name, summary in COMMANDS.items())
    parser = _Parser(
        "queuesafe",
        usage="queuesafe COMMAND [FLAGS]",
        description=f"Stops edits that break Laravel jobs already in the queue.\n\ncommands:\n{table}",
        epilog=_EXAMPLES,
        formatter_class=_FORMATTER,
    )
    parser.add_argument("--version", action="version", version=f"queuesafe {version('queuesafe')}")
    parser.parse_args(argv)
    # A hook that names no command has checked nothing, so this is not a pass.
    parser.print_help(sys.stderr)
    return CANNOT_CHECK
