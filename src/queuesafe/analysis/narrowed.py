"""A first, cheap look at a large or unedited class: at only the properties that the edit can concern."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from queuesafe.analysis.programs import Program
from queuesafe.analysis.restoration import Restoration
from queuesafe.analysis.twins import Twins
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.reachability.property_values import properties
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Stored, stored_state
from queuesafe.php.behaviour import Behaviour
from queuesafe.php.declarations import Class, Method, Property
from queuesafe.php.shape import Shape
from queuesafe.php.source import decode

_OWN_FORMAT = ("__serialize", "__unserialize", "__sleep", "__wakeup")
_WRITE_OR_GUARD = (
    rb"(?i)\$this\s*->\s*\w+\s*(?:\[.*\]\s*)?[?.+]*=(?![=>])|isset|empty|\?\?|null|instanceof|is_"
)
# The variable may be a copy of any property.
_VARIABLE_KEY = rb"\$\w+\s*\["


class _Edit(NamedTuple):
    # Those that are declared otherwise, or that edited lines name.
    members: set[str]
    # Those that count as a whole, with all that they call.
    methods: set[str]


class Narrowed(Restoration):
    """Whatever the whole restoration has wrong, this has something wrong too."""

    def __init__(self, whole: Restoration, names: frozenset[str]) -> None:
        sides = (whole.writer, whole.old), (whole.reader, whole.new or whole.old)
        is_about_state = any(prop.name in names for side in sides for prop in properties(*side))
        super().__init__(whole.writer, whole.reader, whole.name, whole.old, is_about_state, whole.rollback)
        self._names = names

    @cached_property
    def stored(self) -> Stored:
        return stored_state(self.writer, self.old, only=self._names)

    @cached_property
    def arrivals(self) -> list[Arrival]:
        return [arrival for arrival in super().arrivals if arrival.prop.name in self._names]


def narrowed(whole: Restoration) -> Narrowed | None:
    """None where the edit may concern any property."""
    old, new = whole.old, whole.restorable
    if not new or [c.key for c in old.lineage] != [c.key for c in new.lineage] or old.keys != new.keys:
        return None
    own_format = (shape.methods.get(name) for shape in (old, new) for name in _OWN_FORMAT)
    if kind(old) != kind(new) or any(method and not method.source.is_stub for method in own_format):
        return None
    pairs = [(was, now) for was, now in zip(old.lineage, new.lineage, strict=True) if was != now]
    edits = [_edit(whole.reader, was, now) for was, now in pairs]
    methods = {name for edit in edits if edit for name in edit.methods}
    touched = [_touched(whole.writer, old, methods), _touched(whole.reader, new, methods)]
    if None in edits or None in touched:
        return None
    names = (*(edit.members for edit in edits if edit), *filter(None, touched))
    return Narrowed(whole, frozenset().union(*names))


def redeclared(program: Program, classes: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """The edited properties of classes that are given by file and name. Empty if more is edited."""
    base, head, found = program.base.codebase, program.head.codebase, set[tuple[str, str]]()
    # Such a comment may let one rule's finding through, and not that of another heir.
    if any(b"queuesafe-ignore" in head.lowered(path) for path in program.code_paths):
        return set()
    for path, key in classes:
        files = filter(None, (base.file(path), head.file(path)))
        sides = [declared for file in files for declared in file.classes if declared.key == key]
        twins = Twins(*sides) if len(sides) == 2 else None
        if not twins or not _has_same_frame(twins) or _edited(twins, *(side.methods for side in sides)):
            return set()
        found |= {(sides[0].name, name) for name in _edited(twins, *(side.properties for side in sides))}
    return found


def _touched(revision: Revision, shape: Shape, names: set[str]) -> set[str] | None:
    """The members that these methods name, with all that they call."""
    code = behaviour(revision, shape)
    declared = (c.methods[name] for c in shape.lineage for name in c.methods.keys() & names)
    reached = code.reach([*map(shape.methods.get, names), *declared])
    if any(map(code.computes_names, reached)):
        return None
    promoted = (
        p.name for method in reached if method.name.lower() == "__construct" for p in method.parameters
    )
    return {*promoted, *(name for method in reached for name in code.fetched(method))}


@remembered
def _edit(reader: Revision, was: Class, now: Class) -> _Edit | None:
    twins = Twins(was, now)
    if not _has_same_frame(twins):
        return None
    members, methods = (
        _edited(twins, was.properties, now.properties),
        _edited(twins, was.methods, now.methods),
    )
    if any(name.startswith(("__", "$")) for name in methods - {"__construct"}):
        return None
    for name in sorted(methods - {"__construct"}):
        named = _on_edited_lines(was.methods.get(name), now.methods.get(name))
        if named is not None:
            members |= named
            methods = methods - {name} | {member.lower() for member in named}
    return _Edit(members, methods)


def _edited(
    twins: Twins, was: Mapping[str, Property | Method], now: Mapping[str, Property | Method]
) -> set[str]:
    return {name for name in was.keys() | now.keys() if not twins.is_kept(was.get(name), now.get(name))}


def _on_edited_lines(was: Method | None, now: Method | None) -> set[str] | None:
    """For an edit within a body. A branch may also lead round a write or a guard that is not edited."""
    if not was or not now or was.head != now.head or any(map(Behaviour.computes_names, (was, now))):
        return None
    texts = [method.source.raw(method.declaration).splitlines() for method in (was, now)]
    if texts[0] == texts[1]:
        return None  # A docblock or an import gives it another meaning.
    before, after = map(Counter, texts)
    kept = {line for line, count in before.items() if count == after[line]}
    edited = b"\n".join(line for line in (*before, *after) if line not in kept)
    fetched = {*Behaviour.fetched(was), *Behaviour.fetched(now)}
    if re.search(_VARIABLE_KEY, edited):
        return fetched
    watched = (line for line in kept if re.search(_WRITE_OR_GUARD, line))
    return fetched & set(map(decode, re.findall(rb"[\w\x80-\xff]+", b"\n".join([edited, *watched]))))


def _has_same_frame(twins: Twins) -> bool:
    """The heading, the constants and the uses of traits."""
    was, now = (
        [*c.members("const_declaration"), *c.members("use_declaration")] for c in (twins.was, twins.now)
    )
    return twins.are_alike(was, now)
