"""Reads one file of a revision without listing the rest, for runs that need nothing else."""

import os

from queuesafe.errors import CannotCheck
from queuesafe.git.objects import Objects
from queuesafe.git.run import git
from queuesafe.git.snapshot import INDEX, WORK_TREE, on_disk


class InvalidFile(CannotCheck):
    """The file could be fetched, but not used."""


def read_single_file(revision: str, path: str) -> bytes | None:
    if revision == WORK_TREE:
        return _from_disk(path)
    if revision == INDEX:
        # Some git clients turn pathspec magic off, and their hooks inherit that.
        entry = git("--no-literal-pathspecs", "ls-files", "--stage", "--", f":(top){path}").split()
    else:
        entry = git("ls-tree", "--full-tree", revision, "--", path).split()
    if not entry:
        return None
    if not entry[0].startswith("100"):
        raise _irregular(path)
    return Objects().read(entry[1 if revision == INDEX else 2], path)


def _from_disk(path: str) -> bytes | None:
    location = on_disk(path)
    if not os.path.lexists(location):
        return None
    if os.path.islink(location) or not os.path.isfile(location):
        raise _irregular(path)
    with open(location, "rb") as file:
        return file.read()


def _irregular(path: str) -> CannotCheck:
    return InvalidFile(f"{path} is a link or a folder; make it a regular file.")
