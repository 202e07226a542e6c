"""The classes, methods, commands and views that the framework's objects keep as strings."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from queuesafe.laravel.framework import names
from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.destinations import CONTAINER_CALLS
from queuesafe.php.model.source import Source, decode
from queuesafe.php.model.syntax import CALLS, METHOD_CALLS, descendants, field, parts
from queuesafe.real_payloads.parts import Mail, NamedClass, StoredCommand
from queuesafe.real_payloads.serialized import CLASS_NAME, Object

IDENTIFIER = names.MODEL_IDENTIFIER.encode()
# A view's name, a command's or a morph alias. Anything else may be data, and is never kept.
is_plain_name = re.compile(rb"[\w.:/\\-]{1,200}\Z").match
_CALLBACKS = (b"progress", b"then", b"catch", b"finally")
_CLASS_USES = ("object_creation_expression", "scoped_call_expression", "class_constant_access_expression")


def items(value: Any) -> list[Any]:
    return list(value.values()) if type(value) is dict else []


def class_in(value: Any) -> bytes:
    """A string that is the name of a class in a namespace. Any other may be data, and is never kept."""
    name = value.lstrip(b"\\") if type(value) is bytes else b""
    return name if b"\\" in name and CLASS_NAME.match(name) else b""


def member_in(value: Any) -> bytes:
    return value if type(value) is bytes and b"\\" not in value and CLASS_NAME.match(value) else b""


def in_string_job(job: bytes) -> Iterator[NamedClass]:
    """`Class@method`, as `Queue::push()` takes it."""
    name, _, method = job.partition(b"@")
    if found := class_in(name):
        yield NamedClass(found, "string job", member_in(method or b"fire"))


def in_identifier(model: bytes, members: dict[Any, Any]) -> Iterator[NamedClass]:
    ids = members.get(b"id")
    if ids == {}:
        if collection := class_in(members.get(b"collectionClass")):
            yield NamedClass(collection, "object")
    elif model:
        yield NamedClass(model, "object")
        role = "collection relation" if type(ids) is dict else "relation"
        for path in items(members.get(b"relations")):
            if type(path) is bytes and all(map(member_in, path.split(b"."))):
                yield NamedClass(model, role, path)


def in_notification(members: dict[Any, Any]) -> Iterator[NamedClass]:
    notification = members.get(b"notification")
    for channel in items(members.get(b"channels")):
        if name := class_in(channel):
            yield NamedClass(name, "service")
            yield from [NamedClass(notification.name, "text")] if type(notification) is Object else ()
        elif (name := member_in(channel)) and type(notification) is Object:
            yield NamedClass(notification.name, "notification", b"to" + name.capitalize())


def in_batch_options(options: Any) -> Iterator[NamedClass]:
    for key in _CALLBACKS if type(options) is dict else ():
        yield from in_callbacks(options.get(key))


def in_callbacks(callbacks: Any) -> Iterator[NamedClass]:
    """Those that are no closures: an invokable object, or `[Ledger::class, 'close']`."""
    for callback in items(callbacks):
        target, method, *_ = *(items(callback) or [callback]), b"__invoke"
        name = target.name if type(target) is Object else class_in(target)
        if name and not name.endswith(b"SerializableClosure"):
            yield NamedClass(name, "callback", member_in(method))


def in_closure(members: dict[Any, Any], captured: Mapping[bytes, bytes]) -> Iterator[NamedClass]:
    """`captured` has the class of each variable that holds an object."""
    if scope := class_in(members.get(b"scope")):
        yield NamedClass(scope, "closure")
    code, classes = members.get(b"function"), {**captured, b"this": scope}
    for owner, method in _closure_uses(code) if type(code) is bytes else ():
        if name := class_in(classes.get(owner[1:]) if owner.startswith(b"$") else owner):
            yield NamedClass(name, "closure code", method)


@lru_cache(256)
def _closure_uses(code: bytes) -> list[tuple[bytes, bytes]]:
    """Each class or variable that the code uses, with the method it calls. Class names are stored in full."""
    source = Source("<payload>", b"<?php %s;" % code)
    # The container builds what the closure takes as a parameter, or asks it for.
    taken = descendants(next(descendants(source.root, "formal_parameters"), source.root), "qualified_name")
    found = [(source.raw(name), b"") for name in taken]
    for node in descendants(source.root, *_CLASS_USES, *METHOD_CALLS, "scoped_property_access_expression"):
        (owner, *rest), call = parts(node), call_taking(node)
        is_resolved = call and source.called(call) in CONTAINER_CALLS
        is_only_named = node.type == _CLASS_USES[-1] and source.word(rest[-1]) == "class" and not is_resolved
        if owner.type in ("qualified_name", "variable_name") and not is_only_named:
            method = source.raw(field(node, "name")) if node.type in CALLS else b""
            if method or owner.type == "qualified_name":
                found.append((source.raw(owner), member_in(method)))
    return found


def in_command(members: dict[Any, Any]) -> Iterator[StoredCommand]:
    from queuesafe.laravel.worker.queued_commands import invocation

    line, parameters = [*items(members.get(b"\0*\0data")), None, None][:2]
    keys = list(parameters) if type(parameters) is dict else []
    named = tuple(decode(key) for key in keys if type(key) is bytes and is_plain_name(key))
    if type(line) is bytes and is_plain_name(b"".join(line.split()[:1])):
        yield StoredCommand(invocation(decode(line), named)._replace(open=len(named) < len(keys)))


def in_mailable(found: Object, holders: Mapping[bytes, str]) -> Mail:
    stored = ((prop, found.members.get(key)) for key, prop in holders.items())
    # Of the HTML, it matters only that there is some.
    views = tuple((p, v if p != "html" and is_plain_name(v) else b"") for p, v in stored if type(v) is bytes)
    data = found.members.get(b"viewData")
    return Mail(found.name, views, frozenset(filter(member_in, data)) if type(data) is dict else None)
