"""The connection, queue and delay that a piece of code asks for."""

from collections.abc import Container, Mapping
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.configuration import UNSET, Setting
from queuesafe.laravel.framework.possible_names import possible_names
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.routing import PROPERTIES, SETTERS, Option
from queuesafe.php.body.context import Context
from queuesafe.php.body.control import Walk
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import (
    FUNCTIONS,
    METHOD_CALLS,
    PROPERTY_FETCHES,
    arguments,
    enclosing,
    field,
)
from queuesafe.php.model.values import Value
from queuesafe.queues.delays import longest, seconds
from queuesafe.queues.origins import alternatives


class Options(NamedTuple):
    """Each name that may be asked for. UNSET leaves the choice to whatever comes next."""

    connection: tuple[Setting, ...] = (UNSET,)
    queue: tuple[Setting, ...] = (UNSET,)
    delay: int | None = 0

    @property
    def names_any(self) -> bool:
        return (self.connection, self.queue) != ((UNSET,), (UNSET,))

    def over(self, weaker: "Options") -> "Options":
        return Options(
            _over(self.connection, weaker.connection),
            _over(self.queue, weaker.queue),
            longest([self.delay, weaker.delay]),
        )

    def either(self, other: "Options") -> "Options":
        return Options(
            tuple(dict.fromkeys(self.connection + other.connection)),
            tuple(dict.fromkeys(self.queue + other.queue)),
            longest([self.delay, other.delay]),
        )


_NO_JOB_YET = Options((), ())


def asked(
    revision: Revision,
    option: Option,
    nodes: list[Node],
    context: Context,
    channels: Container[object] | None = None,
) -> Options:
    """The options of code that sets one of them to any of these expressions, perhaps for each channel."""
    if option == "delay":
        return Options(delay=longest([seconds(revision, node, context) for node in nodes]))
    sure = partial(alternatives, revision, only_sure=True)
    names = (n for node in nodes for n in possible_names(revision, option, node, context, sure, channels))
    found = tuple(dict.fromkeys(names)) or (UNSET,)
    return Options(queue=found) if option == "queue" else Options(connection=found)


def option_set(node: Node, source: Source) -> tuple[Option, list[Node]] | None:
    """The option and its value, for `$job->onQueue('mail')` or `$job->queue = 'mail'`."""
    if node.type in METHOD_CALLS:
        option, given = SETTERS.get(source.called(node)), arguments(node)[:1]
    elif node.type == "assignment_expression" and (left := field(node, "left")).type in PROPERTY_FETCHES:
        option, given = PROPERTIES.get(source.text(field(left, "name"))), [field(node, "right")]
    else:
        return None
    return (option, given) if option else None


def after_all(
    revision: Revision, steps: Mapping[Node, Options], context: Context, start: Node | None = None
) -> Options:
    """What a job is left with by some calls and assignments, on any path. It exists from `start` on."""
    options, source = Options(), context.source
    for function in dict.fromkeys(enclosing(step, *FUNCTIONS) or source.root for step in steps):
        begins_here = start is not None and (enclosing(start, *FUNCTIONS) or source.root) == function
        ended = _Paths(revision, context, function, steps, start).run(
            _NO_JOB_YET if begins_here else Options()
        )
        options = ended.over(options) if ended and ended != _NO_JOB_YET else options
    return options


class _Paths(Walk[Options]):
    def __init__(
        self,
        revision: Revision,
        context: Context,
        function: Node,
        steps: Mapping[Node, Options],
        start: Node | None,
    ) -> None:
        super().__init__(context.source, function, [node.start_byte for node in (*steps, start) if node])
        self._revision, self._context, self._steps, self._start = revision, context, steps, start

    def value(self, node: Node, state: Options) -> Value:
        return self._revision.evaluator.value(node, self._context)

    def meet(self, one: Options, other: Options) -> Options:
        return one.either(other)

    def enter(self, node: Node, state: Options) -> Options | None:
        return super().enter(node, Options() if node == self._start else state)

    def after(self, node: Node, state: Options) -> Options:
        return self._steps[node].over(state) if node in self._steps and state != _NO_JOB_YET else state


def _over(names: tuple[Setting, ...], weaker: tuple[Setting, ...]) -> tuple[Setting, ...]:
    return tuple(dict.fromkeys(n for name in names for n in (weaker if name == UNSET else (name,))))
