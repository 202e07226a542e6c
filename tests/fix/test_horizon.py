"""A queue that lost its worker stays in Horizon's list."""

import json

import pytest

from tests.support.app import classes, job, takes
from tests.support.php import COMPOSER
from tests.support.redis_queue import redis_queue  # noqa: F401

HORIZON = """<?php

return [
    'environments' => [
        'production' => [
            'main' => ['connection' => 'redis', 'queue' => %s],
        ],
    ],
];
"""
QUEUES = """<?php

return ['default' => 'redis', 'connections' => ['redis' => ['driver' => 'redis', 'queue' => 'default']]];
"""
LISTS = {
    "one line": ("['default']", "['default', 'reports']"),
    "text": ("'default'", "'default,reports'"),
    "fallback": ("explode(',', env('QUEUES', 'default'))", "explode(',', env('QUEUES', 'default,reports'))"),
    "many lines": (
        "[\n  'high',\n  'default' // rest\n]",
        "[\n  'high',\n  'default', // rest\n  'reports',\n]",
    ),
}


def release(queue, listed):
    caller = f"class Caller {{ function run() {{ dispatch(new Report(7))->onQueue('{queue}'); }} }}"
    return {
        "config/horizon.php": HORIZON % listed,
        **classes(caller, job(takes("public int $id"), "$this->id")),
    }


@pytest.mark.parametrize("form", LISTS)
def test_a_worker_of_the_mended_list_takes_the_waiting_job(repo, redis_queue, form):  # noqa: F811
    laravel, (edited, mended) = redis_queue.laravel, LISTS[form]

    def work():
        config = json.loads(laravel.run(repo.path, "echo json_encode(require 'config/horizon.php');"))
        queues = config["environments"]["production"]["main"]["queue"]
        listed = queues if isinstance(queues, str) else ",".join(queues)
        return laravel.queue_work(repo.path, "redis", f"--queue={listed}")

    files = {"composer.json": laravel.versions.composer_json(), "config/queue.php": QUEUES}
    repo.commit(files | release("reports", mended))
    laravel.run(repo.path, r"(new App\Caller)->run();")
    repo.write(release("default", edited))
    assert (work(), redis_queue.waiting("reports")) == ([], 1)

    # The variable may be set in production, which only the user knows.
    assert repo.queuesafe("fix", *["--accept", "reports"] * (form == "fallback")).returncode == 0
    assert repo.read("config/horizon.php") == HORIZON % mended
    assert work() == [([[7]], None)]
    assert repo.queuesafe("check").returncode == 0


def test_a_supervisor_with_other_settings_takes_a_yes(repo):
    slow = "['default']],\n'slow' => ['connection' => 'redis', 'timeout' => 3600, 'queue' => ['reports']"
    repo.commit({"composer.json": COMPOSER, "config/queue.php": QUEUES} | release("reports", slow))
    repo.write(release("default", "['default']"))
    [finding] = [found for found in repo.findings() if found["blocks"]]
    assert not finding["mendable"] and "timeout" in finding["question"]
    assert repo.queuesafe("fix", "--diff").stdout == ""
