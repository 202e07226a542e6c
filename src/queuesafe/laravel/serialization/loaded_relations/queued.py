"""The models that a function queues, each with the relations that it has loaded by then."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe import limits
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.queue_calls import BUILDERS
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.framework.stubs import tag
from queuesafe.laravel.reachability.call_sites import built_by
from queuesafe.laravel.reachability.closures import queued_closures
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.loaded_relations.evidence import QUEUEING_WORDS
from queuesafe.laravel.serialization.loaded_relations.held import Held, Moment, Tracer
from queuesafe.laravel.serialization.model_uses import has_word
from queuesafe.php.body.context import context_of
from queuesafe.php.body.following import parameter_of
from queuesafe.php.body.locals import local
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import CALLS, METHOD_CALLS, arguments, contains, descendants, field
from queuesafe.php.model.values import values_of


class Queued(NamedTuple):
    """A model, or a collection of them, that is stored as an identifier."""

    # `property`, `argument`, `notifiable`, `closure` or `name`, as in a Link.
    role: str
    held: Held
    holder: Shape | None = None
    prop: Property | None = None


class Finder:
    def __init__(self, revision: Revision, words: Collection[str]) -> None:
        self._revision, self._tracer = revision, Tracer(revision, words)

    def queued_by(self, function: Node, moment: Moment) -> Iterator[Queued]:
        """Itself, or through the methods of its own class that it hands a model."""
        source, tracer = moment.context.source, self._tracer
        for closure in (c for c in queued_closures(self._revision, source.path) if contains(function, c)):
            variables = descendants(closure, "variable_name")
            captured = (v for v in variables if not contains(closure, local(v, source).function))
            yield from _each("closure", (tracer.held(v, moment._replace(at=closure)) for v in captured))
        for call in descendants(function, *CALLS, "object_creation_expression"):
            now = moment._replace(at=call)
            if not arguments(call):
                continue
            if name := built_by(call, File(source, [])):
                holder = self._revision.codebase.shape(moment.context.class_named(name))
                yield from self._built(holder, call, now) if holder else ()
            elif call.type in METHOD_CALLS and source.called(call) == "notify":
                # A notification stores its notifiables as a collection.
                notifiable = tracer.held(field(call, "object"), now)
                sent = self._revision.documented.values(arguments(call)[0], now.context)
                for holder in (self._revision.codebase.shape(v.class_name) for v in sent if v.class_name):
                    yield from _each("notifiable", [notifiable and notifiable._replace(many=True)], holder)
            elif source.is_own_call(call):
                yield from self._in_helper(call, now)

    def kept_by(self, holder: Shape, end: Moment | None = None) -> Iterator[Queued]:
        """What a class holds at the end of its constructor."""
        constructor = holder.methods.get("__construct")
        if constructor is None:
            return
        end = end or Moment(context_of(constructor), None)
        for prop in holder.properties:
            if prop.source.is_stub != constructor.source.is_stub or "array" in (prop.type or ()):
                continue
            accesses = behaviour(self._revision, holder).accesses_to(constructor, prop)
            values = [access.other for access in accesses if access.kind == "assign" and access.other]
            copied = (p for p in constructor.parameters if p.name == prop.name and prop.source.is_stub)
            if not values and (
                parameter := next(copied, None) or assigned(self._revision, holder, prop).parameter
            ):
                values = [parameter_of(constructor, parameter, end.context).node]
            expected = self._tracer.of_type(values_of(prop.type))
            if held := values and self._tracer.held(values[-1], end, expected):
                held = self._tracer.after(held, [access.node for access in accesses], end)
                yield from _each("property", [held], holder, prop)

    def _built(self, holder: Shape, call: Node, now: Moment) -> Iterator[Queued]:
        skipped = BUILDERS.get(now.context.source.called(call), 0) if call.type in CALLS else 0
        if tag(holder, "action") is not None and call.type in CALLS:
            yield from _each(
                "argument", (self._tracer.held(a, now) for a in arguments(call)[skipped:]), holder
            )
        elif holder.is_a(names.SERIALIZES_MODELS) and (constructor := holder.methods.get("__construct")):
            yield from self.kept_by(holder, self._tracer.entering(call, constructor, now, skipped))

    def _in_helper(self, call: Node, now: Moment) -> Iterator[Queued]:
        methods = (
            self._revision.declared.callees(call, now.context) if now.depth < limits.HELPER_DEPTH else ()
        )
        for method in (method for method in methods if has_word(method, QUEUEING_WORDS)):
            inside = self._tracer.entering(call, method, now)
            if any(held and held.paths for held in inside.given.values()):
                yield from self.queued_by(method.node, inside)


def _each(
    role: str, found: Iterable[Held | None], holder: Shape | None = None, prop: Property | None = None
) -> Iterator[Queued]:
    return (Queued(role, held, holder, prop) for held in found if held and not held.is_query)
