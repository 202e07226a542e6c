"""A PHP value, or all the values of one type, compared as `===` does."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from queuesafe.php.model.types import Type

Plain = Literal["bool", "int", "float", "string", "array"]
Kind = Literal[Plain, "null", "case", "instance", "object", "inner", "made", "unknown", "mixed"]


class Value(NamedTuple):
    """`data` by kind, where `...` stands for any value of a scalar or array kind:

    null, bool, int, float   the Python value
    string                   bytes
    array                    (key, Value) pairs
    case                     (enum, case name)
    instance                 the object's own class
    object                   a declared class, which any subclass satisfies
    inner                    a class of which there are objects inside an array or collection
    made                     a sample object, for a fixture
    unknown                  a constant that cannot be worked out; equal data means an equal value
    mixed                    nothing: it may be anything
    """

    kind: Kind
    data: object = ...

    @property
    def text(self) -> bytes:
        assert isinstance(self.data, bytes)
        return self.data

    @property
    def number(self) -> int | float:
        assert isinstance(self.data, int | float)
        return self.data

    @property
    def items(self) -> tuple[tuple["Value", "Value"], ...]:
        assert isinstance(self.data, tuple)
        return self.data

    @property
    def case(self) -> tuple[str, str]:
        assert isinstance(self.data, tuple)
        return self.data

    @property
    def exact(self) -> bool:
        return self.kind in ("null", "case") or (self.kind in _PLAIN and self.data is not ...)

    @property
    def class_name(self) -> str | None:
        if self.kind == "case":
            return self.case[0]
        return self.data if isinstance(self.data, str) and self.kind in _OBJECTS else None

    @property
    def truth(self) -> bool | None:
        """What `if` makes of it, where that is certain."""
        if self.kind in ("case", "instance", "object"):
            return True
        return bool(self.data) and self.data != b"0" if self.exact else None

    def covers(self, other: "Value") -> bool:
        """Whether this may be that one value."""
        if self.kind == "object":
            return other.kind in ("case", "unknown")
        vague = self.data is ... and other.kind in (self.kind, "unknown")
        return self == other or self.kind == "mixed" or vague


_PLAIN: tuple[Plain, ...] = get_args(Plain)
_OBJECTS = ("instance", "object", "inner")

NULL = Value("null", None)
MIXED = Value("mixed")
Values = frozenset[Value]

_BY_TYPE: dict[str, list[Value]] = {
    "null": [NULL],
    "true": [Value("bool", True)],
    "false": [Value("bool", False)],
    "iterable": [Value("array"), Value("object", "Traversable")],
    "object": [Value("object", "object")],
    "callable": [MIXED],
    "mixed": [MIXED],
    **{kind: [Value(kind)] for kind in _PLAIN},
}


def values_of(type_: Type | None) -> Values:
    return frozenset(
        value for name in type_ or ("mixed",) for value in _BY_TYPE.get(name) or [Value("object", name)]
    )


def type_of(values: Iterable[Value]) -> Type:
    names = (
        v.class_name or ("mixed" if v.kind == "unknown" else v.kind) for v in values if v.kind != "inner"
    )
    return frozenset(names)
