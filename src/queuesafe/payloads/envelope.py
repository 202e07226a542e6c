"""Opens one record: a row of a table, Laravel's JSON envelope, or a bare serialized string."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from queuesafe.payloads.decryption import opened_job
from queuesafe.payloads.escapes import unescaped, with_nul_bytes
from queuesafe.payloads.exports import SERIALIZED
from queuesafe.payloads.json_stream import DAMAGED
from queuesafe.payloads.record import Record
from queuesafe.php.model.source import decode, encode
from queuesafe.real_payloads.parts import NamedClass, Part
from queuesafe.real_payloads.serialized import CLASS_NAME, Object, Unreadable, unserialize
from queuesafe.real_payloads.splitting import Splitter
from queuesafe.real_payloads.stored_names import in_string_job

_ID = re.compile(r"\d{1,20}\Z|[0-9a-fA-F-]{36}\Z|[0-9A-Za-z]{32}\Z").match
_SECONDS = re.compile(r"[0-9]{9,10}(?:\.[0-9]+)?\Z").match
_BODIES = ("payload", "Payload", "PAYLOAD", "Body")
_CONTEXT = "illuminate:log:context"


class Payload(NamedTuple):
    # The row's id, or else the job's uuid.
    id: str | None
    # The queued class, if it is known.
    name: str
    parts: frozenset[Part]
    # Why the payload, or some of it, could not be read.
    obstacle: str = ""
    uuid: str | None = None
    # The queue that the job names, then those of the later jobs of its chain. Empty stands for a default.
    queues: tuple[str, ...] = ()


def open_record(record: Record, splitter: Splitter, keys: Sequence[bytes] = ()) -> Payload:
    content, ids, name = record.content, [record.id], b""
    parts: set[Part] = set()
    obstacle, uuid = "", None
    times: list[Any] = [record.queued_at]
    splitter.queued_at, splitter.queues = None, []
    try:
        if type(content) is str and content.lstrip().startswith("{"):
            content = _json(content)
        if type(content) is dict and "job" not in content:
            ids += content.get("id"), content.get("ID"), content.get("Id"), content.get("uuid")
            times.append(content.get("created_at"))
            content = next((content[key] for key in _BODIES if key in content), None)
            content = _json(content) if type(content) is str and not SERIALIZED.match(content) else content
        if type(content) is dict:
            ids += content.get("uuid"), content.get("id")
            name, uuid = _name(content), str(content.get("uuid"))
            splitter.queued_at = _earliest([*times, content.get("createdAt"), content.get("pushedAt")])
            _envelope(content, name, splitter, parts, partial(opened_job, record.decrypted, keys))
        else:
            found = _bare(content)
            name = found.name if type(found) is Object else b""
            splitter.add(found, "job" if name else "object", parts)
    except Unreadable as error:
        obstacle = str(error)
    except UnicodeEncodeError:
        obstacle = DAMAGED
    id_ = next((text for given in ids if type(given) in (int, str) and _ID(text := str(given))), None)
    return Payload(id_, decode(name), frozenset(parts), obstacle, uuid, tuple(map(decode, splitter.queues)))


def _earliest(times: list[Any]) -> float | None:
    """Of those in seconds. A job that is released or retried gets a later one in some of these places."""
    return min((float(time) for time in times if time and _SECONDS(str(time))), default=None)


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise Unreadable(DAMAGED) from None


def _name(envelope: dict[str, Any]) -> bytes:
    """Not `displayName`, since a job may put its data there."""
    data = envelope.get("data")
    name = data.get("commandName") if type(data) is dict and _is_object_job(envelope) else envelope.get("job")
    found = encode(name).partition(b"@")[0] if type(name) is str else b""
    return found if CLASS_NAME.match(found) else b""


def _is_object_job(envelope: dict[str, Any]) -> bool:
    job, data = envelope.get("job"), envelope.get("data")
    has_command = type(data) is dict and "command" in data and "commandName" in data
    return has_command or (type(job) is str and job.endswith("CallQueuedHandler@call"))


def _envelope(
    envelope: dict[str, Any],
    name: bytes,
    splitter: Splitter,
    parts: set[Part],
    decrypt: Callable[[str], bytes],
) -> None:
    if type(context := envelope.get(_CONTEXT)) is dict:
        for group in context.values():
            for value in group.values() if type(group) is dict else group if type(group) is list else ():
                if type(value) is str and not value.startswith(("s:", "i:")):
                    splitter.add(unserialize(encode(value)), "object", parts)
    job, data = envelope.get("job"), envelope.get("data")
    if not _is_object_job(envelope):
        if type(job) is not str or not name:
            raise Unreadable("is not one of Laravel's, or names a job that only the container knows")
        parts.update(in_string_job(encode(job)))
        return
    command = data.get("command") if type(data) is dict else None
    if type(command) is not str:
        raise Unreadable(DAMAGED)
    # `{"iv":` in Base64.
    if command.startswith("eyJpdiI6"):
        try:
            found = unserialize(decrypt(command))
        except Unreadable:
            parts.update([NamedClass(name, "job")] if name else ())
            raise
    else:
        found = unserialize(encode(command))
    if type(found) is not Object:
        raise Unreadable(DAMAGED)
    splitter.add(found, "job", parts)


def _bare(content: Any) -> Any:
    """The lengths in the format confirm which way a client escaped it."""
    if isinstance(content, Unreadable):
        raise content
    if type(content) is not str or not SERIALIZED.match(content):
        raise Unreadable(DAMAGED)
    try:
        return unserialize(encode(content))
    except Unreadable:
        try:
            return unserialize(encode(unescaped(content)))
        except Unreadable:
            return unserialize(encode(with_nul_bytes(content)))
