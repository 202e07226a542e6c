"""What shows that a new property stands for an old one. A wrong guess would hand old data to other code."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.call_sites import bound_arguments, built_by, uses
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.php.body.constants import Context
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source, decode
from queuesafe.php.model.syntax import ancestors, parts, tokens

Words = tuple[str, ...]


class Argument(NamedTuple):
    node: Node
    context: Context

    @property
    def code(self) -> str:
        return self.context.source.code(self.node)


def arguments_for(revision: Revision, shape: Shape, prop: Property) -> Iterator[Argument]:
    """What the project passes to the constructor for a property."""
    parameter = assigned(revision, shape, prop).parameter
    for call in (use for use in uses(revision, shape) if built_by(use.node, use.file)) if parameter else ():
        bound = bound_arguments(call.node, call.file.source, shape.methods["__construct"].parameters)
        yield from (Argument(parts(given)[-1], call.context) for taker, given in bound if taker == parameter)


def plain(name: str) -> str:
    return name.lower().replace("_", "")


def is_same_property(restoration: Restoration, shape: Shape, old: Property, new: Property) -> bool:
    """By its name, or else by what callers pass, or else by what the class does with it."""
    if plain(old.name) == plain(new.name):
        return True
    renames = {plain(a.earlier.name): plain(a.prop.name) for a in restoration.arrivals if a.earlier}
    sides = ((restoration.writer, restoration.old, old), (restoration.reader, shape, new))
    passed = [list(arguments_for(*side)) for side in sides]
    if not {given.code for given in passed[0]}.isdisjoint(given.code for given in passed[1]):
        return True
    # A caller's variable that is renamed along with the property leaves it to the use.
    before, after = ({_words(a.node, a.context.source, renames) for a in side} for side in passed)
    if before and after and before.isdisjoint(after):
        return False
    before, after = (_uses(*side, renames) for side in sides)
    return not before.isdisjoint(after)


def _words(node: Node, source: Source, renames: Mapping[str, str]) -> Words:
    return tuple(renames.get(plain(word), plain(word)) for word in map(decode, tokens(node, source.content)))


def _uses(revision: Revision, shape: Shape, prop: Property, renames: Mapping[str, str]) -> set[Words]:
    """The statement or condition around each access."""
    code = behaviour(revision, shape)
    return {
        _words(around, method.source, renames)
        for method in code.methods
        for access in code.accesses_to(method, prop)
        # `$this->a = $a` reads the same after any rename.
        if not (access.other and method.source.text(access.other) == f"${prop.name}")
        if (around := next(filter(_is_clause, ancestors(access.node)), None))
    }


def _is_clause(node: Node) -> bool:
    is_condition = node.parent is not None and node.parent.child_by_field_name("condition") == node
    return is_condition or node.type.endswith("_statement")
