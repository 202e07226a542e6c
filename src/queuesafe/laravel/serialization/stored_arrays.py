"""The keys of an array that a property holds, where the source spells them all out."""

from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.property_values import assigned, default_of
from queuesafe.laravel.serialization.given_values import given_to
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.values import MIXED, NULL, Value


def stored_arrays(revision: Revision, shape: Shape, prop: Property) -> list[Value] | None:
    """One for each place that gives the property an array. None if any comes from outside."""
    found = [
        node and _with_all_keys(revision.evaluator.value(node, context))
        for node, context, _ in given_to(revision, shape, prop)
    ]
    if not assigned(revision, shape, prop).always and (default := default_of(revision, prop)):
        found += [default] if found else [None]
    arrays = [value for value in found if value and value.kind == "array" and value.exact]
    return list(dict.fromkeys(arrays)) if arrays and len(arrays) + found.count(NULL) == len(found) else None


def _with_all_keys(value: Value) -> Value:
    """An array with every key that it may have, whose items are `mixed` unless they are constant."""
    if value.entries and not value.entries.is_open:
        return Value("array", tuple((key, _with_all_keys(item)) for key, item in value.entries.items))
    return value if value.exact else MIXED
