"""The queue connections of config/queue.php, and the store that each keeps its jobs in."""

from typing import NamedTuple

from queuesafe.laravel.framework.configuration import (
    UNKNOWN,
    UNSET,
    Config,
    Setting,
    bare,
    config,
    config_path,
    evaluate,
    lookup,
    scalar,
)
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.framework.versions import platform
from queuesafe.php.body.context import Context
from queuesafe.php.model.source import Source, encode
from queuesafe.php.model.syntax import parts
from queuesafe.queues.environment import as_deployed, example_variables

_STORE_NOTHING = ("sync", "deferred", "background", "null")
# Any of these may be the default database under another name.
_STOCK_DATABASES = ("mysql", "mariadb", "pgsql", "sqlite", "sqlsrv")


# From Laravel 11 on, these connections exist whether or not config/queue.php lists them.
_BUILT_IN = {
    "database": "'connection' => env('DB_QUEUE_CONNECTION'), 'table' => env('DB_QUEUE_TABLE', 'jobs'),"
    "'queue' => env('DB_QUEUE', 'default')",
    "redis": "'connection' => env('REDIS_QUEUE_CONNECTION', 'default'),"
    "'queue' => env('REDIS_QUEUE', 'default')",
    "sqs": "'prefix' => $account, 'suffix' => env('SQS_SUFFIX'), 'queue' => env('SQS_QUEUE', 'default')",
    "beanstalkd": "'queue' => env('BEANSTALKD_QUEUE', 'default')",
    "failover": "'connections' => ['database']",
    **dict.fromkeys(_STORE_NOTHING, ""),
}

# How the framework's own prefix ends, before Laravel 13 and from it.
REDIS_PREFIX_ENDINGS = ("_database_", "-database-")
# This stands in for the `redis` of config/database.php.
_BUILT_IN_REDIS = """[
    'options' => ['prefix' => env('REDIS_PREFIX', Str::slug(env('APP_NAME', 'laravel'), '%s').'%s')],
    'default' => ['database' => env('REDIS_DB', '0')],
]"""


class Connection(NamedTuple):
    # None where only the environment knows which one it is.
    name: str | None
    # What tells its store from another: `driver`, then such as `table` or `prefix`.
    store: dict[str, Setting]
    # Where a job goes, and a worker reads, if it names no queue.
    queue: Setting
    # The later members of a `failover` connection. Jobs may go to each, but its workers read only the first.
    fallbacks: tuple[str, ...] = ()

    @property
    def driver(self) -> str | None:
        return self.store["driver"].text

    @property
    def stores_jobs(self) -> bool:
        return self.driver not in _STORE_NOTHING

    @property
    def address(self) -> tuple[str | None, ...]:
        return tuple(setting.text for setting in self.store.values())

    def shares_store(self, other: "Connection") -> bool:
        return self.address == other.address

    def difference(self, other: "Connection") -> str | None:
        """The setting which shows that the two keep their jobs apart, going by the fallbacks of `env()`."""
        if self.driver != other.driver:
            # The fallback of QUEUE_CONNECTION says little about production.
            return None if self.store["driver"].may_equal(other.store["driver"]) else "driver"
        pairs = ((key, own.text, other.store[key].text) for key, own in self.store.items())
        return next((key for key, own, others in pairs if own != others and None not in (own, others)), None)

    def doubts(self, other: "Connection") -> frozenset[str]:
        """The variables that only one of the two rests on, and that may lead both to the same store."""
        if (key := self.difference(other)) is None or key == "driver":
            return frozenset()
        return self.store[key].variables ^ other.store[key].variables


def default_connection(revision: Revision) -> Setting:
    return scalar(
        config(revision, "queue.default") or _stock(revision, "env('QUEUE_CONNECTION', 'database')")
    )


@remembered
def _stock(revision: Revision, expression: str) -> Config:
    """A setting of the framework's own config files, which have no line to show."""
    source = Source("", encode(f"<?php return {expression};"))
    return bare(evaluate(revision, parts(parts(source.root)[-1])[0], Context(source)))


def connection(revision: Revision, name: Setting) -> Connection | None:
    """What a job or worker gets that gives this name, or none. None if no job can wait there."""
    if name.text == "":
        default = default_connection(revision)
        name = default._replace(variables=default.variables | name.variables)
    found = configured(revision, name.text) if name.text else None
    if not (found and found.stores_jobs):
        found = next((configured(revision, example) for _, example in _examples(revision, name)), None)
    if found and found.stores_jobs:
        driver = found.store["driver"]
        chosen = driver._replace(variables=driver.variables | name.variables)
        return found._replace(store=found.store | {"driver": chosen})
    if name.text is None or name.variables:
        return Connection(None, {"driver": UNKNOWN}, UNKNOWN if name.text is None else _usual_queue(revision))
    return None


def _examples(revision: Revision, name: Setting) -> list[tuple[str, str]]:
    """A fallback of `sync` is for laptops. Production sets the variable, and starts from .env.example."""
    given = ((each, example_variables(revision).get(each, UNSET).text) for each in sorted(name.variables))
    return [(variable, example) for variable, example in given if example]


def set_by_servers(revision: Revision) -> tuple[tuple[str, str], ...]:
    """The variable without which no job would wait. Servers keep it when the code gets another fallback."""
    default, used = default_connection(revision), connection(revision, UNSET)
    is_from_example = used and used.name not in (None, default.text)
    return tuple(_examples(revision, default)[:1]) if is_from_example else ()


def is_configured(revision: Revision, name: Setting) -> bool:
    """False only for a name that the code spells out."""
    text = "" if name.variables else name.text
    return not text or text in _STORE_NOTHING or configured(revision, text) is not None


def _usual_queue(revision: Revision) -> Setting:
    """The default queue of whichever stock connection production chooses, if they agree."""
    stock = (configured(revision, name) for name in ("database", "redis", "beanstalkd"))
    names = {each.queue.text for each in stock if each} or {"default"}
    return Setting(names.pop()) if len(names) == 1 else UNKNOWN


def connections(revision: Revision) -> list[Connection]:
    listed = config(revision, "queue.connections")
    names = dict.fromkeys([*map(str, listed if isinstance(listed, dict) else ()), *_BUILT_IN])
    return [found for name in names if (found := configured(revision, name))]


@remembered
def configured(revision: Revision, name: str) -> Connection | None:
    options, members = _options(revision, name), []
    if scalar(lookup(options, "driver")).text == "failover":
        listed = lookup(options, "connections")
        members = [scalar(member).text for member in listed.values()] if isinstance(listed, dict) else []
        options = _options(revision, members[0]) if members and members[0] else UNKNOWN
    if options is None:
        return None
    queue = scalar(lookup(options, "queue"))
    if queue.text == "":
        queue = UNKNOWN if queue.variables else Setting("default")
    return Connection(name, _store(revision, options), queue, tuple(filter(None, members[1:])))


def _options(revision: Revision, name: str) -> Config | None:
    listed = config(revision, "queue.connections")
    options = lookup(listed, name)
    if options is None and name in _BUILT_IN:
        is_merged = platform(revision, config_path(revision, "queue")).may_be_from(11)
        if listed is None or is_merged or name == "null":
            return _stock(revision, f"['driver' => '{name}', {_BUILT_IN[name]}]")
    return options


def _store(revision: Revision, options: Config) -> dict[str, Setting]:
    """Hosts are left out: a server that gets a new address keeps its jobs."""
    driver = scalar(lookup(options, "driver"), UNKNOWN)
    inner = scalar(lookup(options, "connection"))
    store = {"driver": driver}
    if driver.text == "database":
        is_default = inner.text in (*_STOCK_DATABASES, scalar(config(revision, "database.default")).text)
        store["table"] = scalar(lookup(options, "table"), Setting("jobs"))
        store["database"] = inner._replace(text="") if is_default and inner.text else inner
    elif driver.text == "redis":
        store |= _redis(revision, inner)
    elif driver.text == "sqs":
        store |= {key: scalar(lookup(options, key)) for key in ("prefix", "suffix")}
    return store


def _redis(revision: Revision, name: Setting) -> dict[str, Setting]:
    redis = config(revision, "database.redis")
    redis = _built_in_redis(revision) if redis is None else redis
    server = lookup(redis, name.text or "default") if name.text is not None else UNKNOWN
    prefixes = (
        lookup(server, "prefix"),
        lookup(server, "options", "prefix"),
        lookup(redis, "options", "prefix"),
    )
    unset = UNSET if isinstance(redis, dict) else UNKNOWN
    prefix = next((scalar(found) for found in prefixes if found is not None), unset)
    number = UNKNOWN if server is None else scalar(lookup(server, "database"), Setting("0"))
    number = number._replace(text="0") if number.text == "" else number
    return {"prefix": prefix, "database": number._replace(variables=number.variables | name.variables)}


def _built_in_redis(revision: Revision) -> Config | None:
    """None across an upgrade that changes it, which is the matter of `upgrade-breaks`."""
    sides = revision, as_deployed(revision).other_side
    versions = [platform(side, config_path(side, "database")) for side in sides]
    is_from_13 = not any(version.may_be_before(13) for version in versions)
    if versions[0].may_be_before(11) or (not is_from_13 and any(v.may_be_from(13) for v in versions)):
        return None
    ending = REDIS_PREFIX_ENDINGS[is_from_13]
    return _stock(revision, _BUILT_IN_REDIS % (ending[0], ending))
