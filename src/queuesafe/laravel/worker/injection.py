"""Which parameters the container cannot fill when the worker calls a method."""

from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.index.mentions import alongside
from queuesafe.php.model.declarations import Method, Parameter
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import part
from queuesafe.php.model.types import BUILT_IN

_BINDS = alongside(rb"bind", rb"singleton", rb"scoped", rb"instance\s*\(", rb"needs\s*\(")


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
    return outcome if outcome and not _is_bound(revision, shape) else None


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


def _is_bound(revision: Revision, shape: Shape) -> bool:
    files = revision.codebase.files_naming(shape.name, _BINDS)
    is_provider = (
        b"provider" in f.source.lowered or "bootstrap/" in f.source.path
        for f in files
        if shape.declared not in f.classes
    )
    return kind(shape) not in ("model", "enum") and any(is_provider)


def has_bound_method(revision: Revision, shape: Shape) -> bool:
    """`bindMethod()` lets a provider pass whatever it likes."""
    files = revision.codebase.files_naming(shape.name, alongside(rb"bindmethod"))
    return any(node.type == "name" for file in files for node in file.source.nodes_named("bindMethod"))
