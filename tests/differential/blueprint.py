"""A small program: one job, and the value objects and the enum that it may hold."""

from dataclasses import dataclass, field
from typing import NamedTuple

# Roles name the classes, and labels the properties, whatever each revision calls them.
JOB, MONEY, ADDRESS, STATUS = "Report", "Money", "Address", "Status"
OBJECTS = (MONEY, ADDRESS)

# Unlike None, which is PHP's null.
NOTHING = ...

# Each holds a value that no other type can: text that is no number, a fraction, an int beyond 0 and 1.
SAMPLES = {
    "int": [7, 0, 60],
    "float": [2.5, 3.0],
    "string": ["csv", "", "pdf"],
    "bool": [True, False],
    "array": [["a", "b"], []],
    "null": [None],
}


class Case(NamedTuple):
    name: str


class Instance(NamedTuple):
    role: str
    # By label. NOTHING stands for a setter that is not called.
    arguments: dict


@dataclass
class Property:
    label: str
    name: str
    # The members of its type: keys of SAMPLES, roles, or "mixed" alone.
    type: tuple
    # If false, only its constructor parameter has the type.
    typed: bool = True
    visibility: str = "public"
    readonly: bool = False
    # "class", "trait", "parent", or "both" when the class redeclares its parent's property.
    home: str = "class"
    # "promoted", "assigned" in the constructor, by a "setter", or only by the "worker".
    filled: str = "promoted"
    # How many private methods the value passes through, on its way to the property.
    helpers: int = 0
    # If true, its parameters take anything, and only a cast beside the assignment gives the type.
    cast: bool = False
    default: object = NOTHING
    # "plain", "respelled", "constant" of the class, or "foreign" constant.
    spelling: str = "plain"
    parameter_default: object = NOTHING
    # "plain", one of the guards "??", "??=" and "isset", or "overwritten" before it is read.
    read: str = "plain"
    # What the guard falls back on, or what overwrites it.
    fallback: object = None

    @property
    def is_parameter(self):
        return self.filled in ("promoted", "assigned")

    @property
    def setter(self):
        return f"with{self.label.capitalize()}"

    @property
    def object_role(self):
        return next((member for member in self.type if member in OBJECTS), None)


@dataclass
class Class:
    name: str
    properties: list
    # Where SerializesModels is used: "class", "parent", or None for PHP's own serialisation.
    serializes_models: str | None = None
    parent_prefix: str = "Base"
    final: bool = False
    readonly: bool = False


@dataclass
class Enum:
    name: str = STATUS
    cases: list = field(default_factory=lambda: ["Draft", "Sent", "Paid"])
    backing: str | None = None


@dataclass
class Program:
    classes: dict
    enum: Enum | None = None
    # A key of dispatching.STYLES, or None where the job is dispatched from outside the repository.
    dispatch: str | None = None
    should_queue: bool = True

    def constants(self, type):
        """Values of the type that can be written as a default."""
        members = SAMPLES if type == ("mixed",) else type
        cases = [Case(name) for name in self.enum.cases] if STATUS in type else []
        return [value for member in members for value in SAMPLES.get(member, [])] + cases

    def instances(self, role):
        """Few objects that between them give each property every kind of value that it admits."""
        choices = {prop.label: self._arguments(prop) for prop in self.classes[role].properties}
        return [
            Instance(role, {label: values[turn % len(values)] for label, values in choices.items()})
            for turn in range(max(map(len, choices.values()), default=1))
        ]

    def _arguments(self, prop):
        if prop.filled == "worker":
            return [NOTHING]
        objects = self.instances(prop.object_role) if prop.object_role else []
        return objects + self.constants(prop.type) + ([NOTHING] if prop.filled == "setter" else [])


class Pair(NamedTuple):
    number: int
    before: Program
    after: Program

    def swapped(self):
        return Pair(self.number, self.after, self.before)
