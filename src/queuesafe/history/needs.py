"""Which classes some code must have built, for a payload to hold a given one."""

from collections.abc import Sequence

from queuesafe.history.builders import Wanted
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.versions import in_package
from queuesafe.laravel.reachability.links import Trail
from queuesafe.laravel.reachability.listeners import handled
from queuesafe.laravel.reachability.queued_classes import has_role
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold

# What reaches a queue only if the project's own code builds it. The framework builds a listener by itself.
_BUILT_BY_THE_PROJECT = ("job", "object", "mailable", "notification", "broadcast notification", "action")


def needs(revision: Revision, name: str, shape: Shape, trails: Sequence[Trail]) -> list[Wanted] | None:
    """Any one of them will do. None where a payload may exist though no code names a class."""
    if fold(name) != shape.declared.key:
        return [Wanted(name, "", declaring_counts=True)]
    if is_shim(shape) and not any(trail.first.role == "listener" for trail in trails):
        return [_wanted(revision, shape, is_event=False)]
    found: list[Wanted] = []
    for trail in trails:
        role = trail.links[-1].role
        # A job's closures are queued only by its own code.
        role = "job" if role == "closure" and has_role(revision, trail.root, "job") else role
        if role in _BUILT_BY_THE_PROJECT or role == "broadcast":
            found.append(_wanted(revision, trail.root, is_event=role == "broadcast"))
            continue
        if role == "event":
            events = [trail.links[-2].holder if len(trail.links) > 1 else shape]
        else:
            events = _events_of(revision, trail.root) if role == "listener" else []
        if not events or any(kind(e) == "model" or not revision.codebase.owns(e.declared) for e in events):
            return None
        found += (_wanted(revision, event, is_event=True) for event in events)
    return list(dict.fromkeys(found)) or None


def is_shim(shape: Shape) -> bool:
    """`class Old extends New {}`, which is there for its name."""
    declared = shape.declared
    return bool(declared.parent) and not (declared.methods or declared.properties or declared.traits)


def _wanted(revision: Revision, shape: Shape, is_event: bool) -> Wanted:
    path = shape.declared.source.path
    return Wanted(shape.name, path, is_event, in_package(revision, path))


def _events_of(revision: Revision, listener: Shape) -> list[Shape]:
    """Empty if one of them is unknown."""
    codebase, by_method = revision.codebase, handled(revision, listener).values()
    declared = [codebase.find(name) for events in by_method for name in sorted(events)]
    known = [event for event in declared if event and codebase.owns(event)]
    heirs = (heir for event in known for heir in codebase.descendants(event) if heir.concrete)
    return (
        [*filter(None, map(codebase.shape_of, heirs))]
        if all(by_method) and len(known) == len(declared)
        else []
    )
