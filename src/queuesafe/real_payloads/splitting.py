"""Reduces a payload to its parts."""

from collections.abc import Callable, Container
from contextlib import suppress
from typing import Any

from queuesafe.laravel.framework import names
from queuesafe.php.model.source import decode, encode
from queuesafe.php.model.values import MIXED, NULL, Value, ValueKind
from queuesafe.real_payloads import stored_names
from queuesafe.real_payloads.parts import (
    Action,
    AliasedModel,
    Handed,
    NamedClass,
    Part,
    StoredObject,
    TellingValues,
)
from queuesafe.real_payloads.serialized import BackReference, EnumCase, Object, Unreadable, unserialize
from queuesafe.real_payloads.stored_names import IDENTIFIER, class_in, is_plain_name, items, member_in

_LISTENER = b"Illuminate\\Events\\CallQueuedListener"
_NOTIFICATIONS = b"Illuminate\\Notifications\\SendQueuedNotifications"
_BROADCAST = b"Illuminate\\Broadcasting\\BroadcastEvent"
_SIGNED_CLOSURE = b"Laravel\\SerializableClosure\\Serializers\\Signed"
_CLOSURE = b"Laravel\\SerializableClosure\\Serializers\\Native"
_CHAINED_BATCH = b"Illuminate\\Bus\\ChainedBatch"
_ACTIONS = (b"Lorisleiva\\Actions\\Decorators\\", b"Spatie\\QueueableAction\\ActionJob")
_COMMAND = b"Illuminate\\Foundation\\Console\\QueuedCommand"
_ARGUMENTS_KEPT, _KEYS_DEEP = 20, 3

_KINDS: dict[type, ValueKind] = {int: "int", float: "float", bytes: "string", bool: "bool"}
# By Python type, what stands for a scalar whose value does not matter.
ANY_SCALAR = {type_: Value(kind) for type_, kind in _KINDS.items()} | {type(None): NULL}
_ARRAY, _EMPTY = Value("array"), Value("array", ())


class Splitter:
    def __init__(
        self,
        telling_values_of: Callable[[bytes], TellingValues | None],
        model_of: Callable[[bytes], bytes] = lambda _: b"",
        edits_since: Callable[[bytes, float], int] = lambda *_: 0,
    ) -> None:
        """The first gives None for a class whose properties are not judged. `model_of` maps aliases."""
        self._telling_values_of, self._model_of, self._edits_since = telling_values_of, model_of, edits_since
        # When the payload at hand was queued, if that is known.
        self.queued_at: float | None = None
        # The queues that its job and the later jobs of its chain name, in that order. Empty is a default.
        self.queues: list[bytes] = []

    def add(self, value: Any, role: str, parts: set[Part], depth: int = 0) -> Value:
        """Collects the parts inside a value, and returns what a property sees of it."""
        kind = type(value)
        if kind is dict:
            parts.update(stored_names.in_batch_options(value) if depth == 0 else ())
            for item in value.values():
                if type(item) not in ANY_SCALAR:
                    self.add(item, role, parts, depth + 1)
                elif type(item) is bytes and b"\\" in item and (named := class_in(item)):
                    parts.add(NamedClass(named, "text"))
            return _ARRAY if value else _EMPTY
        if kind is Object:
            self._object(value, role, parts, depth + 1)
            return self._seen_as(value)
        if kind is EnumCase:
            parts.add(NamedClass(value.enum, "enum", value.case))
            return Value("case", (decode(value.enum), decode(value.case)))
        if kind is BackReference:
            if type(value.target) is Object:
                return self._seen_as(value.target)
            return MIXED if value.target is None else _ARRAY
        return ANY_SCALAR[kind]

    def _object(self, found: Object, role: str, parts: set[Part], depth: int) -> None:
        name, members, body = found
        if name == IDENTIFIER:
            self._identifier(members, parts)
            return
        parts.add(NamedClass(name, "object" if name.startswith(_ACTIONS) else role))
        if role == "job":
            self._note_queues(members)
        if body is not None:
            with suppress(Unreadable):  # The body is in the class's own format, which need not be PHP's.
                self.add(unserialize(body, depth), "object", parts, depth)
        if telling := self._telling_values_of(name):
            parts.add(self._state(found, telling, depth))
            if telling.views:
                parts.add(stored_names.in_mailable(found, telling.views))
            return
        if name == _LISTENER and (listener := class_in(members.get(b"class"))):
            self._listener(listener, members, parts, depth)
        elif name == _SIGNED_CLOSURE and type(inner := members.get(b"serializable")) is bytes:
            self.add(unserialize(inner, depth), "object", parts, depth)
        elif name == _NOTIFICATIONS:
            parts.update(stored_names.in_notification(members))
        elif name == _BROADCAST and type(event := members.get(b"event")) is Object:
            parts.update(
                [NamedClass(event.name, "broadcast", b"broadcastOn"), NamedClass(event.name, "text")]
            )
        elif name == _CLOSURE:
            self._closure(members, parts)
        elif name == _CHAINED_BATCH:
            parts.update(stored_names.in_batch_options(members.get(b"options")))
        elif name == _COMMAND:
            parts.update(stored_names.in_command(members))
        elif name.startswith(_ACTIONS):
            self._action(members, parts, depth)
        # A collection of jobs is what a batch in a chain holds.
        inner_role = role if name.endswith(b"\\Collection") else "object"
        for key, value in members.items():
            if type(value) not in ANY_SCALAR:
                is_jobs = name == _CHAINED_BATCH and key == b"jobs"
                self._member(key, value, "job" if is_jobs else inner_role, parts, depth)

    def _note_queues(self, job: dict[Any, Any]) -> None:
        """A later job of a chain that names no queue gets that of the chain."""
        named = job.get(b"queue"), job.get(b"chainQueue")
        own, chains = (name if type(name) is bytes else b"" for name in named)
        self.queues += [own] if own or not self.queues else []
        self.queues += [chains] if job.get(b"chained") else []

    def _state(self, found: Object, telling: TellingValues, depth: int) -> StoredObject:
        values, identifiers, inside = [], [], list[tuple[Any, frozenset[Part]]]()
        known, numbered, settled, indexed, words, _ = telling
        for key, value in found.members.items():
            kind = type(value)
            if kind is bytes and b"\\" in value and (named := class_in(value)):
                inside.append((key, frozenset([NamedClass(named, "text")])))
            if alike := settled.get((key, kind)):
                values.append((key, alike))
            elif value is None:
                values.append((key, NULL))
            elif kind in _KINDS:
                exact = value in known or (kind is int and key in numbered)
                values.append((key, Value(_KINDS[kind], value) if exact else ANY_SCALAR[kind]))
            else:
                parts: set[Part] = set()
                seen = self._member(key, value, "object", parts, depth)
                values.append((key, _with_keys(value, words) if kind is dict and key in indexed else seen))
                if parts:
                    inside.append((key, frozenset(parts)))
                if kind is Object and value.name == IDENTIFIER:
                    identifiers.append(key)
        missed = self._edits_since(found.name, self.queued_at) if self.queued_at else 0
        is_custom = found.body is not None
        return StoredObject(found.name, tuple(values), tuple(identifiers), tuple(inside), is_custom, missed)

    def _member(self, key: Any, value: Any, role: str, parts: set[Part], depth: int) -> Value:
        """The bus keeps the rest of a chain, and some middleware, as strings."""
        if key == b"chained":
            for job in items(value):
                if type(job) is bytes and job.startswith((b"O:", b"C:")):
                    self.add(unserialize(job, depth), "job", parts, depth)
        elif key == b"chainCatchCallbacks":
            parts.update(stored_names.in_callbacks(value))
        elif key == b"middleware":
            role = "middleware"
            named = (class_in(item.partition(b":")[0]) for item in items(value) if type(item) is bytes)
            parts.update(NamedClass(name, "service") for name in named if name)
        return self.add(value, role, parts, depth)

    def _listener(self, listener: bytes, members: dict[Any, Any], parts: set[Part], depth: int) -> None:
        data = members.pop(b"data", None)
        # Up to Laravel 5.8 the arguments were serialized once more.
        given = items(unserialize(data, depth) if type(data) is bytes else data)
        handed: set[Part] = set()
        for argument in given:
            self.add(argument, "object", handed, depth)
        classes = tuple(
            argument.name if type(argument) is Object else b"" for argument in given[:_ARGUMENTS_KEPT]
        )
        parts.add(NamedClass(listener, "listener", member_in(members.get(b"method")), classes))
        parts.add(Handed(listener, frozenset(handed)))

    def _action(self, members: dict[Any, Any], parts: set[Part], depth: int) -> None:
        given = members.pop(b"\0*\0parameters", None)
        arguments = [
            (key, Value("bool", value) if type(value) is bool else self.add(value, "object", parts, depth))
            for key, value in (given.items() if type(given) is dict else ())
        ]
        if name := class_in(members.get(b"\0*\0actionClass")):
            parts.update([NamedClass(name, "action"), Action(name, tuple(arguments[:_ARGUMENTS_KEPT]))])

    def _closure(self, members: dict[Any, Any], parts: set[Part]) -> None:
        used = members.get(b"use")
        objects = used.items() if type(used) is dict else ()
        targets = ((name, value.target if type(value) is BackReference else value) for name, value in objects)
        classes = {name: self._seen_as(value).class_name for name, value in targets if type(value) is Object}
        parts.update(stored_names.in_closure(members, {n: encode(c) for n, c in classes.items() if c}))

    def _identifier(self, members: dict[Any, Any], parts: set[Part]) -> None:
        name = members.get(b"class")
        if type(name) is bytes and b"\\" not in name and is_plain_name(name):
            parts.add(AliasedModel(name))
        parts.update(stored_names.in_identifier(self._model(name), members))

    def _model(self, name: Any) -> bytes:
        return class_in(name) or (self._model_of(name) if type(name) is bytes else b"")

    def _seen_as(self, found: Object) -> Value:
        if found.name != IDENTIFIER:
            return Value("instance", decode(found.name))
        if type(found.members.get(b"id")) is dict:
            collection = class_in(found.members.get(b"collectionClass"))
            return Value("instance", decode(collection) or names.MODEL_COLLECTION)
        model = self._model(found.members.get(b"class"))
        return Value("instance", decode(model)) if model else MIXED


def _with_keys(array: Any, words: Container[bytes], depth: int = _KEYS_DEEP) -> Value:
    """An array with just those of its keys that code may ask for."""
    if type(array) is not dict or not depth:
        return MIXED
    kept = sorted(key for key in array if type(key) is bytes and key in words)
    elements = tuple((Value("string", key), _with_keys(array[key], words, depth - 1)) for key in kept)
    return Value("array", elements or ((Value("int", 0), MIXED),)) if array else _EMPTY
