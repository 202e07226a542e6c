"""How an object is turned into a payload and back: SerializesModels, PHP's own way, or the class's."""

from typing import Literal

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.stubs import foreign
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.shape import Shape

Mechanism = Literal["models", "native", "custom", "serializable"]


def mechanism(shape: Shape, hook: str, unknown_uses_models: bool) -> Mechanism:
    """For writing if `hook` is `__serialize`, for restoring if it is `__unserialize`."""
    if method := shape.methods.get(hook):
        return "models" if is_serializes_models(method) else "custom"
    if shape.is_a("Serializable"):
        return "serializable"
    return "models" if unknown_uses_models and undecided_by(shape) else "native"


def is_serializes_models(method: Method) -> bool:
    return method.owner.name == names.SERIALIZES_MODELS


def undecided_by(shape: Shape) -> list[str]:
    """The parents and traits out of sight that may bring SerializesModels."""
    return [] if "__serialize" in shape.methods else foreign(shape)


def native_key(prop: Property) -> str:
    return {"public": "", "protected": "\0*\0", "private": f"\0{prop.host.name}\0"}[
        prop.visibility
    ] + prop.name


def models_key(prop: Property, shape: Shape) -> str:
    """Empty for a parent's private property, which SerializesModels does not see."""
    return "" if prop.visibility == "private" and prop.host != shape.declared else native_key(prop)


def key_name(key: str) -> str:
    return key.rpartition("\0")[2]


def key_visibility(key: str) -> str:
    return "protected" if key.startswith("\0*") else "private" if key.startswith("\0") else "public"
