"""Edits that the base's own payloads survive, but older ones may not. Decided from the two sides alone."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.reachability.property_values import assigned, default_of
from queuesafe.laravel.reachability.queued_classes import own_links
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.restored_state import restore_hook
from queuesafe.laravel.worker.reads import fails_when_unset, worker_reads
from queuesafe.php.body.access import Kind
from queuesafe.php.body.flow import Read
from queuesafe.php.body.members import seemingly_written
from queuesafe.php.model.declarations import Class, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import decode, encode, fold

_MEMBER = rb"(?:->\s*|\$)([\w\x80-\xff]+)"
_GUARD = rb"\?\?|\?->|isset\s*\(|empty\s*\(|array_key_exists|Arr::(?:get|has)|data_get"
_CONVERSION = rb"is_\w+\s*\(|instanceof|\((?:int|float|string|array|bool)\)|Arr::wrap"
_KEYS = rb"""(?:\s*\[\s*['"][^'"]*['"]\s*\])+"""
# The more a read demands of a value, the more older payloads it fails on.
_DEMAND: dict[Kind, int] = {"test": 1, "read": 2, "update": 2, "use": 3}


class Weakened(NamedTuple):
    """A class of the base that the head is stricter about: in one property, or in any if that is None."""

    name: str
    member: str | None = None

    def on(self, revision: Revision) -> tuple[Shape, Property | None]:
        """It is kept by name, so that no syntax tree is."""
        shape = load(revision, self.name)
        assert shape
        return shape, next((prop for prop in shape.properties if prop.name == self.member), None)


def weakened(restoration: Restoration) -> Iterator[Weakened]:
    old, new = restoration.old, restoration.new
    if kind(old) in ("model", "enum") or fold(restoration.name) != old.declared.key:
        return
    if new is None:
        if _may_have_been_queued(old) and not restoration.trails:
            yield Weakened(old.name)
        return
    was, now = restoration.edited_text
    if was == now:
        return
    hook = _hook(restoration.writer, old)
    if restoration.reader.settings.exhaustive or (hook and hook != _hook(restoration.reader, new)):
        yield Weakened(old.name)
    gone, come = _edited_lines(restoration.reader, was, now)
    touched = set(map(decode, re.findall(_MEMBER, gone + b"\n" + come)))
    for name in map(decode, re.findall(rb"\$this->(\w+)\(", gone)):
        if method := old.methods.get(fold(name)):
            touched |= seemingly_written(method.source.raw(method.declaration))
    successors = {prop.name: prop for prop in reversed(new.properties)}
    for prop in old.properties:
        if prop.name in touched and not prop.source.is_stub:
            if _is_version(restoration.writer, old, prop) and _fetches(now, prop) < _fetches(was, prop):
                yield Weakened(old.name)
            elif prop.name in successors and _is_stricter(restoration, new, prop, successors[prop.name]):
                yield Weakened(old.name, prop.name)
    if re.search(_GUARD, gone):
        yield from _in_what_it_holds(restoration, gone, come)


@remembered
def _edited_lines(revision: Revision, was: bytes, now: bytes) -> tuple[bytes, bytes]:
    before, after = set(was.splitlines()), set(now.splitlines())
    return b"\n".join(before - after), b"\n".join(after - before)


def _hook(revision: Revision, shape: Shape) -> list[bytes]:
    """The code that runs on restoring."""
    hook = restore_hook(shape)
    return [m.source.raw(m.node) for m in behaviour(revision, shape).reach([hook])] if hook else []


def _may_have_been_queued(shape: Shape) -> bool:
    """As after `ShouldQueue` was taken off it."""
    is_placed_so = "\\Jobs\\" in shape.name or "\\Listeners\\" in shape.name
    return is_placed_so or shape.is_a(names.QUEUEABLE) or kind(shape) in ("mailable", "notification")


def _is_version(revision: Revision, shape: Shape, prop: Property) -> bool:
    """Whether its default tells old payloads from those in which the constructor has set another value."""
    state = assigned(revision, shape, prop) if prop.default else None
    return bool(state and state.always and all(value.exact for value in state.values))


def _fetches(text: bytes, prop: Property) -> int:
    return re.findall(_MEMBER, text).count(encode(prop.name))


def _is_stricter(restoration: Restoration, new: Shape, old: Property, now: Property) -> bool:
    writer, reader = restoration.writer, restoration.reader
    is_narrower = now.type and "mixed" not in now.type and not (old.type and old.type <= now.type)
    default = default_of(writer, old)
    if is_narrower or (default and default != default_of(reader, now)):
        return True
    has_keys = any(
        encode(now.name) in _with_keys(reader, c) for c in (*restoration.old.lineage, *new.lineage)
    )
    most = _most_demanded(reader, new, now)
    enough = [] if has_keys else [kind for kind, demand in _DEMAND.items() if demand >= most]
    demanded = _demands(worker_reads(writer, restoration.old, old, enough=enough))
    if has_keys or demanded[b""] < most:
        after = _demands(worker_reads(reader, new, now))
        if any(demand > demanded.get(keys, 0) for keys, demand in after.items()):
            return True
    is_open = not old.type or "mixed" in old.type or len(old.type - {"null"}) > 1
    checks = [_GUARD] * (len(demanded) > 1) + [_CONVERSION] * is_open
    (was, stays), name = restoration.edited_text, encode(old.name)
    return any(_guards(stays, name, check) < _guards(was, name, check) for check in checks)


@remembered
def _with_keys(revision: Revision, declared: Class) -> set[bytes]:
    """The properties from which a key is read."""
    return set(re.findall(rb"->\s*([\w\x80-\xff]++)(?=%s)" % _KEYS, declared.source.raw(declared.node)))


def _most_demanded(revision: Revision, shape: Shape, prop: Property) -> int:
    """Without following any guard. Other classes may do anything with a public property."""
    code = behaviour(revision, shape)
    kinds = (access.kind for method in code.touching(prop) for access in code.accesses_to(method, prop))
    return _DEMAND["use" if prop.visibility == "public" or "use" in kinds else "read"]


def _demands(reads: list[Read]) -> dict[bytes, int]:
    """What the reads demand of the property itself, and of each key in it."""
    found = {b"": max((_DEMAND[read.access.kind] for read in reads if fails_when_unset(read)), default=0)}
    for read in (read for read in reads if read.access.kind == "use"):
        if keys := re.compile(_KEYS).match(read.source.content, read.access.node.end_byte):
            found[keys[0]] = 1
    return found


def _guards(text: bytes, name: bytes, guard: bytes = _GUARD) -> int:
    """How many lines check a property."""
    return sum(b"->" + name in line for line in _guarding_lines(text, guard))


@lru_cache(maxsize=8)
def _guarding_lines(text: bytes, guard: bytes) -> list[bytes]:
    return [*filter(re.compile(guard).search, (line for line in text.splitlines() if b"->" in line))]


def _in_what_it_holds(restoration: Restoration, gone: bytes, come: bytes) -> Iterator[Weakened]:
    """A guard in a listener serves its event's payloads, and one in a job those of the objects in it."""
    fetched = re.findall(rb"(?<!\$this)->([\w\x80-\xff]+)\b(?!\()", gone)
    others = {decode(name) for name in fetched if _guards(come, name) < _guards(gone, name)}
    shape, writer = restoration.old, restoration.writer
    if not others or not own_links(writer, shape):
        return
    parameters = (p for m in shape.methods.values() if not m.source.is_stub for p in m.parameters[:1])
    types = [*(prop.type for prop in shape.properties), *(parameter.type for parameter in parameters)]
    for name in sorted({name for type_ in types for name in type_ or () if "\\" in name}):
        held = load(writer, name)
        if held and writer.codebase.owns(held.declared) and kind(held) not in ("model", "enum"):
            yield from (Weakened(held.name, prop.name) for prop in held.properties if prop.name in others)
