"""Has every new object start with a value, as a declared default would, by way of its constructor."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.fix.classes import family, require_known, require_own
from queuesafe.fix.code import Code
from queuesafe.fix.layout import add_member, add_statements, block, inner_margin
from queuesafe.fix.patch import Edit, LeftAlone
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.body.control import always_runs
from queuesafe.php.model.declarations import Class, Method, Parameter, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import PROPERTY_FETCHES, descendants, field, part, parts


def start_with(revision: Revision, prop: Property, value: Code | None) -> Iterator[Edit]:
    """None stands for null. It reaches every class that has the property, queued or not."""
    for shape in family(revision, prop.owner):
        held = next(p for p in shape.properties if p.name == prop.name)
        constructor = shape.methods.get("__construct")
        if held.owner != prop.owner:
            raise LeftAlone(f"a constructor would overwrite the default that {held.owner.short} declares")
        if constructor and constructor.host == shape.declared:
            if held.host == shape.declared or not _begins_with_parent(constructor, prop):
                yield from _assign_first(revision, constructor, prop, value)
        elif held.host == shape.declared:
            yield _new_constructor(shape, prop, value)


def _assignment(prop: Property, value: Code | None, within: Class, indent: str) -> str:
    if value and within != prop.owner and value.depends_on_class:
        raise LeftAlone(f"the new default would not mean the same in the constructor of {within.short}")
    return f"$this->{prop.name} = {value.spelled_in(within, indent) if value else 'null'};"


def _uses(statement: Node, source: Source, prop: Property) -> Iterator[Node]:
    """Where a statement may see the property or end the method. Other properties do not count."""
    yield from descendants(statement, "return_statement")
    calls = descendants(statement, "scoped_call_expression")
    yield from (call for call in calls if field(call, "scope").type == "relative_scope")
    for this in (node for node in descendants(statement, "variable_name") if source.is_this(node)):
        use = this.parent or this
        name = field(use, "name")
        if use.type not in PROPERTY_FETCHES or name.type != "name" or source.text(name) == prop.name:
            yield use


def _first_uses(constructor: Method, prop: Property) -> list[Node]:
    found = ([*_uses(statement, constructor.source, prop)] for statement in parts(constructor.body))
    return next(filter(None, found), [])


def _begins_with_parent(constructor: Method, prop: Property) -> bool:
    """False if it never calls the parent's constructor."""
    calls = descendants(constructor.node, "scoped_call_expression")
    call = next((call for call in calls if constructor.source.called(call) == "__construct"), None)
    if call and not (_first_uses(constructor, prop) == [call] and always_runs(call, constructor.source)):
        raise LeftAlone(
            f"{constructor.owner.short} may use ${prop.name} before it calls its parent's constructor"
        )
    return call is not None


def _assign_first(revision: Revision, constructor: Method, prop: Property, value: Code | None) -> list[Edit]:
    first = _first_uses(constructor, prop)
    write = first[0].parent if len(first) == 1 and first[0].type in PROPERTY_FETCHES else None
    is_assigned = write and write.type == "assignment_expression" and field(write, "left") == first[0]
    if write and is_assigned and always_runs(write, constructor.source):
        return []  # It overwrites the default at once.
    require_own(revision, constructor.owner)
    if constructor.owner not in (constructor.host, prop.owner) or not constructor.body:
        raise LeftAlone(
            f"the constructor of {constructor.host.short} is abstract or comes from another trait"
        )
    indent = inner_margin(constructor.source, constructor.body)
    return add_statements(constructor, 0, [_assignment(prop, value, constructor.owner, indent)])


def _new_constructor(shape: Shape, prop: Property, value: Code | None) -> Edit:
    declared, inherited = shape.declared, shape.methods.get("__construct")
    require_known(shape, "__construct")
    indent = inner_margin(declared.source, field(declared.node, "body"))
    statements = [_assignment(prop, value, declared, indent * 2)]
    if inherited is None:
        return add_member(declared, block("public function __construct()", statements))

    visibility = inherited.source.word(part(inherited.node, "visibility_modifier")) or "public"
    if visibility == "private" or part(inherited.node, "final_modifier") or not inherited.body:
        raise LeftAlone(f"the constructor of {inherited.owner.short} cannot be overridden and called")
    signature = ", ".join(_parameter(p, inherited, declared, indent) for p in inherited.parameters)
    passed = ", ".join(f"{'...' * p.variadic}${p.name}" for p in inherited.parameters)
    statements += ["", f"parent::__construct({passed});"]
    return add_member(declared, block(f"{visibility} function __construct({signature})", statements))


def _parameter(parameter: Parameter, method: Method, within: Class, indent: str) -> str:
    """A parent's parameter for a child's signature: the same, but not promoted."""
    node = parameter.node
    modifiers = (part(each, "visibility_modifier") for each in method.owner.members("const_declaration"))
    has_private = "private" in map(method.source.word, modifiers)
    if Code(node, method.owner).depends_on_class and (has_private or method.owner != method.host):
        raise LeftAlone(f"the default of ${parameter.name} may be private to {method.owner.short}")
    nodes = [*descendants(node, "attribute_group"), *node.children_by_field_name("type")]
    words = [Code(piece, method.owner).spelled_in(within, indent) for piece in nodes]
    by_reference = any(descendants(node, "reference_modifier", "by_ref"))
    words.append(f"{'&' * by_reference}{'...' * parameter.variadic}${parameter.name}")
    if parameter.default:
        words += ["=", Code(parameter.default, method.owner).spelled_in(within, indent)]
    return " ".join(words)
