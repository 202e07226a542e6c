"""All that a number of stores hold."""

from collections.abc import Iterator
from typing import Protocol

from queuesafe.errors import CannotCheck
from queuesafe.payloads.live.address import Address, Store
from queuesafe.payloads.live.failures import failure
from queuesafe.payloads.live.sightings import Sightings
from queuesafe.payloads.record import Record


class _Reader(Protocol):
    def waiting(self) -> Iterator[Record]: ...
    def failed(self, sightings: Sightings) -> Iterator[Record]: ...


def stored_records(stores: list[Store], notes: list[str], allow_empty: bool) -> Iterator[Record]:
    """Failed jobs come last, so that one which fails meanwhile is met there. Drops an unused store."""
    failed, later = Sightings(), []
    for store in [*stores]:
        reader, is_in_use = _reader(store, notes, allow_empty or store.is_optional), not store.is_optional
        try:
            for record in _guarded(reader.waiting(), store.address):
                is_in_use = True
                yield record
        except CannotCheck as error:
            if is_in_use:
                raise
            notes.append(f"No queue is set to use Redis, so it does not count that queuesafe {error}")
            stores.remove(store)
        else:
            later.append(_guarded(reader.failed(failed), store.address))
    for records in later:
        yield from records


def _reader(store: Store, notes: list[str], allow_empty: bool) -> _Reader:
    """Each library takes long to import."""
    if store.address.driver.startswith("redis"):
        from queuesafe.payloads.live.redis_store import RedisStore

        return RedisStore(store, notes, allow_empty)
    from queuesafe.payloads.live.sql_store import SqlStore

    return SqlStore(store, notes)


def _guarded(records: Iterator[Record], address: Address) -> Iterator[Record]:
    try:
        yield from records
    except (CannotCheck, ModuleNotFoundError):
        raise
    except Exception as error:
        raise failure(address, error) from None
