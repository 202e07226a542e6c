"""Real Laravel with its tables in a real database, and an account that may only read them."""

import json
import shlex
from itertools import count
from typing import NamedTuple

from tests.support.laravel import APP, PHP, Laravel
from tests.support.servers import HOST, Server

PASSWORD = "s3cret/canary@#€"
QUOTED_PASSWORD = "s3cret%2Fcanary%40%23%E2%82%AC"
_numbers = count()


class Database(NamedTuple):
    laravel: Laravel
    # For the account that may only read.
    url: str
    server: Server | None = None
    name: str = ""


def use_sqlite(laravel):
    file = laravel.home / "database.sqlite"
    return Database(laravel, f"sqlite:///{file}")


def use_postgresql(laravel, server):
    name = f"shop{next(_numbers)}"
    server.ask("-c", f"create database {name}", "-c", f"create user {name} password '{PASSWORD}'")
    server.ask("-c", f"alter user {name} set default_transaction_read_only = on")
    database = _migrated(laravel, server, "pgsql", "postgres", name)
    server.ask("-d", name, "-c", f"grant select on all tables in schema public to {name}")
    return database


def use_mariadb(laravel, server):
    name = f"shop{next(_numbers)}"
    account = f"create user {name}@'{HOST}' identified by '{PASSWORD}'"
    server.ask(
        "--default-character-set=utf8mb4",
        "-e",
        f"create database {name}; {account}; grant select on {name}.* to {name}@'{HOST}'",
    )
    return _migrated(laravel, server, "mysql", "root", name)


def _migrated(laravel, server, driver, owner, name):
    charset = "utf8mb4" if driver == "mysql" else "utf8"
    place = {"driver": driver, "host": HOST, "port": server.port, "database": name, "charset": charset}
    laravel.configure(
        {"database.connections.shop": place | {"username": owner, "password": ""}}
        | dict.fromkeys(("database.default", "queue.batching.database", "queue.failed.database"), "shop")
    )
    (laravel.home / "composer.json").write_text("{}")
    laravel.run_file(laravel.home, APP / "migrate.php")
    scheme = "postgresql" if driver == "pgsql" else driver
    url = f"{scheme}://{name}:{QUOTED_PASSWORD}@{HOST}:{server.port}/{name}"
    return Database(laravel, url, server, name)


def via(laravel):
    """The flags that ask the app itself."""
    laravel.install(laravel.home)
    return "--via", f"cd {shlex.quote(str(laravel.home))} && {shlex.quote(PHP)}"


def asked(repo, *flags, **options):
    """The JSON report of `payloads`, with its exit status as `status`."""
    result = repo.queuesafe("payloads", "--format", "json", *flags, **options)
    assert result.stdout, result.stderr
    assert "canary" not in result.stdout + result.stderr
    return json.loads(result.stdout) | {"status": result.returncode}


def held(report):
    """How many payloads each queue has in each state."""
    queues = (queue for store in report["stores"] for queue in store["queues"])
    return {(q["queue"], state): n for q in queues for state, n in q.items() if state != "queue" and n}


def refusal(repo, *flags, **options):
    result = repo.queuesafe("payloads", *flags, **options)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1), result
    assert "canary" not in result.stderr
    return result.stderr
