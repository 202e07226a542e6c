"""The expressions from which a queue's name, a delay or a stored array may take its value."""

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.php.body.access import WRITES
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.locals import local, reaching_writes
from queuesafe.php.model.syntax import CALLS, PROPERTY_FETCHES, field, operator, parts, returned


def alternatives(revision: Revision, node: Node, context: Context) -> list[tuple[Node | None, Context]]:
    """The expressions of which one gives this its value. None stands for one that is out of sight."""
    found: list[Node | None] = []
    if node.type == "conditional_expression" or operator(node) == "??":
        found += parts(node)[-2:]
    elif node.type == "match_expression":
        found += (parts(arm)[-1] for arm in parts(field(node, "body")) if parts(arm))
    elif node.type == "array_creation_expression":
        found += (parts(item)[-1] for item in parts(node) if parts(item))
    elif node.type == "variable_name":
        variable = local(node, context.source)
        last, others = reaching_writes(variable, node)
        found += (write.other if write.kind == "assign" else None for write in (last, *others) if write)
        if variable.parameter and not last:
            # A default of null only hands the choice to the callers.
            default = variable.parameter.child_by_field_name("default_value")
            found += [None, default if default and default.type != "null" else None]
    elif node.type in PROPERTY_FETCHES and context.source.is_this(field(node, "object")):
        return _constant_property(revision, context.source.text(field(node, "name")), context)
    elif node.type in CALLS:
        own = (m for m in revision.declared.callees(node, context) if revision.codebase.owns(m.owner))
        return [(r, context_of(m, context.runtime)) for m in own for r in returned(m.node)]
    return [(choice, context) for choice in found]


def _constant_property(revision: Revision, name: str, context: Context) -> list[tuple[Node | None, Context]]:
    """The default of a property that its class never writes to."""
    owner = context.runtime or context.host
    shape = revision.codebase.shape_of(owner) if owner else None
    prop = shape and shape.property_named(name)
    if not (shape and prop and prop.default):
        return []
    code = behaviour(revision, shape)
    is_written = any(
        a.kind in WRITES for method in code.touching(prop) for a in code.accesses_to(method, prop)
    )
    return [] if is_written else [(prop.default, context_of(prop, owner))]
