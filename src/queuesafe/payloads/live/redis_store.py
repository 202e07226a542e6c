"""Finds Laravel's queues and Horizon's failed jobs in Redis."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from queuesafe.errors import CannotCheck
from queuesafe.payloads.live.address import TIMEOUT_SECONDS, Address
from queuesafe.payloads.live.failures import OVERTAKEN, cannot_read
from queuesafe.payloads.live.redis_paging import Overtaken, Pager
from queuesafe.payloads.record import HORIZON, Record, Table, row_record
from queuesafe.php.model.source import decode, encode
from queuesafe.wording import listed

_QUEUE_KEY = re.compile(rb"(?s)((.*?)queues:(.+?))(:delayed|:reserved|:notify)?")
_FAILED = b"failed_jobs"
_SCAN_COUNT, _FAILED_PAGE = 1000, 16


class RedisStore:
    def __init__(self, address: Address, notes: list[str], allow_empty: bool) -> None:
        self._address, self._notes, self._allow_empty = address, notes, allow_empty
        # What comes before `queues:`, and before Horizon's keys. None stands for any.
        self._prefix, self._horizon_prefix = map(dict(address.options).get, ("prefix", "horizon_prefix"))

    def waiting(self) -> Iterator[Record]:
        with closing(_connect(self._address)) as client:
            pager, done = Pager(client), dict[bytes, str]()
            # Redis drops an empty key, so one scan can miss a queue whose only job is on the move.
            for _ in range(2):
                for key, (prefix, name) in _queues(client).items():
                    if key not in done:
                        done[key] = prefix
                        if self._prefix in (None, prefix):
                            yield from self._queue(pager, key, name)
            self._account_for(client, sorted(set(done.values())))

    def failed(self) -> Iterator[Record]:
        with closing(_connect(self._address)) as client:
            wanted = self._horizon_prefix
            for key, type_ in _keys(client, b"*" + _FAILED):
                prefix = key.removesuffix(_FAILED)
                is_ours = not prefix.endswith(b"recent_") if wanted is None else decode(prefix) == wanted
                if is_ours and type_ in (b"zset", b"none"):
                    yield from self._horizon(client, prefix)

    def _queue(self, pager: Pager, key: bytes, name: str) -> Iterator[Record]:
        source = Table(self._address.label, "redis", "", "jobs")
        try:
            for number, row in enumerate(pager.jobs(key), 1):
                yield row_record(source, row | {"queue": name}, f"{name} job", number)
        except Overtaken:
            raise cannot_read(self._address, f"{OVERTAKEN}; run it again when `{name}` is shorter") from None

    def _horizon(self, client: Any, prefix: bytes) -> Iterator[Record]:
        source = Table(self._address.label, "redis", HORIZON, "failed_jobs")
        ids = (id_ for id_, _ in client.zscan_iter(prefix + _FAILED, count=_SCAN_COUNT))
        while page := list(islice(ids, _FAILED_PAGE)):
            request = client.pipeline(transaction=False)
            for id_ in page:
                request.hmget(prefix + id_, "status", "queue", "payload")
            for id_, (status, queue, payload) in zip(page, request.execute(), strict=True):
                # An entry outlives the job's details until Horizon next trims its list.
                if status == b"failed" and payload:
                    yield row_record(source, {"id": id_, "queue": queue, "payload": payload})

    def _account_for(self, client: Any, found: list[str]) -> None:
        """An empty queue has no keys, and so looks like a wrong database number or prefix."""
        wanted, label = self._prefix, self._address.label
        others = [prefix for prefix in found if wanted not in (None, prefix)]
        shown = listed([f"`{prefix}`" for prefix in others or found], at_most=3)
        if wanted is None and len(found) > 1:
            self._notes.append(f"{label} has queues under {shown}. To read one app's, add `?prefix=`.")
        elif others:
            self._notes.append(f"The queues under {shown} in {label} were taken for another app's.")
        if len(found) > len(others) or self._allow_empty:
            return
        if others:
            signs, lack = [], f"queues only under another prefix, {shown}"
        elif wanted is None:
            signs, lack = [b"*horizon:*", b"*[-_]database[-_]*"], "no key of Laravel's"
        else:
            signs = [re.sub(rb"[][*?\\]", rb"\\\g<0>", encode(wanted)) + b"*"] if wanted else []
            lack = f"no key under the prefix `{wanted}`"
        if not any(next(client.scan_iter(sign, _SCAN_COUNT), None) for sign in signs):
            raise CannotCheck(f"{label} has {lack}; if nothing is queued, pass --allow-empty.")


def _connect(address: Address) -> Any:
    place: dict[str, Any] = {"host": address.host or "127.0.0.1", "port": address.port or 6379}
    tls: dict[str, Any] = {name: value for name, value in address.options if name.startswith("ssl_")}
    client: Any = redis.Redis(
        **({"unix_socket_path": address.host} if address.host.startswith("/") else place),
        **tls,
        db=int(address.database or dict(address.options).get("db") or 0),
        username=address.username or None,
        password=address.password or None,
        ssl=address.driver == "rediss",
        socket_timeout=TIMEOUT_SECONDS,
        socket_connect_timeout=TIMEOUT_SECONDS,
        retry=Retry(NoBackoff(), 0),
        protocol=2,
    )
    try:
        # Only a cluster minds that these two are in different slots. INFO is barred to read-only accounts.
        client.exists("queues:a", "queues:b")
    except redis.exceptions.NoPermissionError:
        pass
    except redis.exceptions.ResponseError as error:
        if "slot" not in f"{type(error).__name__}{error}".lower():
            raise
        raise CannotCheck(
            f"{address.label} is one node of a Redis Cluster; export each node's queues."
        ) from None
    return client


def _queues(client: Any) -> dict[bytes, tuple[str, str]]:
    """The prefix and name of each queue, by the key of its list."""
    found = ((_QUEUE_KEY.fullmatch(key), type_) for key, type_ in _keys(client, b"*queues:*"))
    return {
        key[1]: (decode(key[2]), decode(key[3]))
        for key, type_ in found
        if key and type_ in (b"none", b"zset" if key[4] in (b":delayed", b":reserved") else b"list")
    }


def _keys(client: Any, pattern: bytes) -> list[tuple[bytes, bytes]]:
    keys = sorted(set(client.scan_iter(pattern, _SCAN_COUNT)))
    request = client.pipeline(transaction=False)
    for key in keys:
        request.type(key)
    # An account may list keys that it may not read. That matters only if they turn out to be the app's.
    types = (
        found if isinstance(found, bytes) else b"none" for found in request.execute(raise_on_error=False)
    )
    return list(zip(keys, types, strict=True))
