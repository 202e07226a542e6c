"""The ways of putting a class together that PHP refuses, with a fatal error, as it loads the class."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.property_values import default_of
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source

# The properties that Laravel's traits have had since 8.19 at least.
_OF_LARAVELS_TRAITS = ("queue", "connection", "delay", "afterCommit", "middleware", "job")


class Mistake(NamedTuple):
    error: str
    remedy: str
    source: Source
    node: Node


def mistakes_in(revision: Revision, shape: Shape) -> Iterator[Mistake]:
    """In the class itself, and in its parents."""
    own, parent = shape.declared, shape.parent
    if not revision.codebase.owns(own):
        return
    for prop in (prop for trait in shape.traits for prop in trait.properties):
        is_known = not prop.source.is_stub or prop.name in _OF_LARAVELS_TRAITS
        if (mine := own.properties.get(prop.name)) and is_known and _differ(revision, mine, prop):
            error = f"{own.short} and {prop.owner.short} define the same property (${prop.name})"
            remedy = f"set ${prop.name} in the constructor, and do not declare it"
            yield Mistake(error, remedy, own.source, mine.node)
    if parent and revision.codebase.owns(base := parent.declared):
        at = own.source, own.name_node
        if "final" in base.modifiers:
            yield Mistake(
                f"{own.short} cannot extend final class {base.short}", f"drop `final` from {base.short}", *at
            )
        if "readonly" in own.modifiers ^ base.modifiers:
            yield Mistake(
                f"only one of {own.short} and {base.short} is readonly", "make both readonly, or neither", *at
            )
        yield from mistakes_in(revision, parent)


def _differ(revision: Revision, one: Property, other: Property) -> bool:
    defaults = {default_of(revision, one), default_of(revision, other)}
    is_other_default = len(defaults) == 2 and all(value is None or value.exact for value in defaults)
    return is_other_default or (one.visibility, one.type) != (other.visibility, other.type)
