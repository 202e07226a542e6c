"""The connection, queue and delay that the code around a job gives it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.body.destinations import destinations, receiver_text
from queuesafe.php.body.references import context_at
from queuesafe.php.model.library import File
from queuesafe.php.model.syntax import (
    CALLS,
    FUNCTIONS,
    METHOD_CALLS,
    PROPERTY_FETCHES,
    arguments,
    contains,
    enclosing,
    field,
    parts,
)
from queuesafe.queues.options import SETTERS, Option, Options, always_runs, asked, named_arguments

# Calls that take a job, with a pattern for what they are called on, and their parameters.
TAKERS: dict[str, tuple[str, tuple[str, ...]]] = {
    "push": (r"queue\b|queuemanager", ("job", "data", "queue")),
    "bulk": (r"queue\b|queuemanager", ("jobs", "data", "queue")),
    "pushon": ("", ("queue", "job")),
    "later": ("", ("delay", "job", "data", "queue")),
    "lateron": ("", ("queue", "delay", "job")),
    "queue": ("mail|excel", ("view", "queue")),
    "queueon": ("", ("queue", "view")),
    "onqueue": ("^mail$", ("queue", "view")),
    "job": ("schedule", ("job", "queue", "connection")),
    "dispatch": (r"^$|^bus$|^\$|dispatcher", ()),
    "batch": (r"bus\b", ()),
    "add": ("batch", ()),
    **dict.fromkeys(("chain", "withchain", "appendtochain", "prependtochain"), ("", ())),
    **dict.fromkeys(("send", "notify", "event", "broadcast", "queueable"), ("", ())),
}
_CHAINS = ("chain", "withchain", "appendtochain", "prependtochain")
_PUSHES = ("push", "bulk", "pushon", "later", "lateron")
_OPTIONS: tuple[Option, ...] = ("connection", "queue", "delay")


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


def site_options(revision: Revision, file: File, start: Node) -> SiteOptions:
    """`start` is `new Job`, `Job::dispatch()`, a closure, or anything else that yields a job."""
    source = file.source
    reached = [*destinations(start, source)]
    own = [d.node for d in reached if d.argument is None and d.node.type in METHOD_CALLS]
    writes = [*_writes(file, start)]
    strong = _fluent(revision, file, own, start)
    for option, write in writes:
        given, always = [field(write, "right")], always_runs(write, start)
        strong = asked(revision, option, given, context_at(file, write), always).over(strong)
    weak, ignores_class, chained, calls = Options(), False, False, own + [write for _, write in writes]
    takers = [d.node for d in reached if d.argument and taker(d.node, file)]
    for call in takers:
        name = source.called(call)
        after = [d.node for d in destinations(call, source) if d.argument is None]
        around = [*_before(call), *after] if name in ("add", *_CHAINS) else after
        calls = [*calls, call, *around]
        if name in _CHAINS:
            # On `Bus::chain()` onQueue() is for the whole chain. On a job it is for that job alone.
            is_whole = receiver_text(call, source).startswith("bus ") or name == "withchain"
            ends = [c.start_byte + len(source.raw(c)) for c in after if source.called(c) == "dispatch"]
            for_all = [
                c
                for c in around
                if source.called(c).startswith("all") or (is_whole and all(c.end_byte < end for end in ends))
            ]
            weak = _fluent(revision, file, for_all, call).over(weak)
            leads = is_whole and name == "chain" and any(contains(first, start) for first in _first_job(call))
            chained = not leads or weak.connection != Options().connection
        else:
            strong = _fluent(revision, file, around, call).over(passed(revision, file, call)).over(strong)
            is_pushed = name in _PUSHES and "mail" not in receiver_text(call, source)
            ignores_class = is_pushed or name in ("batch", "add")
    return SiteOptions(strong, weak, ignores_class, chained, bool(takers), calls)


def taker(call: Node, file: File) -> bool:
    name = file.source.called(call) if call.type in CALLS else ""
    receiver = receiver_text(call, file.source).rpartition(" ")[0] if name in TAKERS else None
    return receiver is not None and bool(re.search(TAKERS[name][0], receiver))


def passed(revision: Revision, file: File, call: Node) -> Options:
    """The options among the arguments of a call that takes a job, and in `Queue::connection()` before it."""
    source, context = file.source, context_at(file, call)
    name, receiver = source.called(call), receiver_text(call, source)
    parameters = ("delay", "view", "queue") if name == "later" and "mail" in receiver else TAKERS[name][1]
    given = named_arguments(call, source, parameters) if "excel" not in receiver else {}
    for earlier in _before(call):
        if source.called(earlier) == "connection" and arguments(earlier):
            given["connection"] = arguments(earlier)[0]
    options = Options()
    for option in (option for option in _OPTIONS if option in given):
        options = asked(revision, option, [given[option]], context).over(options)
    return options


def _fluent(revision: Revision, file: File, calls: list[Node], start: Node) -> Options:
    options = Options()
    for call in sorted(calls, key=lambda call: call.end_byte):
        if call.type in METHOD_CALLS and (option := SETTERS.get(file.source.called(call))):
            always = always_runs(call, start)
            options = asked(revision, option, arguments(call)[:1], context_at(file, call), always).over(
                options
            )
    return options


def written_option(name: Node, file: File) -> tuple[Option, Node] | None:
    """The option and the assignment, if this is the variable or the property in `$job->queue = 'mail'`."""
    fetch = name.parent
    write = fetch.parent if fetch and fetch.type in PROPERTY_FETCHES else None
    if not (fetch and write and write.type == "assignment_expression" and field(write, "left") == fetch):
        return None
    return next(((o, write) for o in _OPTIONS if o == file.source.text(field(fetch, "name"))), None)


def _writes(file: File, start: Node) -> Iterator[tuple[Option, Node]]:
    source, kept = file.source, start.parent
    if kept and kept.type == "assignment_expression":
        uses = source.variables(source.text(field(kept, "left")), enclosing(kept, *FUNCTIONS) or source.root)
        yield from filter(None, (written_option(use, file) for use in uses))


def _before(call: Node) -> Iterator[Node]:
    while call.type in METHOD_CALLS and (call := field(call, "object")).type in CALLS:
        yield call


def _first_job(chain: Node) -> list[Node]:
    return [
        job
        for jobs in arguments(chain)[:1]
        if jobs.type == "array_creation_expression"
        for job in parts(jobs)[:1]
    ]
