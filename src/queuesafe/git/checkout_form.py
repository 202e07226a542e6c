"""Files that git stores in another form than it checks out, such as git-crypt's or those in Latin-1."""

import os
import subprocess
from collections.abc import Sequence

from queuesafe.errors import CannotCheck
from queuesafe.git.run import failure, start, work_tree_root
from queuesafe.git.snapshot import Snapshot

_ATTRIBUTES = ("filter", "working-tree-encoding")
_STAND_INS = {
    b"\0GITCRYPT\0": "encrypted by git-crypt",
    b"version https://git-lfs.": "stored as a Git LFS pointer",
}


def converted_paths(paths: Sequence[str], snapshot: Snapshot) -> dict[str, str]:
    """The attribute of each path that has one."""
    rules = (snapshot.read(path) or b"" for path in snapshot.blobs if path.endswith(".gitattributes"))
    if not any(f"{name}=".encode() in text for text in rules for name in _ATTRIBUTES):
        return {}
    process = start(
        "-C", work_tree_root() or ".", "check-attr", "-z", "--stdin", *_ATTRIBUTES, stdin=subprocess.PIPE
    )
    answer, errors = process.communicate(os.fsencode("\0".join(paths)))
    if process.returncode:
        raise failure("check-attr", errors)
    fields = os.fsdecode(answer).split("\0")
    return {
        path: f"{name}={value}"
        for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=False)
        if value not in ("unspecified", "unset", "set")
    }


def checked_out(blob: str, path: str, attribute: str) -> bytes:
    """As the user's own git would write it to disk."""
    process = start("-C", work_tree_root() or ".", "cat-file", "--filters", f"--path={path}", blob)
    content, _ = process.communicate()
    if process.returncode or (content.strip() and b"<?" not in content):
        raise _locked(path, attribute)
    return content


def stand_in(content: bytes) -> str | None:
    """What became of a file, if git holds something else in its place."""
    return next((how for start, how in _STAND_INS.items() if content.startswith(start)), None)


def refuse_stand_in(path: str, content: bytes) -> bytes:
    """For where the attributes are unknown, as in a bare repository."""
    if stand_in(content):
        raise _locked(path, "git-crypt or Git LFS")
    return content


def _locked(path: str, how: str) -> CannotCheck:
    return CannotCheck(
        f"git stores {path} through a filter ({how}) that does not give its PHP back here; "
        "unlock the repository, or list the file under `exclude` in queuesafe.toml."
    )
