"""Whether a guessed rename is certain enough to act on.

A wrong guess costs `check` a word in its message. Here it would hand old data to the wrong code.
"""

from collections.abc import Mapping
from functools import lru_cache

from tree_sitter import Node

from queuesafe.analysis.restoration import Restoration
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.call_sites import bound_arguments, built_by, uses
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.php.declarations import Class, Property
from queuesafe.php.shape import Shape
from queuesafe.php.source import Source, decode
from queuesafe.php.syntax import ancestors, descendants, parts, tokens

Words = tuple[str, ...]


def _words(node: Node, source: Source, renames: Mapping[str, str]) -> Words:
    return tuple(renames.get(word, word) for word in map(decode, tokens(node, source.content)))


def is_same_property(restoration: Restoration, shape: Shape, old: Property, new: Property) -> bool:
    """By its name, or else by what callers pass, or else by what the class does with it."""
    if old.name.lower().replace("_", "") == new.name.lower().replace("_", ""):
        return True
    renames = {a.earlier.name: a.prop.name for a in restoration.arrivals if a.earlier}
    sides = ((restoration.writer, restoration.old, old), (restoration.reader, shape, new))
    before, after = (_arguments(*side, renames) for side in sides)
    if not (before and after):
        before, after = (_uses(*side, renames) for side in sides)
    return not before.isdisjoint(after)


def _arguments(revision: Revision, shape: Shape, prop: Property, renames: Mapping[str, str]) -> set[Words]:
    parameter = assigned(revision, shape, prop).parameter
    calls = [use for use in uses(revision, shape) if built_by(use.node, use.file)] if parameter else []
    return {
        _words(parts(argument)[-1], call.file.source, renames)
        for call in calls
        for receiver, argument in bound_arguments(
            call.node, call.file.source, shape.methods["__construct"].parameters
        )
        if receiver == parameter
    }


def _uses(revision: Revision, shape: Shape, prop: Property, renames: Mapping[str, str]) -> set[Words]:
    """The statement or condition around each access."""
    code = behaviour(revision, shape)
    return {
        _words(around, method.source, renames)
        for method in code.methods
        for access in code.accesses_to(method, prop)
        # `$this->a = $a` reads the same after any rename.
        if not (access.other and _words(access.other, method.source, {}) == ("$", prop.name))
        if (around := next(filter(_is_clause, ancestors(access.node)), None))
    }


def _is_clause(node: Node) -> bool:
    is_condition = node.parent is not None and node.parent.child_by_field_name("condition") == node
    return is_condition or node.type.endswith("_statement")


def is_same_class(restoration: Restoration, new: Class) -> bool:
    """Whether this newcomer, and no other, carries on the old class. Small jobs all look alike."""
    old = restoration.old.declared
    newcomers = [other for other in restoration.newcomers if other.kind == old.kind]
    namesakes = [other for other in newcomers if other.short == old.short]
    for candidates in (namesakes, newcomers):
        if alike := [other for other in candidates if _carries_on(restoration, old, other)]:
            return alike == [new]
    return namesakes == [new]


def _carries_on(restoration: Restoration, old: Class, new: Class) -> bool:
    if statements := _statements(old):
        return 2 * len(statements & _statements(new)) > len(statements)
    # A class with no code of its own is known by its members, and by a file that now names it instead.
    before = {file.source.path for file in restoration.writer.codebase.files_naming(old.name)}
    after = {file.source.path for file in restoration.reader.codebase.files_naming(new.name)}
    return {*old.properties, *old.cases} <= {*new.properties, *new.cases} and not before.isdisjoint(after)


@lru_cache(maxsize=256)
def _statements(declared: Class) -> set[Words]:
    """Those outside the constructor, without the names of the class and its properties."""
    blanks = dict.fromkeys([declared.short, *declared.properties], "")
    return {
        _words(statement, declared.source, blanks)
        for name, method in declared.methods.items()
        if name != "__construct"
        for statement in descendants(
            method.node, "expression_statement", "return_statement", "echo_statement"
        )
    }
