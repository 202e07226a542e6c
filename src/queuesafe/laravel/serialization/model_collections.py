"""SerializesModels stores a collection of models as their ids, and the worker's model picks its class."""

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.given_values import passed_to
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.php.body.calls import argument
from queuesafe.php.body.context import Context
from queuesafe.php.index.mentions import alongside
from queuesafe.php.model.declarations import attribute
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import NAMES, enclosing, part, returned
from queuesafe.php.model.types import Type
from queuesafe.php.model.values import Value


def collection_class(revision: Revision, model: Shape) -> str | None:
    """None where `newCollection()` does more than build one."""
    if method := model.methods.get("newcollection"):
        built = [
            part(n, *NAMES) if n.type == "object_creation_expression" else None for n in returned(method.node)
        ]
        return method.source.resolve(built[0]) if len(built) == 1 and built[0] else None
    for declared in model.lineage:
        source = declared.source
        collected_by = attribute(declared.node, source, "CollectedBy")
        given = [argument(collected_by, source, 0, "collectionClass")] if collected_by else []
        elements = (
            enclosing(v, "property_element") for v in source.variables("$collectionClass", declared.node)
        )
        given += [element.child_by_field_name("default_value") for element in elements if element]
        if given and given[0]:
            return revision.evaluator.text(given[0], Context(source, declared))
    return names.MODEL_COLLECTION


def is_collected_as(
    writer: Revision, reader: Revision, holder: Shape, slot: Slot, value: Value, expected: Type
) -> bool:
    """Whether a stored value is a collection of models that the reader restores as the expected type."""
    wanted = [name for name in expected if _is_collection(reader, name)]
    if not (wanted and slot.identifies_models and slot.prop and value.class_name):
        return False
    parameter = assigned(writer, holder, slot.prop).parameter
    passed = passed_to(writer, holder, parameter) if parameter else frozenset()
    outer = (
        [given for given in passed if given.kind != "inner"] if value.class_name == names.COLLECTION else []
    )
    if not all(_is_collection(writer, given.class_name or "") for given in outer or [value]):
        return False

    def collects(model: Shape | None) -> bool:
        made = model and load(reader, collection_class(reader, model) or "")
        return bool(made and any(map(made.is_a, wanted)))

    if models := {given.class_name or "" for given in slot.values | passed if given.kind == "inner"}:
        return all(collects(load(reader, name)) for name in models)
    # No call shows which model it is, so the new type has to name the collection of one.
    naming = alongside(b"collectedby", b"newcollection", b"collectionclass")
    files = (file for name in wanted for file in reader.codebase.files_naming(name, naming))
    return any(collects(reader.codebase.shape_of(declared)) for file in files for declared in file.classes)


def _is_collection(revision: Revision, name: str) -> bool:
    shape = revision.codebase.shape(name) if "\\" in name else None
    return shape is not None and shape.is_a(names.MODEL_COLLECTION)
