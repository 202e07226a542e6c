"""The remedy for a new property that the constructor derives: restoring derives it in the same way."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.fix.assignments import only_assignment_of, property_given
from queuesafe.fix.code import Code, free_variables
from queuesafe.fix.family import family
from queuesafe.fix.keys import key_of
from queuesafe.fix.layout import inner_margin, when
from queuesafe.fix.patch import Edit, LeftAlone, Patch, applied
from queuesafe.fix.repeatable import is_unsaved, obstacle
from queuesafe.fix.restoring import after_restoring, home
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import kind, lifecycle
from queuesafe.laravel.framework.revision import behaviour
from queuesafe.laravel.framework.versions import platform
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.php.body.constants import Context
from queuesafe.php.body.locals import only_assignment
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.spelling import spell_string
from queuesafe.php.model.syntax import CALLS, PROPERTY_FETCHES, ancestors, descendants, field
from queuesafe.php.model.values import MIXED, NULL, Values
from queuesafe.wording import listed

_SNAPSHOT = r"(?i:^(?:old|prev|orig|prior|former|initial))|(?:Old|Prev|Original)|(?i:before|snapshot)"
_SIMPLE = ("variable_name", "array_creation_expression", "string", *PROPERTY_FETCHES, *CALLS)


def derive(restoration: Restoration, shape: Shape, arrival: Arrival) -> Patch:
    derivation = _Derivation(restoration, shape, arrival.prop)
    derivation.add(arrival.prop)
    edits = after_restoring(restoration, shape, arrival.prop, derivation.statements)
    filled = listed([f"${prop.name}" for prop in derivation.expressions])
    caveat = f"An old job takes {filled} from its models as they are when it runs."
    return Patch(
        applied([*edits, *derivation.edits]),
        f"derived {filled} for old payloads, as the constructor does",
        (caveat,) if derivation.reads_models else (),
    )


class _Derivation:
    """The expressions for one property and for the other new ones that it needs, those first."""

    def __init__(self, restoration: Restoration, shape: Shape, prop: Property) -> None:
        self._restoration, self._reader, self._shape = restoration, restoration.reader, shape
        self._home = home(restoration, shape, prop)
        self._indent = inner_margin(self._home.source, field(self._home.node, "body"))
        self.expressions: dict[Property, str] = {}
        self.edits: list[Edit] = []
        self.reads_models = False
        # The keys of the properties for which null, in a new job, must stay null.
        self._keys: dict[Property, str] = {}

    def add(self, prop: Property) -> None:
        state = assigned(self._reader, self._shape, prop)
        if prop.default or not state.always or prop.flags & {"get", "set", "dynamic"}:
            raise LeftAlone(f"nothing in an old payload says what ${prop.name} should be")
        method, given = only_assignment_of(self._reader, self._shape, prop)
        self._require_shared(prop, given)
        if state.parameter and given.type == "variable_name":
            given = state.parameter.default or given
        expression = self._rewritten(prop, method, given)
        if self.reads_models and re.search(_SNAPSHOT, prop.name):
            raise LeftAlone(f"${prop.name} looks like a record of how things were, which is gone by now")
        may_be_null = prop.type is None or not prop.type.isdisjoint(("null", "mixed"))
        if may_be_null and {NULL, MIXED} & state.values and (self.reads_models or "readonly" in prop.flags):
            self._keys[prop] = self._key_that_tells(prop)
        self.expressions[prop] = expression

    def statements(self, array: str) -> list[str]:
        lines = []
        for prop, expression in self.expressions.items():
            if prop in self._keys:
                is_old = f"! array_key_exists({spell_string(self._keys[prop])}, {array})"
                lines += when(is_old, [f"$this->{prop.name} = {expression};"])
            else:
                lines.append(f"$this->{prop.name} ??= {expression};")
        return lines

    def _rewritten(self, prop: Property, method: Method, node: Node) -> str:
        """The expression with each parameter and variable replaced by what an old payload has."""
        if found := obstacle(self._reader, node, method):
            shown = " ".join(found.split())[:60]
            raise LeftAlone(f"${prop.name} comes from `{shown}`, which a worker may not repeat")
        if method.host != self._shape.declared != self._home or method.owner != self._home:
            self._require_portable(prop, method, node)
        instead, source = dict(self._replacements(prop, method, node)), method.source
        for fetch in reversed(list(descendants(node, *PROPERTY_FETCHES))):
            holder, name = field(fetch, "object"), source.text(field(fetch, "name"))
            if source.text(holder) == "$this":
                self._needs(prop, name, method, node)
            elif self.reads_models and is_unsaved(
                self._reader, self._shape, self._model(holder, method), name
            ):
                raise LeftAlone(f"${prop.name} comes from `{name}`, which the database may not hold")
        return Code(node, method.owner).spelled_in(self._home, self._indent * 2, instead)

    def _replacements(self, prop: Property, method: Method, node: Node) -> Iterator[tuple[Node, str]]:
        for variable in free_variables(node, method.source):
            name = method.source.text(variable)
            if name == "$this":
                if not variable.parent or variable.parent.type not in PROPERTY_FETCHES:
                    raise LeftAlone(f"${prop.name} comes from the whole object, or from one of its methods")
            elif holder := property_given(self._reader, self._shape, method, name):
                self._needs(prop, holder.name, method, None)
                yield _as_property(variable, holder.name, method.source)
            elif (given := self._local(method, variable)) and not _is_in_string(variable):
                code = self._rewritten(prop, method, given)
                yield variable, code if given.type in _SIMPLE or variable == node else f"({code})"
            else:
                raise LeftAlone(f"${prop.name} comes from {name}, which old payloads do not hold")

    def _local(self, method: Method, variable: Node) -> Node | None:
        is_parameter = any(f"${p.name}" == method.source.text(variable) for p in method.parameters)
        return None if is_parameter else only_assignment(variable, method.source)

    def _needs(self, prop: Property, name: str, method: Method, use: Node | None) -> None:
        """The worker must find the other property as the constructor did."""
        arrival = next((a for a in self._restoration.arrivals if a.prop.name == name), None)
        if arrival is None or not self._can_reach(arrival.prop):
            raise LeftAlone(f"${prop.name} comes from ${name}, which restoring cannot read")
        other, code = arrival.prop, behaviour(self._reader, self._shape)
        building = code.reach([self._shape.methods.get("__construct")])
        for writer, access in code.writes(lifecycle(self._reader, self._shape).before, other):
            is_later = use and writer == method and access.node.start_byte > use.start_byte
            if writer not in building or is_later or other == prop:
                raise LeftAlone(f"${prop.name} comes from ${name}, which changes afterwards")
        state, slot = assigned(self._reader, self._shape, other), arrival.slot or arrival.earlier
        is_held = slot and slot.key and not slot.unset
        if not (is_held or state.usual or not state.values or other in self.expressions):
            if state.parameter:
                raise LeftAlone(f"${prop.name} comes from ${name}, which old payloads do not hold")
            self.add(other)
        self.reads_models |= MIXED in state.values or self._model_among(state.values) is not None

    def _model(self, node: Node, method: Method) -> Shape | None:
        return self._model_among(self._reader.documented.values(node, Context(method.source, method.host)))

    def _model_among(self, values: Values) -> Shape | None:
        shapes = (self._reader.codebase.shape(value.class_name) for value in values if value.class_name)
        return next((s for s in shapes if s and (kind(s) == "model" or s.is_a(names.MODEL_COLLECTION))), None)

    def _can_reach(self, prop: Property) -> bool:
        is_declared_there = any(p.node == prop.node for p in family(self._reader, self._home)[0].properties)
        return is_declared_there and (prop.visibility != "private" or prop.host == self._home)

    def _require_shared(self, prop: Property, given: Node) -> None:
        """Every class that inherits the new code must derive the property in this way."""
        is_guarded = prop.flags & {"readonly", "private(set)"} and prop.host != self._home
        if self._home.kind != "class" or is_guarded or not self._can_reach(prop):
            raise LeftAlone(f"the `__unserialize` of {self._home.short} cannot assign ${prop.name}")
        for relative in (r for r in family(self._reader, self._home) if r.declared.concrete):
            theirs = next((p for p in relative.properties if p.node == prop.node), None)
            if not theirs or only_assignment_of(self._reader, relative, theirs)[1] != given:
                raise LeftAlone(f"{relative.declared.short} shares ${prop.name}, and derives it otherwise")

    def _require_portable(self, prop: Property, method: Method, node: Node) -> None:
        if re.search(r"(?i)\b(?:self|parent)\b|__[a-z]+__", method.source.text(node)):
            raise LeftAlone(f"the code for ${prop.name} would not mean the same in {self._home.short}")

    def _key_that_tells(self, prop: Property) -> str:
        """A typed property is stored even when it is null, so only old payloads lack its key."""
        relatives, source = family(self._reader, self._home), prop.source
        is_shared = len(relatives) > 1 and prop.visibility == "private"
        if self._restoration.restored.mechanism == "native" or is_shared:
            raise LeftAlone(f"a new job whose ${prop.name} is null could not be told from an old one")
        if prop.type is None:
            is_alone = len(list(descendants(prop.declaration, "property_element"))) == 1
            declaring = {c for r in relatives for c in r.lineage if prop.name in c.properties}
            can_be_typed = platform(self._reader, source.path).php.lowest >= (8,) and "var" not in prop.flags
            if not (is_alone and can_be_typed and declaring == {self._home}):
                raise LeftAlone(f"a new job whose ${prop.name} is null could not be told from an old one")
            self.edits.append(Edit(source, prop.node.start_byte, prop.node.start_byte, "mixed "))
        return key_of(self._restoration, self._shape, prop)


def _as_property(variable: Node, name: str, source: Source) -> tuple[Node, str]:
    """Without braces, a string follows only one `->`, so `"$user->name"` needs them now."""
    fetch = variable.parent or variable
    is_bare = fetch.parent and fetch.parent.type in ("encapsed_string", "heredoc_body")
    if not is_bare or source.content[: fetch.start_byte].endswith(b"{"):
        return variable, f"$this->{name}"
    if fetch.type not in PROPERTY_FETCHES:
        raise LeftAlone(f"`{source.text(fetch)}` needs braces in its string")
    return fetch, f"{{$this->{name}{source.text(fetch).removeprefix(source.text(variable))}}}"


def _is_in_string(variable: Node) -> bool:
    return any(a.type in ("encapsed_string", "heredoc") for a in ancestors(variable))
