"""Gives a property a declared default, taking it out of the constructor's signature if need be."""

from collections.abc import Iterator
from itertools import takewhile

from queuesafe.fix.classes import family, require_own
from queuesafe.fix.code import Code, literal
from queuesafe.fix.layout import add_member, add_statements, inner_margin
from queuesafe.fix.patch import Edit, LeftAlone, append, remove, replace
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.php.model.declarations import Class, Property, docblock
from queuesafe.php.model.source import short
from queuesafe.php.model.spelling import show
from queuesafe.php.model.syntax import descendants, field, part, parts
from queuesafe.php.model.values import Value

_ONLY_ON_PARAMETERS = {"sensitiveparameter"}
_ONLY_ON_PROPERTIES = {"withoutrelations", "override"}


def declare_default(
    revision: Revision, prop: Property, value: Value, code: Code | None
) -> tuple[list[Edit], tuple[str, ...]]:
    """The edits and their caveats. `code` spells the value, if any code does."""
    owner, source = prop.owner, prop.source
    _require_default_allowed(revision, prop, value)
    indent = inner_margin(source, field(owner.node, "body"))
    default = code.spelled_in(owner, indent) if code else literal(value)
    if "promoted" in prop.flags:
        edits = list(_undo_promotion(prop, default, indent, _goes_below_constructor(revision, prop)))
    elif prop.default:
        edits = [replace(source, prop.default, default)]
    else:
        edits = [append(source, prop.node, f" = {default}"), *_drop_readonly(prop)]
    if "readonly" not in prop.flags:
        return edits, ()
    caveat = f"${prop.name} is no longer readonly, since a readonly property cannot have a default."
    if "readonly" in owner.modifiers:
        edits += _readonly_one_by_one(revision, owner, prop)
        caveat += f" Nor is {owner.short} as a whole; its other properties still are."
    return edits, (caveat,)


def _require_default_allowed(revision: Revision, prop: Property, value: Value) -> None:
    require_own(revision, prop.owner)
    if not prop.flags.isdisjoint(("get", "set", "dynamic")):
        raise LeftAlone(f"${prop.name} {'is not declared' if 'dynamic' in prop.flags else 'has a hook'}")
    if value.exact and prop.type and fit(value, prop.type, revision, coerces=False) != "fits":
        raise LeftAlone(f"the type of ${prop.name} does not admit `{show(value)}` as its default")
    # PHP refuses a class whose traits disagree with it on a default, or whose relatives do on `readonly`.
    for relative in (c for shape in family(revision, prop.owner) for c in shape.lineage if c != prop.owner):
        if prop.name in relative.properties and (
            "readonly" in prop.flags or "trait" in (relative.kind, prop.owner.kind)
        ):
            raise LeftAlone(f"{relative.short} declares ${prop.name} too")


def _goes_below_constructor(revision: Revision, prop: Property) -> bool:
    """A plain object's JSON shows the order of its properties."""
    shape = revision.codebase.shape_of(prop.owner)
    promoted = [each for each in prop.owner.properties.values() if "promoted" in each.flags]
    return bool(shape and kind(shape) == "object" and prop.visibility == "public" and prop != promoted[0])


def _undo_promotion(prop: Property, default: str, indent: str, is_below: bool) -> Iterator[Edit]:
    source, parameter, owner = prop.source, prop.declaration, prop.owner
    constructor = owner.methods["__construct"]
    if parameter.type != "property_promotion_parameter" or field(parameter, "name") != prop.node:
        raise LeftAlone(f"${prop.name} is promoted by reference or with a hook")
    lines = []
    comment = parameter.prev_named_sibling
    if comment and comment.type == "comment" and source.raw(comment).startswith(b"/**"):
        lines.append(Code(comment, owner).spelled_in(owner, indent))
        yield remove(source, comment)
    elif documented := _documented_type(prop):
        lines.append(f"/** @var {documented} */")
    # An attribute on a promoted parameter is on both the parameter and the property.
    for group in descendants(parameter, "attribute_group"):
        names = {short(source.word(parts(attribute)[0])) for attribute in parts(group)}
        if len(names) > 1 and names & (_ONLY_ON_PARAMETERS | _ONLY_ON_PROPERTIES):
            raise LeftAlone(f"one `#[...]` of ${prop.name} mixes attributes of parameters and of properties")
        if not names <= _ONLY_ON_PARAMETERS:
            lines.append(Code(group, owner).spelled_in(owner, indent))
        if names <= _ONLY_ON_PROPERTIES:
            yield remove(source, group)
    modifiers = [node for node in parameter.named_children if node.type.endswith("_modifier")]
    yield from (remove(source, modifier) for modifier in modifiers)
    words = [source.text(node) for node in modifiers if node.type != "readonly_modifier"] or ["public"]
    words += [source.text(node) for node in parameter.children_by_field_name("type")]
    lines.append(f"{' '.join(words)} ${prop.name} = {default};")
    yield add_member(owner, lines, after=constructor if is_below else None)

    # Promotion happens before the body runs, so only assignments like this one may come first.
    plain = {f"$this->{each.name}=${each.name};" for each in constructor.parameters}
    position = len([*takewhile(lambda node: source.code(node) in plain, parts(constructor.body))])
    yield from add_statements(constructor, position, [f"$this->{prop.name} = ${prop.name};"])


def _documented_type(prop: Property) -> str | None:
    """The constructor's `@param list<int> $ids` also typed the property, as long as that was promoted."""
    doc = docblock(prop.owner.methods["__construct"].declaration, prop.source)
    tags = (line.partition("@param")[2].split() for line in doc.split("\n"))
    types = (" ".join(words[: words.index(f"${prop.name}")]) for words in tags if f"${prop.name}" in words)
    return next((type_ for type_ in types if {*type_} & {*"<[{"}), None)


def _drop_readonly(prop: Property) -> Iterator[Edit]:
    source, statement = prop.source, prop.declaration
    modifier = part(statement, "readonly_modifier")
    if (modifier or "readonly" in prop.flags) and len(list(descendants(statement, "property_element"))) > 1:
        raise LeftAlone(f"${prop.name} shares a readonly declaration with other properties; split it first")
    if modifier:
        has_visibility = part(statement, "visibility_modifier")
        yield remove(source, modifier) if has_visibility else replace(source, modifier, "public")


def _readonly_one_by_one(revision: Revision, owner: Class, spared: Property) -> Iterator[Edit]:
    """Moves `readonly` from a class to its other properties."""
    if owner.parent or len(family(revision, owner)) > 1:
        raise LeftAlone(f"{owner.short} must stay a readonly class, like its parent or its children")
    yield from (
        remove(owner.source, node) for node in owner.node.children if node.type == "readonly_modifier"
    )
    for other in owner.properties.values():
        if other.name != spared.name and not part(other.declaration, "readonly_modifier"):
            at = field(other.declaration, "type").start_byte
            yield Edit(owner.source, at, at, "readonly ")
