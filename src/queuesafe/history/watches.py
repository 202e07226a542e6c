"""The code that a writer's answer rests on. Releases in which it is the same need not be opened."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.history.ways import QUEUE_CALLS, Functions, steps_in
from queuesafe.laravel.framework.channels import channels
from queuesafe.laravel.framework.helpers import reads_config
from queuesafe.laravel.framework.lifecycle import in_constructor, kind
from queuesafe.laravel.framework.possible_names import worked_out
from queuesafe.laravel.framework.queue_calls import BUILDERS, CALL_NAMES, TAKING_CLOSURES, storing_calls
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.routing import Option
from queuesafe.laravel.framework.stubs import tag
from queuesafe.laravel.reachability.call_sites import handed_to, uses
from queuesafe.laravel.reachability.queued_classes import is_made_for_a_queue
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.following import Origin
from queuesafe.php.body.locals import drawn_from, local
from queuesafe.php.index.calls import may_build
from queuesafe.php.index.carriers import carriers, leading_to
from queuesafe.php.index.headings import supertype_words
from queuesafe.php.index.mentions import within_reach
from queuesafe.php.index.sifting import (
    calls,
    has_any_of,
    has_word,
    having_word,
    imports_of,
    loads_eagerly,
    may_pass_itself,
    may_pass_this,
    may_set,
    name_of,
    parts_of,
    statements_near,
    statements_with,
)
from queuesafe.php.index.signs import call_starting_with, closure_keywords
from queuesafe.php.index.words import word_offsets
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.functions import function_called
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import encode, fold, short
from queuesafe.php.model.syntax import (
    CALLS,
    METHOD_CALLS,
    PROPERTY_FETCHES,
    arguments,
    contains,
    descendants,
    enclosing,
    field,
    parts,
    returned,
)
from queuesafe.queues.waiting import is_sent_in_process

_HOOKS = (b"__serialize", b"__sleep", b"via", b"subscribe")
DELAYS = (b"delay", b"later", b"onconnection", b"viaconnection", b"$connection")
_QUEUEING = [b"%s(" % name for name in QUEUE_CALLS]
_CONSTANT = "class_constant_access_expression"
_MEMBER_USES = (*METHOD_CALLS, "scoped_call_expression", *PROPERTY_FETCHES, _CONSTANT)

QUEUEING_NAMES = [*map(encode, dict.fromkeys([*CALL_NAMES, *BUILDERS]))]


class Watch(NamedTuple):
    # What counts of one function, in lower case.
    marks_of: Callable[[bytes], Iterable[Hashable]]
    # Where to look: in these paths, else in the files of this name, else in each that has the word
    # and passes the test.
    paths: tuple[str, ...] | None = None
    file_name: str = ""
    word: bytes = b""
    is_likely: Callable[[bytes], object] = bool
    # Less code mostly queues less. But a class that lacks some code may store something else.
    minds_absence: bool = False
    # A class, whose ways to a queue are watched through all that may hold it.
    stored: bytes = b""
    # Whether an edit that hurts some release is free only for want of this code.
    is_decisive: bool = False

    # Whether views and settings are searched too, and not only code.
    minds_other_files: bool = False
    # Which functions of a file count, given the word.
    among: Callable[[Functions, bytes], list[bytes]] = having_word

    def marks_in(self, functions: Functions) -> list[tuple[Hashable, int]]:
        naming = self.among(functions, self.word)
        found = [(mark, functions[code]) for code in naming for mark in self.marks_of(code)]
        # With another import, the same code is about another class.
        imports = naming if found and self.word else ()
        return found + [(mark, functions[code]) for code in imports for mark in imports_of(code, self.word)]


def lowered(word: str) -> bytes:
    return encode(fold(word))


@cache
def word_in_use(word: str, beside: str = "") -> Watch:
    """Such as the name of a queue or of a view, in the files that have another word too."""

    def marks_of(code: bytes) -> list[tuple[bytes, bytes]]:
        return _named(code, statements_with(code, lowered(word)))

    return Watch(
        marks_of, word=lowered(word), is_likely=lambda text: has_word(text, beside), minds_other_files=True
    )


QUEUED_COMMANDS = Watch(lambda code: statements_near(code, b"::queue("), word=b"artisan")


@cache
def loading_of(word: str) -> Watch:
    """Where code may load a relation through a word: near a dispatch, in a constructor or in a model."""

    def marks_of(code: bytes) -> set[Hashable]:
        _, body, declarations = parts_of(code)
        calls = frozenset(statements_near(body, *_QUEUEING))
        named = statements_with(body + declarations, lowered(word)) or [b""] * bool(calls)
        return {(statement, calls) for statement in named}

    return Watch(marks_of, word=lowered(word), among=_near_a_dispatch)


def _near_a_dispatch(functions: Functions, word: bytes) -> list[bytes]:
    """The functions with a word, and those that call them or that they call, if one of the two may queue."""
    naming = [code for code in having_word(functions, word) if any(word_offsets(code, word))]
    queueing = [code for code in functions if has_any_of(code, _QUEUEING)] if naming else []
    pairs = ((a, b) for a in naming for b in queueing if a is b or calls(a, b) or calls(b, a))
    building = (code for code in naming if name_of(code) == b"__construct" or loads_eagerly(code))
    return [*{*building, *(code for pair in pairs for code in pair)}]


def stored_format(paths: Iterable[str], members: Iterable[str | None]) -> list[Watch]:
    """What a class's own files say of some members, and of all that is stored."""
    return [format_in(path, member) for path in paths for member in {None, *members}]


@cache
def supertypes_in(path: str) -> Watch:
    return Watch(lambda code: () if name_of(code) else supertype_words(code), (path,))


@cache
def presence_of(path: str) -> Watch:
    return Watch(lambda _: [True], (path,), minds_absence=True)


@cache
def declaration_of(name: str) -> Watch:
    """In whichever folder the app was."""
    return Watch(lambda code: parts_of(code)[:1], file_name=f"{short(name)}.php")


def own_paths(revision: Revision, shape: Shape) -> list[str]:
    return [declared.source.path for declared in shape.lineage if revision.codebase.owns(declared)]


def construction_of(writer: Revision, shape: Shape) -> Iterator[Watch]:
    """The constructors of its own files, and the methods that they call."""
    constructors = ((path, "__construct") for path in own_paths(writer, shape))
    called = ((m.source.path, m.name) for m in in_constructor(writer, shape) if not m.source.is_stub)
    return (function_in(*each)._replace(minds_absence=True) for each in (*constructors, *called))


@cache
def format_in(path: str, member: str | None) -> Watch:
    word = lowered(member or "")

    def marks_of(code: bytes) -> Iterable[Hashable]:
        if not has_any_of(code, [word]):
            return ()
        name, (heading, body, declarations) = name_of(code), parts_of(code)
        declared = statements_with(declarations, *([word, b"$" + word] if member else [b"use"]))
        if name in _HOOKS or name == word != b"":
            return [*declared, body if name in (*_HOOKS, b"__construct") else name]
        if not member:
            return [*declared, heading]
        is_setting = may_set(body, word) or (name == b"__construct" and has_any_of(body, [word]))
        return [*declared, *[b"".join(body.split())] * is_setting]

    return Watch(marks_of, (path,), minds_absence=True)


def callers_of(writer: Revision, shape: Shape) -> list[Watch]:
    """The code that has a say in what an object of a class is given, be it by `new static`."""
    own = (Watch(_building(word), (*own_paths(writer, shape),)) for word in (b"self", b"static"))
    return [_callers_naming(shape.name), *own]


@cache
def _callers_naming(name: str) -> Watch:
    return naming(name, _building(lowered(short(name))))


@cache
def _building(word: bytes) -> Callable[[bytes], Iterator[Hashable]]:
    def marks_of(code: bytes) -> Iterator[Hashable]:
        body = parts_of(code)[1]
        if may_build(body, word, BUILDERS) or any(carriers(body, word, only_typed=True)):
            yield leading_to(body, word), *(each for each, _ in carriers(body, word, only_typed=False))

    return marks_of


def declarations_behind(writer: Revision, node: Node, context: Context) -> Iterator[Watch]:
    """The methods, properties, constants and settings that give an expression its value or its type."""
    waiting, seen = [(node, context)], set[Method]()
    for node, context in waiting:
        source, drawn = context.source, drawn_from(node, context.source)
        for call in (
            call for each in drawn for call in descendants(each, *CALLS) if reads_config(call, context)
        ):
            keys = (writer.evaluator.text(key, context) for key in arguments(call)[:1])
            yield from (settings_in(writer, key.partition(".")[0]) for key in keys if key)
        yield from (watch for each in drawn for watch in _globals_in(writer, each, context))
        for use in (use for each in drawn for use in descendants(each, *_MEMBER_USES)):
            if use.type == _CONSTANT:
                scope, constant = parts(use)[0], parts(use)[-1]
                name, owners = source.word(constant), [writer.codebase.shape(context.class_named(scope))]
            else:
                name, owners = source.word(field(use, "name")), writer.declared.receivers(use, context)
            for path in (path for owner in owners if owner for path in own_paths(writer, owner)):
                yield function_in(path, name) if use.type in CALLS else format_in(path, name)
            is_worked_out = use.type in CALLS and writer.evaluator.value(use, context).kind not in (
                "mixed",
                "unknown",
            )
            for helper in writer.declared.callees(use, context) if is_worked_out else ():
                if helper not in seen and writer.codebase.owns(helper.owner):
                    seen.add(helper)
                    waiting += ((result, context_of(helper)) for result in returned(helper.node))


def _globals_in(writer: Revision, node: Node, context: Context) -> Iterator[Watch]:
    """The constants and functions outside classes whose values an expression takes."""
    source = context.source
    for use in descendants(node, "name", "function_call_expression"):
        if use.type == "name":
            is_constant = source.text(use).isupper() and (use.parent or use).type not in _MEMBER_USES
            yield from [word_in_use(source.text(use))] if is_constant else ()
        elif writer.evaluator.value(use, context).exact:
            found = function_called(writer.codebase, use, source)
            yield from [function_in(found[0].path, source.called(use))] if found else ()


def behind_channels(writer: Revision, shape: Shape) -> Iterable[Watch]:
    channels(writer, shape)  # Records what it reads.
    return behind_worked_out(writer, shape)


def behind_worked_out(writer: Revision, purpose: Option | Shape) -> Iterator[Watch]:
    """Where the delays, connections or channels that were worked out in a release came from."""
    for node, (context, is_alternative) in [*worked_out(writer, purpose).items()]:
        source, function = context.source, enclosing(node, "method_declaration", "function_definition")
        name = source.word(field(function, "name")) if function else ""
        yield from declarations_behind(writer, node, context)
        if is_alternative or node.type == "variable_name":
            yield function_in(source.path, name)
        if node.type == "variable_name" and local(node, source).parameter:
            built = name == "__construct" and context.host and writer.codebase.shape_of(context.host)
            yield from callers_of(writer, built) if built else [word_in_use(name)]


@cache
def pushing_by_name(name: str) -> Watch:
    """As in `Queue::push('App\\Export@run')` or `->finally([Export::class, 'run'])`."""
    word = lowered(short(name))

    def marks_of(code: bytes) -> set[bytes]:
        named = statements_with(parts_of(code)[1], word)
        return {each for each in named if has_any_of(each, [b"@"]) or any(storing_calls(each))}

    return naming(name, marks_of)


def naming(name: str, marks_of: Callable[[bytes], Iterable[Hashable]]) -> Watch:
    """In the files that may mean a class by its short name."""
    *namespace, word = lowered(name).split(b"\\")
    return Watch(marks_of, None, "", word, within_reach(namespace, word) if namespace else bool)


def ways_to_store(writer: Revision, shape: Shape) -> list[Watch]:
    """The code through which an older release may have stored a class that this one does not."""
    paths = own_paths(writer, shape) if is_made_for_a_queue(writer, shape) else []
    own = *stored_format(paths, ()), *map(options_in, paths)
    # A package may queue the class only if its config file says so.
    settings = (settings_in(writer, file) for file in (tag(shape, "queued-by-setting") or ())[:1])
    watches = [_ways_from(shape.name), *own, *helpers_of(writer, shape), *settings]
    watches += behind_channels(writer, shape)
    # Where a method of its own queues it, that is up to which method its callers call.
    if any(statements_near(writer.codebase.lowered(p), *QUEUEING_NAMES, test=may_pass_this) for p in paths):
        watches += callers_of(writer, shape)
    if "send" in shape.methods:
        # A channel is stored wherever a notification that names it is.
        files = writer.codebase.files_naming(shape.name)
        users = writer.codebase.shapes_of(declared for file in files for declared in file.classes)
        watches += (_ways_from(user.name) for user in users if kind(user) == "notification")
        watches.append(_listing_of(shape.name))
    if paths and is_sent_in_process(writer, shape):
        watches += (settings_in(writer, "queue"), *behind_worked_out(writer, "connection"))
    return watches


def settings_in(writer: Revision, file: str) -> Watch:
    from queuesafe.laravel.framework.configuration import config_path

    return Watch(_all_of, (config_path(writer, file),))


@cache
def _listing_of(channel: str) -> Watch:
    """A notification stores its channels, wherever it lists them."""
    return naming(channel, lambda code: statements_near(code, lowered(short(channel)) + b"::class"))


@cache
def _ways_from(name: str) -> Watch:
    word = lowered(short(name))
    return naming(name, lambda code: steps_in(code, word))._replace(stored=lowered(name))


@cache
def options_in(path: str) -> Watch:
    """Where a class chooses its own delay or connection, or queues itself or a closure."""

    def marks_of(code: bytes) -> set[bytes]:
        queueing = statements_near(code, *QUEUEING_NAMES, test=may_pass_itself)
        return queueing | statements_near(code, *DELAYS)

    return Watch(marks_of, (path,), minds_absence=True)


def helpers_of(writer: Revision, shape: Shape) -> Iterator[Watch]:
    """The other functions to which an object that is made for a queue is handed or returned."""
    built = uses(writer, shape) if is_made_for_a_queue(writer, shape) else ()
    for start in (Origin(each.node, each.context) for each in built if each.kind == "new"):
        for destination, context, _, depth in handed_to(writer, start, shape):
            source, callees = context.source, writer.declared.callees(destination.node, context)
            own = (callee for callee in callees if destination.argument and not callee.source.is_stub)
            yield from (function_in(callee.source.path, callee.name) for callee in own)
            function = enclosing(destination.node, "method_declaration", "function_definition")
            if function and (depth or not contains(function, start.node)):
                yield function_in(source.path, source.word(field(function, "name")))
            if function and context.host and destination.node.type == "return_statement":
                yield _callers_of_factory(context.host.name, source.word(field(function, "name")))


@cache
def _callers_of_factory(name: str, method: str) -> Watch:
    call = lowered(method) + b"("

    def marks_of(code: bytes) -> list[bytes]:
        return [code] if has_any_of(code, [b">" + call, b"::" + call]) and has_any_of(code, _QUEUEING) else []

    return naming(name, marks_of)._replace(among=lambda functions, _: [*functions])


@cache
def function_in(path: str, name: str) -> Watch:
    """Without a name, what comes before the first function."""

    def marks_of(code: bytes) -> list[bytes]:
        return [parts_of(code)[1] if name else code] if name_of(code) == lowered(name) else []

    return Watch(marks_of, (path,))


@cache
def closures_using(word: str) -> Watch:
    """The functions that may queue a closure with a word in it, and their classes' properties."""

    def among(functions: Functions, word: bytes) -> list[bytes]:
        naming = having_word(functions, word)
        found = [code for code in naming if any(word_offsets(code, word, _first_queued_closure(code)))]
        return found + [code for code in functions if found and name_of(code) in (b"", b"__construct")]

    return Watch(lambda code: parts_of(code)[1:], word=lowered(word), is_likely=_may_store, among=among)


@lru_cache(maxsize=1 << 12)
def _may_store(text: bytes) -> bool:
    return any(storing_calls(text))


@lru_cache(maxsize=1 << 12)
def _first_queued_closure(code: bytes) -> int:
    """Not one that another call takes at once, as in `->map(fn ...)`. Past the end if there is none."""
    closures = [at for at, _ in closure_keywords(code, 0, len(code))]
    storing = {at for at, to in storing_calls(code) if to in TAKING_CLOSURES} if closures else set()
    queued = (at for at in closures if storing and call_starting_with(code, at) in (None, *storing))
    return min(queued, default=len(code))


@cache
def files_with(word: str) -> Watch:
    """All the code of the files that have a rare word."""
    return Watch(_all_of, is_likely=lambda text: has_any_of(text, [lowered(word)]))


def _all_of(code: bytes) -> list[bytes]:
    return [code]


def _named(code: bytes, statements: set[bytes]) -> list[tuple[bytes, bytes]]:
    """A statement that moves to another function may run at another time."""
    return [(name_of(code), statement) for statement in statements]
