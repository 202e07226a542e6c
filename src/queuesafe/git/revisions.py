"""From the names that people type to commits, and from commits to the point where they parted."""

import os
from collections.abc import Sequence

from queuesafe.errors import CannotCheck
from queuesafe.git.run import FATAL, ask, failure, git, start


def find_commit(name: str) -> str | None:
    # In two steps, since a suffix would become part of a name such as `:/fix the typo`.
    found = ask("rev-parse", "--verify", "--quiet", "--end-of-options", name, no=FATAL if "@{" in name else 1)
    if found is None or not found.isalnum():
        return None
    return ask("rev-parse", "--verify", "--quiet", f"{found}^{{commit}}")


def commit(name: str) -> str:
    """A branch that was never checked out here, as in CI, is found on the remote."""
    found = find_commit(name) or find_commit(f"refs/remotes/{_remote()}/{name}")
    if found is None:
        raise lacking_history(f"git knows no commit `{name}`", "check the spelling, or fetch it")
    return found


def merge_base(a: str, b: str) -> str | None:
    return ask("merge-base", "--end-of-options", a, b)


def empty_tree() -> str:
    """Asked for, since its id depends on the repository's hash function."""
    return git("hash-object", "-t", "tree", "--stdin").strip()


def is_shallow() -> bool:
    return git("rev-parse", "--is-shallow-repository").strip() == "true"


def lacking_history(problem: str, advice: str) -> CannotCheck:
    if is_shallow():
        advice = f"this clone is shallow, so run `{fetch_command()}` (on GitHub, use `fetch-depth: 0`)"
    return CannotCheck(f"{problem}; {advice}.")


def fetch_command() -> str:
    """Completes a shallow clone, which usually lacks the other branches and the default one's name too."""
    from shlex import join

    remote = _remote()
    branches = f"+refs/heads/*:refs/remotes/{remote}/*"
    fetch = join(["git", "fetch", "--unshallow", "--tags", remote, branches])
    return f"{fetch} && {join(['git', 'remote', 'set-head', remote, '--auto'])}"


def _remote() -> str:
    remotes = git("remote").split()
    return "origin" if "origin" in remotes or not remotes else remotes[0]


def first_parent(revision: str) -> str:
    """The commit before, or the empty tree before a root. A shallow clone's edge is no root."""
    second_line = git("cat-file", "commit", revision).split("\n")[1]
    return commit(second_line.split()[1]) if second_line.startswith("parent ") else empty_tree()


def parents_of_next_commit() -> tuple[str, ...]:
    """HEAD, then whatever is being merged into it. Empty before the first commit."""
    process = start("rev-parse", "--git-path", "MERGE_HEAD", "--verify", "--quiet", "HEAD")
    stdout, stderr = process.communicate()
    if process.returncode == 1:
        return ()
    if process.returncode:
        raise failure("rev-parse", stderr)
    merge_head, _, head = os.fsdecode(stdout).removesuffix("\n").rpartition("\n")
    if os.path.exists(merge_head):
        with open(merge_head) as file:
            return head, *file.read().split()
    # A clean merge runs its hook before it writes MERGE_HEAD, but it exports GITHEAD_<id> for each side.
    merged = (name.removeprefix("GITHEAD_").lower() for name in os.environ if name.startswith("GITHEAD_"))
    return head, *merged


def newest_shared(tips: Sequence[str], targets: Sequence[str]) -> str | None:
    """The newest commit that is behind one of the tips and behind one of the targets."""
    if len(tips) == 1 and tips[0] in targets:
        return tips[0]
    shared = [found for tip in tips if (found := ask("merge-base", tip, *targets))]
    if len(shared) > 1:
        return git("merge-base", "--independent", *shared).split()[0]
    return shared[0] if shared else None


def fork_point(tips: Sequence[str], targets: Sequence[str], name: str) -> str:
    """Where the tips left the targets, which the user knows as `name`."""
    if not tips:
        return empty_tree()
    shared = newest_shared(tips, targets)
    if shared is None:
        raise lacking_history(f"this branch shares no commit with `{name}`", "name another with --base")
    return shared
