"""Where worker-side code reads a property before it has given it a value."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence

from queuesafe.laravel.framework.lifecycle import ASKED_AT_DISPATCH, kind, lifecycle
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.framework.versions import platform
from queuesafe.laravel.reachability.call_sites import sites
from queuesafe.laravel.reachability.listeners import handled
from queuesafe.laravel.serialization.given_values import may_be_instance
from queuesafe.laravel.worker.views import view_reads
from queuesafe.php.body.access import Access, Kind, classify
from queuesafe.php.body.behaviour import Behaviour
from queuesafe.php.body.constants import Context
from queuesafe.php.body.flow import NOT_NULL, REPLACED, Flow, Read
from queuesafe.php.body.references import THIS_AS_ARGUMENT
from queuesafe.php.index.mentions import alongside
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import encode
from queuesafe.php.model.syntax import NAMES, PROPERTY_FETCHES, arguments, contains, descendants, field, parts
from queuesafe.php.model.values import Value

# The framework reads these at dispatch and keeps them in the payload's envelope.
OPTIONS = frozenset(
    (
        *("tries", "maxExceptions", "timeout", "failOnTimeout", "backoff", "retryUntil", "retryAfter"),
        *("connection", "queue", "delay", "afterCommit", "uniqueFor", "deleteWhenMissingModels"),
        *("shouldBeEncrypted", "broadcastQueue", "messageGroup", "deduplicator", "debounceFor"),
    )
)


def fails_when_unset(read: Read) -> bool:
    return not read.checked and read.access.kind in ("test", "use", "read", "update")


def worker_reads(
    revision: Revision,
    shape: Shape,
    prop: Property,
    carriers: Sequence[Shape] = (),
    on_restore: Method | None = None,
    known: Mapping[str, Value] | None = None,
    writer: Revision | None = None,
    enough: Container[Kind] = (),
) -> list[Read]:
    """`carriers` are the classes that hold or receive the object. `on_restore` runs before all else.

    `writer` is the revision that queued it, if that is another.
    """
    code = behaviour(revision, shape)
    flow, state = own_flow(revision, shape, prop, on_restore, known, enough=enough)
    if _getter(shape, prop):
        return list(flow.reads.values())
    asked = [method for method in lifecycle(revision, shape).at_dispatch if method in flow.relevant]
    for method in asked if asked and (carriers or _waits_in_chain(writer or revision, shape.name)) else ():
        flow.run(method, flow.run(on_restore))

    outside = _outside_reads(revision, shape, prop, carriers, known) if prop.visibility == "public" else []
    in_sight = outside or any(access.kind != "assign" for found in flow.accesses.values() for access in found)
    by_computed_name = any("read" in uses for uses in code.computed.values())
    is_option = prop.name in OPTIONS and not carriers
    # Only a trait that is not in the repository could read a private property unseen.
    is_hidden = prop.visibility == "private" and set(shape.unknown) <= {c.parent for c in shape.lineage}
    if by_computed_name or not (in_sight or is_option or is_hidden):
        outside.append(_unseen(prop, ""))
    outside = [
        read for read in outside if state < REPLACED and not _precedes_queue(revision, read, shape, carriers)
    ]
    outside = [read._replace(checked=read.checked or state == NOT_NULL) for read in outside]
    return sorted(flow.reads.values(), key=lambda read: read.access.node.start_byte) + outside


def own_flow(
    revision: Revision,
    shape: Shape,
    prop: Property,
    on_restore: Method | None = None,
    known: Mapping[str, Value] | None = None,
    holds: Value | None = None,
    enough: Container[Kind] = (),
) -> tuple[Flow, int]:
    """The reads in the class's own code, and the state in which other code finds the property."""
    code = behaviour(revision, shape)
    flow = Flow(revision.constants, code.around(prop), code.calls, known, holds, enough)
    state, getter = flow.run(on_restore), _getter(shape, prop)
    for entry in [getter] if getter else lifecycle(revision, shape).entries:
        flow.run(entry, state)
    return flow, flow.run(shape.methods.get("build"), state) if kind(shape) == "mailable" else state


def _getter(shape: Shape, prop: Property) -> Method | None:
    return shape.methods.get(f"${prop.name}::get".lower())


def _waits_in_chain(revision: Revision, name: str) -> bool:
    """Whether a job comes after another in a chain. The worker restores it and dispatches it then."""
    shape = revision.codebase.shape(name)
    for site in sites(revision, shape) if shape else ():
        node, chain, source = site.reference.node, site.sinks.get("chain"), site.reference.file.source
        if chain is None or contains(parts(chain)[0], node) or chain == node:
            continue
        jobs = next(iter(arguments(chain)), chain)
        starts = chain.type == "scoped_call_expression" and source.called(chain) == "chain"
        first = next(iter(parts(jobs)), None) if starts and jobs.type == "array_creation_expression" else None
        if not contains(first, node):
            return True
    return False


def _precedes_queue(revision: Revision, read: Read, shape: Shape, carriers: Sequence[Shape]) -> bool:
    """An event is also read by listeners that are not queued, and by a queued one's `shouldQueue()`."""
    method = read.method
    events = (event for c in carriers for events in handled(revision, c).values() for event in events)
    if not method or not any(map(shape.is_a, events)):
        return False
    if any(method.owner in carrier.lineage for carrier in carriers):
        return method.name.lower() in ASKED_AT_DISPATCH
    return method.name.startswith(("handle", "__invoke")) or "/Listeners/" in method.source.path


def _unseen(prop: Property, where: str) -> Read:
    return Read(Access("read", prop.node), prop.source, where)


def _outside_reads(
    revision: Revision,
    shape: Shape,
    prop: Property,
    carriers: Sequence[Shape],
    known: Mapping[str, Value] | None,
) -> list[Read]:
    codebase, sort = revision.codebase, kind(shape)
    classes = [c for holder in (*carriers, *_collaborators(revision, shape)) for c in holder.lineage]
    files = {c.source.path: File(c.source, [c]) for c in classes if not c.source.is_stub}
    methods = behaviour(revision, shape).methods
    if carriers or any(THIS_AS_ARGUMENT.search(method.source.raw(method.declaration)) for method in methods):
        # The object may be handed to any code that knows its class.
        fetch = rb"->\s*%s\b" % re.escape(encode(prop.name).lower())
        others = codebase.files_naming(shape.name, alongside(fetch))
        files = {file.source.path: file for file in others} | files
    reads = [read for file in files.values() for read in _reads_in(revision, file, shape, prop)]
    if prop.name in OPTIONS:
        return reads
    if sort == "broadcast" and "broadcastwith" not in shape.methods:
        reads.append(_unseen(prop, "the broadcast, which sends every public property"))
    if sort == "mailable":
        in_views = view_reads(revision, shape, prop, known)
        if in_views is None or (prop.type and not platform(revision, prop.source.path).skips_unset_view_data):
            reads.append(_unseen(prop, "the view, which gets every public property"))
        reads += in_views or []
    return reads


def _collaborators(revision: Revision, shape: Shape) -> Iterator[Shape]:
    """The middleware and channels that the class names, since the worker hands it to them."""
    for method in filter(None, map(shape.methods.get, ("middleware", "via"))):
        for use in descendants(method.node, "object_creation_expression", "class_constant_access_expression"):
            name = use.named_child(0)
            if (
                name
                and name.type in NAMES
                and (found := revision.codebase.shape(method.source.resolve(name)))
            ):
                yield found


def _reads_in(revision: Revision, file: File, shape: Shape, prop: Property) -> Iterator[Read]:
    """Each `$other->name` in a file, where `$other` may be of this class."""
    source = file.source
    for method in (method for declared in file.classes for method in declared.methods.values()):
        # Only a body with `->name` is parsed.
        offsets = Behaviour.fetched(method).get(prop.name, ())
        nodes = (source.node_at(at, at + len(encode(prop.name))) for at in offsets)
        fetches = (node.parent for node in nodes if node and source.text(node) == prop.name)
        accesses = [
            access
            for fetch in fetches
            if fetch
            and fetch.type in PROPERTY_FETCHES
            and may_be_instance(revision, field(fetch, "object"), Context(source, method.host), shape)
            if (access := classify(fetch, source)).kind != "assign"
        ]
        if accesses and method.name != "__construct":
            flow = Flow(revision.constants, {method: accesses}, lambda _: {})
            flow.run(method)
            yield from (
                read._replace(where=f"{method.owner.short}::{read.where}") for read in flow.reads.values()
            )
