"""Whatever workers do between two pages, a job that stays queued is read."""

import json
import random
import socket
import socketserver
import subprocess
import threading
from contextlib import closing, contextmanager, suppress
from select import select

import pytest
import redis

from queuesafe.errors import CannotCheck
from queuesafe.payloads.inputs import Inputs
from queuesafe.payloads.live import deployed_app, redis_paging, sql_store
from tests.support import servers
from tests.support.app import job, release, takes
from tests.support.laravel import PHP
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


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    script = deployed_app.php_script()
    assert b"PAGE = 100" in script
    monkeypatch.setattr(deployed_app, "php_script", lambda: script.replace(b"PAGE = 100", b"PAGE = 8"))
    monkeypatch.setattr(redis_paging, "REDIS_PAGE", 8)
    monkeypatch.setattr(sql_store, "DATABASE_PAGE", 8)


@pytest.fixture
def workers(repo, redis_queue):
    release(repo, redis_queue.laravel, job(takes("public int $id")))
    redis_queue.laravel.run(repo.path, r"foreach (range(1, 150) as $id) dispatch(new App\Report($id));")
    return Workers(redis_queue, repo)


def read(flag, value):
    """The content of each record."""
    with closing(Inputs(*((value, [], []) if flag == "--via" else (None, [], [value])), False)) as inputs:
        found = [record.content for _, record in inputs.records([])]
        for unread in inputs.deployed.unread if inputs.deployed else ():
            raise CannotCheck(unread.cause)
        return found


@contextmanager
def between_requests(queue, action):
    """The same queue behind a proxy, which runs the action before it passes each request on."""

    class Proxy(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection((servers.HOST, queue.server.port)) as server, suppress(OSError):
                while data := (sender := select([self.request, server], [], [])[0][0]).recv(1 << 16):
                    if sender is self.request:
                        action()
                    (server if sender is self.request else self.request).sendall(data)

    with socketserver.TCPServer((servers.HOST, 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        port = proxy.server_address[1]
        queue.laravel.configure({"database.redis.default.port": port})
        try:
            yield queue._replace(server=queue.server._replace(port=port))
        finally:
            proxy.shutdown()


def test_no_job_is_missed_or_counted_twice(workers, redis_queue, source):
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
        pace = 2 + seed % 5 * 4
        with between_requests(
            redis_queue, lambda c=chance, n=pace: [workers.step(c) for _ in range(c.randrange(n))]
        ) as queue:
            found = [content["uuid"] for content in read(*source(queue))]
        assert queued - workers.finished <= set(found), seed
        assert len(found) == len(set(found)), seed


def test_a_queue_that_always_outruns_the_reading_is_refused(workers, redis_queue, source):
    numbers = iter(range(10**9))

    def replace_all():
        workers.client.delete(KEY)
        workers.client.rpush(KEY, *(next(numbers) for _ in range(5000)))

    with between_requests(redis_queue, replace_all) as queue, pytest.raises(CannotCheck, match="faster than"):
        read(*source(queue))


def test_a_database_whose_worker_keeps_releasing_jobs(repo, database, source):
    laravel = database.laravel
    release(repo, laravel, job(takes("public int $id")))
    laravel.run(repo.path, r"Queue::bulk(array_map(fn ($id) => new App\Report($id), range(1, 300)));")
    laravel.install(laravel.home)
    loop = r"""require 'vendor/autoload.php';
        (require 'bootstrap/app.php')->make(Illuminate\Contracts\Console\Kernel::class)->bootstrap();
        while (true) { Queue::pop()->release(); echo "\n"; usleep(2000); }"""
    with subprocess.Popen([PHP, "-r", loop], cwd=laravel.home, stdout=subprocess.PIPE) as worker:
        try:
            assert worker.stdout.readline() == b"\n"
            readings = [[content["uuid"] for content in read(*source(database))] for _ in range(4)]
            assert worker.poll() is None
        finally:
            worker.kill()
    assert [(len(found), len(set(found))) for found in readings] == [(300, 300)] * 4
    assert readings[0] != readings[-1]
