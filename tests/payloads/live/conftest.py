import os

import pytest

from tests.support import servers, stores
from tests.support.laravel import or_skip
from tests.support.redis_queue import redis_queue  # noqa: F401


@pytest.fixture(autouse=True)
def no_variables_of_an_app(monkeypatch):
    """They would win over the .env under test, and lead to the developer's own servers."""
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
