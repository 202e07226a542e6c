"""Which methods of a stored class run before it is queued, and which on the worker."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.queue_calls import sink
from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.framework.stubs import foreign
from queuesafe.php.body.behaviour import Behaviour
from queuesafe.php.body.destinations import destinations
from queuesafe.php.model.declarations import Class, Method
from queuesafe.php.model.shape import Shape

ClassKind = Literal["job", "mailable", "notification", "broadcast", "model", "enum", "object"]

# The kinds that render views.
MAILS = ("mailable", "notification")
MODEL_SETTINGS = ("fillable", "guarded", "casts", "table")
MODEL_EVENTS = (
    *("retrieved", "creating", "created", "updating", "updated", "saving", "saved", "replicating"),
    *("deleting", "deleted", "trashed", "restoring", "restored", "forcedeleting", "forcedeleted"),
)
_BEFORE_ONLY = ("__construct", "__serialize", "__sleep")
_ON_RESTORE = ("__unserialize", "__wakeup")
_UNIQUENESS = ("uniqueid", "uniquevia", "displayname")
# The framework asks for these once, at dispatch.
ASKED_AT_DISPATCH = (
    *("tries", "backoff", "retryuntil", "tags", "uniquefor", "messagegroup", "deduplicationid", *_UNIQUENESS),
    *("preparefordispatch", "shouldbroadcastnow", "broadcastvia", "withmessagegroups", "withdeduplicators"),
    *(
        "shouldqueue",
        "viaqueue",
        "viaconnection",
        "via",
        "viaqueues",
        "viaconnections",
        "withdelay",
        "broadcastwhen",
        "broadcastqueue",
    ),
)
# `queue:retry` restores a failed job to ask for its `retryUntil()` again.
_ON_WORKER: dict[ClassKind, tuple[str, ...]] = {
    "job": ("handle", "__invoke", "middleware", "failed", "debounceid", "debouncevia", "retryuntil"),
    "mailable": ("build", "envelope", "content", "attachments", "headers", "failed", "retryuntil"),
    "notification": ("shouldsend", "aftersending", "failed", "retryuntil"),
    "broadcast": ("broadcaston", "broadcastas", "broadcastwith", "middleware", "failed"),
}
_NEVER_QUEUED = (
    "Livewire\\",
    "Laravel\\Mcp\\",
    "Filament\\",
    "Illuminate\\Routing\\",
    "Illuminate\\Console\\",
    "Illuminate\\View\\",
    "Illuminate\\Http\\Resources\\",
    "Illuminate\\Foundation\\Http\\",
    "Illuminate\\Support\\ServiceProvider",
    "Illuminate\\Foundation\\Support\\Providers\\",
    "Illuminate\\Database\\Seeder",
    "Illuminate\\Database\\Migrations\\",
    "Illuminate\\Database\\Eloquent\\Factories\\",
)


class Lifecycle(NamedTuple):
    # Every method that can run before the object is stored, with its place among them.
    before: dict[Method, int]
    # The methods that can be the first to run on the restored object.
    entries: list[Method]
    # Those that the worker is known to call, which leaves out a job's setters.
    hooks: list[Method | None]
    # Those that run at dispatch, and so on the restored object only if it is dispatched again.
    at_dispatch: Sequence[Method] = ()


def kind(shape: Shape) -> ClassKind:
    if shape.declared.kind == "enum":
        return "enum"
    if shape.is_a(names.MODEL) or (foreign(shape) and _looks_like_model(shape)):
        return "model"
    if shape.is_a(names.MAILABLE):
        return "mailable"
    if shape.is_a(names.NOTIFICATION):
        return "notification"
    if shape.is_a(names.SHOULD_BROADCAST):
        return "broadcast"
    return "job" if handler(shape) else "object"


def _looks_like_model(shape: Shape) -> bool:
    """For one that extends a package's model, such as a role or a token."""
    inherited = [declared.parent for declared in shape.lineage if declared.parent in shape.unknown]
    settings = any(prop.name in MODEL_SETTINGS for prop in shape.properties)
    return bool(inherited) and (
        settings or any("\\Models\\" in f"{name}" for name in (shape.name, *inherited))
    )


def is_never_queued(shape: Shape) -> bool:
    """Whether it extends a part of the framework that serves requests or boots the app."""
    parents = (declared.parent or "" for declared in shape.lineage)
    # From Laravel 11, an app's own Controller extends nothing.
    return any(
        name.startswith(_NEVER_QUEUED) or name.endswith("\\Controllers\\Controller") for name in parents
    )


def is_provider(declared: Class | None) -> bool:
    return bool(declared and declared.parent and declared.parent.endswith("ServiceProvider"))


def is_hook(name: str) -> bool:
    """Whether the framework or a package may call a method of this folded name on some queued class."""
    listed = (*ASKED_AT_DISPATCH, *MODEL_EVENTS, "send", "fire", "execute", "subscribe", "asjob")
    is_listed = name in listed or any(name in hooks for hooks in _ON_WORKER.values())
    return is_listed or name.startswith(("handle", "to", "broadcast", "scope"))


def handler(shape: Shape) -> Method | None:
    return shape.methods.get("handle") or shape.methods.get("__invoke")


@remembered
def lifecycle(revision: Revision, shape: Shape) -> Lifecycle:
    code, sort = behaviour(revision, shape), kind(shape)
    methods = {name: method for name, method in shape.methods.items() if not method.source.is_stub}
    callable_later = {n: m for n, m in methods.items() if n not in (*_BEFORE_ONLY, *_ON_RESTORE)}
    if sort not in _ON_WORKER:
        # Nothing tells which methods of a plain object are called when, so each may be called at any time.
        others = [m for n, m in methods.items() if n not in _ON_RESTORE]
        before = code.methods if len(others) == len(methods) else code.reach(others)
        entries = [m for m in callable_later.values() if m.public or foreign(shape)]
        return Lifecycle(_numbered(before), entries, [*entries, *map(methods.get, _ON_RESTORE)])

    hooks = [*_ON_WORKER[sort], *(_UNIQUENESS if shape.is_a(names.SHOULD_BE_UNIQUE) else ())]
    # Middleware such as WithoutOverlapping puts the job's name in its keys.
    hooks += ["displayname"] if "middleware" in methods or "middleware" in code.member_names else []
    if sort == "notification":
        hooks += [name for name in methods if name.startswith(("to", "broadcast"))]
    called = {callee for method in code.methods for callee in code.calls(method).values() if callee != method}
    early = (*ASKED_AT_DISPATCH, "middleware")
    # Code out of sight may call what the class itself does not, as far as it can see it.
    sees_all = bool(foreign(shape)) or any("call" in uses for uses in code.computed.values())
    uncalled = [
        m for n, m in callable_later.items() if m not in called and n not in early and (m.public or sees_all)
    ]
    entries = [m for n, m in callable_later.items() if n in hooks] + uncalled
    started = [methods.get(name) for name in (*hooks, *_ON_RESTORE)]
    later = set(code.reach(started))
    at_dispatch = [m for n, m in callable_later.items() if n in early and n not in hooks]
    if any(_dispatches(method, this) for method in later for this in code.hands_itself_on(method)):
        return Lifecycle(_numbered(code.methods), entries + at_dispatch, started)
    setters = [m for m in methods.values() if m.public and (m not in later or _is_setter(code, m))]
    before = code.reach([methods.get("__construct"), *setters])
    return Lifecycle(_numbered(before), entries, started, at_dispatch)


@remembered
def in_constructor(revision: Revision, shape: Shape) -> list[Method]:
    """The constructor, and the methods that it calls."""
    return behaviour(revision, shape).reach([shape.methods.get("__construct")])


@remembered
def on_worker(revision: Revision, shape: Shape) -> set[Method]:
    """The methods that the worker is known to run."""
    return set(behaviour(revision, shape).reach(lifecycle(revision, shape).hooks))


def _numbered(methods: list[Method]) -> dict[Method, int]:
    return {method: position for position, method in enumerate(methods)}


def _is_setter(code: Behaviour, method: Method) -> bool:
    handed = code.hands_itself_on(method) if method.parameters else ()
    return any(this.parent and this.parent.type == "return_statement" for this in handed)


def _dispatches(method: Method, this: Node) -> bool:
    return any(sink(to, method.source) in ("dispatch", "queue") for to in destinations(this, method.source))
