"""What several remedies need to know about a class before they edit it."""

from tree_sitter import Node

from queuesafe.fix.patch import LeftAlone
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.framework.stubs import foreign
from queuesafe.php.body.calls import parameter_named
from queuesafe.php.body.control import always_runs
from queuesafe.php.body.locals import is_passed_value
from queuesafe.php.model.declarations import Class, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import NAMES, descendants, parts

# Stubs leave methods out, but these parents are known to have no constructor and no `__wakeup`.
_PLAIN_PARENTS = (names.NOTIFICATION, names.MAILABLE)


@remembered
def family(revision: Revision, declared: Class) -> list[Shape]:
    """A class and all that extend it, or the classes that use a trait, queued or not."""
    classes = (c for c in revision.codebase.descendants(declared) if c.kind == "class")
    return list(revision.codebase.shapes_of(classes))


def require_own(revision: Revision, declared: Class) -> None:
    if not revision.codebase.owns(declared):
        raise LeftAlone(f"the edit belongs in {declared.name}, which is not the project's own code")


def require_known(shape: Shape, method: str) -> None:
    """A new method must not hide one that the class has from a dependency."""
    unseen = [c.parent for c in shape.lineage if c.parent in shape.unknown] + foreign(shape)
    stubs = (c.name for c in shape.lineage if c.kind == "class" and c.source.is_stub)
    unseen += [name for name in stubs if name not in _PLAIN_PARENTS and method not in shape.methods]
    if unseen:
        raise LeftAlone(
            f"{unseen[0]} is not in this repository, and may have a `{method}` that must still run"
        )


def words_in(shape: Shape) -> set[str]:
    """The folded names in a class, its parents and its traits. `$object::class` gives `::class`."""
    found = set()
    for declared in (declared for declared in shape.lineage if not declared.source.is_stub):
        for node in (declared.node, *(method.node for method in declared.methods.values())):
            found |= {*map(declared.source.word, descendants(node, "name"))}
            constants = map(parts, descendants(node, "class_constant_access_expression"))
            if any(pair[0].type not in (*NAMES, "relative_scope") for pair in constants):
                found.add("::class")
    return found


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
    variables = descendants(access.other, "variable_name")
    parameters = (node for node in variables if parameter_named(node, method))
    return access.other if all(is_passed_value(node, method.source) for node in parameters) else None
