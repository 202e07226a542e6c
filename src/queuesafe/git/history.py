"""The commits that a branch has pointed to, and what differs between commits. Nothing is fetched."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import IO, NamedTuple

from queuesafe.git.run import GitFailed, ask, failure, git, start

DAY = 24 * 60 * 60
# Stands for the day on which a release that is still deployed was replaced.
NOT_YET = 1 << 40
# So many old commits in a row end a walk. Fewer may only have had a wrong clock.
OLD_IN_A_ROW = 10
# What git and the forges call a merge that was made on the receiving branch.
_MERGE_OF_A_SIDE_BRANCH = (
    r"Merge pull request |Merged (?:in|PR) "
    r"|Merge (?:remote-tracking )?branch '(?!(?:\w+/)?(?:main|master)')[^']*'(?: into '?(?:main|master)'?)?$"
)
_END = "end"
_PLAINLY = {"GIT_NO_LAZY_FETCH": "1", "GIT_LITERAL_PATHSPECS": "0"}


class Release(NamedTuple):
    commit: str
    # In days since 1970 (UTC): when it was made, and when another took its place.
    day: int
    replaced: int
    # Whether this clone has nothing before it.
    is_first: bool = False
    # The commit that took its place on its branch.
    successor: str = ""


class _Commit(NamedTuple):
    day: int
    # Those that may have been the branch's tip before it.
    parents: list[str]


def day_of(commit: str) -> int | None:
    """None for a tree."""
    found = git("rev-list", "--timestamp", "--max-count=1", commit, "--")
    return int(found.split()[0]) // DAY if found else None


def is_cut_at(commit: str) -> bool:
    """Whether a commit has a parent that this shallow clone lacks."""
    header = git("cat-file", "commit", commit).partition("\n\n")[0]
    return "\nparent " in header and ask("rev-parse", "--verify", "--quiet", f"{commit}^") is None


def lacks_its_start(tip: str) -> bool:
    """Whether this shallow clone ends before the first commit of a branch."""
    return any(map(is_cut_at, git("rev-list", "--first-parent", "--max-parents=0", tip, "--").split()))


def earlier_tips(
    tip: str, back_to: int, replaced: int = NOT_YET, beyond: int = OLD_IN_A_ROW, most: int | None = None
) -> list[Release]:
    """What a branch may have pointed to, newest first, until `beyond` commits in a row are from before a day.

    After `git pull; git push` the old tip is a second parent, so a merge is read both ways unless its
    subject shows which branch it was made on.
    """
    commits = _ancestors(tip, back_to, beyond, most)
    parents = {id_: [p for p in commit.parents if p in commits] for id_, commit in commits.items()}
    children, ordered = Counter(parent for own in parents.values() for parent in own), [tip]
    for id_ in ordered:
        children.subtract(parents[id_])
        ordered += (parent for parent in parents[id_] if not children[parent])
    made: dict[str, int] = {}
    ended = {tip: (replaced, "")}
    for id_ in reversed(ordered):
        # A commit with a wrong clock is no older than its parents.
        made[id_] = max([commits[id_].day, *(made[parent] for parent in parents[id_])])
        ended |= {parent: max((made[id_], id_), ended.get(parent, (0, ""))) for parent in parents[id_]}
    return [
        Release(id_, made[id_], ended[id_][0], not commits[id_].parents, ended[id_][1]) for id_ in ordered
    ]


def commits_changing(tip: str, paths: Iterable[str]) -> list[Release]:
    """Newest first, each as if replaced by the next."""
    options = ("--timestamp", "--full-history", tip, *_only(paths))
    lines = git("--no-literal-pathspecs", "rev-list", *options).splitlines()
    listed = [(id_, int(seconds) // DAY) for seconds, id_ in map(str.split, lines)]
    return [Release(id_, day, later) for (_, later), (id_, day) in pairwise([("", NOT_YET), *listed])]


def _only(paths: Iterable[str]) -> list[str]:
    return ["--", *(f":(top,literal){path}" for path in paths)]


def _ancestors(tip: str, back_to: int, beyond: int, most: int | None) -> dict[str, _Commit]:
    listed: dict[str, list[str]] = {}
    found: dict[str, _Commit] = {}
    waiting = [(tip, 0)]
    with _output("rev-list", "--format=%ct%x00%P%x00%s", tip, "--") as output:
        for id_, old in waiting:
            if id_ in found or len(found) == most:
                continue
            while id_ not in listed:
                header, line = output.readline(), output.readline()
                if not line.endswith(b"\n"):
                    raise EOFError
                listed[header.split()[1].decode()] = os.fsdecode(line[:-1]).split("\0")
            seconds, all_parents, subject = listed[id_][:3]
            parents = list(dict.fromkeys(all_parents.split()))
            is_plain = len(parents) < 2 or re.match(_MERGE_OF_A_SIDE_BRANCH, subject)
            found[id_] = _Commit(int(seconds) // DAY, parents[:1] if is_plain else parents)
            old = old + 1 if found[id_].day <= back_to else 0
            waiting += ((parent, old) for parent in found[id_].parents if old < beyond)
    return found


def steps(pairs: Iterable[tuple[str, str]], among: Iterable[str] = ()) -> list[list[tuple[str, str, str]]]:
    """For each pair of commits, the paths that differ, with the blob in each. Empty where one has no file."""
    options = ("--stdin", "--always", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules")
    # git echoes a line that is no commit, which shows that it got to the end.
    request = [*(f"{second} {first}" for first, second in pairs), _END]
    with _output("diff-tree", *options, *_only(among), request=request) as output:
        *listed, rest = os.fsdecode(output.read()).split("\0")
        if rest.strip() != _END:
            raise EOFError
    found: list[list[tuple[str, str, str]]] = []
    fields = iter(listed)
    for text in fields:
        if text[0] == ":":
            was, now, first, second, _ = text.split()
            found[-1].append((next(fields), first * (was[:4] == ":100"), second * (now[:3] == "100")))
        else:
            found.append([])
    return found


def contents(blobs: Sequence[str]) -> Generator[bytes, None, None]:
    with _output("cat-file", "--batch", "--buffer", request=blobs) as output:
        for blob in blobs:
            header = output.readline().split()
            if header[1:] == [b"missing"]:
                raise GitFailed(f"this repository lacks {blob}, a file of an older commit; clone it again.")
            size = int(header[2]) + 1 if len(header) == 3 else 0
            if not size or len(content := output.read(size)) < size:
                raise EOFError
            yield content[:-1]


@contextmanager
def _output(*args: str, request: Iterable[str] = ()) -> Iterator[IO[bytes]]:
    """What git prints, for as long as the caller wants more. Raise EOFError if it is too little."""
    with tempfile.TemporaryFile() as file:
        file.write("".join(f"{line}\n" for line in request).encode())
        file.seek(0)
        process = start(*args, stdin=file, env=_PLAINLY, pipesize=1 << 20)
    assert process.stdout
    with process:
        try:
            yield process.stdout
        except EOFError:
            process.kill()
            raise failure(args[0], process.communicate()[1]) from None
        finally:
            process.kill()
