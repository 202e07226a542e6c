"""Adds statements to the code that restores a class, and writes that method where there is none."""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from tree_sitter import Node

from queuesafe.fix.classes import family, require_known, require_own, words_in
from queuesafe.fix.layout import add_member, add_statements, add_to_block, block, laid_out, margin, when
from queuesafe.fix.patch import Edit, LeftAlone, replace
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.versions import in_package
from queuesafe.laravel.reachability.property_values import properties
from queuesafe.php.model.declarations import Class, Method, Property
from queuesafe.php.model.imports import imported
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source, fold
from queuesafe.php.model.syntax import NAMES, descendants, operator, part, parts

# Statements, for the name that the method gives to the array of stored values.
Statements = Callable[[str], Sequence[str]]

_TRAIT_ALIAS = "restoreProperties"
_STR = "Illuminate\\Support\\Str"
_WHY = "Queued, delayed and failed jobs may still be in an older format."


def restorer(restoration: Restoration, shape: Shape, prop: Property) -> Class:
    """The class whose method restores a property: its own, or the highest that can share a new one."""
    hook, mechanism = shape.methods.get("__unserialize"), restoration.restored.mechanism
    if mechanism == "serializable" or restoration.restored.opaque or (hook and not hook.parameters):
        raise LeftAlone("the class has restoring code of its own that cannot be followed")
    if hook and mechanism == "custom":
        return hook.owner
    while hook and shape.declared not in (hook.host, prop.host) and shape.parent:
        if not restoration.reader.codebase.owns(shape.parent.declared):
            break
        shape = shape.parent
    return shape.declared


def before_restoring(restoration: Restoration, shape: Shape, prop: Property, code: Statements) -> list[Edit]:
    """The statements can change the stored values."""
    reader, declared = restoration.reader, restorer(restoration, shape, prop)
    require_own(reader, declared)
    hook = shape.methods.get("__unserialize")
    if hook is None:
        return [_in_place_of_php(restoration, shape, code("$values"))]
    if restoration.restored.mechanism == "models":
        return list(_override(reader, declared, hook, code("$values")))
    # After the mappings that are there, so that an older key still finds its way through this one.
    position = next((n for n, node in enumerate(parts(hook.body)) if _restores(node, hook.source)), 0)
    return add_statements(hook, position, code(f"${hook.parameters[0].name}"), spaced=True)


def _restores(statement: Node, source: Source) -> bool:
    found = descendants(statement, "variable_name", "relative_scope", "return_statement")
    return any(node.type == "return_statement" or source.word(node) in ("$this", "parent") for node in found)


def on_wakeup(reader: Revision, shape: Shape, statements: Sequence[str]) -> list[Edit]:
    declared, wakeup = shape.declared, shape.methods.get("__wakeup")
    require_known(shape, "__wakeup")
    if wakeup is None:
        return [_add_hook(reader, declared, "__wakeup()", statements)]
    if wakeup.owner != declared:
        raise LeftAlone(f"its `__wakeup` belongs to {wakeup.owner.short}")
    # After the properties that earlier runs have filled, which these statements may need.
    filled = takewhile(
        lambda node: any(operator(inner) == "??=" for inner in parts(node)), parts(wakeup.body)
    )
    return add_statements(wakeup, len([*filled]), statements, spaced=True)


def can_assign_all(revision: Revision, shape: Shape) -> bool:
    """Whether all the state of a class that PHP restores is known, and the class itself may assign it."""
    hidden = (c for c in shape.lineage if c.source.is_stub and (c.kind == "class" or c.properties))
    if shape.unknown or any(hidden) or len(family(revision, shape.declared)) > 1 or "__set" in shape.methods:
        return False
    if "allowdynamicproperties" in words_in(shape):
        return False
    return not any(
        prop.flags & {"dynamic", "get", "set"}
        or (prop.host != shape.declared and prop.flags & {"private", "private(set)", "readonly"})
        for prop in properties(revision, shape)
    )


def require_plain_keys(restoration: Restoration, shape: Shape) -> None:
    if "__serialize" in shape.methods or "__serialize" in restoration.old.methods:
        raise LeftAlone("the class writes keys of its own")


def _in_place_of_php(restoration: Restoration, shape: Shape, first: Sequence[str]) -> Edit:
    """It lists no property, since one that is added later would silently be lost."""
    require_plain_keys(restoration, shape)
    if not can_assign_all(restoration.reader, shape):
        raise LeftAlone(f"an `__unserialize` could not restore all that {shape.declared.short} has")
    loop = [
        f'$property = {imported(_STR)}::afterLast($key, "\\0");',
        "",
        *when("property_exists($this, $property)", ["$this->{$property} = $value;"]),
    ]
    statements = [*first, *[""] * bool(first), "foreach ($values as $key => $value) {"]
    statements += [*(f"\t{line}" for line in loop), "}"]
    # PHP calls no `__wakeup` on a class that has `__unserialize`.
    statements += ["", "$this->__wakeup();"] if "__wakeup" in shape.methods else []
    return _add_hook(restoration.reader, shape.declared, "__unserialize(array $values)", statements)


def _override(reader: Revision, declared: Class, hook: Method, first: Sequence[str]) -> Iterator[Edit]:
    shape, call = reader.codebase.shape_of(declared), "parent::__unserialize"
    if shape and hook.host == declared:
        alias = _TRAIT_ALIAS
        while alias.lower() in shape.methods:
            alias += "Too"
        call = f"$this->{alias}"
        yield _alias_trait_method(shape, alias)
    statements = [*first, *[""] * bool(first), f"{call}($values);"]
    yield _add_hook(reader, declared, "__unserialize(array $values)", statements)


def _alias_trait_method(shape: Shape, alias: str) -> Edit:
    source = shape.declared.source
    providers = {trait.declared.key for trait in shape.traits if "__unserialize" in trait.methods}
    use, name = next(
        (use, name)
        for use in shape.declared.members("use_declaration")
        for name in parts(use)
        if name.type in NAMES and fold(source.resolve(name)) in providers
    )
    clause = f"{source.text(name)}::__unserialize as private {alias};"
    if clauses := part(use, "use_list"):
        return add_to_block(source, clauses.children[-2], [clause])
    text = laid_out(source, ["{", f"\t{clause}", "}"], margin(source, use))
    return replace(source, use.children[-1], f" {text.lstrip()}")


def _add_hook(reader: Revision, declared: Class, signature: str, statements: Sequence[str]) -> Edit:
    tags = ["@param  array<string, mixed>  $values"] if "$values" in signature else []
    # SerializesModels declares no return type, so with one here a child that uses the trait would not load.
    if _may_have_children(reader, declared):
        tags.append("@return void")
    else:
        signature += ": void"
    lines = [f" * {line}".rstrip() for line in (_WHY, *[""] * bool(tags), *tags)]
    method = block(f"public function {signature}", statements)
    return add_member(declared, ["/**", *lines, " */", *method], after=declared.methods.get("__construct"))


def _may_have_children(reader: Revision, declared: Class) -> bool:
    package = reader.codebase.package(declared.source.path)
    is_application = package and "laravel/framework" in package.required
    is_open = not (declared.concrete and is_application) or in_package(reader, declared.source.path)
    return "final" not in declared.modifiers and (is_open or len(family(reader, declared)) > 1)
