"""Where worker-side code reads a property before it has given it a value."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from queuesafe import limits
from queuesafe.laravel.framework.actions import contract
from queuesafe.laravel.framework.lifecycle import kind, lifecycle
from queuesafe.laravel.framework.names import COLLECTION
from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.framework.stubs import foreign, tag
from queuesafe.laravel.framework.versions import platform
from queuesafe.laravel.reachability.held_objects import held
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.listeners import handled
from queuesafe.laravel.reachability.property_values import properties
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.restored_state import restore_hook
from queuesafe.laravel.serialization.stored_trails import links_of
from queuesafe.laravel.worker.handoffs import named_handoffs, other_handoffs
from queuesafe.laravel.worker.object_uses import ObjectUses, has_package_code
from queuesafe.laravel.worker.views import view_reads
from queuesafe.php.body.access import WRITES, Access, classify
from queuesafe.php.body.behaviour import Behaviour
from queuesafe.php.body.context import context_of
from queuesafe.php.body.control import always_runs
from queuesafe.php.body.flow import NOT_NULL, REPLACED, Flow, Read
from queuesafe.php.body.following import Origin, parameter_of
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import contains
from queuesafe.php.model.values import NULL, Value

# The framework reads these at dispatch and keeps them in the payload's envelope.
OPTIONS = frozenset(
    (
        *("tries", "maxExceptions", "timeout", "failOnTimeout", "backoff", "retryUntil", "retryAfter"),
        *("connection", "queue", "delay", "afterCommit", "uniqueFor", "deleteWhenMissingModels"),
        *("shouldBeEncrypted", "broadcastQueue", "messageGroup", "deduplicator", "debounceFor"),
    )
)
_BEFORE_THE_VIEW = ("build", "headers", "envelope", "content")
_ANY_TAKER = "whatever gets the whole object from "
_ANY_OBJECT = ("mixed", "object", "array")


class Way(NamedTuple):
    """How an object gets into the payloads of the revision that queued it."""

    writer: Revision
    # The first link of each trail.
    links: tuple[Link, ...]


def way_of(writer: Revision, found: Iterable[Trail]) -> Way:
    return Way(writer, tuple(dict.fromkeys(trail.first for trail in found if trail.first.state)))


def fails_when_unset(read: Read) -> bool:
    return not read.checked and read.access.kind in ("test", "use", "read", "update")


def worker_reads(
    revision: Revision,
    shape: Shape,
    prop: Property,
    way: Way,
    on_restore: Method | None = None,
    known: Mapping[str, Value] | None = None,
) -> list[Read]:
    """`on_restore` runs before all else."""
    found = _reads(revision, shape, prop, object_uses(revision, shape, way), on_restore, known)
    is_handed_round = kind(shape) in ("job", "notification") and prop.visibility == "public"
    # Finding the code that gets every job takes a search, which a read that fails anyway spares.
    if is_handed_round and prop.name not in OPTIONS and not any(map(fails_when_unset, found)):
        return _reads(revision, shape, prop, object_uses(revision, shape, way, prop.name), on_restore, known)
    return found


@remembered
def plain_reads(revision: Revision, shape: Shape, prop: Property, way: Way) -> list[Read]:
    """With nothing known of the object's other properties."""
    return worker_reads(revision, shape, prop, way)


def _reads(
    revision: Revision,
    shape: Shape,
    prop: Property,
    uses: ObjectUses,
    on_restore: Method | None,
    known: Mapping[str, Value] | None,
) -> list[Read]:
    flow, state = own_flow(revision, shape, prop, on_restore, known, uses=uses)
    handed = [flow.reads.pop(this) for all_ in uses.handed_on.values() for this in all_ if this in flow.reads]
    own = sorted(flow.reads.values(), key=lambda read: (read.is_by_getter, read.access.node.start_byte))
    if _get_hook(shape, prop) or state >= REPLACED:
        return own
    outside = _by_framework(revision, shape, prop, known) if prop.visibility == "public" else []
    if uses.is_shared or handed:
        is_checked = not uses.is_shared and all(read.checked for read in handed)
        outside += (
            read._replace(checked=read.checked or is_checked)
            for read in _in_other_code(revision, shape, prop, uses, known)
        )
    is_garbled = any(method.node.has_error for method in flow.accesses)
    is_by_any_name = any("read" in Behaviour.computes_names(method) for method in uses.calls)
    if is_garbled or is_by_any_name or (not outside and _may_be_for_a_package(revision, shape, prop)):
        outside.append(_unseen(prop, "", is_supposed=True))
    return own + [read._replace(checked=read.checked or state == NOT_NULL) for read in outside]


@remembered
def object_uses(revision: Revision, shape: Shape, way: Way, sought: str = "") -> ObjectUses:
    """Given the name of a property, it also looks for code that reads it from any job."""
    uses = ObjectUses(revision, shape)
    uses.run([restore_hook(shape)])
    for count, link in enumerate(way.links):
        if count >= limits.HOLDERS_OF_AN_ESCAPED_OBJECT and uses.escapes_to is not None:
            break
        holder = load(revision, link.holder.name)
        if link.prop and holder:
            onward = Way(way.writer, links_of(way.writer, link.holder))
            _held_by(revision, holder, link.prop.name, onward, uses)
        elif link.role in ("event", "argument") and holder and holder != shape:
            # The payload names the methods that the writer had registered.
            named = (*link.methods, *handled(way.writer, link.holder))
            uses.turns_up([*_as_argument(shape, holder, named)])
        elif link.role == "middleware":
            uses.run([shape.methods.get("handle"), shape.methods.get("__invoke")])
        elif holder == shape and link.role not in ("event", "context", "callback"):
            uses.run(lifecycle(revision, shape).entries)
            uses.turns_up([*named_handoffs(revision, shape)])
        elif holder:
            uses.escape(f"the {link.role} of {holder.declared.short}" if holder != shape else "")
    # A job that waits in a chain, or that another holds, is restored and then dispatched.
    if any(link.prop or link.role == "chained" for link in way.links):
        uses.run(lifecycle(revision, shape).at_dispatch)
    if sought:
        uses.turns_up([*other_handoffs(revision, shape, sought)], may_escape=False)
    return uses


def _held_by(revision: Revision, holder: Shape, name: str, way: Way, uses: ObjectUses) -> None:
    """The object turns up wherever its holder's property is read."""
    prop = next((prop for prop in properties(revision, holder) if prop.name == name), None)
    # Its own `__unserialize` may put it anywhere, and objects that hold each other are not followed round.
    is_too_deep = len(_being_followed(revision)) >= limits.HELPER_DEPTH
    if prop is None or not way.links or is_too_deep or (holder, name) in _being_followed(revision):
        return uses.escape(holder.declared.short)
    _being_followed(revision).add((holder, name))
    reads = plain_reads(revision, holder, prop, way)
    _being_followed(revision).remove((holder, name))
    starts, wrapped = [], _is_container(revision, holder, prop)
    for read in reads:
        if read.method:
            runtime = holder.declared if read.method.owner in holder.lineage else None
            starts.append(Origin(read.access.node, read.context._replace(runtime=runtime), wrapped))
        else:
            uses.escape(read.where or holder.declared.short)
    # A getter hands it to its callers, and a hook to the framework.
    of_holder, hooks = object_uses(revision, holder, way), lifecycle(revision, holder).hooks
    is_called_by_framework = kind(holder) != "object" or of_holder.escapes_to is not None
    callers = {
        method.node: calls
        for method, calls in of_holder.calls.items()
        if any(read.method == method for read in reads) and not (is_called_by_framework and method in hooks)
    }
    return uses.turns_up(starts, callers)


@remembered
def _being_followed(revision: Revision) -> set[tuple[Shape, str]]:
    return set()


def _is_container(revision: Revision, holder: Shape, prop: Property) -> bool:
    """Whether a property holds an array or a collection of objects, and not one."""
    shapes = (revision.codebase.shape(name) for name in (prop.type or frozenset()) - {"null"})
    if prop.type and "mixed" not in prop.type:
        return prop.type - {"null"} <= {"array", "iterable"} or all(s and s.is_a(COLLECTION) for s in shapes)
    return {value.kind for value in held(revision, holder, prop)} == {"inner"}


def _as_argument(shape: Shape, receiver: Shape, named: tuple[str, ...]) -> Iterator[Origin]:
    """The parameters of a queued listener or an action that get the object."""
    action = contract(receiver)
    # `failed()` gets the same arguments, and then the exception.
    for method in filter(None, [action, *map(receiver.methods.get, (*named, "failed", "jobfailed"))]):
        for parameter in method.parameters if action else method.parameters[:1]:
            types = parameter.type or {"mixed"}
            if not method.source.is_stub and any(t in _ANY_OBJECT or shape.is_a(t) for t in types):
                context = context_of(method, receiver.declared)
                yield parameter_of(method, parameter, context, parameter.variadic or "array" in types)


def own_flow(
    revision: Revision,
    shape: Shape,
    prop: Property,
    on_restore: Method | None = None,
    known: Mapping[str, Value] | None = None,
    holds: Value | None = None,
    uses: ObjectUses | None = None,
) -> tuple[Flow, int]:
    """The reads in the class's own code, and the state in which other code finds the property.

    Given the object's `uses`, each place that hands on `$this` is among the reads too.
    """
    code = behaviour(revision, shape)
    handed_on = uses.handed_on if uses else {}
    also = code.getter_calls(prop)
    for method, found in handed_on.items():
        also.setdefault(method, []).extend(Access("guarded", this) for this in found)
    flow = Flow(revision.evaluator, code.around(prop, also), code.calls, known, holds, shape.declared)
    state, hook = flow.run(on_restore), _get_hook(shape, prop)
    entries = (
        [m for m in uses.entries if m != restore_hook(shape)] if uses else lifecycle(revision, shape).entries
    )
    for entry in [hook] if hook else entries:
        flow.run(entry, state)
    for name in _BEFORE_THE_VIEW if kind(shape) == "mailable" else ():
        state = flow.run(shape.methods.get(name), state)
    return flow, state


def _get_hook(shape: Shape, prop: Property) -> Method | None:
    return shape.methods.get(f"${prop.name}::get".lower())


def _unseen(prop: Property, where: str, is_supposed: bool = False) -> Read:
    return Read(Access("read", prop.node), prop.source, where, is_supposed=is_supposed)


def _by_framework(
    revision: Revision, shape: Shape, prop: Property, known: Mapping[str, Value] | None
) -> list[Read]:
    """A broadcast and a mail's view get every public property."""
    if prop.name in OPTIONS:
        return []
    if kind(shape) == "broadcast" and "broadcastwith" not in shape.methods:
        return [_unseen(prop, "the broadcast, which sends every public property")]
    if kind(shape) != "mailable":
        return []
    found = view_reads(revision, shape, prop, known)
    if found and prop.type and not prop.default:
        from queuesafe.laravel.worker.mail_content import set_on_worker

        # While the property is not set, the view gets the `with` of that name.
        given = (call for call in set_on_worker(revision, shape) if call[:2] == ("viewData", prop.name))
        is_given = any(always_runs(call.node, call.context.source) for call in given)
        found = [] if is_given and (known or {}).get(f"$this->{prop.name}") == NULL else found
    in_views = [
        Read(Access(r.access.kind, prop.node), prop.source, r.where, r.checked, is_in_view=True)
        for r in found or ()
    ]
    if found is None or (prop.type and not platform(revision, prop.source.path).skips_unset_view_data):
        return [_unseen(prop, "the view, which gets every public property"), *in_views]
    return in_views


def _in_other_code(
    revision: Revision, shape: Shape, prop: Property, uses: ObjectUses, known: Mapping[str, Value] | None
) -> Iterator[Read]:
    by_method: dict[Method, list[Access]] = {}
    calls = (
        call for getter in behaviour(revision, shape).getters(prop) for call in uses.calls.get(getter, ())
    )
    from_outside = (call for call in calls if call.context.host not in shape.lineage)
    for node, context, _ in (*uses.fetches.get(prop.name, ()), *from_outside):
        access = classify(node, context.source)
        if access.kind in WRITES and "readonly" in prop.flags:
            access = access._replace(kind="update")  # Only its own class can fill it.
        methods = context.host.methods.values() if context.host else ()
        if method := next((method for method in methods if contains(method.declaration, node)), None):
            by_method.setdefault(method, []).append(access)
        elif access.kind != "assign":
            yield Read(access, context.source, f"{context.source.path}:{node.start_point.row + 1}")
    for method, accesses in by_method.items():
        flow = Flow(revision.evaluator, {method: accesses}, lambda _: {}, _as_known_in(method, uses, known))
        flow.run(method)
        for read in flow.reads.values():
            yield read._replace(where=f"{method.owner.short}::{read.where}")
    if uses.escapes_to is not None and prop.visibility != "private" and prop.name not in OPTIONS:
        where = uses.escapes_to and _ANY_TAKER + uses.escapes_to.removeprefix(_ANY_TAKER)
        yield _unseen(prop, where, is_supposed=True)


def _as_known_in(method: Method, uses: ObjectUses, known: Mapping[str, Value] | None) -> dict[str, Value]:
    """What payloads lack, as another class's method spells it: `$event->source` for `$this->source`."""
    found: dict[str, Value] = {}
    for name, fetches in uses.fetches.items():
        is_lacking = known and known.get(f"$this->{name}") == NULL
        if is_lacking and not any(classify(node, c.source).kind in WRITES for node, c, _ in fetches):
            own = (
                node for node, c, _ in fetches if c.source == method.source and contains(method.node, node)
            )
            found |= dict.fromkeys(map(method.source.code, own), NULL)
    return found


def _may_be_for_a_package(revision: Revision, shape: Shape, prop: Property) -> bool:
    """A parent or trait from a package knows a property only by a convention, so own code does not use it."""
    code = behaviour(revision, shape)
    is_used = any(a.kind != "assign" for m in code.touching(prop) for a in code.accesses_to(m, prop))
    # Only a trait could read a private one.
    is_hidden = prop.visibility == "private" and set(shape.unknown) <= {c.parent for c in shape.lineage}
    # laravel-data reads its properties only in methods such as `toArray()`, whose calls are followed.
    is_idle = is_hidden or (tag(shape, "stores") == ["public"] and not foreign(shape))
    return has_package_code(revision, shape) and not (is_used or is_idle or prop.name in OPTIONS)
