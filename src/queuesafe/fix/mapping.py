"""The PHP that copies an old key to a new one."""

from collections.abc import Sequence
from typing import NamedTuple

from queuesafe.fix.layout import add_member, block
from queuesafe.fix.patch import Edit
from queuesafe.php.declarations import Class, Property
from queuesafe.php.spelling import spell_string


class Move(NamedTuple):
    """The two keys of a value, and the properties behind them."""

    old: str
    new: str
    old_prop: Property
    new_prop: Property


def copying(moves: Sequence[Move], array: str = "$values") -> list[str]:
    def copy(old: str, new: str) -> list[str]:
        # Not `??`, since a stored null is a value too.
        return [f"if (array_key_exists({old}, {array})) {{", f"\t{array}[{new}] = {array}[{old}];", "}"]

    keys = [(spell_string(move.old), spell_string(move.new)) for move in moves]
    if len(keys) == 1:
        return copy(*keys[0])
    rows = (f"\t{old} => {new}," for old, new in keys)
    body = (f"\t{line}" for line in copy("$olderKey", "$newerKey"))
    return ["foreach ([", *rows, "] as $olderKey => $newerKey) {", *body, "}"]


def add_unserialize(declared: Class, statements: Sequence[str]) -> Edit:
    # No return type: SerializesModels declares none, so a child that uses the trait would not load.
    method = block("public function __unserialize(array $values)", statements)
    comment = "/** Queued, delayed and failed jobs may still hold the older keys. */"
    return add_member(declared, [comment, *method], after=declared.methods.get("__construct"))
