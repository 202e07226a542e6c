import os

import pytest

from tests.support import servers, stores
from tests.support.laravel import or_skip
from tests.support.redis_queue import redis_queue  # noqa: F401


@pytest.fixture(autouse=True)
def no_variables_of_an_app(monkeypatch):
    """They could lead to the developer's own servers."""
    for name in list(os.environ):
        if name.startswith(("APP_", "DB_", "DATABASE_URL", "REDIS", "QUEUE_", "HORIZON_", "PG", "MYSQL_")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def postgresql():
    with or_skip(), servers.postgresql() as server:
        yield server


@pytest.fixture(scope="session")
def mariadb():
    with or_skip(), servers.mariadb() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql", "mariadb"])
def database(request, laravel):
    if request.param == "sqlite":
        return stores.use_sqlite(laravel)
    return getattr(stores, f"use_{request.param}")(laravel, request.getfixturevalue(request.param))


@pytest.fixture(params=["via", "from"])
def source(request):
    """Gives the flags that read a store: through the app, or by its URL."""
    return lambda store: stores.via(store.laravel) if request.param == "via" else ("--from", store.url)


@pytest.fixture(params=["via phpredis", "via predis", "from"])
def redis_source(request, redis_queue):  # noqa: F811
    way, _, client = request.param.partition(" ")
    if way == "from":
        return "--from", redis_queue.url
    redis_queue.laravel.configure({"database.redis.client": client})
    return stores.via(redis_queue.laravel)
