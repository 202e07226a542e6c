"""The PHP that copies an old key to a new one."""

from collections.abc import Sequence
from typing import NamedTuple

from queuesafe.fix.layout import add_member, block
from queuesafe.fix.patch import Edit
from queuesafe.php.declarations import Class, Property
from queuesafe.rules.common.wording import php_key


class Move(NamedTuple):
    """The two keys of a value, and the properties behind them."""

    old: str
    new: str
    old_prop: Property
    new_prop: Property


def copying(move: Move, array: str = "$values") -> list[str]:
    """Not `??`, since a stored null is a value too."""
    old, new = php_key(move.old), php_key(move.new)
    return [f"if (array_key_exists({old}, {array})) {{", f"\t{array}[{new}] = {array}[{old}];", "}"]


def add_unserialize(declared: Class, statements: Sequence[str]) -> Edit:
    # No return type: SerializesModels declares none, so a child that uses the trait would not load.
    method = block("public function __unserialize(array $values)", statements)
    comment = "/** Queued, delayed and failed jobs may still hold the older keys. */"
    return add_member(declared, [comment, *method], after=declared.methods.get("__construct"))
