"""A commit, the index or the work tree, and the difference between two of them."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from queuesafe.errors import CannotCheck
from queuesafe.git.objects import Objects
from queuesafe.git.run import begin, failure, git, work_tree_root

# Heads that are not commits. Neither can be the name of a revision.
INDEX = "<index>"
WORK_TREE = "<work tree>"

# Stands for the blob id of a file whose content is in the work tree alone.
ON_DISK = "on disk"

_REGULAR_FILE = "100"


class Snapshot:
    """The regular files of one revision, by path from the repository's root. Links are not followed."""

    def __init__(self, revision: str, list_blobs: Callable[[], dict[str, str]], objects: Objects) -> None:
        self.revision = revision
        self._list_blobs = list_blobs
        self._objects = objects

    @cached_property
    def blobs(self) -> dict[str, str]:
        return self._list_blobs()

    def list_ahead(self) -> None:
        """Says that `blobs` will soon be asked for."""

    def close(self) -> None:
        """Ends the git process that reads its files. A later read starts another."""
        self._objects.close()

    def change_to(self, head: str, objects: Objects) -> "Change":
        """To a commit, to INDEX or to WORK_TREE."""
        edits = _edits(self.revision, head)
        after = Snapshot(head, lambda: {p: blob for p, blob in (self.blobs | edits).items() if blob}, objects)
        return Change(self, after, tuple(edits))

    def read(self, path: str) -> bytes | None:
        blob = self.blobs.get(path)
        if blob == ON_DISK:
            with open(on_disk(path), "rb") as file:
                return file.read()
        return self._objects.read(blob, path) if blob else None


class _Tree(Snapshot):
    def __init__(self, revision: str, objects: Objects) -> None:
        super().__init__(revision, lambda: _blobs_in(self._listing()), objects)

    def list_ahead(self) -> None:
        self._listing  # noqa: B018

    @cached_property
    def _listing(self) -> Callable[[], str]:
        return begin("ls-tree", "-rz", "--full-tree", self.revision)


class Change(NamedTuple):
    base: Snapshot
    head: Snapshot
    # Every path that was added, edited or deleted. A rename is a deletion and an addition.
    paths: tuple[str, ...]


def compare(base: str, head: str) -> Change:
    """The change from a commit or tree to another, to INDEX or to WORK_TREE."""
    objects = Objects()
    return _Tree(base, objects).change_to(head, objects)


def on_disk(path: str) -> str:
    root = work_tree_root()
    if root is None:
        raise CannotCheck("there is no work tree here; use a checkout, or `check --base REV --head REV`.")
    return os.path.join(root, path)


def _fields(command: str, output: str) -> list[str]:
    """With `-z`, git ends each field with a NUL, so output that ends otherwise was cut short."""
    *fields, rest = output.split("\0")
    if rest:
        raise failure(command, b"")
    return fields


def _blobs_in(listing: str) -> dict[str, str]:
    entries = (entry.partition("\t") for entry in _fields("ls-tree", listing))
    return {path: about[len("100644 blob ") :] for about, _, path in entries if about[:3] == _REGULAR_FILE}


def _edits(base: str, head: str) -> dict[str, str]:
    """The new blob of each changed path; empty where no regular file is left."""
    # Plumbing commands ignore the user's settings for renames, colour, quoting and external diffs.
    options = ("--raw", "-z", "--no-renames", "--ignore-submodules")
    if head == INDEX:
        raw = git("diff-index", *options, "--cached", "--ita-invisible-in-index", base, "--")
    elif head == WORK_TREE:
        # `diff-index` would list each file that was only touched, as all are in a copied checkout.
        by_content = "-c", "diff.autoRefreshIndex=true", "diff", "--no-abbrev", "--no-color"
        raw = git("-C", on_disk(""), *by_content, *options, base, "--")
    else:
        raw = git("diff-tree", *options, "-r", base, head, "--")
    fields = _fields("diff", raw)
    edits = {}
    for about, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, blob, status = about.split()
        if status == "U" and head == INDEX:
            raise CannotCheck(f"{path} has a merge conflict; resolve it, stage it and run again.")
        edits[path] = (blob if blob.strip("0") else ON_DISK) if mode[:3] == _REGULAR_FILE else ""
    if head == INDEX and edits and not any(edits.values()):
        on_disk("")  # A bare repository has no index, which git reads as all files deleted.
    if head == WORK_TREE:
        untracked = git("-C", on_disk(""), "ls-files", "-z", "--others", "--exclude-standard")
        for path in _fields("ls-files", untracked):
            if os.path.isfile(on_disk(path)) and not os.path.islink(on_disk(path)):
                edits[path] = ON_DISK
    return edits
