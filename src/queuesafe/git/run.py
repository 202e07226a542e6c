"""The only place that starts git."""

import os
import subprocess
from collections.abc import Callable, Mapping
from functools import cache
from typing import IO

from queuesafe.errors import CannotCheck

# git's exit status for a fatal error. A few commands also use it for a plain no.
FATAL = 128


class GitFailed(CannotCheck):
    """git failed or ended early. Nothing may carry on as if it had answered."""


def start(
    *args: str,
    stdin: int | IO[bytes] = subprocess.DEVNULL,
    stdout: int | IO[bytes] = subprocess.PIPE,
    env: Mapping[str, str] | None = None,
    pipesize: int = -1,
) -> subprocess.Popen[bytes]:
    """Start git in the current folder. GIT_INDEX_FILE is kept, since `commit -a` relies on it."""
    try:
        return subprocess.Popen(
            ["git", *args],
            stdin=stdin,
            stdout=stdout,
            stderr=subprocess.PIPE,
            pipesize=pipesize,
            env={**os.environ, **env} if env else None,
        )
    except FileNotFoundError:
        raise CannotCheck("git is not on the PATH; install it and run again.") from None


def failure(command: str, stderr: bytes) -> GitFailed:
    lines = os.fsdecode(stderr).strip().splitlines() or ["it ended early, with no reason given"]
    reason = next((line for line in lines if line.startswith("fatal: ")), lines[-1])
    return GitFailed(f"git {command} failed: {reason.removeprefix('fatal: ')}")


def _command(args: tuple[str, ...]) -> str:
    return _command(args[2:]) if args[0] in ("-C", "-c") else args[0]


def git(*args: str) -> str:
    return begin(*args)()


def begin(*args: str) -> Callable[[], str]:
    """git runs while Python goes on. The function waits for what it prints."""
    process = start(*args)

    def output() -> str:
        stdout, stderr = process.communicate()
        if process.returncode:
            raise failure(_command(args), stderr)
        return os.fsdecode(stdout)

    return output


def ask(*args: str, no: int = 1) -> str | None:
    """The answer to a question, or None where git exits with 1 or `no`. Any other failure is an error."""
    process = start(*args)
    stdout, stderr = process.communicate()
    if process.returncode not in (0, 1, no):
        raise failure(_command(args), stderr)
    return None if process.returncode else os.fsdecode(stdout).removesuffix("\n")


@cache
def work_tree_root() -> str | None:
    return ask("rev-parse", "--show-toplevel", no=FATAL)


def current_folder() -> str:
    """From the repository's root, with a slash at its end unless it is the root itself."""
    return git("rev-parse", "--show-prefix").removesuffix("\n")
