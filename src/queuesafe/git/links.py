"""The symbolic links of a revision, which a snapshot leaves out."""

import os
import posixpath

from queuesafe.git.run import git
from queuesafe.git.snapshot import INDEX, WORK_TREE, on_disk


def links(revision: str) -> dict[str, str]:
    """What each link points at, from the repository's root."""
    targets = _on_disk() if revision == WORK_TREE else _stored(revision)
    return {
        path: posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        for path, target in targets.items()
    }


def other_names(path: str, targets: dict[str, str]) -> set[str]:
    """The paths that lead to a file through links, to it or to a folder above it."""
    names = {path}
    # A link to a folder above itself gives names without end.
    for _ in range(4):
        names |= {
            link + name.removeprefix(target)
            for name in names
            for link, target in targets.items()
            if f"{name}/".startswith(f"{target}/")
        }
    return names - {path}


def _on_disk() -> dict[str, str]:
    listing = git("-C", on_disk(""), "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return {path: os.readlink(on_disk(path)) for path in listing.split("\0") if os.path.islink(on_disk(path))}


def _stored(revision: str) -> dict[str, str]:
    if revision == INDEX:
        listing, column = git("-C", on_disk(""), "ls-files", "-sz"), 1
    else:
        listing, column = git("ls-tree", "-rz", "--full-tree", revision), 2
    entries = (line.partition("\t") for line in listing.split("\0") if line.startswith("120000"))
    return {path: git("cat-file", "blob", about.split()[column]) for about, _, path in entries}
