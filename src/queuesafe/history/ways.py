"""Which releases may have had a way from a class to a queue, where the base has none.

Such a way has a last step that the base lacks: into the queue, or into a class that the base stores.
The code of all releases is searched for it at once, as text, which errs towards too many.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache, reduce
from operator import or_
from typing import Literal, NamedTuple

from queuesafe.laravel.framework.lifecycle import is_hook, is_never_queued, kind
from queuesafe.laravel.framework.queue_calls import (
    BUILDERS,
    CALL_NAMES,
    COMMON_NAMES,
    QUEUEING_METHODS,
    storing_calls,
)
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.framework.stubs import stub_words
from queuesafe.laravel.reachability.middleware_and_context import ASKED_MEMBERS
from queuesafe.laravel.reachability.narrowing import stored_heirs
from queuesafe.laravel.reachability.queued_classes import is_made_for_a_queue
from queuesafe.laravel.serialization.stored_trails import links_of
from queuesafe.php.index.calls import may_build
from queuesafe.php.index.carriers import (
    carriers,
    filled_by,
    members_giving,
    names_called,
    writes_property,
)
from queuesafe.php.index.headings import declared_words, full_name, namespaces, supertype_words
from queuesafe.php.index.members import bare_this
from queuesafe.php.index.search import stem
from queuesafe.php.index.sifting import (
    aliases_of,
    has_any_of,
    having_word,
    lines_with,
    name_of,
    parts_of,
    statements_near,
    statements_with,
    without_values,
)
from queuesafe.php.index.signs import built_words, closure_keywords
from queuesafe.php.model.source import decode, encode, fold, short

QUEUE_CALLS = frozenset(
    map(encode, [*CALL_NAMES, *QUEUEING_METHODS, *BUILDERS, "afterresponse", "onconnection", "job"])
)
_MARK = b"shouldqueue"
_LISTENING, _NAMING = (
    (b"listen", b"observe", b"subscribe"),
    (b"middleware", b"through", b"via", b"channel", b"pipeline"),
)
_HOST, _QUEUE, _SAME = b"<the class of this file>", b"<the queue>", b"<the same class>"

# The functions of one file in all its versions, each with the releases that have it.
Functions = Mapping[bytes, int]


# An object of a class, a value that is declared as one, an argument of its constructor, or its mere name.
_Role = Literal["object", "type", "argument", "name"]
# Where a function takes a class, as what, and a mark that is the same in each version that does the same.
_Found = tuple[bytes, _Role, Hashable]


class _Stop(NamedTuple):
    """A class on the way, in lower case."""

    name: bytes
    role: _Role = "object"

    @property
    def word(self) -> bytes:
        return self.name.rpartition(b"\\")[2]


class _Step(NamedTuple):
    start: _Stop
    end: _Stop
    mark: Hashable


class Ways:
    """`naming` gives, for each of some words, the files that have it in any release."""

    def __init__(
        self, base: Revision, naming: Callable[[set[bytes]], dict[bytes, dict[str, Functions]]]
    ) -> None:
        self._base, self._naming = base, naming
        # From each stop: its steps with their releases, and the releases that have any step to each end.
        self._steps: dict[_Stop, dict[_Step, int]] = {}
        self._ends: dict[_Stop, dict[_Stop, int]] = {}
        self._meant: dict[tuple[str, bytes], dict[bytes, int]] = {}

    def marks(self, name: bytes) -> set[int]:
        """For each step, the releases in which it lies on a way from a class to a last step."""
        reached = self._reached_from(_Stop(name))
        past_only = (each for stop in reached for each in self._steps[stop].items() if not each[1] & 1)
        lasts = [
            (s.start, way)
            for s, has in past_only
            if (way := has & reached[s.start]) and self._is_last(s, name)
        ]
        leading = self._leading_to(lasts, reached)
        steps = ((step, has & reached[stop]) for stop in leading for step, has in self._steps[stop].items())
        on_the_way = (has & leading.get(step.end, 0) for step, has in steps)
        return {*on_the_way, *(way for _, way in lasts), *self._no_longer_queued}

    def _reached_from(self, origin: _Stop) -> dict[_Stop, int]:
        """Each stop, with the releases in which steps lead there."""
        reached, grown = {origin: -1}, {origin}
        while grown:
            self._explore(grown - self._steps.keys())
            starts, grown = grown, set()
            for start in starts:
                for end, having in self._ends[start].items():
                    if gained := reached[start] & having & ~reached.get(end, 0):
                        reached[end] = reached.get(end, 0) | gained
                        grown.add(end)
        return reached

    def _leading_to(self, lasts: list[tuple[_Stop, int]], stops: Iterable[_Stop]) -> dict[_Stop, int]:
        """Each stop, with the releases in which steps lead from there to a last one."""
        before: dict[_Stop, list[tuple[_Stop, int]]] = {}
        for start in stops if lasts else ():
            for end, having in self._ends[start].items():
                before.setdefault(end, []).append((start, having))
        leading, waiting = dict[_Stop, int](), lasts[:]
        for stop, having in waiting:
            if gained := having & ~leading.get(stop, 0):
                leading[stop] = leading.get(stop, 0) | gained
                waiting += ((start, gained & step) for start, step in before.get(stop, ()))
        return leading

    @cached_property
    def _no_longer_queued(self) -> list[int]:
        """For each class that the base has without ShouldQueue, the releases that have it with."""
        files, blobs = self._naming({_MARK})[_MARK], self._base.codebase.snapshot.blobs
        kept = (functions for path, functions in files.items() if path in blobs)
        marked = (
            [n for code, n in each.items() if not name_of(code) and _MARK in supertype_words(code)]
            for each in kept
        )
        return [having for each in marked if (having := reduce(or_, each, 0)) and not having & 1]

    def _explore(self, stops: set[_Stop]) -> None:
        files = self._naming({stop.word for stop in stops})
        for stop in stops:
            steps, ends = self._steps.setdefault(stop, {}), self._ends.setdefault(stop, {})
            for step, having in self._from(stop, files[stop.word]):
                steps[step] = steps.get(step, 0) | having
                if not _is_queued(self._base, step.end):
                    ends[step.end] = ends.get(step.end, 0) | having

    def _is_last(self, step: _Step, origin: bytes) -> bool:
        base, (start, end, _) = self._base, step
        shape = base.codebase.shape(decode(end.name)) if end.name != _QUEUE else None
        if end.name == _QUEUE:
            arrives = end.role != "name" or start.name == origin
        elif end == start and end.role == "type":
            arrives = True  # Any of its heirs may have been dispatched.
        elif end == start or end.role == "type":
            # It was dispatched in another way, or had another parent.
            arrives = bool(shape and is_made_for_a_queue(base, shape)) or (
                end != start and _is_stored(base, end.name)
            )
        else:
            arrives = _is_stored(base, end.name)
        # If the base stores the step's start too, then that is not what keeps the class out of the queue.
        return arrives and (start.name == origin or start.role == "type" or not _is_stored(base, start.name))

    def _from(self, stop: _Stop, files: dict[str, Functions]) -> Iterator[tuple[_Step, int]]:
        for path, functions in files.items():
            host = _class_of(path, next(iter(functions), b""))
            found = _in_own_file(functions, stop.role) if host == stop.name else []
            found += _where_named(functions, stop) if stop.role != "argument" else ()
            for (to, role, mark), having in found:
                given = {_HOST: host, _SAME: stop.name, _QUEUE: _QUEUE}.get(to)
                meanings = self._meanings(path, functions, to) if given is None else {given: -1}
                for name, meant in meanings.items():
                    is_end = name == _QUEUE or (name and _may_hold(self._base, name, role == "type"))
                    if is_end and having & meant:
                        yield _Step(stop, _Stop(name, role), (path, mark)), having & meant

    def _meanings(self, path: str, functions: Functions, word: bytes) -> dict[bytes, int]:
        """The classes that a word stands for in a file, each with the releases whose imports say so."""
        if (path, word) not in self._meant:
            found = self._meant[path, word] = {}
            for heading in (code for code in functions if not name_of(code)):
                for name in _meant(self._base, heading, word):
                    found[name] = found.get(name, 0) | functions[heading]
        return self._meant[path, word]


def _where_named(functions: Functions, stop: _Stop) -> Iterator[tuple[_Found, int]]:
    """By each word that stands for the class, in the releases whose imports give it that meaning."""
    meaning = {stop.word: 0}
    for heading in (code for code in functions if not name_of(code)):
        is_meant = _full_name(heading, stop.word) in (stop.name, b"")
        for word in (stop.word, *aliases_of(heading, stop.word)) if is_meant else ():
            meaning[word] = meaning.get(word, 0) | functions[heading]
    for word, meant in meaning.items():
        naming = having_word(functions, word if meant else b"\\" + word)
        holders = frozenset(each for code in naming for each in members_giving(code, word))
        for code in {*naming, *(code for each in holders for code in having_word(functions, each))}:
            is_written_out = name_of(code) and has_any_of(code, [b"\\" + word])
            if having := functions[code] & (-1 if is_written_out else meant):
                yield from ((each, having) for each in steps_in(code, word, stop.role == "type", holders))


@lru_cache(maxsize=1 << 12)
def _class_of(path: str, heading: bytes) -> bytes:
    """Empty unless the file declares the class that it is called after."""
    word = encode(stem(path))
    return b"\\".join([*namespaces(heading)[:1], word]) if word in declared_words(heading) else b""


_full_name = lru_cache(maxsize=1 << 12)(full_name)


@remembered
def _meant(base: Revision, heading: bytes, word: bytes) -> list[bytes]:
    """Where the imports leave a doubt, a word stands for each class of that name."""
    if name := full_name(heading, word):
        return [name]
    paths = base.codebase.library.search.paths_by_stem.get(decode(word), ())
    return [_class_of(path, base.codebase.lowered(path)) for path in paths]


@remembered
def _is_queued(base: Revision, stop: _Stop) -> bool:
    """Then nothing beyond it is what keeps a class out of the queue."""
    shape = base.codebase.shape(decode(stop.name)) if stop.role == "object" and stop.name != _QUEUE else None
    return stop.name == _QUEUE or bool(shape and is_made_for_a_queue(base, shape) and links_of(base, shape))


@remembered
def _is_stored(base: Revision, name: bytes) -> bool:
    declared = base.codebase.find(decode(name))
    heirs = stored_heirs(base, declared) if declared and base.codebase.owns(declared) else ()
    return any(links_of(base, heir) for heir in heirs)


@remembered
def _may_hold(base: Revision, name: bytes, is_type: bool) -> bool:
    """Not a class of a package, a model, or one that serves requests."""
    codebase = base.codebase
    shape = (
        codebase.shape(decode(name)) if short(decode(name)) in codebase.library.search.paths_by_stem else None
    )
    if shape is None:
        own = tuple(fold(prefix) for package in codebase.packages for prefix in package.autoload.prefixes)
        return decode(name).startswith(own or "")
    return codebase.owns(shape.declared) and (
        is_type or not (kind(shape) == "model" or is_never_queued(shape))
    )


def _in_own_file(functions: Functions, role: _Role) -> list[tuple[_Found, int]]:
    return [(each, having) for code, having in functions.items() for each in _own_steps(code, role)]


def _own_steps(code: bytes, role: _Role) -> Iterator[_Found]:
    function = name_of(code)
    if role != "argument" and bare_this(code, 0, len(code)):
        yield from steps_in(code, b"<no class>", True, frozenset([b"$this"]))
    if role == "argument":
        kept = filled_by(code) if function == b"__construct" else [None] * (not function)
        yield from ((_SAME, "object", each) for each in kept)
    elif not function:
        for word in supertype_words(code):
            yield word, "type", word
            if word in stub_words() or word.endswith(b"job"):
                yield _QUEUE, "object", word
    elif any(closure_keywords(code, 0, len(code))) and any(storing_calls(parts_of(code)[1])):
        yield _QUEUE, "object", function


@lru_cache(maxsize=1 << 12)
def _queue_calls_in(body: bytes) -> frozenset[bytes]:
    """The names of the calls that may queue something in a function."""
    storing = [at for at, _ in storing_calls(body)]
    idle = (
        word for word in map(encode, COMMON_NAMES) if not any(body.startswith(word, at) for at in storing)
    )
    return QUEUE_CALLS.difference(idle)


@lru_cache(maxsize=1 << 14)
def steps_in(
    code: bytes, word: bytes, is_type: bool = False, holders: frozenset[bytes] = frozenset()
) -> set[_Found]:
    """What one function does with a class: where to, as what, and how."""
    function, (heading, body, declarations) = name_of(code), parts_of(code)
    found: set[_Found] = set()
    for statement in () if is_type else statements_near(body + declarations, word + b"::class"):
        if has_any_of(function + statement, _LISTENING):
            found.add((_QUEUE, "object", frozenset(lines_with(code, word + b"::class"))))
        elif has_any_of(function + statement, _NAMING) and not has_any_of(statement, [b"route::"]):
            found.add((_QUEUE, "name", statement))
    for statement in statements_near(body, b"@"):
        # As in `Queue::push('App\Export@run')`.
        if has_any_of(statement, [word]) and not names_called(statement).isdisjoint(QUEUE_CALLS):
            found.add((_QUEUE, "object", statement))
    for statement in statements_with(without_values(declarations) + b";" + heading * (not is_type), word):
        is_trait = is_type and has_any_of(statement, [b"use" + word, b"," + word])
        if not (is_trait or has_any_of(statement, [word + b"::class"])):
            found.add((_HOST, "object", statement))
    carrying = [*carriers(body, word, is_type, holders)]
    for statement, before in carrying:
        called = names_called(statement)
        is_given = function in called and (function == b"__construct" or is_hook(decode(function)))
        if is_given or writes_property(before):
            found.add((_HOST, "object", (function, is_given)))
        found |= {(built, "argument", None) for built in built_words(before) - {word, b"self", b"static"}}
        if decode(function) in ASKED_MEMBERS or has_any_of(statement, [b"::observe("]):
            found.add((_QUEUE, "object", statement))
        if queueing := called & QUEUE_CALLS and called & _queue_calls_in(body):
            # Only a storing call can queue a class that is not marked as queued.
            role: _Role = "type" if is_type else "object"
            to: tuple[bytes, _Role] = (_QUEUE, "object") if any(storing_calls(statement)) else (_SAME, role)
            found.add((*to, queueing))
    if not is_type and may_build(body, word, BUILDERS):
        # A new object may take a turn that text does not show, as through a `match`, a `return` or a helper.
        called = names_called(body) - {word, function}
        found |= {(_QUEUE, "name", each) for each in called & _queue_calls_in(body)}
        takers = frozenset(name for _, before in carrying for name in names_called(before))
        found.add((_SAME, "object", takers))
    return found
