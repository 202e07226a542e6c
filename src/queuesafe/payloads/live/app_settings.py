"""Where an app's connections lead, by its variables and config files, or else Laravel's stock ones."""

import os
import re
import unicodedata
from typing import NamedTuple

from queuesafe.errors import CannotCheck
from queuesafe.laravel.framework.configuration import config, scalar
from queuesafe.laravel.framework.revision import Revision
from queuesafe.payloads.live.address import Address, driver_named, parse


class AppSettings(NamedTuple):
    # The deployed one: it queued the jobs, and no unreviewed edit decides where the passwords go.
    revision: Revision
    env: dict[str, str]
    env_path: str

    def get(self, key: str, variable: str = "", default: str = "") -> str:
        """`variable` and `default` are those of the stock config file."""
        text = self._configured(key)
        return self.env.get(variable, default) if text is None else text

    def database(self, connection: str) -> Address:
        key = f"database.connections.{connection}"
        driver = driver_named(name := self.get(f"{key}.driver", default=connection))
        if url := self.get(f"{key}.url", "DB_URL" if "DB_URL" in self.env else "DATABASE_URL"):
            address = parse(url, f"the database's URL in {self.env_path}")
        elif driver == "sqlite":
            file = self.get(f"{key}.database", "DB_DATABASE", "database/database.sqlite")
            address = Address(driver, database=file)
        elif driver in ("mysql", "postgresql"):
            address = self._database_server(key, driver)
        else:
            raise CannotCheck(f"a database on `{name}` cannot be read directly; export its queue tables.")
        if address.driver == "sqlite":
            return address._replace(database=os.path.join(os.path.dirname(self.env_path), address.database))
        return address

    def redis(self, connection: str) -> Address:
        key = f"database.redis.{connection}"
        scheme, _, host = self.get(f"{key}.host", "REDIS_HOST", "127.0.0.1").rpartition("://")
        address = Address(
            "rediss" if "tls" in (scheme, self.get(f"{key}.scheme", "REDIS_SCHEME")) else "redis",
            host,
            None if host.startswith("/") else self._port(self.get(f"{key}.port", "REDIS_PORT")),
            self.get(f"{key}.database", "REDIS_DB", "0"),
            self.get(f"{key}.username", "REDIS_USERNAME"),
            self.get(f"{key}.password", "REDIS_PASSWORD"),
        )
        if url := self.get(f"{key}.url", "REDIS_URL"):
            return _overridden(address, parse(url, f"the Redis URL in {self.env_path}"))
        if "@" in host:
            raise CannotCheck(f"the Redis host in {self.env_path} is a URL; that belongs in REDIS_URL.")
        return address

    def redis_prefixes(self, connection: str) -> frozenset[str]:
        keys = (f"{connection}.prefix", f"{connection}.options.prefix", "options.prefix")
        given = (*(self._configured(f"database.redis.{key}") for key in keys), self.env.get("REDIS_PREFIX"))
        # The stock prefix has changed over the years.
        stock = [f"{self._slug('-')}-database-", f"{self._slug('_')}_database_", ""]
        return frozenset([prefix for prefix in given if prefix is not None][:1] or stock)

    def horizon_prefix(self) -> str:
        return self.get("horizon.prefix", "HORIZON_PREFIX", f"{self._slug('_')}_horizon:") or "horizon:"

    def _configured(self, key: str) -> str | None:
        found = config(self.revision, key)
        return None if found is None else scalar(found).text

    def _database_server(self, key: str, driver: str) -> Address:
        socket = self.get(f"{key}.unix_socket", "DB_SOCKET") if driver == "mysql" else ""
        options = {"ssl_ca": self.env.get("MYSQL_ATTR_SSL_CA", "")}
        if driver == "postgresql":
            schemas = self.get(f"{key}.search_path") or self.get(f"{key}.schema")
            options = {name: self.get(f"{key}.{name}") for name in ("sslrootcert", "sslcert", "sslkey")}
            options["sslmode"] = self.get(f"{key}.sslmode", "DB_SSLMODE")
            options["search_path"] = "" if schemas == "public" else schemas
        return Address(
            driver,
            socket or self.get(f"{key}.host", "DB_HOST", "127.0.0.1"),
            None if socket else self._port(self.get(f"{key}.port", "DB_PORT")),
            self.get(f"{key}.database", "DB_DATABASE", "laravel"),
            self.get(f"{key}.username", "DB_USERNAME", "root"),
            self.get(f"{key}.password", "DB_PASSWORD"),
            tuple((name, value) for name, value in options.items() if value),
        )

    def _port(self, text: str) -> int | None:
        if text and not text.isdecimal():
            raise CannotCheck(f"a port in {self.env_path} is not a number.")
        return int(text) if text else None

    def _slug(self, separator: str) -> str:
        """As `Str::slug()` of the app's name."""
        name = unicodedata.normalize("NFKD", self.env.get("APP_NAME", "laravel").lower().replace("@", " at "))
        return separator.join(re.findall(r"[a-z\d]+", re.sub(r"[^a-z\d\s_-]", "", name)))


def _overridden(address: Address, url: Address) -> Address:
    """Laravel keeps each setting that the URL leaves out."""
    return url._replace(
        port=url.port or address.port,
        database=url.database or dict(url.options).get("database", address.database),
        username=url.username or address.username,
        password=url.password or address.password,
    )
