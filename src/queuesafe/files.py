"""Writes to the user's work tree without ever leaving half a file."""

import os
import stat
from contextlib import suppress

from queuesafe.errors import CannotCheck
from queuesafe.git.snapshot import on_disk


def read_file(path: str) -> bytes | None:
    """The content of a path from the repository's root, or None if there is no such file."""
    try:
        with open(_inside_work_tree(path), "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise CannotCheck(f"cannot read {path}: {error.strerror}.") from None


def write_file(path: str, content: bytes) -> None:
    """Creates or atomically replaces a path from the repository's root, keeping its permissions."""
    target = _inside_work_tree(path)
    folder = os.path.dirname(target)
    scratch = os.path.join(folder, f".queuesafe-{os.urandom(6).hex()}")
    try:
        os.makedirs(folder, exist_ok=True)
        with open(scratch, "xb") as file:
            with suppress(FileNotFoundError):
                os.chmod(scratch, stat.S_IMODE(os.stat(target).st_mode))
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(scratch, target)
    except OSError as error:
        raise CannotCheck(f"cannot write {path}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            os.unlink(scratch)


def _inside_work_tree(path: str) -> str:
    root = os.path.realpath(on_disk(""))
    target = os.path.realpath(on_disk(path))
    parts = os.path.relpath(target, root).lower().split(os.sep)
    if ".." in parts or ".git" in parts:
        raise CannotCheck(f"{path} leads outside the work tree, so it was left alone.")
    return target
