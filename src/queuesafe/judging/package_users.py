"""Packages that come or go while jobs may be waiting, and the app's queued classes that rely on them."""

from collections.abc import Callable, Iterable, Iterator

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.stubs import every_stub
from queuesafe.laravel.framework.upgrades import QueueingPackage, Upgrade
from queuesafe.laravel.reachability.call_sites import built_with, may_hold
from queuesafe.laravel.reachability.closures import has_queued_closure, queued_closures
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.middleware_and_context import asked_at_dispatch, stored_by_call
from queuesafe.laravel.reachability.narrowing import survey
from queuesafe.laravel.reachability.property_values import default_of
from queuesafe.laravel.reachability.queued_classes import concrete_heirs, own_links
from queuesafe.laravel.serialization.stored_state import stored_state
from queuesafe.laravel.serialization.stored_trails import trails
from queuesafe.php.body.destinations import destinations
from queuesafe.php.body.references import Reference, calls_in, class_at, references
from queuesafe.php.model.declarations import attribute
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.syntax import CALLS
from queuesafe.php.model.values import NULL, Value
from queuesafe.queues.waiting import may_wait

_OWN_JOBS = ("job", "action", "listener", "mailable", "notification", "broadcast")
# A mailable, a notification or a listener is wrapped in a job of the framework's, which takes no lock.
_MAY_BE_UNIQUE = ("job", "action", "broadcast")


def concerned_by(revision: Revision, upgrade: Upgrade) -> list[str]:
    match upgrade.concern:
        case "closure":
            return [*_hosts_of_closures(revision)]
        case "stored object":
            return [holder for name in upgrade.classes for holder in _holders(revision, name)]
        case "default Redis prefix":
            links = [link for link in _queued(revision, _surveyed(revision)) if link.role in _OWN_JOBS]
        case "job that skips missing models":
            having = _with_word(revision, "deleteWhenMissingModels")
            skipping = _queued(revision, (s for s in having if _skips_missing_models(revision, s)))
            links = [link for link in skipping if link.role == "job"]
        case "unique job" | "unique job with a display name":
            unique = _queued(revision, _heirs_of_stubs(revision, lambda s: s.is_a(names.SHOULD_BE_UNIQUE)))
            links = [link for link in unique if link.role in _MAY_BE_UNIQUE]
            if upgrade.concern != "unique job":
                # The job around an action or an event always has one.
                links = [link for link in links if link.role != "job" or "displayname" in link.holder.methods]
    return [link.holder.name for link in links]


def queued_through(revision: Revision, package: QueueingPackage) -> dict[str, bool]:
    """Each with whether it is certain. What a package queues by itself, its settings may run at once."""
    prefix = fold(package.namespace) + "\\"
    links = _queued(
        revision, (s for s in _surveyed(revision) if any(key.startswith(prefix) for key in s.keys))
    )
    callers = (caller for method in package.calls for caller in _callers(revision, method))
    return dict.fromkeys(callers, False) | {link.holder.name: not link.doubt for link in links}


def _surveyed(revision: Revision) -> Iterator[Shape]:
    return filter(None, (revision.codebase.shape(each.name) for each in survey(revision).classes.values()))


def _heirs_of_stubs(revision: Revision, is_wanted: Callable[[Shape], bool]) -> Iterator[Shape]:
    codebase = revision.codebase
    known = codebase.shapes_of(filter(None, (codebase.find(stub.name) for stub in every_stub())))
    return (heir for shape in filter(is_wanted, known) for heir in concrete_heirs(revision, shape.declared))


def _with_word(revision: Revision, word: str) -> list[Shape]:
    """The classes whose own files, or those of their parents and traits, have a name or a `$name`."""
    codebase = revision.codebase
    classes = [*codebase.classes_in({*codebase.paths_with(word), *codebase.paths_with(f"${word}")})]
    heirs = [heir for declared in classes for heir in concrete_heirs(revision, declared)]
    revision.searches.built.update(codebase.shapes_of(classes), heirs)
    return heirs


def _queued(revision: Revision, shapes: Iterable[Shape]) -> list[Link]:
    """How each of the project's classes among these is itself in a payload that may wait."""
    wanted = [shape for shape in dict.fromkeys(shapes) if revision.codebase.owns(shape.declared)]
    revision.searches.stored.update(wanted)
    links = (link for shape in wanted for link in own_links(revision, shape))
    incidental = ("closure", "notifiable")
    return [link for link in links if link.role not in incidental and may_wait(revision, Trail((link,)))]


def _skips_missing_models(revision: Revision, shape: Shape) -> bool:
    """As Laravel 12 decides it: by the property's default, else by the attribute."""
    flag = shape.property_named("deleteWhenMissingModels")
    if flag and (value := default_of(revision, flag)) and value.kind != "null":
        skips = value.truth is not False
    else:
        skips = attribute(shape.declared.node, shape.declared.source, "DeleteWhenMissingModels") is not None
    slots = (slot for slot in stored_state(revision, shape).slots if slot.identifies_models) if skips else ()
    # One with a default other than null, such as `$tries = 3`, is a setting.
    own = (s for s in slots if s.prop and not s.prop.source.is_stub and s.omitted in (None, NULL))
    return any(_may_be_model(revision, value) for slot in own for value in slot.values)


def _may_be_model(revision: Revision, value: Value) -> bool:
    if value.kind not in ("instance", "object"):
        return value.kind == "mixed"
    shape = revision.codebase.shape(value.class_name or "")
    if shape is None or shape.declared.kind == "interface":
        return True
    return kind(shape) == "model" or any(map(shape.is_a, (names.COLLECTION, names.SERIALIZES_MODELS)))


def _hosts_of_closures(revision: Revision) -> Iterator[str]:
    codebase = revision.codebase
    paths = (path for path in codebase.library.search.paths if path in codebase.snapshot.blobs)
    for file in filter(None, (codebase.file(path) for path in paths if has_queued_closure(revision, path))):
        hosts = (class_at(file, closure) for closure in queued_closures(revision, file.source.path))
        yield from (host.name if host else "Closure" for host in hosts)


def _holders(revision: Revision, name: str) -> Iterator[str]:
    """What stores an object of a class from vendor/: in a property, as middleware, or as its delay."""
    codebase = revision.codebase
    declared = codebase.find(name)
    for shape in codebase.shapes_of(codebase.descendants(declared) if declared else ()):
        for file in codebase.files_naming(shape.name):
            for reference in references(file, shape.name):
                yield from _holders_at(revision, shape, reference)


def _holders_at(revision: Revision, shape: Shape, reference: Reference) -> Iterator[str]:
    source, host = reference.file.source, reference.context.host
    links = *asked_at_dispatch(revision, shape, reference), *stored_by_call(revision, shape, reference)
    yield from (link.holder.name for link in links if link.state)
    calls = (d.node for d in destinations(reference.node, source) if d.argument and d.node.type in CALLS)
    if any(source.called(call) in ("delay", "through") for call in calls):
        yield host.name if host else shape.name
    near = filter(None, map(revision.codebase.find, [*built_with(reference), *([host.name] if host else ())]))
    for holder in (heir for declared in near for heir in concrete_heirs(revision, declared)):
        if any(may_hold(revision, slot.values, shape) for slot in stored_state(revision, holder).slots):
            stored = (trail for trail in trails(revision, holder) if trail.first.state)
            yield from (trail.root.name for trail in stored if may_wait(revision, trail))


def _callers(revision: Revision, method: str) -> Iterator[str]:
    hosts = (class_at(file, call) for call, file in calls_in(revision.codebase, method))
    return (host.name if host else "Closure" for host in hosts)
