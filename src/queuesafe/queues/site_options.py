"""The connection, queue and delay that the code around a job gives it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.queue_calls import sink
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.routing import parameters, passed_options, takes_job
from queuesafe.laravel.reachability.call_sites import built_by, handed_to
from queuesafe.php.body.context import Context
from queuesafe.php.body.destinations import Destination, destinations, is_fetch, receiver_text
from queuesafe.php.body.following import Origin
from queuesafe.php.model.library import File
from queuesafe.php.model.syntax import (
    CALLS,
    FUNCTIONS,
    METHOD_CALLS,
    arguments,
    contains,
    descendants,
    enclosing,
    field,
    parts,
)
from queuesafe.queues.class_options import class_options
from queuesafe.queues.delays import longest
from queuesafe.queues.environment import runs_in_production
from queuesafe.queues.options import Options, after_all, asked, option_set


class SiteOptions(NamedTuple):
    # What beats the class's own choice, and what counts only if the class makes none.
    strong: Options
    weak: Options = Options()
    # Whether the class's own choice is passed over, as in a batch.
    ignores_class: bool = False
    # Whether it waits in another job's payload, which then holds the name of its connection.
    chained: bool = False
    # Whether it reaches a call that is known to take jobs.
    is_taken: bool = True
    # The calls and assignments that were read.
    calls: Sequence[Node] = ()


def site_options(revision: Revision, start: Node, context: Context, depth: int = 0) -> list[SiteOptions]:
    """One for each call that takes what `start` yields: `new Job`, `Job::dispatch()` or a closure.

    The job is followed through the project's helpers, `depth` calls deep.
    """
    reached = [*handed_to(revision, Origin(start, context), depth=depth)]
    on_it: dict[Context, list[Node]] = {}
    for to, inside, *_ in (each for each in reached if each.destination.argument is None):
        on_it.setdefault(inside, []).append((is_fetch(to) and to.node.parent) or to.node)
    own = Options()
    for inside, nodes in on_it.items():
        own = _set_by(revision, nodes, inside, start).over(own)
    site = SiteOptions(own, calls=[node for nodes in on_it.values() for node in nodes])
    takers = (each for each in reached if takes_job(each.destination, each.context.source))
    found = [_taken(revision, site, start, each.destination, each.context) for each in takers]
    return found or [site._replace(is_taken=False)]


def passed(revision: Revision, call: Node, context: Context) -> Options:
    """The options among the arguments of a call that takes a job, and in `Queue::connection()` before it."""
    given = passed_options(call, context.source)
    for earlier in _before(call):
        if context.source.called(earlier) == "connection" and arguments(earlier):
            given["connection"] = arguments(earlier)[0]
    options = Options()
    if given and runs_in_production(revision, call, context):
        for option, node in given.items():
            options = asked(revision, option, [node], context).over(options)
    return options


def _taken(
    revision: Revision, site: SiteOptions, start: Node, to: Destination, context: Context
) -> SiteOptions:
    call, source = to.node, context.source
    kind, name, receiver = sink(to, source), source.called(call), receiver_text(call, source)
    after = [d.node for d in destinations(call, source) if d.argument is None]
    around = [*_before(call), *after] if kind in ("batch", "chain") else after
    site = site._replace(calls=[*site.calls, call, *around])
    if kind != "chain":
        strong = _set_by(revision, around, context, call).over(passed(revision, call, context))
        if kind == "batch" and _follows_in_inner_list(start):
            return site._replace(weak=strong, chained=True)
        is_pushed_on = name in ("pushon", "lateron") and "mail" not in receiver
        is_pushed = is_pushed_on or "data" in parameters(call, source)
        return site._replace(strong=strong.over(site.strong), ignores_class=is_pushed or kind == "batch")
    # On `Bus::chain()` onQueue() is for the whole chain. On a job it is for that job alone.
    is_whole = receiver.startswith("bus ") or name == "withchain"
    ends = [c.end_byte for c in after if source.called(c) == "dispatch"]
    for_all = (
        c
        for c in around
        if source.called(c).startswith("all") or (is_whole and all(c.end_byte < end for end in ends))
    )
    ahead = _delay_ahead(revision, start, call, around, context)
    weak = _set_by(revision, for_all, context, call).over(ahead)
    leads = is_whole and name == "chain" and any(contains(first, start) for first in _first_job(call))
    return site._replace(weak=weak, chained=not leads or weak.connection != Options().connection)


def _delay_ahead(
    revision: Revision, start: Node, chain: Node, around: list[Node], context: Context
) -> Options:
    """A job waits for those before it in a chain. Any that the function builds earlier may be one."""
    source, function = context.source, enclosing(chain, *FUNCTIONS) or context.source.root
    end = start.start_byte if contains(function, start) else function.end_byte
    kinds = ("object_creation_expression", "assignment_expression", *CALLS)
    delays = []
    for node in (*around, *(node for node in descendants(function, *kinds) if node.end_byte <= end)):
        built = built_by(node, File(source, []))
        if shape := built and revision.codebase.shape(context.class_named(built)):
            delays.append(class_options(revision, shape).delay)
        elif (setting := option_set(node, source)) and setting[0] == "delay":
            delays.append(asked(revision, *setting, context).delay)
    return Options(delay=longest(delays))


def _set_by(revision: Revision, nodes: Iterable[Node], context: Context, start: Node) -> Options:
    settings = ((node, option_set(node, context.source)) for node in nodes)
    steps = {node: asked(revision, *setting, context) for node, setting in settings if setting}
    return after_all(revision, steps, context, start)


def _before(call: Node) -> Iterator[Node]:
    while call.type in METHOD_CALLS and (call := field(call, "object")).type in CALLS:
        yield call


def _follows_in_inner_list(job: Node) -> bool:
    """As B in `Bus::batch([[new A, new B]])`, which is a chain."""
    item = enclosing(job, "array_element_initializer")
    outer = item and item.parent and item.parent.parent
    return bool(item and outer and outer.type == item.type and parts(item.parent)[0] != item)


def _first_job(chain: Node) -> list[Node]:
    lists = (jobs for jobs in arguments(chain)[:1] if jobs.type == "array_creation_expression")
    return [job for jobs in lists for job in parts(jobs)[:1]]
