"""Where a store is. Only `label` may be printed."""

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
TIMEOUT_SECONDS = 15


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

    def __repr__(self) -> str:
        return self.label


class Store(NamedTuple):
    """An address, and what is the app's there. None stands for whatever looks like Laravel's."""

    address: Address
    # In Redis: what comes before `queues:`, and before Horizon's keys.
    prefixes: frozenset[str] | None = None
    horizon_prefixes: frozenset[str] | None = None
    # In a database: the tables to read, and those of them that have to exist.
    tables: frozenset[str] | None = None
    required: frozenset[str] = frozenset()
    # Whether no queue is set to use it, so that it need not be there.
    is_optional: bool = False


def driver_named(name: str) -> str | None:
    return _DRIVERS.get(name.lower())


def parse(url: str, origin: str) -> Address:
    """`origin` says where the URL was given. No message repeats any of it."""
    scheme, _, rest = url.strip().partition("://")
    driver = driver_named(scheme)
    if not (driver and rest):
        raise CannotCheck(
            f"{origin} has to be a URL that starts with redis://, rediss://, postgresql://, mysql:// or sqlite:///."
        )
    if driver == "sqlite":
        return Address(driver, database=unquote(rest.partition("?")[0].removeprefix("/")))
    try:
        parts = urlsplit(f"//{rest}")
        # Part of a password with a bare `/`, `?` or `#` would pass for the host, and so be printed.
        if "@" in parts.path + parts.query + parts.fragment:
            raise ValueError
        host, port = unquote(parts.hostname or ""), parts.port
    except ValueError:
        raise CannotCheck(
            f"{origin} is not a valid URL; check its port, and percent-encode the password."
        ) from None
    given = (unquote(text or "") for text in (parts.path.strip("/"), parts.username, parts.password))
    database, username, password = given
    options = tuple(parse_qsl(parts.query, keep_blank_values=True))
    return Address(driver, host, port, database, username, password, options)


def store_at(url: str) -> Store:
    address = parse(url, "--from")
    options = dict(address.options)
    own = [options.pop(name, None) for name in ("prefix", "horizon_prefix")]
    prefixes, horizon = (None if prefix is None else frozenset([prefix]) for prefix in own)
    return Store(address._replace(options=tuple(options.items())), prefixes, horizon)
