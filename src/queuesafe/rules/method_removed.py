from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule, place_of
from queuesafe.laravel.framework.actions import contract
from queuesafe.laravel.framework.channels import drivers
from queuesafe.laravel.framework.lifecycle import handler, kind
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.stubs import foreign, still_inherits
from queuesafe.laravel.reachability.links import Trail
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import METHOD_CALLS, parts

_STAND_INS = {"todatabase": ("toarray",), "tobroadcast": ("toarray",)}

_SHAPING_A_BROADCAST = ("broadcastas", "broadcastwith")


def check(restoration: Restoration) -> Iterator[Problem]:
    old, new = restoration.old, restoration.new
    if new is None or not new.declared.concrete or new.damaged:
        return
    for name, method in restoration.old_methods.items():
        kept = new.methods.get(name)
        if (kept and (kept.public or not method.public)) or (not kept and _is_supplied(new, method)):
            continue
        trails = [trail for trail in restoration.calls if _needs(restoration, trail, method, new)]
        if trails and not _left_with_its_caller(restoration, method):
            owner = method.owner if restoration.writer.codebase.owns(method.owner) else old.declared
            yield Problem(
                owner.name,
                method.name,
                f"Payloads already in the queue have the worker call {owner.short}::{method.name}(), "
                f"which is {'no longer public' if kept else 'gone'}.",
                "no error, but it is broadcast under its class's name, or with all its public properties"
                if name in _SHAPING_A_BROADCAST
                else f"Call to {'non-public' if kept else 'undefined'} method {new.name}::{method.name}()",
                _remedy(method, trails),
                f"{owner.short}::{method.name}() is new, so an old worker cannot call it.",
                place_of(method),
                place_of(kept) if kept else None,
                "method",
                # A parent in a package may have the method.
                certain=bool(kept) or not foreign(new),
                trails=trails,
            )


def _remedy(method: Method, trails: list[Trail]) -> str:
    remedy = f"keep a public `{method.name}()` that does what it did"
    is_listener = any(trail.first.role == "listener" for trail in trails)
    if is_listener and method.name.startswith(("handle", "__invoke")):
        remedy += "; give its event no type, or event discovery registers it for new events too"
    return remedy


def _is_supplied(new: Shape, method: Method) -> bool:
    """By `__call()`, by a scope, or by a parent in vendor/ whose method it overrode."""
    is_scope = f"scope{method.name.lower()}" in new.methods and kind(new) == "model"
    return "__call" in new.methods or is_scope or still_inherits(new, method.name, method)


def _left_with_its_caller(restoration: Restoration, method: Method) -> bool:
    """A payload names only a notification's channel, so the project's own channel may call another method."""
    built_in = (f"to{driver}" for driver in drivers(restoration.writer, restoration.old))
    if kind(restoration.old) != "notification" or method.name.lower() in built_in:
        return False
    return _is_called(restoration.writer, method) and not _is_called(restoration.reader, method)


def _is_called(revision: Revision, method: Method) -> bool:
    """From another class, by name or through `method_exists()`."""
    return any(
        word.type == "string_content"
        or (call.type in METHOD_CALLS and source.raw(parts(call)[0]) != b"$this")
        for source in (file.source for file in revision.codebase.files_with(method.name))
        for word in source.nodes_named(method.name)
        if (call := word.parent)
    )


def _needs(restoration: Restoration, trail: Trail, method: Method, new: Shape) -> bool:
    old, role, name = restoration.old, trail.first.role, method.name.lower()
    if role == "action":
        return method == contract(old) and not contract(new)
    if role in ("job", "middleware"):
        replacement = handler(new)
        return method == handler(old) and not (replacement and replacement.public)
    if any(other in new.methods for other in _STAND_INS.get(name, ())):
        return False
    if name == "toarray" and role == "notification":
        shared = {f"to{driver}" for driver in drivers(restoration.writer, old)} & _STAND_INS.keys()
        if (shared or {"todatabase"}) <= new.methods.keys():
            return False
    if name in _SHAPING_A_BROADCAST and kind(new) == "broadcast":
        return False  # New events are broadcast without it too.
    if role == "closure" and trail.root == old and name in new.methods:
        return False  # A closure keeps its class's scope.
    if kind(old) == "model" and name.startswith("scope") and name[5:] not in (*old.methods, *new.methods):
        name = name[5:]
    return role != "relation" and name in map(str.lower, trail.first.methods)


RULE = Rule(
    "method-removed",
    "A method that the worker calls for old payloads is gone",
    """A job needs `handle()` or `__invoke()`. A queued listener is stored with the name of its method, and a
notification with its channel. The worker goes by those names, whatever the code registers today. An event
that is no longer broadcast needs its `broadcastOn()`, `broadcastAs()` and `broadcastWith()` a while longer.

A method that only a queued closure calls is reported as `closure-broken`.""",
    check,
)
