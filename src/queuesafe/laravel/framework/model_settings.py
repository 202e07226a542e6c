"""A model's connection, table and key. None stands for what the source does not settle."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.framework.stubs import foreign_parents
from queuesafe.php.body.calls import argument
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.model.declarations import attribute
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import returned

_GENERATED_KEYS = ("HasUuids", "HasUlids", "HasVersion4Uuids", "HasVersion7Uuids")
_IRREGULAR = {"person": "people", "child": "children", "man": "men"}


class ModelSetting(NamedTuple):
    """The ways in which a model may set one thing."""

    property: str
    getter: str
    # The class attribute of Laravel 13, and the position and name of its argument.
    attribute: tuple[str, int, str]
    default: str = ""


CONNECTION = ModelSetting("connection", "getconnectionname", ("Connection", 0, "name"))
TABLE = ModelSetting("table", "gettable", ("Table", 0, "name"))
KEY = ModelSetting("primaryKey", "getkeyname", ("Table", 1, "key"), "id")
KEY_TYPE = ModelSetting("keyType", "getkeytype", ("Table", 2, "keyType"), "int")


def value_of(revision: Revision, model: Shape, setting: ModelSetting) -> str | None:
    found = next(declarations(model, setting), None)
    if found is None:
        # A package's base class may set it. Its traits seldom do, and cannot redeclare the property.
        return None if foreign_parents(model) else setting.default
    return setting.default if found[0].type == "null" else revision.evaluator.text(*found)


def is_set_while_running(revision: Revision, model: Shape, setting: ModelSetting) -> bool:
    """As in a constructor, or in a trait's `initialize...()`."""
    code = behaviour(revision, model)
    accesses = (access for method in code.methods for access in code.accesses(method, setting.property))
    return any(access.kind == "assign" for access in accesses)


def declarations(model: Shape, setting: ModelSetting) -> Iterator[tuple[Node, Context]]:
    """The one that wins comes first."""
    if (getter := model.methods.get(setting.getter)) and not getter.source.is_stub:
        results = returned(getter.node)
        yield results[0] if len(results) == 1 else getter.node, context_of(getter)
    for prop in model.properties:
        if prop.name == setting.property and prop.default:
            yield prop.default, context_of(prop)
    name, position, label = setting.attribute
    for declared in model.lineage:
        marked = attribute(declared.node, declared.source, name)
        if given := marked and argument(marked, declared.source, position, label):
            yield given, Context(declared.source, declared)


def has_generated_key(model: Shape) -> bool:
    """With `uniqueIds()`, the UUID usually goes in another column."""
    traits = (f"Illuminate\\Database\\Eloquent\\Concerns\\{name}" for name in _GENERATED_KEYS)
    return any(map(model.is_a, traits)) and "uniqueids" not in model.methods


def table_of(revision: Revision, model: Shape) -> str | None:
    named = value_of(revision, model, TABLE)
    return default_table(model.declared.short) if named == "" else named


def default_table(class_name: str) -> str:
    """`order_lines` for OrderLine. Of the irregular plurals it knows only a few."""
    *first, last = snake(class_name).split("_")
    if last in _IRREGULAR:
        last = _IRREGULAR[last]
    elif re.search(r"[^aeiou]y$", last):
        last = last[:-1] + "ies"
    elif re.search(r"(?:ss|us|as|x|z|ch|sh)$", last):
        last += "es"
    elif not last.endswith(("s", "data", "media")):
        last += "s"
    return "_".join([*first, last])


def snake(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()


def attribute_of(accessor: str) -> str:
    """`full_name`, for `getFullNameAttribute` and for `fullName`."""
    return snake(accessor.removeprefix("get").removesuffix("Attribute"))
