"""The code that decides whether any builds a queued class, and how long its jobs are delayed."""

from collections.abc import Iterable, Iterator
from functools import cache

from queuesafe.history.by_name import computed_builds
from queuesafe.history.watches import (
    DELAYS,
    QUEUEING_NAMES,
    Watch,
    callers_of,
    declarations_behind,
    function_in,
    helpers_of,
    lowered,
    naming,
    options_in,
    own_paths,
    settings_in,
    word_in_use,
)
from queuesafe.history.ways import QUEUE_CALLS
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.routing import delay_words
from queuesafe.php.body.locals import local
from queuesafe.php.index.carriers import carriers, names_called
from queuesafe.php.index.sifting import (
    has_any_of,
    name_of,
    parts_of,
    statement_at,
    statements_near,
    statements_with,
    without_short_delays,
)
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import short
from queuesafe.php.model.syntax import arguments, enclosing, field


def who_queues(writer: Revision, shapes: Iterable[Shape], is_built: bool) -> Iterator[Watch]:
    """With which delay these classes are queued, and unless that is known, whether any code builds them."""
    for shape in shapes:
        yield _mentions_of(shape.name, is_built)
        yield from map(options_in, own_paths(writer, shape))
        yield from helpers_of(writer, shape)
    yield from behind_delays(writer) if is_built else [_BUILDS_BY_NAME]


def behind_delays(writer: Revision) -> Iterator[Watch]:
    """Where the delays that were worked out in a release came from. In another they may have been longer."""
    from queuesafe.queues.delays import delays_read

    for node, (context, is_passed) in [*delays_read(writer).items()]:
        source, function = context.source, enclosing(node, "method_declaration", "function_definition")
        name = source.word(field(function, "name")) if function else ""
        yield from (watch._replace(paths=(source.path,)) for watch in delays_given())
        yield from declarations_behind(writer, node, context)
        for call in source.calls_to("config", within=node):
            keys = (writer.evaluator.text(key, context) for key in arguments(call)[:1])
            yield from (settings_in(writer, key.partition(".")[0]) for key in keys if key)
        if is_passed or node.type == "variable_name":
            yield function_in(source.path, name)
        if node.type == "variable_name" and local(node, source).parameter:
            yield (
                callers_of(context.host.name) if context.host and name == "__construct" else word_in_use(name)
            )


@cache
def _mentions_of(name: str, only_if_delayed: bool) -> Watch:
    word = lowered(short(name))

    def marks_of(code: bytes) -> set[bytes]:
        found = statements_with(code, word)
        delays = statements_near(without_short_delays(code), *DELAYS) if found else set()
        # A helper may delay what it is handed.
        handed = (
            before
            for _, before in carriers(parts_of(code)[1], word, False)
            if names_called(before) - QUEUE_CALLS - {name_of(code)}
        )
        return found | delays if found and (delays or not only_if_delayed or any(handed)) else set()

    return naming(name, marks_of)._replace(is_decisive=True, minds_other_files=not only_if_delayed)


@cache
def _delay_by(word: bytes) -> Watch:
    name = word.removeprefix(b"$")
    return Watch(
        lambda code: statements_near(without_short_delays(code), name + b"(", b">" + name, b"$" + name),
        word=word,
    )


def delays_given() -> list[Watch]:
    return [_delay_by(lowered(word)) for word in delay_words()]


def _builds_by_name(code: bytes) -> set[bytes]:
    may_queue = has_any_of(code, QUEUEING_NAMES)
    found = {statement_at(code, at) for at in computed_builds(code)}
    return {each for each in found if may_queue or has_any_of(each, [b"return"])}


_BUILDS_BY_NAME = Watch(_builds_by_name, is_likely=lambda text: any(computed_builds(text)))
