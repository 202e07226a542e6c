"""A class that is marked as queued is in no payload unless some code builds it."""

from collections.abc import Sequence
from typing import NamedTuple

from queuesafe.laravel.framework.lifecycle import kind, on_worker
from queuesafe.laravel.framework.queue_calls import BUILDERS, PUSHING
from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.framework.versions import in_package
from queuesafe.laravel.reachability.call_sites import site_at
from queuesafe.laravel.reachability.links import Trail
from queuesafe.laravel.reachability.listeners import handled
from queuesafe.laravel.reachability.queued_classes import has_role
from queuesafe.php.body.behaviour import Behaviour
from queuesafe.php.body.references import Reference, references, references_in
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import CALLS, CLOSURES, arguments, contains, enclosing, field

# What reaches a queue only if the project's own code builds it. The framework builds a listener by itself.
_BUILT_BY_THE_PROJECT = ("job", "object", "mailable", "notification", "broadcast notification", "action")
QUEUEING = frozenset(("dispatch", *PUSHING))


class Needed(NamedTuple):
    shape: Shape
    # To take an event as a parameter, or to register a listener for it, does not build it.
    is_event: bool = False


def classes_that_must_be_built(revision: Revision, trails: Sequence[Trail]) -> list[Needed] | None:
    """A payload needs one of them. None where it may exist though no code here names a class."""
    found: list[Needed] = []
    for trail in trails:
        role = trail.links[-1].role
        # A job's closures are queued only by its own code.
        role = "job" if role == "closure" and has_role(revision, trail.root, "job") else role
        if role in _BUILT_BY_THE_PROJECT or role == "broadcast":
            found.append(Needed(trail.root, is_event=role == "broadcast"))
            continue
        events = _events_of(revision, trail) if role in ("event", "listener") else []
        if not events or any(kind(e) == "model" or not revision.codebase.owns(e.declared) for e in events):
            return None
        found += (Needed(event, is_event=True) for event in events)
    # Other projects build a package's classes.
    is_shared = any(in_package(revision, each.shape.declared.source.path) for each in found)
    return None if is_shared or not found else list(dict.fromkeys(found))


def _events_of(revision: Revision, trail: Trail) -> list[Shape]:
    """Those that the trail's listener takes. Empty if one of them is unknown."""
    codebase, by_method = revision.codebase, handled(revision, trail.root).values()
    declared = [codebase.find(name) for events in by_method for name in sorted(events)]
    known = [event for event in declared if event and codebase.owns(event)]
    if not all(by_method) or len(known) < len(declared):
        return []
    heirs = (heir for event in known for heir in codebase.descendants(event) if heir.concrete)
    return [*codebase.shapes_of(heirs)]


@remembered
def is_built(revision: Revision, needed: Needed) -> bool:
    """Whether code refers to it in a way that may build it. The smallest files are parsed first."""
    codebase, shape = revision.codebase, needed.shape
    for mention in sorted(codebase.mentions(shape.name), key=lambda mention: len(mention.text)):
        file = codebase.file(mention.path) if mention.path != shape.declared.source.path else None
        if file and (file.source.is_outline or any(_builds(r, needed) for r in references(file, shape.name))):
            return True
    return builds_itself(revision, shape) or queues_its_own_state(revision, shape)


def _builds(reference: Reference, needed: Needed) -> bool:
    if not needed.is_event or reference.kind in ("new", "call"):
        return reference.kind != "constant"
    return reference.kind == "name" and not _registers_a_listener(reference)


def _registers_a_listener(reference: Reference) -> bool:
    node, source = reference.node, reference.file.source
    around = enclosing(node, *CALLS, *CLOSURES, "property_element", "method_declaration")
    if around and around.type in CALLS:
        return source.called(around) == "listen" and any(contains(a, node) for a in arguments(around)[:1])
    return around is not None and source.word(field(around, "name")) in ("$listen", "subscribe")


def builds_itself(revision: Revision, shape: Shape) -> bool:
    """A job that dispatches its own next run is in the queue long after anything else named it."""
    return any(
        what in ("new", "name") or (what == "call" and method.source.called(node) in BUILDERS)
        for method in on_worker(revision, shape)
        if not method.source.is_stub
        for name in {shape.name, method.owner.name}
        for what, node, _ in references_in(method, name)
    )


@remembered
def queues_its_own_state(revision: Revision, shape: Shape) -> bool:
    """`dispatch($this)` and `dispatch(clone $this)` pass an old payload's state on for ever."""
    for method in behaviour(revision, shape).methods:
        for this in Behaviour.hands_itself_on(method):
            around, file = this.parent or this, File(method.source, [method.owner])
            if around.type in ("argument", "clone_expression", "assignment_expression"):
                start = around if around.type == "clone_expression" else this
                sinks = site_at(revision, shape, Reference("new", start, file)).sinks
                if sinks.keys() & QUEUEING and method in on_worker(revision, shape):
                    return True
    return False
