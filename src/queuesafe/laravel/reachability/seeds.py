"""The classes that may be stored with no call or holder to show it, found from their parents and traits."""

import re
from collections.abc import Iterator

from queuesafe.git.words import word_offsets
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import handler, kind
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.stubs import foreign, tag
from queuesafe.laravel.reachability.queued_classes import JOB_NAME, is_made_for_queue, is_marked
from queuesafe.php.shape import Shape
from queuesafe.php.source import encode, short


def seeds(revision: Revision, paths: list[str]) -> Iterator[str]:
    """Models and enums hold nothing, so all of them are taken."""
    codebase = revision.codebase
    settings = {encode(short(name)).lower() for name in revision.settings.queued}
    # Files that write their supertypes alike have the same ones, so one of them answers for all.
    answers: dict[object, bool] = {}
    for path in paths:
        text, words = codebase.lowered(path), codebase.supertype_words(path)
        spellings = [_spelling(text, word) for word in words]
        if _has_enum(text) or settings & words:
            answer = True
        else:
            for spelling in (s for s in spellings if s not in answers):
                answers[spelling] = _brings(revision, path, spelling[0])
            answer = any(answers[spelling] for spelling in spellings)
        file = codebase.file(path) if answer else None
        for declared in file.classes if file else ():
            if (shape := codebase.shape_of(declared)) and _is_seed(revision, shape):
                yield declared.name


def _spelling(text: bytes, word: bytes) -> tuple[bytes, bytes]:
    """A word with its import, or else with the namespace that says what it means."""
    at = next(word_offsets(text, word), 0)
    line = text[text.rfind(b"\n", 0, at) + 1 : at + len(word)]
    is_imported = re.fullmatch(rb"use [\w\\]+\\\w+", line) and text.startswith(b";", at + len(word))
    namespace = None if is_imported else re.search(rb"namespace\s+[\w\\]+", text)
    return word, line if is_imported else line.rpartition(b" ")[2] + (namespace[0] if namespace else b"")


def _brings(revision: Revision, path: str, word: bytes) -> bool:
    """Whether the supertype that a file names by a word makes its heirs seeds, or may."""
    file = revision.codebase.file(path)
    named = [name for c in (file.classes if file else ()) for name in c.supertypes]
    for name in (name for name in named if encode(short(name)).lower() == word):
        shape = revision.codebase.shape(name)
        if shape is None:
            is_parent = any(c.parent == name for c in (file.classes if file else ()))
            return name.startswith("Maatwebsite\\") or (
                is_parent and "\\" in name and not name.startswith("Illuminate\\")
            )
        return _is_seed(revision, shape) or bool(foreign(shape))
    return False


def _has_enum(text: bytes) -> bool:
    return any(
        re.match(rb"enum\s+\w+\s*(?:[:{]|implements|/)", text[at : at + 200])
        for at in word_offsets(text, b"enum")
    )


def _is_seed(revision: Revision, shape: Shape) -> bool:
    if kind(shape) in ("model", "enum") or is_marked(revision, shape) or is_made_for_queue(shape):
        return True
    if tag(shape, "action") is not None or tag(shape, "stores") == ["name"] or shape.is_a(names.SHOULD_QUEUE):
        return True
    parents = [name for name in foreign(shape) if any(c.parent == name for c in shape.lineage)]
    return bool(parents) and (
        handler(shape) is not None or any(re.search(JOB_NAME, n) for n in (shape.name, *parents))
    )
