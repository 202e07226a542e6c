"""Whatever workers do between two pages, a job that stays queued is read."""

import json
import random

import pytest
import redis

from queuesafe.errors import CannotCheck
from queuesafe.payloads.live import redis_paging
from queuesafe.payloads.live.address import store_at
from queuesafe.payloads.live.stores import stored_records
from tests.support import servers
from tests.support.app import job, release, takes
from tests.support.redis_queue import PREFIX

KEY = f"{PREFIX}queues:default"


class Workers:
    """Moves jobs with Laravel's own scripts, on a clock of its own."""

    def __init__(self, queue, repo):
        names = "['pop', 'release', 'migrateExpiredJobs']"
        code = rf"print_json(array_map(fn ($name) => Illuminate\Queue\LuaScripts::$name(), {names}));"
        self.client = redis.Redis(servers.HOST, queue.server.port)
        scripts = map(self.client.register_script, json.loads(queue.laravel.run(repo.path, code)))
        self._pop, self._release, self._migrate = scripts
        self.now, self.taken, self.finished = 0, [], set()

    def step(self, chance):
        self.now += 1
        self._migrate([f"{KEY}:delayed", KEY, f"{KEY}:notify"], [self.now, -1])
        self.taken += filter(None, self._pop([KEY, f"{KEY}:reserved", f"{KEY}:notify"], [10**9])[1:])
        if len(self.taken) > chance.randrange(4):
            payload = self.taken.pop(chance.randrange(len(self.taken)))
            if chance.random() < 0.8:
                delay = chance.choice([0, 0, 30, 10**6])
                self._release([f"{KEY}:delayed", f"{KEY}:reserved"], [payload, self.now + delay])
            else:
                self.client.zrem(f"{KEY}:reserved", payload)
                self.finished.add(json.loads(payload)["uuid"])


@pytest.fixture
def workers(repo, redis_queue, monkeypatch):
    monkeypatch.setattr(redis_paging, "_PAGE", 8)
    release(repo, redis_queue.laravel, job(takes("public int $id")))
    redis_queue.laravel.run(repo.path, r"foreach (range(1, 150) as $id) dispatch(new App\Report($id));")
    return Workers(redis_queue, repo)


def between_requests(monkeypatch, action):
    """Runs the action before each of the reader's requests."""
    send, is_acting = redis.Connection.send_packed_command, False

    def delayed(*args, **options):
        nonlocal is_acting
        if not is_acting:
            is_acting = True
            action()
            is_acting = False
        return send(*args, **options)

    monkeypatch.setattr(redis.Connection, "send_packed_command", delayed)


def test_no_job_is_missed_or_counted_twice(workers, redis_queue, monkeypatch):
    payloads = workers.client.lrange(KEY, 0, -1)
    queued = {json.loads(payload)["uuid"] for payload in payloads}
    for seed in range(40):
        chance, split = random.Random(seed), 1 + seed * 3
        workers.client.flushdb()
        workers.now, workers.taken, workers.finished = 0, [], set()
        workers.client.rpush(KEY, *payloads[:split])
        workers.client.zadd(
            f"{KEY}:delayed", {payload: chance.randrange(300) for payload in payloads[split:]}
        )
        with monkeypatch.context() as patch:
            pace = 2 + seed % 5 * 4
            between_requests(patch, lambda c=chance, n=pace: [workers.step(c) for _ in range(c.randrange(n))])
            read = [r.content["uuid"] for r in stored_records([store_at(redis_queue.url)], [], False)]
        assert queued - workers.finished <= set(read), seed
        assert len(read) - len(set(read)) == 0, seed


def test_a_queue_that_always_outruns_the_reading_is_refused(workers, redis_queue, monkeypatch):
    monkeypatch.setattr(redis_paging, "_LARGEST_PAGE", 8)
    numbers = iter(range(10**6))

    def replace_all():
        workers.client.delete(KEY)
        workers.client.rpush(KEY, *(next(numbers) for _ in range(20)))

    between_requests(monkeypatch, replace_all)
    with pytest.raises(CannotCheck, match="faster than they can be read"):
        list(stored_records([store_at(redis_queue.url)], [], False))
