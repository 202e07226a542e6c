"""Writes to the user's work tree: never half a file, and never over content that was not read."""

import os
import shutil
import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from queuesafe.errors import CannotCheck
from queuesafe.git.checkout import refuse_if_overlooked, refuse_unless_checked_out
from queuesafe.git.snapshot import on_disk

# What this process last read or wrote at each place. Nothing else may be replaced.
_seen: dict[str, bytes | None] = {}


def read_file(path: str) -> bytes | None:
    """The content of a path from the repository's root, or None if there is no such file."""
    place = on_disk(real_path(path))
    with _naming(f"cannot read {path}"):
        content = _content(place)
    if place not in _seen:
        refuse_unless_checked_out(real_path(path), content)
    _seen[place] = content
    return content


def write_files(files: Mapping[str, bytes]) -> None:
    """Writes all or none. Each path must be free, or still hold what `read_file` returned for it."""
    places = {path: on_disk(real_path(path)) for path in files}
    for path, place in places.items():
        if place not in _seen:
            refuse_unless_checked_out(real_path(path), None)
        refuse_if_overlooked(real_path(path))
    scratches: dict[str, str] = {}
    with _uninterrupted():
        try:
            for path, place in places.items():
                scratches[path] = os.path.join(os.path.dirname(place), f".queuesafe-{os.urandom(6).hex()}")
                with _naming(f"cannot write {path}"):
                    _prepare(scratches[path], files[path], place)
            for path, place in places.items():
                if _content(place) != _seen.get(place):
                    raise CannotCheck(f"{path} changed meanwhile, so nothing was written; run it again.")
            for path, place in places.items():
                with _naming(f"cannot write {path}"):
                    os.replace(scratches[path], place)
                _seen[place] = files[path]
        finally:
            for scratch in scratches.values():
                with suppress(OSError):
                    os.unlink(scratch)


def real_path(path: str) -> str:
    """Where a path leads once links are followed, from the repository's root."""
    parts = os.path.relpath(os.path.realpath(on_disk(path)), os.path.realpath(on_disk(""))).split(os.sep)
    if ".." in parts or ".git" in map(str.lower, parts):
        raise CannotCheck(f"{path} leads outside the work tree, so it was left alone.")
    return "/".join(parts)


def _content(place: str) -> bytes | None:
    with suppress(FileNotFoundError), open(place, "rb") as file:
        return file.read()
    return None


def _prepare(scratch: str, content: bytes, place: str) -> None:
    folder = os.path.dirname(place)
    _make_folder(folder)
    with open(scratch, "xb") as file:
        if os.path.exists(place):
            _own_like(place, scratch)
            shutil.copystat(place, scratch)
        else:
            _own_like(folder, scratch)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    os.utime(scratch)


def _make_folder(folder: str) -> None:
    if not os.path.isdir(folder):
        _make_folder(os.path.dirname(folder))
        os.mkdir(folder)
        _own_like(os.path.dirname(folder), folder)


def _own_like(original: str, path: str) -> None:
    """Run as root in a container, it must leave files that their owner can still edit."""
    if hasattr(os, "chown"):
        status = os.stat(original)
        with suppress(OSError):
            os.chown(path, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)


@contextmanager
def _naming(failure: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotCheck(f"{failure}: {error.strerror}.") from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """A signal to stop takes effect once no scratch file is left. Windows has only Ctrl-C, which unwinds."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    stops = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT}
    before = signal.pthread_sigmask(signal.SIG_BLOCK, stops)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
