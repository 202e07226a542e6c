"""First-parent history with its dates, and what differs from one commit to the next. Nothing is fetched."""

import os
import tempfile
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise
from typing import IO, NamedTuple

from queuesafe.git.run import ask, start

DAY = 24 * 60 * 60
# So many old commits in a row end a walk. Fewer may only have had a wrong clock.
_OLD_IN_A_ROW = 10

# A commit's position in a list, and its blob for each path that differs. Empty where it has no such file.
Step = tuple[int, dict[str, str]]


class Dated(NamedTuple):
    commit: str
    # Its committer date, in days since 1970 (UTC).
    day: int


class Unavailable(Exception):
    """A partial clone lacks an object."""


def day_of(commit: str) -> int | None:
    """None for a tree."""
    found = ask("rev-list", "--timestamp", "--max-count=1", commit, "--")
    return int(found.split()[0]) // DAY if found else None


def is_shallow() -> bool:
    return ask("rev-parse", "--is-shallow-repository") == "true"


def first_parents(tip: str, back_to: int) -> list[Dated]:
    """Newest first, to the commit that was current on a day. None is dated earlier than its parent."""
    commits, days, old = [], [], 0
    with _output("rev-list", "--first-parent", "--timestamp", tip, "--") as lines:
        for line in lines:
            seconds, commit = line.split()
            commits.append(commit.decode())
            days.append(int(seconds) // DAY)
            old = old + 1 if days[-1] <= back_to else 0
            if old == _OLD_IN_A_ROW:
                break
    days = list(accumulate(reversed(days), max))[::-1]
    count = sum(day > back_to for day in days) + 1
    return list(map(Dated, commits[:count], days))


def is_cut_at(commit: str) -> bool:
    """Whether a commit has a parent that this shallow clone lacks."""
    header = (ask("cat-file", "commit", commit) or "").partition("\n\n")[0]
    return "\nparent " in header and ask("rev-parse", "--verify", "--quiet", f"{commit}^") is None


def steps(commits: Sequence[str], paths: Iterable[str] = ()) -> Generator[Step, None, None]:
    """Each commit that differs from the one listed before it."""
    options = ("--stdin", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules")
    request = (f"{commit} {before}" for before, commit in pairwise(commits))
    wanted = (f":(top,literal){path}" for path in paths)
    position, edits = 0, dict[str, str]()
    with _output("--no-literal-pathspecs", "diff-tree", *options, "--", *wanted, request=request) as output:
        fields = _fields(output)
        for text in fields:
            if text.startswith(":"):
                _, mode, _, blob, _ = text.split()
                edits[next(fields)] = blob if mode.startswith("100") else ""
                continue
            if edits:
                yield position, edits
            position, edits = commits.index(text, position + 1), {}
    if edits:
        yield position, edits


def contents(blobs: Sequence[str]) -> Generator[bytes, None, None]:
    with _output("cat-file", "--batch", "--buffer", request=blobs) as output:
        for _ in blobs:
            header = output.readline().split()
            if len(header) != 3:
                raise Unavailable
            yield output.read(int(header[2]) + 1)[:-1]


def require(blobs: Sequence[str]) -> None:
    with _output("cat-file", "--batch-check", "--buffer", request=blobs) as output:
        if output.read().count(b" blob ") != len(blobs):
            raise Unavailable


def _fields(output: IO[bytes]) -> Iterator[str]:
    rest = b""
    while chunk := os.read(output.fileno(), 1 << 16):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from map(os.fsdecode, whole)


@contextmanager
def _output(*args: str, request: Iterable[str] = ()) -> Iterator[IO[bytes]]:
    """What git prints, for as long as the caller wants more."""
    with tempfile.TemporaryFile() as file:
        file.write("".join(f"{line}\n" for line in request).encode())
        file.seek(0)
        process = start(*args, stdin=file, env={"GIT_NO_LAZY_FETCH": "1"})
    assert process.stdout
    with process:
        try:
            yield process.stdout
            # git ends early, with nothing wrong in its output, where it lacks a tree.
            if not process.stdout.read(1) and process.wait():
                raise Unavailable
        finally:
            process.kill()
