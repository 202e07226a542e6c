"""Real Laravel with its queue in a real Redis. Import the `redis_queue` fixture into a test module:

redis_queue.laravel.run(repo.path, r"dispatch(new App\\Report(7))->onQueue('reports');")
assert redis_queue.laravel.queue_work(repo.path, "redis", "--queue=default") == []
assert redis_queue.waiting("reports") == 1
"""

from typing import NamedTuple

import pytest

from tests.support import servers
from tests.support.laravel import Laravel, or_skip

PREFIX = "shop-database-"


class RedisQueue(NamedTuple):
    laravel: Laravel
    server: servers.Server

    @property
    def url(self):
        return f"redis://{servers.HOST}:{self.server.port}"

    def waiting(self, queue="default"):
        return int(self.server.ask("llen", f"{PREFIX}queues:{queue}"))


def use_redis(laravel, server):
    connection = {"host": servers.HOST, "port": server.port, "database": 0}
    laravel.configure(
        {
            "database.redis": {"client": "phpredis", "options": {"prefix": PREFIX}, "default": connection},
            "queue.connections.redis": {"driver": "redis", "connection": "default", "queue": "default"},
            "queue.default": "redis",
        }
    )
    return RedisQueue(laravel, server)


@pytest.fixture
def redis_queue(laravel):
    with or_skip(), servers.redis() as server:
        yield use_redis(laravel, server)
