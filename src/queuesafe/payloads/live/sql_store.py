"""Reads `jobs`, `failed_jobs` and `job_batches`, under any names, in pages of one short transaction each.

A released job comes back as a new row with a higher id, so reading in the order of ids misses none.
"""

import os
import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from queuesafe.errors import CannotCheck
from queuesafe.payloads.live.address import DATABASE_PAGE, TIMEOUT_SECONDS, Address, page_size
from queuesafe.payloads.live.failures import FORBIDDEN, cause_of
from queuesafe.payloads.record import Record, Table, row_record
from queuesafe.php.model.source import decode, encode

_KINDS = ("jobs", "failed_jobs", "job_batches")
_LIKELY_NAME = re.compile("(?i)job|queue|batch").search
_WANTED = ("id", "uuid", "queue", "attempts", "reserved_at", "available_at", "created_at")


class SqlStore:
    def __init__(self, address: Address, notes: list[str]) -> None:
        self._address, self._notes, self._label = address, notes, address.label
        # Each with its columns.
        self._tables: dict[Table, set[str]] = {}

    def waiting(self) -> Iterator[Record]:
        with _engine(self._address).connect() as connection:
            self._find_tables(connection)
            yield from self._records(connection, "jobs")

    def failed(self) -> Iterator[Record]:
        with _engine(self._address).connect() as connection:
            yield from self._records(connection, "failed_jobs")
            yield from self._records(connection, "job_batches")

    def _records(self, connection: Any, kind: str) -> Iterator[Record]:
        for source, columns in self._tables.items():
            if source.holds == kind:
                yield from (row_record(source, row, "row") for row in _rows(connection, source, columns))

    def _find_tables(self, connection: Any) -> None:
        inspector = sql.inspect(connection)
        tables = inspector.get_table_names()
        likely = [*filter(_LIKELY_NAME, (*tables, *inspector.get_view_names()))]
        for name in (*likely, *(name for name in tables if name not in likely)):
            # Each costs a query, so other names are looked at only for want of a table of jobs.
            if name not in likely and any(source.holds == "jobs" for source in self._tables):
                break
            columns = {column["name"] for column in inspector.get_columns(name)}
            if kind := _kind(name, columns):
                self._tables[Table(self._label, "database", name, kind)] = columns
        missing = [kind for kind in _KINDS if not any(source.holds == kind for source in self._tables)]
        for name in missing:
            if _is_forbidden(connection, name):
                raise CannotCheck(
                    f"the account may not read `{name}` in {self._label}, or see whether it exists; "
                    "grant it SELECT on the whole database."
                )
        if not self._tables:
            raise CannotCheck(f"{self._label} has none of Laravel's tables (jobs, failed_jobs, job_batches).")
        self._notes += [f"{self._label} has no {kind} table." for kind in missing if kind != "job_batches"]
        connection.rollback()


def _kind(name: str, columns: set[str]) -> str | None:
    if columns >= {"id", "options", "pending_jobs"}:
        return "job_batches"
    if not columns >= {"id", "payload"}:
        return None
    if name == "jobs" or columns >= {"reserved_at", "available_at"}:
        return "jobs"
    return "failed_jobs" if name == "failed_jobs" or columns >= {"connection", "failed_at"} else None


def _is_forbidden(connection: Any, name: str) -> bool:
    """MySQL does not list a table that the account may not read."""
    try:
        connection.execute(sql.select(sql.text("*")).select_from(sql.table(name)).limit(0))
    except sql.exc.DBAPIError as error:
        connection.rollback()
        return cause_of(error) == FORBIDDEN
    return False


def _rows(connection: Any, source: Table, columns: set[str]) -> Iterator[Any]:
    is_batches, id_ = source.holds == "job_batches", sql.column("id", sql.types.NullType)
    payload = sql.column("options" if is_batches else "payload", sql.Text)
    wanted = [payload.label("payload"), *(sql.column(name) for name in _WANTED if name in columns)]
    everything = sql.select().select_from(sql.table(source.table)).order_by(id_)
    # A failed job stays pending, so that the callbacks run once it is retried.
    rest = everything = everything.where(sql.column("pending_jobs") > 0) if is_batches else everything
    while True:
        sizes = rest.add_columns(sql.func.length(sql.cast(payload, sql.Text))).limit(DATABASE_PAGE)
        with connection.begin():
            limit = page_size(max(filter(None, connection.scalars(sizes)), default=0), 1, DATABASE_PAGE)
            result = connection.execute(rest.add_columns(*wanted).limit(limit))
            names = list(result.keys())
            page = [dict(zip(names, row, strict=True)) for row in result]
        yield from page
        if len(page) < limit:
            return
        rest = everything.where(id_ > page[-1]["id"])


def _engine(address: Address) -> Any:
    options: dict[str, Any] = dict(address.options)
    if address.driver == "sqlite":
        return sql.create_engine("sqlite://", creator=lambda: _open_sqlite(address), poolclass=sql.NullPool)
    given: dict[str, Any] = {"connect_timeout": TIMEOUT_SECONDS}
    host: str | None = address.host or None
    if address.driver == "postgresql":
        # A pooler such as PgBouncer may not keep prepared statements.
        name, given = "postgresql+psycopg", given | {"prepare_threshold": None, "client_encoding": "utf8"}
        if schemas := options.pop("search_path", None):
            given["options"] = f"-c search_path={schemas.replace(' ', '')}"
    else:
        name, given = "mysql+pymysql", given | {"read_timeout": TIMEOUT_SECONDS, "charset": "utf8mb4"}
        # PyMySQL would encode it as Latin-1.
        given["password"] = encode(address.password or options.pop("password", ""))
        if address.host.startswith("/"):
            host, options["unix_socket"] = None, address.host
    login = address.username or None, address.password or None
    url = sql.URL.create(name, *login, host, address.port, address.database or None, options)
    engine = sql.create_engine(url, connect_args=given, poolclass=sql.NullPool)
    if address.driver == "postgresql":
        sql.event.listen(engine, "begin", _fail_rather_than_wait_or_hide)
    return engine


def _fail_rather_than_wait_or_hide(connection: Any) -> None:
    """For this transaction alone, since a pooler hands the session on to the app."""
    connection.exec_driver_sql(f"set local lock_timeout = '{TIMEOUT_SECONDS}s'; set local row_security = off")


def _open_sqlite(address: Address) -> sqlite3.Connection:
    """Any reader of an idle database in WAL mode makes two files. Only one that may write removes them."""
    path, mode = Path(address.database).resolve(), "ro"
    if _is_in_wal_mode(path):
        if hasattr(os, "geteuid") and os.geteuid() not in (0, path.stat().st_uid):
            raise CannotCheck(
                f"{address.label} is in WAL mode, where another user's reader can stop the app from writing; "
                "run this as the file's owner, or use --via."
            )
        mode = "ro" if os.path.exists(f"{path}-wal") else "rw"
    connection = sqlite3.connect(f"{path.as_uri()}?mode={mode}", TIMEOUT_SECONDS, uri=True)
    connection.text_factory = decode
    connection.execute("pragma query_only = on")
    return connection


def _is_in_wal_mode(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(20)[18:] == b"\2\2"
    except OSError:
        return False
