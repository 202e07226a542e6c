"""What the code that builds an object does to it from outside: assignments, and calls of its setters."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.body.access import WRITES, Access, classify
from queuesafe.php.body.constants import Context
from queuesafe.php.body.references import context_at
from queuesafe.php.index.members import may_assign_from_outside, may_call
from queuesafe.php.index.mentions import Test
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import METHOD_CALLS, PROPERTY_FETCHES, field


@remembered
def outside_writes(revision: Revision, shape: Shape, prop: Property) -> list[tuple[Access, Context]]:
    if prop.visibility != "public" or prop.source.is_stub:
        return []
    members = _members(revision, shape, prop.name, may_assign_from_outside(prop.name))
    fetches = ((classify(node, c.source), c) for node, c in members if node.type in PROPERTY_FETCHES)
    return [(access, context) for access, context in fetches if access.kind in WRITES]


def outside_calls(revision: Revision, shape: Shape, name: str) -> Iterator[tuple[Node, Context]]:
    return (
        found for found in _members(revision, shape, name, may_call(name)) if found[0].type in METHOD_CALLS
    )


def _members(revision: Revision, shape: Shape, name: str, test: Test) -> Iterator[tuple[Node, Context]]:
    """Each `$object->name` in the files that name the class, where `$object` may be of it."""
    for file in revision.codebase.files_naming(shape.name, test):
        for word in file.source.nodes_named(name):
            member, context = word.parent, context_at(file, word)
            is_member = (
                member and member.type in (*PROPERTY_FETCHES, *METHOD_CALLS) and field(member, "name") == word
            )
            if member and is_member and _may_be_instance(revision, field(member, "object"), context, shape):
                yield member, context


def _may_be_instance(revision: Revision, receiver: Node, context: Context, shape: Shape) -> bool:
    """For any expression but `$this`."""
    values = revision.declared.values(receiver, context) if context.source.raw(receiver) != b"$this" else ()
    return any(
        v.kind == "mixed" or v.class_name == "object" or shape.is_a(v.class_name or "") for v in values
    )
