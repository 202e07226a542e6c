"""Has every new object start with a value, as a declared default would, by way of its constructor."""

import re
from collections.abc import Iterator

from queuesafe.fix.code import Code
from queuesafe.fix.family import family, require_known, require_own
from queuesafe.fix.layout import add_member, add_statements, block, inner_margin
from queuesafe.fix.patch import Edit, LeftAlone
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.model.declarations import Class, Method, Parameter, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import descendants, field, part, parts

_PARENT_CALL = re.compile(r"parent\s*::\s*__construct\s*\(", re.IGNORECASE)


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
    if value and within != prop.owner and re.search(r"(?i)\bself\b|__[a-z]+__", prop.source.text(value.node)):
        raise LeftAlone(f"the new default would not mean the same in the constructor of {within.short}")
    return f"$this->{prop.name} = {value.spelled_in(within, indent) if value else 'null'};"


def _first_that_matters(constructor: Method, prop: Property) -> str:
    """The first statement that may see the property or end the method. Other properties do not count."""
    other = rf"\s*->\s*(?!{re.escape(prop.name)}\b)\w++(?!\s*\()"
    matters = re.compile(rf"\$this\b(?!{other})|(?i:\b(?:parent|self|static)\s*::\s*\w+\s*\(|\breturn\b)")
    return next(filter(matters.search, map(constructor.source.text, parts(constructor.body))), "")


def _begins_with_parent(constructor: Method, prop: Property) -> bool:
    """False if it never calls the parent's constructor."""
    if not _PARENT_CALL.search(constructor.source.text(constructor.node)):
        return False
    first = _first_that_matters(constructor, prop)
    if not _PARENT_CALL.match(first) or "$this" in first:
        raise LeftAlone(
            f"{constructor.owner.short} may use ${prop.name} before it calls its parent's constructor"
        )
    return True


def _assign_first(revision: Revision, constructor: Method, prop: Property, value: Code | None) -> list[Edit]:
    first = _first_that_matters(constructor, prop)
    if re.match(rf"\$this\s*->\s*{re.escape(prop.name)}\s*=(?!=)", first) and first.count("$this") == 1:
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
    has_private = re.search(r"(?i)\bprivate\s+const\b", method.source.text(method.owner.node))
    if "self" in method.source.word(node) and (has_private or method.owner != method.host):
        raise LeftAlone(f"the default of ${parameter.name} may be private to {method.owner.short}")
    nodes = [*descendants(node, "attribute_group"), *node.children_by_field_name("type")]
    words = [Code(piece, method.owner).spelled_in(within, indent) for piece in nodes]
    by_reference = any(descendants(node, "reference_modifier", "by_ref"))
    words.append(f"{'&' * by_reference}{'...' * parameter.variadic}${parameter.name}")
    if parameter.default:
        words += ["=", Code(parameter.default, method.owner).spelled_in(within, indent)]
    return " ".join(words)
