"""The loop with which an `__unserialize` gives each stored value to the property of its name."""

from tree_sitter import Node

from queuesafe.php.body.locals import only_assignment
from queuesafe.php.model.literals import literal
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import PROPERTY_FETCHES, arguments, descendants, field, parts, unwrap
from queuesafe.php.model.values import Value


def property_filled_by(loop: Node, array: str, source: Source) -> Node | None:
    """The property's name in a loop that copies each value: `$key`, or `Str::afterLast($key, "\\0")`.

    The second is the loop that `queuesafe fix` writes.
    """
    subject, pair, *_ = parts(loop)
    if source.text(subject) != array or pair.type != "pair":
        return None
    key, value = map(source.text, parts(pair))
    writes = [*descendants(loop, "assignment_expression")]
    copies = [w for w in writes if field(w, "left").type in PROPERTY_FETCHES]
    if len(copies) != 1 or source.text(field(copies[0], "right")) != value:
        return None
    target = field(copies[0], "left")
    name = field(target, "name")
    name = (name.type == "variable_name" and only_assignment(name, source)) or name
    is_last_part = (
        source.called(name) == "afterlast"
        and [source.text(given) for given in arguments(name)[:1]] == [key]
        and [literal(given, source) for given in arguments(name)[1:]] == [Value("string", b"\0")]
    )
    conditions = (unwrap(field(test, "condition")) for test in descendants(loop, "if_statement"))
    is_plain = len(writes) == 1 + is_last_part and all(
        source.called(c) == "property_exists" for c in conditions
    )
    return (
        name
        if source.own_property(target) and is_plain and (is_last_part or source.text(name) == key)
        else None
    )
