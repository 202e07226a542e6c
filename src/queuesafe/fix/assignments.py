"""What the constructor gives a property, where it does so once and plainly."""

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.php.body.control import always_runs
from queuesafe.php.body.locals import is_passed_value
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import descendants


def only_assignment_of(revision: Revision, shape: Shape, prop: Property) -> Node | None:
    """The expression that the constructor itself always assigns. For a promoted property, its parameter."""
    code, constructor = behaviour(revision, shape), shape.methods.get("__construct")
    writes = code.writes(code.reach([constructor]), prop)
    if len(writes) != 1 or writes[0][0] != constructor:
        return None
    method, access = writes[0]
    if access.node == prop.node:
        return access.other
    if not (access.kind == "assign" and access.other and always_runs(access.node, method.source)):
        return None
    names = {f"${parameter.name}" for parameter in method.parameters}
    parameters = (
        node for node in descendants(access.other, "variable_name") if method.source.text(node) in names
    )
    return access.other if all(is_passed_value(node, method.source) for node in parameters) else None
