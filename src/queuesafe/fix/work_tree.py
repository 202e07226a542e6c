"""Saves a draft, but only over the very bytes that it was made from."""

import os

from queuesafe.errors import CannotCheck
from queuesafe.files import read_file, write_files
from queuesafe.fix.draft import Draft
from queuesafe.fix.patch import LeftAlone
from queuesafe.git.run import ask
from queuesafe.git.snapshot import on_disk


def line_end_on_disk(path: str, known: bytes | None) -> bytes:
    """What a line feed of the `known` content is on disk: CRLF if git converts it. Refuses an unsafe path."""
    location = os.path.join(os.path.realpath(on_disk("")), *path.split("/"))
    if os.path.realpath(location) != location:
        raise LeftAlone(f"{path} leads through a symbolic link")
    if known is None and ask("check-ignore", "--quiet", "--", location) is not None:
        raise LeftAlone(f"git ignores {path}")
    saved = read_file(path)
    for line_end in (b"\n", b"\r\n"):
        if saved == (known and known.replace(b"\n", line_end)):
            return line_end
    raise LeftAlone(f"{path} on disk is not the file that was checked")


def save(draft: Draft) -> None:
    """All files or none, so that an alias never stands without the mapping that keeps its private state."""
    known = {path: draft.original.head.read(path) for path in draft.files}
    try:
        line_ends = {path: line_end_on_disk(path, content) for path, content in known.items()}
    except LeftAlone as reason:
        raise CannotCheck(f"{reason}, so nothing was written; run it again.") from None
    write_files({path: content.replace(b"\n", line_ends[path]) for path, content in draft.files.items()})
