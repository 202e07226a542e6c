"""All that the stores of `--from` hold."""

from collections.abc import Iterator
from typing import Protocol

from queuesafe.errors import CannotCheck
from queuesafe.payloads.live.address import Address
from queuesafe.payloads.live.failures import cannot_read, cause_of
from queuesafe.payloads.record import Record


class _Store(Protocol):
    def waiting(self) -> Iterator[Record]: ...
    def failed(self) -> Iterator[Record]: ...


def stored_records(addresses: list[Address], notes: list[str], allow_empty: bool) -> Iterator[Record]:
    """Failed jobs come last, so that one which fails meanwhile is met there.

    Horizon's come before a database's, because a job that is in both takes Horizon's command to forget it.
    """
    stores = {a: _store(a, notes, allow_empty) for a in sorted(addresses, key=lambda a: not a.is_redis)}
    for address, store in stores.items():
        yield from _guarded(store.waiting(), address)
    for address, store in stores.items():
        yield from _guarded(store.failed(), address)


def _store(address: Address, notes: list[str], allow_empty: bool) -> _Store:
    """Each library takes long to import."""
    if address.is_redis:
        from queuesafe.payloads.live.redis_store import RedisStore

        return RedisStore(address, notes, allow_empty)
    from queuesafe.payloads.live.sql_store import SqlStore

    return SqlStore(address, notes)


def _guarded(records: Iterator[Record], address: Address) -> Iterator[Record]:
    try:
        yield from records
    except (CannotCheck, ModuleNotFoundError):
        raise
    except Exception as error:
        raise cannot_read(address, cause_of(error)) from None
