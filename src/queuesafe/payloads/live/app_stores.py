"""The stores in which an app keeps jobs."""

import re

from queuesafe.git.run import ask
from queuesafe.laravel.framework.configuration import config, config_path, scalar
from queuesafe.payloads.live.address import Address, Store
from queuesafe.payloads.live.app_settings import AppSettings
from queuesafe.queues.connections import connection_names

_STORE_NOTHING = ("sync", "deferred", "background", "null", "failover", "")
_DATABASE_VARIABLES = ("DB_", "DATABASE_URL")
_CHOOSING = (
    r"[oO]nConnection\(|Queue::connection\(|#\[Connection\(|queue:work"
    r"|(public .*\$|this->)connection *="
)


def names_a_store(env: dict[str, str]) -> bool:
    return any(name.startswith((*_DATABASE_VARIABLES, "REDIS_", "QUEUE_")) for name in env)


class AppStores:
    def __init__(self, settings: AppSettings) -> None:
        self._settings, self._revision, self._get = settings, settings.revision, settings.get
        self._stores: dict[Address, Store] = {}
        # The connections in use that cannot be read, each with its driver.
        self.unreadable: dict[str, str] = {}
        for name in self._connections():
            self._add_queue(name)
        self._add_failed_jobs_and_batches()
        # Every stock .env names a Redis. Where there is one, jobs may be left from an earlier set-up.
        if {"REDIS_HOST", "REDIS_URL"} & settings.env.keys() and not any(s.prefixes for s in self.stores):
            self._add_redis("default", is_optional=True)

    @property
    def stores(self) -> list[Store]:
        return list(self._stores.values())

    def _connections(self) -> list[str]:
        """Config files list more connections than an app uses, and most of those lead nowhere."""
        used = [self._get("queue.default", "QUEUE_CONNECTION", "database")]
        members = config(self._revision, f"queue.connections.{used[0]}.connections")
        if isinstance(members, dict):
            used += filter(None, (scalar(member).text for member in members.values()))
        elif used == ["failover"]:
            used.append("database")
        if config_path(self._revision, "horizon") in self._revision.codebase.snapshot.blobs:
            used.append("redis")
        others = (name for name in connection_names(self._revision) if name not in (*used, *_STORE_NOTHING))
        return [*dict.fromkeys(used), *filter(self._is_named_in_code, others)]

    def _is_named_in_code(self, name: str) -> bool:
        pattern = rf"({_CHOOSING}) *['\"]?{re.sub(r'[^A-Za-z0-9_-]', '.', name)}(['\" ]|$)"
        paths = (":/", *(f":(top,exclude,glob)**/{glob}" for glob in ("*.md", "tests/**", "vendor/**")))
        revision = self._revision.codebase.snapshot.revision
        return ask("grep", "-qIE", pattern, revision, "--", *paths) is not None

    def _add_queue(self, name: str) -> None:
        key = f"queue.connections.{name}"
        driver = self._get(f"{key}.driver", default=name)
        if driver == "redis":
            self._add_redis(self._get(f"{key}.connection", "REDIS_QUEUE_CONNECTION") or "default")
        elif driver == "database":
            table = self._get(f"{key}.table", "DB_QUEUE_TABLE", "jobs")
            self._add_table(self._get(f"{key}.connection", "DB_QUEUE_CONNECTION"), table, is_required=True)
        elif driver not in _STORE_NOTHING:
            self.unreadable[name] = driver

    def _add_failed_jobs_and_batches(self) -> None:
        failer = self._get("queue.failed.driver", "QUEUE_FAILED_DRIVER", "database")
        if failer in ("dynamodb", "file"):
            self.unreadable["failed"] = failer
        is_named = any(name.startswith(_DATABASE_VARIABLES) for name in self._settings.env)
        if any(store.tables for store in self.stores) or (is_named and failer.startswith("database")):
            for key, table in (("queue.failed", "failed_jobs"), ("queue.batching", "job_batches")):
                self._add_table(self._get(f"{key}.database"), self._get(f"{key}.table") or table)
            self._add_table("", self._get("queue.connections.database.table", "DB_QUEUE_TABLE", "jobs"))

    def _add_table(self, connection: str, table: str, is_required: bool = False) -> None:
        connection = connection or self._get("database.default", "DB_CONNECTION", "sqlite")
        store = self._store(self._settings.database(connection))
        names = frozenset([self._get(f"database.connections.{connection}.prefix") + table])
        required = store.required | names if is_required else store.required
        self._stores[store.address] = store._replace(
            tables=names.union(store.tables or ()), required=required
        )

    def _add_redis(self, connection: str, is_optional: bool = False) -> None:
        store = self._store(self._settings.redis(connection))
        prefixes = self._settings.redis_prefixes(connection).union(store.prefixes or ())
        self._stores[store.address] = store._replace(prefixes=prefixes, is_optional=is_optional)
        store = self._store(self._settings.redis(self._get("horizon.use") or connection))
        horizon = frozenset([self._settings.horizon_prefix()])
        self._stores[store.address] = store._replace(horizon_prefixes=horizon, is_optional=is_optional)

    def _store(self, address: Address) -> Store:
        return self._stores.get(address) or Store(address, frozenset(), frozenset(), frozenset())
