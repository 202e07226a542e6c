"""Reduces a payload to what the rules need of it. Payloads that differ only in their data come out equal."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from queuesafe.analysis.real_payloads.serialized import (
    CLASS_NAME,
    NAME,
    EnumCase,
    Object,
    Reference,
    Unreadable,
    unserialize,
)
from queuesafe.laravel.framework import names
from queuesafe.php.source import decode
from queuesafe.php.values import MIXED, NULL, Kind, Value

IDENTIFIER = b"Illuminate\\Contracts\\Database\\ModelIdentifier"
_LISTENER = b"Illuminate\\Events\\CallQueuedListener"
_NOTIFICATIONS = b"Illuminate\\Notifications\\SendQueuedNotifications"
_SIGNED_CLOSURE = b"Laravel\\SerializableClosure\\Serializers\\Signed"
_CLOSURE = b"Laravel\\SerializableClosure\\Serializers\\Native"
_CHAINED_BATCH = b"Illuminate\\Bus\\ChainedBatch"
_ACTIONS = (b"Lorisleiva\\Actions\\Decorators\\", b"Spatie\\QueueableAction\\ActionJob")
_CLOSURE_USES = rf"new\s+\\([\w\\]+)|\\([\w\\]+)::(?!class\b)({NAME}(?=\())?|\$this->({NAME})\(".encode()

_KINDS: dict[type, Kind] = {bytes: "string", int: "int", float: "float", bool: "bool"}
_VAGUE = {type_: Value(kind) for type_, kind in _KINDS.items()} | {type(None): NULL}
_ARRAY, _EMPTY = Value("array"), Value("array", ())


class Mention(NamedTuple):
    """A class that the worker loads by name, and a method or enum case that it needs of it."""

    name: bytes
    role: str
    member: bytes = b""
    # For a listener, the class of each argument that is an object.
    arguments: tuple[bytes, ...] = ()


class State(NamedTuple):
    """An object of one of the project's classes."""

    name: bytes
    # Each key with its value, which is exact only where the class's source has the same constant.
    values: tuple[tuple[Any, Value], ...]
    # The keys that hold a model's identifier.
    identifiers: tuple[Any, ...]
    inside: "tuple[tuple[Any, frozenset[Part]], ...]"
    # Whether `Serializable` wrote it.
    custom: bool


class Handed(NamedTuple):
    """The arguments that the worker hands to a listener."""

    receiver: bytes
    parts: "frozenset[Part]"


Part = Mention | State | Handed


class Constants(NamedTuple):
    """What decides how much of a class's stored scalars the rules need to see."""

    # The values that its source spells out, and the keys that hold a version.
    values: frozenset[Any]
    numbered: frozenset[bytes]
    # By key and Python type, one value that stands for all those which are bound to arrive unharmed.
    settled: dict[tuple[bytes, type], Value]


class Outliner:
    def __init__(self, constants_of: Callable[[bytes], Constants | None]) -> None:
        """`constants_of` gives None for a class whose properties are not judged."""
        self._constants_of = constants_of

    def add(self, value: Any, role: str, parts: set[Part], depth: int = 0) -> Value:
        """Collects the parts inside a value, and returns what a property sees of it."""
        kind = type(value)
        if kind is dict:
            for item in value.values():
                if type(item) not in _VAGUE:
                    self.add(item, role, parts, depth + 1)
            return _ARRAY if value else _EMPTY
        if kind is Object:
            self._object(value, role, parts, depth + 1)
            return _seen_as(value)
        if kind is EnumCase:
            parts.add(Mention(value.enum, "enum", value.case))
            return Value("case", (decode(value.enum), decode(value.case)))
        if kind is Reference:
            target = value.target
            return _seen_as(target) if type(target) is Object else _ARRAY if target is not None else MIXED
        return _VAGUE[kind]

    def _object(self, found: Object, role: str, parts: set[Part], depth: int) -> None:
        name, members, body = found
        if name == IDENTIFIER:
            parts.update(_model_mentions(members))
            return
        parts.add(Mention(name, "object" if name.startswith(_ACTIONS) else role))
        if body is not None:
            with suppress(Unreadable):  # The body is in the class's own format, which need not be PHP's.
                self.add(unserialize(body, depth), "object", parts, depth)
        if constants := self._constants_of(name):
            parts.add(self._state(found, constants, depth))
            return
        if name == _LISTENER and (listener := _class_in(members.get(b"class"))):
            self._listener(listener, members, parts, depth)
        elif name == _SIGNED_CLOSURE and type(inner := members.get(b"serializable")) is bytes:
            self.add(unserialize(inner, depth), "object", parts, depth)
        elif name in (_NOTIFICATIONS, _CLOSURE) or name.startswith(_ACTIONS):
            parts.update(_named_in(name, members))
        # A collection of jobs is what a batch in a chain holds.
        inner_role = role if name.endswith(b"\\Collection") else "object"
        for key, value in members.items():
            if type(value) not in _VAGUE:
                is_jobs = name == _CHAINED_BATCH and key == b"jobs"
                self._member(key, value, "job" if is_jobs else inner_role, parts, depth)

    def _state(self, found: Object, constants: Constants, depth: int) -> State:
        values, identifiers, inside = [], [], []
        known, numbered, settled = constants
        for key, value in found.members.items():
            kind = type(value)
            if alike := settled.get((key, kind)):
                values.append((key, alike))
            elif value is None:
                values.append((key, NULL))
            elif kind in _KINDS:
                exact = value in known or (kind is int and key in numbered)
                values.append((key, Value(_KINDS[kind], value) if exact else _VAGUE[kind]))
            else:
                parts: set[Part] = set()
                values.append((key, self._member(key, value, "object", parts, depth)))
                if parts:
                    inside.append((key, frozenset(parts)))
                if kind is Object and value.name == IDENTIFIER:
                    identifiers.append(key)
        return State(found.name, tuple(values), tuple(identifiers), tuple(inside), found.body is not None)

    def _member(self, key: Any, value: Any, role: str, parts: set[Part], depth: int) -> Value:
        """The bus keeps the rest of a chain, and some middleware, as strings."""
        if key == b"chained":
            for job in _items(value):
                if type(job) is bytes and job.startswith((b"O:", b"C:")):
                    self.add(unserialize(job, depth), "job", parts, depth)
        elif key == b"middleware":
            role = "middleware"
            named = (_class_in(item.partition(b":")[0]) for item in _items(value) if type(item) is bytes)
            parts.update(Mention(name, "service") for name in named if name)
        return self.add(value, role, parts, depth)

    def _listener(self, listener: bytes, members: dict[Any, Any], parts: set[Part], depth: int) -> None:
        data = members.pop(b"data", None)
        # Up to Laravel 5.8 the arguments were serialized once more.
        given = _items(unserialize(data, depth) if type(data) is bytes else data)
        handed: set[Part] = set()
        for argument in given:
            self.add(argument, "object", handed, depth)
        classes = tuple(argument.name if type(argument) is Object else b"" for argument in given[:20])
        parts.add(Mention(listener, "listener", _member_in(members.get(b"method")), classes))
        parts.add(Handed(listener, frozenset(handed)))


def string_job(job: bytes) -> Mention | None:
    """`Class@method`, as `Queue::push()` takes it."""
    name, _, method = job.partition(b"@")
    return Mention(found, "string job", _member_in(method or b"fire")) if (found := _class_in(name)) else None


def _seen_as(found: Object) -> Value:
    if found.name != IDENTIFIER:
        return Value("instance", decode(found.name))
    is_collection = type(found.members.get(b"id")) is dict
    name = _class_in(found.members.get(b"collectionClass" if is_collection else b"class"))
    if name:
        return Value("instance", decode(name))
    # A model may also go by its alias in the morph map.
    return Value("instance", names.MODEL_COLLECTION) if is_collection else MIXED


def _model_mentions(members: dict[Any, Any]) -> Iterator[Mention]:
    ids = members.get(b"id")
    if ids == {}:
        if collection := _class_in(members.get(b"collectionClass")):
            yield Mention(collection, "object")
    elif model := _class_in(members.get(b"class")):
        yield Mention(model, "object")
        role = "collection relation" if type(ids) is dict else "relation"
        for path in _items(members.get(b"relations")):
            if type(path) is bytes and (relation := _member_in(path.partition(b".")[0])):
                yield Mention(model, role, relation)


def _named_in(holder: bytes, members: dict[Any, Any]) -> Iterator[Mention]:
    """The classes and methods that one of the framework's wrappers keeps as strings."""
    if holder == _NOTIFICATIONS and type(notification := members.get(b"notification")) is Object:
        for channel in _items(members.get(b"channels")):
            if name := _class_in(channel):
                yield Mention(name, "service")
            elif name := _member_in(channel):
                yield Mention(notification.name, "notification", b"to" + name.capitalize())
    elif holder == _CLOSURE:
        if scope := _class_in(members.get(b"scope")):
            yield Mention(scope, "closure")
        code = members.get(b"function")
        for built, called, method, own in re.findall(_CLOSURE_USES, code) if type(code) is bytes else ():
            if name := _class_in(built or called or scope):
                yield Mention(name, "closure code", method or own)
    elif action := _class_in(members.get(b"\0*\0actionClass")):
        yield Mention(action, "action")


def _items(value: Any) -> list[Any]:
    return list(value.values()) if type(value) is dict else []


def _class_in(value: Any) -> bytes:
    """A string that is the name of a class in a namespace. Any other may be data, and is never kept."""
    name = value.lstrip(b"\\") if type(value) is bytes else b""
    return name if b"\\" in name and CLASS_NAME.match(name) else b""


def _member_in(value: Any) -> bytes:
    return value if type(value) is bytes and b"\\" not in value and CLASS_NAME.match(value) else b""
