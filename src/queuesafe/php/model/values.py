"""A PHP value, or all the values of one type, compared as `===` does."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from queuesafe.php.model.types import Type

Plain = Literal["bool", "int", "float", "string", "array"]
ValueKind = Literal[Plain, "null", "case", "instance", "object", "inner", "made", "unknown", "mixed"]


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
    unknown                  what cannot be worked out; equal data means an equal value. What is known
                             of it is in `entries`, `pieces` and `fallback`
    mixed                    nothing: it may be anything
    """

    kind: ValueKind
    data: object = ...

    @property
    def text(self) -> bytes:
        assert isinstance(self.data, bytes)
        return self.data

    @property
    def string(self) -> str | None:
        """None unless it is one known string."""
        is_known = self.kind == "string" and isinstance(self.data, bytes)
        return self.text.decode("utf-8", "surrogateescape") if is_known else None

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

    @property
    def entries(self) -> "Entries | None":
        """Of an array, even if some of it cannot be worked out."""
        if self.kind == "array" and self.exact:
            return Entries(self.items, is_open=False)
        return self.data if isinstance(self.data, Entries) else None

    @property
    def pieces(self) -> "tuple[Value, ...]":
        """Of a string that is put together: `"a.$b"` is `'a.'` and something unknown."""
        return self.data.pieces if isinstance(self.data, _Pieces) else (self,)

    @property
    def fallback(self) -> "Value":
        """What it is unless the environment says otherwise, as the second argument of `env()`."""
        return self.data.fallback if isinstance(self.data, _Overridable) else self

    @property
    def variables(self) -> frozenset[str]:
        """The environment variables that can override its fallback."""
        return self.data.variables if isinstance(self.data, _Overridable) else frozenset()

    def covers(self, other: "Value") -> bool:
        """Whether this may be that one value."""
        if self.kind == "object":
            return other.kind in ("case", "unknown")
        vague = self.data is ... and other.kind in (self.kind, "unknown")
        return self == other or self.kind == "mixed" or vague


class Entries(NamedTuple):
    # Every key that is known to be possible.
    items: tuple[tuple[Value, Value], ...]
    # Whether there may be other keys.
    is_open: bool


class _Pieces(NamedTuple):
    pieces: tuple[Value, ...]


class _Overridable(NamedTuple):
    fallback: Value
    variables: frozenset[str]


_MOST_PIECES = 32
_PLAIN: tuple[Plain, ...] = get_args(Plain)
_OBJECTS = ("instance", "object", "inner")

NULL = Value("null", None)
MIXED = Value("mixed")
NO_ENTRIES = Entries((), is_open=False)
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


def unknown(*origin: object) -> Value:
    """A fingerprint keeps the value small however often it is doubled."""
    return Value("unknown", hash(repr(origin)))


def array_of(items: Iterable[tuple[Value, Value]], is_open: bool = False) -> Value:
    pairs = tuple(items)
    is_exact = not is_open and all(item.exact for _, item in pairs)
    return Value("array", pairs) if is_exact else Value("unknown", Entries(pairs, is_open))


def text_of_pieces(pieces: Iterable[Value]) -> Value:
    """A string of which some pieces are not known."""
    flat: list[Value] = []
    for piece in (piece for each in pieces for piece in each.pieces):
        is_joined = flat and piece.kind == flat[-1].kind == "string" and piece.exact and flat[-1].exact
        flat.append(Value("string", flat.pop().text + piece.text) if is_joined else piece)
    return Value("unknown", _Pieces(tuple(flat))) if len(flat) <= _MOST_PIECES else unknown(flat)


def overridable(value: Value, variables: frozenset[str]) -> Value:
    """A value that production may have set otherwise. In an array, that holds for each item."""
    if entries := value.entries:
        return array_of(((key, overridable(item, variables)) for key, item in entries.items), entries.is_open)
    return Value("unknown", _Overridable(value.fallback, value.variables | variables))


def either(one: Value, other: Value) -> Value:
    """What is known where a branch that cannot be decided picks one of two."""
    if one == other:
        return one
    if not (one.entries and other.entries):
        return unknown(one, other)
    ours, theirs = dict(one.entries.items), dict(other.entries.items)
    items = ((key, either(ours.get(key, MIXED), theirs.get(key, MIXED))) for key in ours | theirs)
    return array_of(items, one.entries.is_open or other.entries.is_open)
