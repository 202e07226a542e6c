"""Where a stored class is sent: its connection, its queue and its delay."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from tree_sitter import Node

from queuesafe import limits
from queuesafe.laravel.framework.configuration import UNKNOWN, UNSET, Setting
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.framework.routing import delay_words
from queuesafe.laravel.framework.stubs import tag
from queuesafe.laravel.reachability.call_sites import handed_to, sites
from queuesafe.laravel.reachability.listeners import is_only_named_as_job
from queuesafe.laravel.reachability.queued_classes import has_role, is_made_for_a_queue
from queuesafe.laravel.serialization.stored_trails import trails
from queuesafe.laravel.worker.object_uses import HARMLESS_FUNCTIONS
from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.destinations import receiver_text
from queuesafe.php.body.following import Origin
from queuesafe.php.body.references import Reference, context_at, references_in
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import CALLS, enclosing
from queuesafe.queues.class_options import class_options, listener_options, method_options
from queuesafe.queues.connections import Connection, connection, is_configured
from queuesafe.queues.delays import longest
from queuesafe.queues.options import Options, asked, option_set
from queuesafe.queues.queue_routes import forwarded, route
from queuesafe.queues.site_options import SiteOptions, passed, site_options


class Target(NamedTuple):
    connection: Connection
    # Its text is None if it cannot be worked out.
    queue: Setting
    # The longest, in seconds: 0 for none, and None if it cannot be worked out.
    delay: int | None
    # The names that the code gives. UNSET where it takes the default.
    named_connection: Setting = UNSET
    named_queue: Setting = UNSET
    # Whether it waits in the payload of the job before it in a chain.
    chained: bool = False
    # Whether it goes there only while the first member of a `failover` connection is down.
    is_fallback: bool = False
    # Whether code that was not followed dispatches it, and so may choose another queue.
    is_assumed: bool = False

    @property
    def place(self) -> tuple[str | None, ...]:
        """The store and the queue, which is the same for all jobs that wait together."""
        return *self.connection.address, self.queue.text


@remembered
def targets(revision: Revision, shape: Shape) -> list[Target]:
    """Those of each queued class whose payloads hold this one. Empty if no connection stores them."""
    roots = dict.fromkeys(trail.root for trail in trails(revision, shape))
    return [target for root in roots for target in own_targets(revision, root)]


@remembered
def own_targets(revision: Revision, shape: Shape) -> list[Target]:
    """Supposing that the class itself is queued."""
    found: list[Target] = []
    for site in sites(revision, shape):
        reference = site.reference
        depth = limits.HELPER_DEPTH if site.escapes else 0
        for options in site_options(revision, reference.node, reference.context, depth):
            if site.sinks.keys() == {"now"} or (reference.kind == "name" and not options.is_taken):
                continue
            # Code that was not followed may delay it.
            is_followed = options.is_taken or bool(site.sinks)
            is_lost = not is_followed and site.escapes and _is_lost(revision, shape, reference)
            found += [
                to if is_followed else to._replace(delay=None if is_lost else to.delay, is_assumed=True)
                for to in sent(revision, shape, options)
            ]
    kinds = {site.reference.kind for site in sites(revision, shape)}
    if (not found and kinds <= {"name"}) or _is_listener(revision, shape):
        # As in `$class::dispatch()`. A listener is named too, but Laravel dispatches that.
        is_assumed = bool(kinds) and not has_role(revision, shape, "listener")
        found += [to._replace(is_assumed=is_assumed) for to in sent(revision, shape, None)]
    return [target for n, target in enumerate(found) if target not in found[:n]]


def _is_listener(revision: Revision, shape: Shape) -> bool:
    return has_role(revision, shape, "listener") and not is_only_named_as_job(revision, shape)


def longest_delay(revision: Revision) -> int | None:
    """That any code gives to any job."""
    codebase, found = revision.codebase, list[Options]()
    paths = dict.fromkeys(path for word in delay_words() for path in codebase.paths_with(word))
    for file in filter(None, map(codebase.file, paths)):
        for shape in (
            shape for shape in codebase.shapes_of(file.classes) if is_made_for_a_queue(revision, shape)
        ):
            found += class_options(revision, shape), method_options(revision, shape)
        names = (name for word in delay_words() for name in file.source.nodes_named(word))
        for node in filter(None, (enclosing(name, "assignment_expression", *CALLS) for name in names)):
            context, setting = context_at(file, node), option_set(node, file.source)
            found.append(asked(revision, *setting, context) if setting else passed(revision, node, context))
    return longest([options.delay for options in found])


def _is_lost(revision: Revision, shape: Shape, reference: Reference) -> bool:
    """Whether the object gets to code that cannot be read, other than as a mail that Laravel renders."""
    ends = (
        each for each in handed_to(revision, Origin(reference.node, reference.context), shape) if each.escapes
    )
    return _may_give_object(revision, shape, reference) and any(
        kind(shape) != "mailable" or not _is_response(to.node, context.source) for to, context, *_ in ends
    )


def _is_response(end: Node, source: Source) -> bool:
    """The result of a method that only Laravel calls, or of a route's closure."""
    return end.type == "return_statement" or receiver_text(end, source).startswith("route ")


def _may_give_object(revision: Revision, shape: Shape, reference: Reference) -> bool:
    """Not an action's `run()`, nor a static method that builds no such object, as `lockKey()`."""
    name = reference.file.source.called(reference.node) if reference.kind == "call" else ""
    method = shape.methods.get(name)
    if method is None or method.source.is_stub:
        return name != "run" or tag(shape, "action") is None
    reached = behaviour(revision, shape).reach([method])
    own = (each for m in reached for each in references_in(m, m.owner.name))
    return any(each.kind == "new" or (each.kind == "name" and not _is_only_looked_at(each)) for each in own)


def _is_only_looked_at(name: Reference) -> bool:
    """As in `method_exists(self::class, $step)`."""
    call = call_taking(name.node)
    return bool(call and name.file.source.called(call) in HARMLESS_FUNCTIONS)


def sent(revision: Revision, shape: Shape | None, site: SiteOptions | None) -> Iterator[Target]:
    """A closure has no class, and a listener has no site."""
    options = site.strong if site else Options()
    if shape and not (site and site.ignores_class):
        to_connection, to_queue = route(revision, shape)
        routed = Options((to_connection,), (to_queue,))
        is_listener = not site and _is_listener(revision, shape)
        own = (listener_options if is_listener else class_options)(revision, shape)
        options = method_options(revision, shape, site is not None).over(options).over(own)
        options = options.over(site.weak if site else Options()).over(routed)
    elif site:
        options = options.over(site.weak)
    for named_connection, named_queue in product(options.connection, options.queue):
        name = forwarded(revision, None, named_queue)[0] if named_connection == UNSET else named_connection
        # A package or a tenant may set up at run time a connection that config/queue.php does not have.
        first = connection(revision, name if is_configured(revision, name) else UNKNOWN)
        later = [connection(revision, Setting(member)) for member in first.fallbacks] if first else []
        for to in filter(None, [first, *later]):
            queue = forwarded(revision, to.name, to.queue if named_queue == UNSET else named_queue)[1]
            yield Target(
                to, queue, options.delay, name, named_queue, bool(site and site.chained), to is not first
            )
