"""Tells from text alone whether a change may move a job or a worker. This runs on every edit."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from queuesafe.analysis.constant_edits import edited_constants
from queuesafe.analysis.programs import Program
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.mentions import Mention

_WORDS = (b"queue", b"connection", b"job(", b"pushon", b"lateron")
_SETTINGS = ("horizon.php", "queue.php", "database.php")


class QueueEdits(NamedTuple):
    # Whether workers, connections, or names that other files use may have changed.
    is_wide: bool
    # The files in which the code that speaks of queues differs.
    paths: list[str]


def queue_edits(program: Program) -> QueueEdits | None:
    return _queue_edits(program.head, program.base, tuple(program.paths))


@remembered
def _queue_edits(head: Revision, base: Revision, changed: tuple[str, ...]) -> QueueEdits | None:
    program = Program(base, head, [*changed])
    if program.head.settings.exhaustive:
        return QueueEdits(True, program.code_paths)
    is_wide, paths = False, []
    for path in (path for path in program.paths if not path.endswith(".blade.php")):
        was, now = (_text(side, path) for side in (program.base, program.head))
        if not path.endswith(".php"):
            is_wide |= _changes_workers(program, path, was, now)
            continue
        differing = {*_phrases(was)} ^ {*_phrases(now)}
        paths += [path] if differing else []
        folder, name = posixpath.split(path)
        if posixpath.basename(folder) == "config":
            is_wide |= name in _SETTINGS or _names_a_queue(program.base, name.removesuffix(".php"))
        is_wide |= any(call in phrase[:30] for phrase in differing for call in (b"route(", b"forward("))
        is_wide |= any(word in was + now for word in (b"queue:work", b"queue:listen", b"workcommand"))
    constants = edited_constants(base.codebase, head.codebase, program.code_paths)
    is_wide = is_wide or any(_names_a_queue(base, name.removeprefix("::")) for name in constants)
    return QueueEdits(is_wide, paths) if is_wide or paths else None


def _text(revision: Revision, path: str) -> bytes:
    codebase = revision.codebase
    if path not in codebase.snapshot.blobs:
        return b""
    return codebase.library.search.read(path, codebase.snapshot).lower()


def _changes_workers(program: Program, path: str, was: bytes, now: bytes) -> bool:
    if path.endswith("composer.json"):
        return (b"laravel/horizon" in was) != (b"laravel/horizon" in now)
    if not (path.endswith("vapor.yml") or any(word in was + now for word in (b"queue:", b"horizon"))):
        return False
    from queuesafe.laravel.worker.served import commands_in

    before, after = (
        {(c.is_horizon, c.connection.bare, c.queues.bare) for c in commands_in(side, path)}
        for side in (program.base, program.head)
    )
    return before != after


def _phrases(text: bytes) -> Iterator[bytes]:
    """From each word about queues to the end of its statement, or of its method for `viaQueue()`."""
    for word in _WORDS:
        at = text.find(word)
        while at >= 0:
            is_method = text.endswith((b"function via", b"function broadcast"), 0, at)
            end = text.find(b"function " if is_method else b";", at)
            phrase = text[at : end if end >= 0 else len(text)]
            # A name in a variable may come from anywhere in the file.
            is_computed = text.startswith((b"onqueue($", b"onconnection($"), max(at - 2, 0))
            yield text if is_computed else phrase
            at = text.find(word, at + len(word))


def _names_a_queue(revision: Revision, word: str) -> bool:
    """Whether a constant or a config file is used in a statement about queues, or in their settings."""

    def is_in_one(mention: Mention) -> bool:
        text = mention.text
        uses = (start for start, _ in mention.spans if text.endswith((b"::", b"('", b'("'), 0, start))
        statements = (text[max(text.rfind(b";", 0, start), start - 200, 0) : start] for start in uses)
        is_setting = mention.path.endswith(_SETTINGS)
        return any(is_setting or any(word in statement for word in _WORDS) for statement in statements)

    return any(True for _ in revision.codebase.files_with(word, is_in_one))
