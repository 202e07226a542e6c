"""Guesses which new class carries on one that is gone. `check` names it, and `fix` tries to prove it."""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from queuesafe.laravel.framework.lifecycle import is_never_queued
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.index.class_names import name_parts
from queuesafe.php.model.declarations import Class
from queuesafe.php.model.source import Source, encode
from queuesafe.php.model.syntax import descendants, field, parts, tokens

Statement = tuple[bytes, ...]

_STATEMENTS = ("expression_statement", "return_statement", "echo_statement")


@remembered
def successor(writer: Revision, reader: Revision, gone: Class) -> Class | None:
    """A job's code may move into a command or a controller, but no payload can be restored as one."""
    found = _most_alike(writer, reader, gone)
    was, now = writer.codebase.shape_of(gone), found and reader.codebase.shape_of(found)
    return None if was and now and is_never_queued(now) and not is_never_queued(was) else found


def _most_alike(writer: Revision, reader: Revision, gone: Class) -> Class | None:
    candidates = [new for new in _only_in(reader, writer) if new.kind == gone.kind]
    namesakes = [new for new in candidates if new.short.lower() == gone.short.lower()]
    for group in (namesakes, candidates):
        alike = [new for new in group if _carries_on(writer, reader, gone, new)]
        if alike := [new for new in alike if not _has_closer_origin(writer, reader, gone, new)]:
            if len(alike) > 1:
                alike = [new for new in alike if _takes_over(writer, reader, gone, new)] or alike
            return _only_best({new: _likeness(writer, gone, new) for new in alike})
    unclaimed = [new for new in namesakes if not _has_closer_origin(writer, reader, gone, new)]
    return unclaimed[0] if len(unclaimed) == len(namesakes) == 1 else None


def _only_best(scores: dict[Class, tuple[float, ...]]) -> Class | None:
    best = [new for new, score in scores.items() if score == max(scores.values())]
    return best[0] if len(best) == 1 else None


def _carries_on(writer: Revision, reader: Revision, gone: Class, new: Class) -> bool:
    before = _statements(writer, gone)
    is_kin = _is_kin(gone.short, new.short)
    if not before:
        # A class with no code of its own is known by its members, and by a file that now names it instead.
        has_members = {*gone.properties, *gone.cases} <= {*new.properties, *new.cases}
        return has_members and (_takes_over(writer, reader, gone, new) if users(writer, gone) else is_kin)
    after = _statements(writer, new)
    if before <= after:
        return True
    if 2 * len(before & after) > len(before):
        return is_kin or not users(writer, gone) or _takes_over(writer, reader, gone, new)
    # `Export` to `ExportJob`, with an edit to the little code that it has.
    return is_kin and _likeness(writer, gone, new)[1] > 0.5 and _takes_over(writer, reader, gone, new)


def _is_kin(first: str, second: str) -> bool:
    return _words(first) <= _words(second) or _words(second) <= _words(first)


def _takes_over(writer: Revision, reader: Revision, gone: Class, new: Class) -> bool:
    return not users(writer, gone).isdisjoint(users(reader, new))


def _has_closer_origin(writer: Revision, reader: Revision, gone: Class, new: Class) -> bool:
    """Where one job is deleted and a similar one renamed, the new class belongs to the second."""
    own = _likeness(writer, gone, new)
    if 1 in own[:2]:
        return False
    rivals = (
        other for other in _only_in(writer, reader) if gone.short != new.short or other.short == new.short
    )
    return any(_likeness(writer, other, new) > own for other in rivals)


def _likeness(revision: Revision, gone: Class, new: Class) -> tuple[float, ...]:
    """By what the methods do, then by all the code, then by the name."""
    traits = (_statements, _word_pairs)
    return (
        *(_overlap(of(revision, gone), of(revision, new)) for of in traits),
        _overlap(_words(gone.short), _words(new.short)),
        _overlap(gone.name.split("\\"), new.name.split("\\")),
    )


def _overlap(first: Iterable[object], second: Iterable[object]) -> float:
    ours, theirs = set(first), set(second)
    return len(ours & theirs) / (len(ours | theirs) or 1)


@cache
def _words(name: str) -> set[str]:
    return set(name_parts(name))


@remembered
def users(revision: Revision, declared: Class) -> set[str]:
    """The other files that name a class."""
    files = revision.codebase.files_naming(declared.name)
    return {file.source.path for file in files if has_name(file.source, declared.name)} - {
        declared.source.path
    }


def has_name(source: Source, name: str) -> bool:
    """In its code or a string, and not only in a comment."""
    return any(node.type != "comment" for word in source.spellings(name) for node in source.nodes_named(word))


@remembered
def _only_in(revision: Revision, other: Revision) -> list[Class]:
    codebase, others = revision.codebase, other.codebase.snapshot.blobs
    paths = (path for path, blob in codebase.snapshot.blobs.items() if others.get(path) != blob)
    classes = codebase.classes_in(path for path in paths if path in codebase.library.search.paths)
    return [declared for declared in classes if not other.codebase.find(declared.name)]


@remembered
def _statements(_: Revision, declared: Class) -> set[Statement]:
    """Those outside the constructor, without the names of the class and its properties."""
    blanks = {encode(name) for name in (declared.short, *declared.properties)}
    return {
        tuple(b"" if word in blanks else word for word in tokens(statement, declared.source.content))
        for name, method in declared.methods.items()
        if name != "__construct"
        for statement in descendants(method.node, *_STATEMENTS)
    }


@remembered
def _word_pairs(_: Revision, declared: Class) -> set[tuple[bytes, bytes]]:
    members = (declared.source.whole(member) for member in parts(field(declared.node, "body")))
    words = (
        word for member in members for word in tokens(member, declared.source.content) if word[:1].isalnum()
    )
    return set(pairwise([b"", *(word for word in words if word != encode(declared.short))]))
