"""The only place that starts git."""

import os
import subprocess
from collections.abc import Callable, Mapping
from functools import cache
from typing import IO

from queuesafe.errors import CannotCheck


def start(
    *args: str,
    stdin: int | IO[bytes] = subprocess.DEVNULL,
    stdout: int | IO[bytes] = subprocess.PIPE,
    env: Mapping[str, str] | None = None,
) -> subprocess.Popen[bytes]:
    """Start git in the current folder. GIT_INDEX_FILE is kept, since `commit -a` relies on it."""
    try:
        return subprocess.Popen(
            ["git", *args],
            stdin=stdin,
            stdout=stdout,
            stderr=subprocess.PIPE,
            env={**os.environ, **env} if env else None,
        )
    except FileNotFoundError:
        raise CannotCheck("git is not on the PATH; install it and run again.") from None


def failure(command: str, stderr: bytes) -> CannotCheck:
    lines = os.fsdecode(stderr).strip().splitlines() or ["no reason given"]
    reason = next((line for line in lines if line.startswith("fatal: ")), lines[-1])
    return CannotCheck(f"git {command} failed: {reason.removeprefix('fatal: ')}")


def git(*args: str) -> str:
    return begin(*args)()


def begin(*args: str) -> Callable[[], str]:
    """git runs while Python goes on. The function waits for what it prints."""
    process = start(*args)

    def output() -> str:
        stdout, stderr = process.communicate()
        if process.returncode:
            raise failure(args[0], stderr)
        return os.fsdecode(stdout)

    return output


def ask(*args: str) -> str | None:
    """The answer to a question that git may refuse, such as the commit behind a name."""
    process = start(*args)
    stdout, _ = process.communicate()
    return None if process.returncode else os.fsdecode(stdout).removesuffix("\n")


@cache
def work_tree_root() -> str | None:
    return ask("rev-parse", "--show-toplevel")


def current_folder() -> str:
    """From the repository's root, with a slash at its end unless it is the root itself."""
    return ask("rev-parse", "--show-prefix") or ""
