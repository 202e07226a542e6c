"""Which parameters the container cannot fill when the worker calls a method."""

from tree_sitter import Node

from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.body.references import references
from queuesafe.php.index.mentions import alongside
from queuesafe.php.index.signs import calling
from queuesafe.php.model.declarations import Method, Parameter
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source, encode
from queuesafe.php.model.syntax import CALLS, ancestors, enclosing, field, part
from queuesafe.php.model.types import BUILT_IN

# The container's methods that say how to build a class, and a provider's properties that do.
_BINDING_CALLS = (
    "bind",
    "bindif",
    "singleton",
    "singletonif",
    "scoped",
    "scopedif",
    "instance",
    "needs",
    "when",
)
_BINDING_LISTS = ("$bindings", "$singletons")


def unfilled(
    revision: Revision, method: Method, parameter: Parameter, within: tuple[str, ...] = ()
) -> str | None:
    """What the worker does with such a parameter. None where the container fills it, or may."""
    if not parameter.required or part(parameter.node, "attribute_list"):
        return None
    names = (parameter.type or frozenset()) - {"null"}
    if len(names) != 1 or names & BUILT_IN:
        return f"Unable to resolve dependency ${parameter.name} in class {method.host.name}"
    shape = revision.codebase.shape(*names)
    if shape is None or not revision.codebase.owns(shape.declared) or shape.name in within:
        return None
    outcome = _unbuildable(revision, shape, (*within, shape.name))
    return outcome if outcome and not is_bound(revision, shape) else None


def _unbuildable(revision: Revision, shape: Shape, within: tuple[str, ...]) -> str | None:
    if kind(shape) == "enum":
        return f"Target [{shape.name}] is not instantiable"
    if kind(shape) == "model":
        return f"no error, but it gets an empty {shape.declared.short}" if len(within) == 1 else None
    constructor = shape.methods.get("__construct")
    parameters = constructor.parameters if constructor and shape.declared.concrete else []
    return next(
        filter(None, (constructor and unfilled(revision, constructor, p, within) for p in parameters)), None
    )


def is_bound(revision: Revision, shape: Shape) -> bool:
    if kind(shape) in ("model", "enum"):
        return False
    files = revision.codebase.files_naming(shape.name, alongside(*map(encode, _BINDING_CALLS)))
    named = (reference for file in files for reference in references(file, shape.name))
    return any(_is_in_binding(reference.node, reference.file.source) for reference in named)


def _is_in_binding(node: Node, source: Source) -> bool:
    listed = enclosing(node, "property_element")
    calls = (around for around in ancestors(node) if around.type in CALLS)
    is_listed = listed is not None and source.text(field(listed, "name")) in _BINDING_LISTS
    return is_listed or any(source.called(call) in _BINDING_CALLS for call in calls)


def has_bound_method(revision: Revision, shape: Shape) -> bool:
    """`bindMethod()` lets a provider pass whatever it likes."""
    files = revision.codebase.files_naming(shape.name, calling("bindmethod"))
    return any(any(file.source.calls_to("bindMethod")) for file in files)
