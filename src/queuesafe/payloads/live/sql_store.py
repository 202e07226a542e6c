"""Reads `jobs`, `failed_jobs` and `job_batches`, under any names, in pages that each take one short SELECT.

A released job comes back as a new row with a higher id, so reading in the order of ids misses none.
"""

import re
import sqlite3
import time
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from queuesafe.errors import CannotCheck
from queuesafe.payloads.live.address import TIMEOUT_SECONDS, Address, Store
from queuesafe.payloads.live.sightings import Sightings
from queuesafe.payloads.record import Place, Record
from queuesafe.php.model.source import decode

_PAGE = 400
_WANTED = (
    *("id", "queue", "payload", "attempts", "reserved_at", "available_at", "created_at"),
    *("options", "pending_jobs"),
)


class SqlStore:
    def __init__(self, store: Store, notes: list[str]) -> None:
        self._store, self._notes, self._label = store, notes, store.address.label
        self._tables: dict[str, list[Any]] = {"jobs": [], "failed_jobs": [], "job_batches": []}

    def waiting(self) -> Iterator[Record]:
        with _engine(self._store.address).connect() as connection:
            self._find_tables(connection)
            for table in self._tables["jobs"]:
                sightings, now = Sightings(), time.time()
                for row in _rows(connection, table):
                    is_delayed = int(row.get("available_at") or 0) > now
                    state = "reserved" if row.get("reserved_at") else "delayed" if is_delayed else "waiting"
                    content = sightings.if_new(_text(row["payload"]), (row.get("attempts"), state))
                    if content is not None:
                        yield self._record(content, table, row, state)

    def failed(self, sightings: Sightings) -> Iterator[Record]:
        with _engine(self._store.address).connect() as connection:
            for table in self._tables["failed_jobs"]:
                for row in _rows(connection, table):
                    content = sightings.if_new(_text(row["payload"]), (self._label, table.name))
                    if content is not None:
                        yield self._record(content, table, row, "failed")
            for table in self._tables["job_batches"]:
                # A failed job stays pending, so that the callbacks run once it is retried.
                for row in _rows(connection, table, table.c.pending_jobs > 0):
                    yield self._record(_without_base64(_text(row["options"])), table, row, "batch")

    def _record(self, content: Any, table: Any, row: dict[str, Any], state: str) -> Record:
        place = Place(self._label, "database", table.name, _text(row.get("queue")), state)
        return Record(content, "row", 0, _text(row["id"]), place, row.get("created_at"))

    def _find_tables(self, connection: Any) -> None:
        inspector, wanted = sql.inspect(connection), self._store.tables
        for name in (*inspector.get_table_names(), *inspector.get_view_names()):
            if name in wanted if wanted is not None else re.search("(?i)job|queue|batch", name):
                columns = {column["name"] for column in inspector.get_columns(name)}
                if kind := _kind(name, columns):
                    table = sql.table(name, *(sql.column(each) for each in _WANTED if each in columns))
                    self._tables[kind].append(table)
        if missing := self._store.required - {table.name for table in self._tables["jobs"]}:
            raise CannotCheck(
                f"{self._label} has no queue table `{min(missing)}` that this account may read."
            )
        if not any(self._tables.values()):
            raise CannotCheck(
                f"{self._label} has none of Laravel's tables (jobs, failed_jobs, job_batches), "
                "or none that this account may read."
            )
        for kind in ("jobs", "failed_jobs") if wanted is None else ("failed_jobs",):
            if not self._tables[kind]:
                self._notes.append(f"{self._label} has no {kind} table that this account may read.")


def _kind(name: str, columns: set[str]) -> str | None:
    if columns >= {"id", "options", "pending_jobs"}:
        return "job_batches"
    if not columns >= {"id", "payload"}:
        return None
    if name == "jobs" or columns >= {"reserved_at", "available_at"}:
        return "jobs"
    return "failed_jobs" if name == "failed_jobs" or columns >= {"connection", "failed_at"} else None


def _rows(connection: Any, table: Any, *conditions: Any) -> Iterator[dict[str, Any]]:
    query = first = sql.select(table).where(*conditions).order_by(table.c.id).limit(_PAGE)
    names = table.c.keys()
    while True:
        page = [dict(zip(names, row, strict=True)) for row in connection.execute(query)]
        yield from page
        if len(page) < _PAGE:
            return
        query = first.where(table.c.id > page[-1]["id"])


def _engine(address: Address) -> Any:
    options: dict[str, Any] = dict(address.options)
    common: dict[str, Any] = {"poolclass": sql.NullPool, "isolation_level": "AUTOCOMMIT"}
    if address.driver == "sqlite":
        return sql.create_engine("sqlite://", creator=lambda: _open_sqlite(address.database), **common)
    given: dict[str, Any] = {"connect_timeout": TIMEOUT_SECONDS}
    host: str | None = address.host or None
    if address.driver == "postgresql":
        # A pooler such as PgBouncer may not keep prepared statements.
        name, given = "postgresql+psycopg", given | {"prepare_threshold": None, "client_encoding": "utf8"}
        if schemas := options.pop("search_path", None):
            given["options"] = f"-c search_path={schemas.replace(' ', '')}"
    else:
        name, given = "mysql+pymysql", given | {"read_timeout": TIMEOUT_SECONDS, "charset": "utf8mb4"}
        if address.host.startswith("/"):
            host, options["unix_socket"] = None, address.host
    login = address.username or None, address.password or None
    url = sql.URL.create(name, *login, host, address.port, address.database or None, options)
    return sql.create_engine(url, connect_args=given, **common)


def _open_sqlite(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", TIMEOUT_SECONDS, uri=True)
    connection.text_factory = decode
    return connection


def _without_base64(options: str) -> str:
    """PostgreSQL cannot store NUL bytes, so Laravel encodes the options there."""
    with suppress(ValueError):
        return decode(b64decode(options, validate=True)) or "a:0:{}"
    return options


def _text(value: Any) -> str:
    return decode(value) if isinstance(value, bytes) else "" if value is None else str(value)
