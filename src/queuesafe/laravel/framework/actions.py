"""Action packages, which store a class's name and the arguments of a call instead of an object."""

from queuesafe.laravel.framework.stubs import tag
from queuesafe.php.model.declarations import Method, Parameter
from queuesafe.php.model.shape import Shape


def contract(shape: Shape) -> Method | None:
    """The method that receives the stored arguments."""
    return next(filter(None, map(shape.methods.get, tag(shape, "action") or ())), None)


def stored_parameters(method: Method) -> list[Parameter]:
    """laravel-actions supplies a leading job or batch by itself."""
    supplied = ("\\JobDecorator", "\\Bus\\Batch")
    return [p for p in method.parameters if not any(name.endswith(supplied) for name in p.type or ())]
