"""The commits that a comparison needs, fetched only where the checkout lacks them."""

import os
import subprocess

from queuesafe.errors import CannotCheck
from queuesafe.git.revisions import find_commit, is_shallow
from queuesafe.git.run import FATAL, ask, failure, git, start

_PATIENCE_SECONDS = 300
# Most branches are young; each step fetches more history, and the last one all of it.
_DEEPER = ("--deepen=32", "--deepen=512", "--unshallow")


class Unreachable(CannotCheck):
    """The remote did not give what the checkout lacks."""

    def __init__(self, reason: object) -> None:
        super().__init__(
            f"the checkout lacks a commit to compare with, and {str(reason).rstrip('.')}. Give the job "
            "`contents: read`, or give `actions/checkout` the option `fetch-depth: 0`."
        )


def parents(commit: str) -> list[str] | None:
    """None if the commit is not here. Read from the object, since a shallow clone's log hides parents."""
    process = start("cat-file", "commit", commit, env={"GIT_NO_LAZY_FETCH": "1"})
    header = process.communicate()[0].partition(b"\n\n")[0].split(b"\n")
    if process.returncode:
        return None
    return [line.removeprefix(b"parent ").decode() for line in header if line.startswith(b"parent ")]


def obtain(*commits: str) -> None:
    if missing := [commit for commit in commits if parents(commit) is None]:
        # A depth would make a full clone shallow, under the feet of the job's later steps.
        fetch(*(["--depth=1"] if is_shallow() else []), "origin", *missing)


def remote_commit(ref: str) -> str | None:
    entries = (line.split("\t") for line in over_the_network("ls-remote", "origin", ref).splitlines())
    return next((commit for commit, name in entries if name == ref), None)


def branch_tip(branch: str) -> str | None:
    """A shallow checkout updates only its own ref, so any other that it holds may be an earlier job's."""
    if ask("remote", "get-url", "origin", no=2) is None:
        return find_commit(f"refs/remotes/origin/{branch}") or find_commit(f"refs/heads/{branch}")
    local = None if is_shallow() else find_commit(f"refs/remotes/origin/{branch}")
    return local or remote_commit(f"refs/heads/{branch}")


def fork_point(head: str, *bases: str) -> str:
    """The newest commit that the head shares with any of the bases."""
    obtain(head, *bases)
    deeper = iter(_DEEPER)
    while True:
        found = ask("merge-base", head, *bases, no=FATAL)
        if found and _is_settled(found, head, *bases):
            return found
        step = next(deeper, None)
        if step is None or not is_shallow():
            raise CannotCheck(
                f"commit {head[:12]} shares no history with its base {bases[0][:12]}; "
                "rebase it onto the branch that it is meant for."
            )
        fetch(step, "origin", head, *bases)


def _is_settled(found: str, *tips: str) -> bool:
    """Where history is cut off above a common ancestor, a newer one may lie behind the cut."""
    return not is_shallow() or not git("rev-list", "--max-parents=0", *tips, "--not", found)


def fetch(*args: str, request: str = "") -> None:
    quietly = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--no-write-fetch-head")
    over_the_network("fetch", *quietly, *args, request=request)


def over_the_network(*args: str, request: str = "") -> str:
    with start(*args, stdin=subprocess.PIPE) as process:
        try:
            stdout, stderr = process.communicate(os.fsencode(request), timeout=_PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            process.terminate()
            raise Unreachable(f"git {args[0]} took over {_PATIENCE_SECONDS} seconds") from None
    if process.returncode:
        raise Unreachable(failure(args[0], stderr))
    return os.fsdecode(stdout)
