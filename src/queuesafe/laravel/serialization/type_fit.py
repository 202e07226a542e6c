"""Whether a stored value is still a value of a type, and still means the same."""

from typing import Literal

from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.types import BUILT_IN, Type
from queuesafe.php.model.values import Value

Fit = Literal["fits", "unknown", "converted", "refused"]
_SCALARS = ("int", "float", "string", "bool")


def fit(value: Value, type_: Type, reader: Revision, coerces: bool) -> Fit:
    """SerializesModels and calls convert scalars, as without strict types. `unserialize()` does not."""
    if "mixed" in type_ or value.kind == "inner":
        return "fits"
    if value.kind in ("mixed", "unknown"):
        return "unknown"
    if value.class_name:
        return _fit_object(value.class_name, type_, reader)
    names: set[str] = {value.kind, "iterable"} if value.kind == "array" else {value.kind}
    if value.kind == "bool" and value.exact:
        names.add(str(value.data).lower())
    if names & type_ or (value.kind == "int" and "float" in type_):
        return "fits"
    target = next((name for name in _SCALARS if name in type_), None)
    if not coerces or value.kind not in _SCALARS or target is None:
        return "refused"
    if value.string is not None and "bool" not in type_ and not any(map(str.isdigit, value.string)):
        return "refused"
    return (
        "fits" if value.kind in ("int", "float") and converted(value, type_).kind == "string" else "converted"
    )


def converted(value: Value, type_: Type | None) -> Value:
    """A number as a type keeps it without loss: as a float, or as its own digits."""
    if type_ is None or value.kind not in ("int", "float") or {value.kind, "mixed"} & type_:
        return value
    if "float" in type_:
        return Value("float", float(value.number)) if value.exact else Value("float")
    if "string" in type_ and "int" not in type_:
        return Value("string", b"%.14G" % value.number) if value.exact else Value("string")
    return value


def _fit_object(name: str, type_: Type, reader: Revision) -> Fit:
    if "object" in type_ or name in type_:
        return "fits"
    wanted = [t.split("&") for t in type_ if t not in BUILT_IN] + (
        [["Traversable"]] if "iterable" in type_ else []
    )
    given = name.split("&")
    shapes = [shape for part in given if (shape := load(reader, part))]
    keys = {fold(part) for part in given}.union(*(shape.keys for shape in shapes))
    if any(all(_is_among(part, keys, shapes, reader) for part in parts) for parts in wanted):
        return "fits"
    # Only a class out of sight can be the hidden ancestor of another.
    in_sight = len(shapes) == len(given) and not any(shape.unknown for shape in shapes)
    targets = [reader.codebase.find(part) for parts in wanted for part in parts]
    is_open = any(target is None or (not in_sight and not reader.codebase.owns(target)) for target in targets)
    is_foreign = not in_sight or any(c.source.is_stub for shape in shapes for c in shape.lineage)
    return "unknown" if name == "object" or (is_open and is_foreign) else "refused"


def _is_among(name: str, keys: set[str], shapes: list[Shape], reader: Revision) -> bool:
    if fold(name) in keys:
        return True
    implied = {"stringable": any("__tostring" in shape.methods for shape in shapes)}
    implied |= dict.fromkeys(
        ("unitenum", "backedenum"), any(shape.declared.kind == "enum" for shape in shapes)
    )
    aliased = load(reader, name)
    return implied.get(fold(name), aliased is not None and aliased.declared.key in keys)
