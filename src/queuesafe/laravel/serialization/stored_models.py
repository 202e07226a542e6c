"""How a payload holds a model: as its class, key and connection, or whole with its attributes."""

from queuesafe.laravel.framework import names
from queuesafe.laravel.reachability.links import Trail


def holds_identifier(trail: Trail) -> bool:
    """Whether a model is stored as a ModelIdentifier. In an array or a plain object it is stored whole."""
    link = trail.first
    if link.prop is None:
        return link.role in ("name", "notifiable", "argument") or (link.role == "closure" and link.state)
    is_direct = not {"array", names.COLLECTION} & (link.prop.type or set())
    return link.state and is_direct and link.holder.is_a(names.SERIALIZES_MODELS)


def holds_whole(trail: Trail) -> bool:
    return trail.first.state and not holds_identifier(trail)
