"""Whether a file in the work tree is the file that git means by its path."""

import os
import shlex
from functools import cache
from typing import NamedTuple

from queuesafe.errors import CannotCheck
from queuesafe.git.run import FATAL, ask, git
from queuesafe.git.snapshot import on_disk

_LINK, _SUBMODULE = "120000", "160000"


class _Entry(NamedTuple):
    # `S` for skip-worktree, and in lower case for assume-unchanged.
    flag: str
    mode: str
    blob: str


def refuse_unless_checked_out(path: str, content: bytes | None) -> None:
    """An edit to such a path would replace content that was never read."""
    if obstacle := _obstacle(path, content):
        raise CannotCheck(f"{obstacle[0]}, so it was left alone; {obstacle[1]}.")


def refuse_if_overlooked(path: str) -> None:
    """git would neither show nor commit an edit to such a file."""
    entry = _index(on_disk("")).get(path)
    if entry and (entry.flag == "S" or entry.flag.islower()):
        flag = "--no-skip-worktree" if entry.flag in "Ss" else "--no-assume-unchanged"
        raise CannotCheck(
            f"git is set to overlook edits to {path}, so nothing was written; "
            f"run `git update-index {flag} -- {_argument(path)}` and try again."
        )


def refuse_if_tracked(path: str) -> None:
    """For a file that is not on disk, as in a container built without it. A new one would replace it."""
    if path in _index(on_disk("")):
        raise CannotCheck(
            f"{path} is tracked but missing, so nothing was written; "
            f"run `git restore -- {_argument(path)}`, or stage its deletion, and try again."
        )


def is_outside_sparse_checkout(path: str) -> bool:
    """For a new file, which `git add` then refuses."""
    is_sparse = ask("config", "--bool", "core.sparseCheckout") == "true"
    return is_sparse and ask("add", "--dry-run", "--force", "--", on_disk(path), no=FATAL) is None


def _obstacle(path: str, content: bytes | None) -> tuple[str, str] | None:
    index, parts = _index(on_disk("")), path.split("/")
    for name in ("/".join(parts[:length]) for length in range(1, len(parts) + 1)):
        if (entry := index.get(name)) is None:
            continue
        if entry.mode == _SUBMODULE:
            return f"{path} is in the submodule {name}", "choose a place in this repository"
        if entry.flag in "Ss" and not os.path.lexists(on_disk(name)):
            return f"{path} is tracked but not checked out", f"run `{_checkout_command(name)}` and try again"
        if entry.mode == _LINK and ask("config", "--bool", "core.symlinks") == "false":
            return f"{name} is a link that git checked out as text", "edit the file that it names"
        if content is not None and (driver := _filter_not_undone(path, entry.blob)):
            return f"{path} is still as the `{driver}` filter stores it", "unlock or pull it and try again"
    return None


def _checkout_command(path: str) -> str:
    if ask("config", "--bool", "core.sparseCheckoutCone") == "true":
        return f"git sparse-checkout add {_argument(os.path.dirname(path))}"
    return f"git checkout --ignore-skip-worktree-bits -- {_argument(path)}"


def _argument(path: str) -> str:
    return shlex.quote(os.path.relpath(on_disk(path)))


def _filter_not_undone(path: str, blob: str) -> str | None:
    """The filter behind an LFS pointer or a locked git-crypt file. One that only cleans hides nothing."""
    driver = git("check-attr", "-z", "filter", "--", on_disk(path)).split("\0")[2]
    if driver in ("unspecified", "unset", "set"):
        return None
    has = {step for step in ("clean", "smudge", "process") if ask("config", f"filter.{driver}.{step}")}
    is_as_stored = git("hash-object", "--no-filters", "--", on_disk(path)).strip() == blob
    return driver if is_as_stored and has != {"clean"} else None


@cache
def _index(root: str) -> dict[str, _Entry]:
    lines = (line.partition("\t") for line in git("-C", root, "ls-files", "-svz").split("\0") if line)
    return {path: _Entry(*about.split()[:3]) for about, _, path in lines}
