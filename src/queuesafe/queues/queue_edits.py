"""Tells from text alone whether a change may move a job or a worker. This runs on every edit."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from queuesafe.change.constant_edits import edited_constants
from queuesafe.change.programs import Program
from queuesafe.change.worker_files import may_hold_a_worker
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.index.words import word_offsets
from queuesafe.php.model.source import decode, encode

_WORDS = (b"queue", b"connection", b"job(", b"pushon", b"lateron", b"workcommand")
_LEADS = (b"queue", b"connection", b">job(", b":job(", b"pushon", b"lateron")
_STARTS_A_WORKER = (b"queue:work", b"queue:listen", b"workcommand")
_SETTINGS = ("config/horizon.php", "config/queue.php", "config/database.php")
_LONGEST_PHRASE, _LONGEST_LEAD = 2000, 200


class QueueEdits(NamedTuple):
    # Whether a worker or a connection may have changed.
    may_move_workers: bool
    # Whether a name may have changed that other files use: a constant, a setting or a route.
    may_rename: bool
    # The files in which the code that speaks of queues differs.
    paths: list[str]


def queue_edits(program: Program) -> QueueEdits | None:
    return program.base.codebase.library.fact((queue_edits, *program[:2]), lambda: _queue_edits(program))


def _queue_edits(program: Program) -> QueueEdits | None:
    base, head, changed = program
    if head.settings.exhaustive:
        return QueueEdits(True, True, program.code_paths)
    moves, renames, paths = False, False, []
    for path in (path for path in changed if not path.endswith(".blade.php")):
        was, now = _content(base, path).lower(), _content(head, path).lower()
        if not path.endswith(".php"):
            moves = moves or _changes_workers(program, path, was, now)
            continue
        differing = {*_phrases(was)} ^ {*_phrases(now)}
        paths += [path] if differing else []
        moves |= path.endswith(_SETTINGS) or any(phrase.startswith(_STARTS_A_WORKER) for phrase in differing)
        renames |= any(call in phrase[:30] for phrase in differing for call in (b"route(", b"forward("))
        edited = (name for name, _ in _plain_results(was) - _plain_results(now) if now)
        renames = renames or any(any(_uses(base, decode(name), b"::", b"(", b"[", b" ")) for name in edited)
        folder, name = posixpath.split(path)
        if posixpath.basename(folder) == "config" and not path.endswith(_SETTINGS):
            renames = renames or _changes_a_setting_in_use(base, head, name.removesuffix(".php"))
    constants = edited_constants(base.codebase, head.codebase, program.code_paths)
    renames = renames or any(any(_uses(base, name.removeprefix("::"), b"::")) for name in constants)
    return QueueEdits(moves, renames, paths) if moves or renames or paths else None


def _content(revision: Revision, path: str) -> bytes:
    codebase = revision.codebase
    if path not in codebase.snapshot.blobs:
        return b""
    return codebase.library.search.read(path, codebase.snapshot)


def _changes_workers(program: Program, path: str, was: bytes, now: bytes) -> bool:
    if path.endswith("composer.json"):
        return (b"laravel/horizon" in was) != (b"laravel/horizon" in now)
    if not may_hold_a_worker(path, was + now):
        return False
    from queuesafe.queues.served import commands_in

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
            end = text.find(b"function " if is_method else b";", at, at + _LONGEST_PHRASE)
            phrase = text[at : end if end >= 0 else at + _LONGEST_PHRASE]
            # A name in a variable may come from anywhere in the file.
            is_computed = text.startswith((b"onqueue($", b"onconnection($"), max(at - 2, 0))
            yield text if is_computed else phrase
            at = text.find(word, at + len(word))


def _plain_results(text: bytes) -> set[tuple[bytes, bytes]]:
    """Each function that starts by returning a string, with that string."""
    found = set()
    for function in text.split(b"function ")[1:]:
        heading, _, body = function[:_LONGEST_LEAD].partition(b"{")
        name, takes_nothing, _ = heading.partition(b"()")
        if name and takes_nothing and body.lstrip().startswith((b"return '", b'return "')):
            found.add((name, body.partition(b";")[0].strip()))
    return found


def _changes_a_setting_in_use(base: Revision, head: Revision, file: str) -> bool:
    keys = {decode(use).replace('"', "'").partition("'")[0] for use in _uses(base, file, b"('", b'("')}
    if not keys:
        return False
    from queuesafe.laravel.framework.configuration import bare, config

    return any(bare(config(base, key)) != bare(config(head, key)) for key in keys)


def _uses(revision: Revision, word: str, *after: bytes) -> Iterator[bytes]:
    """The text from each use of a word in a statement about queues, or in their settings."""
    codebase = revision.codebase
    for path in codebase.paths_with(word):
        text = codebase.lowered(path)
        for at in (at for at in word_offsets(text, encode(word).lower()) if text.endswith(after, 0, at)):
            statement = text[max(at - _LONGEST_LEAD, 0) : at].rpartition(b";")[2]
            if path.endswith(_SETTINGS) or any(lead in statement for lead in _LEADS):
                yield _content(revision, path)[at : at + _LONGEST_LEAD]
