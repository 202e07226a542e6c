"""Action packages, which store a class's name and the arguments of a call instead of an object."""

from queuesafe.laravel.framework.stubs import tag
from queuesafe.php.model.declarations import Method, Parameter
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold


def contract(shape: Shape) -> Method | None:
    """The method that receives the stored arguments."""
    return next(filter(None, map(shape.methods.get, tag(shape, "action") or ())), None)


def hooks(shape: Shape) -> list[Method]:
    """The other methods to which the worker passes the stored arguments."""
    return [shape.methods[name] for name in tag(shape, "hooks") or () if name in shape.methods]


def stored_parameters(method: Method) -> list[Parameter]:
    """Without the first, where laravel-actions supplies that by itself."""
    return method.parameters[1:] if _is_first_supplied(method) else method.parameters


def _is_first_supplied(method: Method) -> bool:
    name = fold(method.name)
    if name == "jobfailed":  # The exception.
        return True
    first = method.parameters[0] if method.parameters and name in ("asjob", "handle") else None
    types = (first and first.type) or frozenset()
    is_batch = "null" in types and "Illuminate\\Bus\\Batch" in types
    return is_batch or any(each.endswith("JobDecorator") for each in types)
