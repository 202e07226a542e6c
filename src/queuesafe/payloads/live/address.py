"""Where a store is, and the limits on asking it. Only `label` may be printed."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from queuesafe.errors import CannotCheck

_DRIVERS = {
    **dict.fromkeys(("redis", "tcp"), "redis"),
    **dict.fromkeys(("rediss", "tls"), "rediss"),
    **dict.fromkeys(("postgresql", "postgres", "pgsql"), "postgresql"),
    **dict.fromkeys(("mysql", "mariadb"), "mysql"),
    "sqlite": "sqlite",
}
# A host name, an IPv6 address or a socket's path, and then a database.
_PLACE = re.compile(r"(?:[\w.-]*|[0-9a-f:]+|/[\w./-]+) [\w.$ -]*/?")
TIMEOUT_SECONDS = 15
# A database tells the sizes of a page beforehand. In Redis they are guessed from the page before.
DATABASE_PAGE, REDIS_PAGE = 1000, 100
_PAGE_BYTES = 4 << 20


class Address(NamedTuple):
    driver: str
    # For a Unix socket, its path.
    host: str = ""
    port: int | None = None
    database: str = ""
    username: str = ""
    password: str = ""
    options: tuple[tuple[str, str], ...] = ()

    @property
    def label(self) -> str:
        return f"{self.driver}://{self.host}{f':{self.port}' if self.port else ''}/{self.database}"

    @property
    def is_redis(self) -> bool:
        return self.driver.startswith("redis")

    def __repr__(self) -> str:
        return self.label


def parse(url: str) -> Address:
    """No message repeats any of the URL."""
    scheme, _, rest = url.strip().partition("://")
    driver = _DRIVERS.get(scheme.lower())
    if not (driver and rest):
        raise CannotCheck(
            "--from has to be a URL that starts with redis://, rediss://, postgresql://, mysql:// or sqlite:///."
        )
    if driver == "sqlite" and not re.match("[^/]*[@:]", rest):
        return Address(driver, database=unquote(rest.partition("?")[0].removeprefix("/")))
    try:
        parts = urlsplit(f"//{rest}")
        host, port = unquote(parts.hostname or ""), parts.port
        database = unquote(parts.path.removeprefix("/"))
        # Part of a password would pass for the host or the database, and so be printed.
        if (
            driver == "sqlite"
            or not _PLACE.fullmatch(f"{host} {database}")
            or "@" in parts.query + parts.fragment
        ):
            raise ValueError
    except ValueError:
        raise CannotCheck(
            "--from is not a valid URL; write it as `scheme://user:password@host:port/database` "
            "or `sqlite:///path`, and percent-encode the password."
        ) from None
    if driver.startswith("redis") and not re.fullmatch("[0-9]*/?", database):
        raise CannotCheck("in the URL of --from, a Redis database is a number.")
    username, password = (unquote(text or "") for text in (parts.username, parts.password))
    options = tuple(parse_qsl(parts.query, keep_blank_values=True))
    return Address(driver, host, port, database.rstrip("/"), username, password, options)


def page_size(largest: int, at_least: int, at_most: int) -> int:
    """How many payloads to ask for at once, so that large ones do not fill the memory."""
    return max(at_least, min(at_most, _PAGE_BYTES // (largest + 1)))
