"""The code that decides whether any builds a queued class, and how long its jobs are delayed."""

from collections.abc import Iterable, Iterator
from functools import cache

from queuesafe.history.by_name import computed_builds, queued_by_name
from queuesafe.history.watches import (
    DELAYS,
    QUEUEING_NAMES,
    Watch,
    behind_worked_out,
    declarations_behind,
    helpers_of,
    lowered,
    naming,
    options_in,
    own_paths,
)
from queuesafe.history.ways import QUEUE_CALLS
from queuesafe.laravel.framework.possible_names import worked_out
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.routing import delay_words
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


def who_queues(writer: Revision, shapes: Iterable[Shape], is_built: bool) -> Iterator[Watch]:
    """With which delay these classes are queued, and unless that is known, whether any code builds them."""
    for shape in shapes:
        yield _mentions_of(shape.name, is_built)
        yield from map(options_in, own_paths(writer, shape))
        yield from helpers_of(writer, shape)
        for name, context, _ in () if is_built else queued_by_name(writer, shape):
            yield from declarations_behind(writer, name, context)
    yield from behind_delays(writer) if is_built else [_BUILDS_BY_NAME]


def behind_delays(writer: Revision) -> Iterator[Watch]:
    paths = {context.source.path for context, _ in worked_out(writer, "delay").values()}
    yield from (watch._replace(paths=(path,)) for watch in delays_given() for path in paths)
    yield from behind_worked_out(writer, "delay")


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
    """The whole function, since any of its locals may go into the name."""
    found = [statement_at(code, at) for at in computed_builds(code)]
    may_queue = has_any_of(code, QUEUEING_NAMES) or any(has_any_of(each, [b"return"]) for each in found)
    return {code} if found and may_queue else set()


_BUILDS_BY_NAME = Watch(_builds_by_name, is_likely=lambda text: any(computed_builds(text)))
