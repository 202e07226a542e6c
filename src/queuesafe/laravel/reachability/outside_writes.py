"""What the code that builds an object does to it from outside: assignments, and calls of its setters."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.framework.versions import in_package
from queuesafe.laravel.reachability.call_sites import built_by, uses
from queuesafe.php.body.access import WRITES, Access, classify
from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.context import Context
from queuesafe.php.body.control import always_runs
from queuesafe.php.body.locals import local, only_assignment
from queuesafe.php.body.references import Reference, context_at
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


def is_written_on_any_object(revision: Revision, name: str) -> bool:
    """Whatever its class, other than through `$this`."""
    sources = (file.source for file in revision.codebase.files_with(name, may_assign_from_outside(name)))
    uses = ((word.parent, source) for source in sources for word in source.nodes_named(name))
    return any(
        use
        and use.type in PROPERTY_FETCHES
        and not source.own_property(use)
        and classify(use, source).kind in WRITES
        for use, source in uses
    )


@remembered
def is_written_by_every_builder(revision: Revision, shape: Shape, prop: Property) -> bool:
    """As by a factory that does `$dto = new self; $dto->total = ...`."""

    def writes_it(build: Reference) -> bool:
        node, source = build.node, build.file.source
        for write, context in outside_writes(revision, shape, prop):
            variable = field(write.node, "object")
            is_on_it = context.source == source and variable.type == "variable_name"
            if is_on_it and write.kind == "assign" and only_assignment(variable, source) == node:
                earlier = (
                    m for m in local(variable, source).mentions if m.start_byte < write.node.start_byte
                )
                if always_runs(write.node, source, node) and not any(map(call_taking, earlier)):
                    return True
        return False

    if not outside_writes(revision, shape, prop) or in_package(revision, shape.declared.source.path):
        return False
    # Another static method of its own builds it, if at all, at a site of its own.
    built = [r for r in uses(revision, shape) if r.kind in ("new", "name") or built_by(r.node, r.file)]
    return bool(built) and all(map(writes_it, built))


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
