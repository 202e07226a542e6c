"""What the constructor gives a property, where it does so once and plainly."""

from tree_sitter import Node

from queuesafe.fix.patch import LeftAlone
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.php.body.access import WRITES, classify
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import descendants


def only_assignment_of(revision: Revision, shape: Shape, prop: Property) -> tuple[Method, Node]:
    """The constructor, and what it assigns to the property once and whatever happens."""
    code, constructor = behaviour(revision, shape), shape.methods.get("__construct")
    writes = code.writes(code.reach([constructor]), prop)
    if len(writes) == 1:
        method, access = writes[0]
        statement = access.node.parent and access.node.parent.parent
        is_plain = access.kind == "assign" and statement and statement.parent == method.body
        given = access.other
        if given and (access.node == prop.node or (is_plain and not _is_reassigned(given, method))):
            return method, given
    raise LeftAlone(f"the constructor works out ${prop.name} in several steps")


def property_given(revision: Revision, shape: Shape, method: Method, variable: str) -> Property | None:
    """The property that holds a parameter of this method just as it was passed."""
    parameter = next((p for p in method.parameters if f"${p.name}" == variable), None)
    for prop in shape.properties if parameter else ():
        try:
            where, given = only_assignment_of(revision, shape, prop)
        except LeftAlone:
            continue
        if where == method and where.source.text(given) == variable:
            return prop
        # By way of `parent::__construct()`.
        is_passed_on = given.type == "variable_name" and where != method
        if is_passed_on and assigned(revision, shape, prop).parameter == parameter:
            return prop
    return None


def _is_reassigned(given: Node, method: Method) -> bool:
    """Whether a parameter in the expression is not what the caller passed."""
    used = {method.source.text(node) for node in descendants(given, "variable_name")}
    parameters = used & {f"${parameter.name}" for parameter in method.parameters}
    uses = (use for name in parameters for use in method.source.variables(name, method.body or given))
    return any(classify(use, method.source).kind in WRITES for use in uses)
