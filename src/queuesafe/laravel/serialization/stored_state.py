"""What a revision stores for one class: which keys, which values, and which values it leaves out."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.framework.stubs import tag
from queuesafe.laravel.framework.versions import Platform, platform
from queuesafe.laravel.reachability.property_values import assigned, default_of, properties
from queuesafe.laravel.serialization.custom_methods import sleep_names, steps
from queuesafe.laravel.serialization.mechanism import Mechanism, key_name, mechanism, models_key, native_key
from queuesafe.php.body.context import context_of
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import field
from queuesafe.php.model.values import MIXED, Value, Values, values_of


class Slot(NamedTuple):
    """One property, or one key, of a stored object. A property that is never stored has no key."""

    key: str
    name: str
    prop: Property | None
    # What the payload may hold under the key.
    values: Values
    # The default that a payload without the key stands for, if one can be left out.
    omitted: Value | None = None
    # Whether a payload may lack the key because the property was not set.
    unset: bool = False
    # Whether models under this key are stored as identifiers.
    identifies_models: bool = False

    @property
    def optional(self) -> bool:
        return self.unset or self.omitted is not None


class Stored(NamedTuple):
    mechanism: Mechanism
    slots: list[Slot]
    # Whether there may be other keys too, made by code that cannot be followed.
    opaque: bool = False


@remembered
def stored_state(revision: Revision, shape: Shape, unknown_uses_models: bool = False) -> Stored:
    how = mechanism(shape, "__serialize", unknown_uses_models)
    if how == "models":
        return Stored(how, list(_by_serializes_models(revision, shape)))
    if how == "custom":
        return _by_own_method(revision, shape)
    kept = sleep_names(revision, shape.methods["__sleep"]) if "__sleep" in shape.methods else None
    if tag(shape, "stores") == ["public"]:
        kept = [prop.name for prop in shape.properties if prop.visibility == "public"]
    slots = [
        _slot(
            revision,
            shape,
            prop,
            native_key(prop) if kept is None or {prop.name, native_key(prop)} & {*kept} else "",
        )
        for prop in properties(revision, shape)
        if "virtual" not in prop.flags
    ]
    return Stored(how, slots, opaque=how == "serializable" or ("__sleep" in shape.methods and kept is None))


@remembered
def slot_for(revision: Revision, shape: Shape, prop: Property) -> Slot | None:
    """One property's slot, without the others where the class has no say in what is stored."""
    how = mechanism(shape, "__serialize", False)
    if prop.source.is_stub:
        return Slot(
            native_key(prop), prop.name, prop, values_of(prop.type), identifies_models=how == "models"
        )
    if how == "models" and "virtual" not in prop.flags:
        versions = platform(revision, shape.declared.source.path)
        return _without_default(
            revision, _slot(revision, shape, prop, models_key(prop, shape)), prop, versions
        )
    if (
        how == "native"
        and "virtual" not in prop.flags
        and not ("__sleep" in shape.methods or tag(shape, "stores"))
    ):
        return _slot(revision, shape, prop, native_key(prop))
    stored = stored_state(revision, shape)
    slot = next((slot for slot in stored.slots if slot.prop == prop), None)
    # A property that opaque code may well store.
    return slot._replace(values=frozenset([MIXED])) if slot and stored.opaque and not slot.values else slot


def _slot(revision: Revision, shape: Shape, prop: Property, key: str) -> Slot:
    """A property as PHP itself stores it, with whatever it holds."""
    default = default_of(revision, prop)
    if not key:
        return Slot("", prop.name, prop, frozenset(), default, unset=default is None)
    state = assigned(revision, shape, prop)
    values = state.values if state.always or default is None else state.values | {default}
    return Slot(key, prop.name, prop, values, unset=default is None and not state.always)


def _by_serializes_models(revision: Revision, shape: Shape) -> Iterator[Slot]:
    versions, named = platform(revision, shape.declared.source.path), behaviour(revision, shape).member_names
    for prop in (prop for prop in shape.properties if "virtual" not in prop.flags):
        if prop.source.is_stub and prop.name not in named:
            yield _framework_slot(revision, prop, versions)
        else:
            slot = _slot(revision, shape, prop, models_key(prop, shape))
            yield _without_default(revision, slot, prop, versions)


@remembered
def _framework_slot(revision: Revision, prop: Property, versions: Platform) -> Slot:
    """One of a dozen in every job, which only the framework touches."""
    slot = Slot(native_key(prop), prop.name, prop, values_of(prop.type))
    return _without_default(revision, slot, prop, versions)


def _without_default(revision: Revision, slot: Slot, prop: Property, versions: Platform) -> Slot:
    default = default_of(revision, prop)
    if not (default and versions.may_omit_defaults and any(value.covers(default) for value in slot.values)):
        return slot._replace(identifies_models=True)
    values = slot.values if versions.may_store_defaults else slot.values - {default}
    return slot._replace(values=values, omitted=default, identifies_models=True)


def _by_own_method(revision: Revision, shape: Shape) -> Stored:
    plan = steps(revision, shape, "__serialize")
    slots = (
        [s for s in _by_serializes_models(revision, shape) if s.key not in plan.written]
        if plan.delegates
        else []
    )
    if plan.by_name:
        visible = (p for p in shape.properties if p.visibility != "private" or p.host == plan.method.host)
        slots += [
            _slot(revision, shape, prop, prop.name) for prop in visible if prop.name not in plan.written
        ]
    slots += [_written_slot(revision, shape, key, node) for key, node in plan.written.items() if node]
    covered = {slot.prop for slot in slots}
    slots += [_slot(revision, shape, prop, "") for prop in shape.properties if prop not in covered]
    return Stored("custom", slots, plan.opaque)


def _written_slot(revision: Revision, shape: Shape, key: str, node: Node) -> Slot:
    method, code = shape.methods["__serialize"], behaviour(revision, shape)
    name = method.source.text(field(node, "name"))
    prop = shape.property_named(name)
    if prop and any(access.node == node for access in code.accesses_to(method, prop)):
        return _slot(revision, shape, prop, key)._replace(unset=False)
    values = revision.documented.values(node, context_of(method))
    return Slot(key, key_name(key), None, values or frozenset([MIXED]))
