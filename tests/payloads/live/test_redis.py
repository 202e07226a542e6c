"""`--via` and `--from` on a real Redis that real Laravel has filled."""

import json

import pytest

from tests.support import servers
from tests.support.app import causes, classes, job, merge, release, takes
from tests.support.laravel import or_skip
from tests.support.redis_queue import PREFIX
from tests.support.servers import wait_until
from tests.support.stores import PASSWORD, QUOTED_PASSWORD, asked, held, refusal, use_sqlite, via

REPORT = job(takes("private ?int $id, public string $note = 'cänary/canary'"), "$this->id")
FILL = r"""
foreach ([1, null, null] as $id) dispatch(new App\Report($id));
dispatch(new App\Report(null))->onQueue('mail:eu')->delay(3600);
Queue::pop();
$job = Queue::pop();
$job->delete();
// What Horizon keeps of a failed job, of one that has expired, and of one that ran.
$redis = new Redis;
$redis->connect(config('database.redis.default.host'), config('database.redis.default.port'));
$redis->setOption(Redis::OPT_PREFIX, 'shop_horizon:');
foreach (['failed_jobs', 'recent_failed_jobs'] as $key) $redis->zAdd($key, -1, $job->uuid(), -2, 'expired');
$details = ['queue' => 'default', 'payload' => $job->getRawBody(), 'exception' => 'canary'];
$redis->hMSet($job->uuid(), $details + ['status' => 'failed']);
$redis->hMSet('done', $details + ['status' => 'completed']);
$redis->set('cache:queues:note', 'canary');
$redis->rawCommand('set', 'shop-database-queues:paused', 'canary');
app('queue.failer')->log('redis', 'default', $job->getRawBody(), new Exception('canary'));"""
HELD = {("default", state): 1 for state in ("waiting", "reserved", "failed")} | {("mail:eu", "delayed"): 1}


@pytest.fixture
def queue(repo, redis_queue):
    release(repo, redis_queue.laravel, REPORT)
    redis_queue.laravel.run(repo.path, FILL)
    # As Horizon's service provider does.
    horizon = {"host": servers.HOST, "port": redis_queue.server.port, "options": {"prefix": "shop_horizon:"}}
    redis_queue.laravel.configure({"database.redis.horizon": horizon})
    return redis_queue


def test_every_queue_is_read_with_horizons_failed_jobs(repo, queue, redis_source):
    flags = redis_source
    report = asked(repo, *flags)
    assert (report["status"], held(report)) == (0, HELD)
    repo.write(classes(REPORT.replace("?int", "int")))
    report = asked(repo, *flags)
    assert (causes(report), report["findings"][0]["count"]) == ([("type-changed", "Report", "id")], 3)
    [uuid] = (row["uuid"] for row in queue.laravel.rows("failed_jobs"))
    assert report["findings"][0]["next"][-1]["command"] == f"php artisan horizon:forget {uuid}"


def test_pages_shrink_for_large_jobs(repo, queue, redis_source):
    sizes = "[...array_fill(0, 150, 9), ...array_fill(0, 7, 1 << 20), 9]"
    job = r"new App\Report(1, str_repeat('x', $n))"
    queue.laravel.run(
        repo.path, f"foreach ({sizes} as $n) {{ Queue::push({job}); Queue::later(99, {job}); }}"
    )
    assert asked(repo, *redis_source)["payloads"]["current"] == 4 + 2 * 158


@pytest.mark.parametrize(
    "options",
    [{"prefix": "caf\u00e9[1]*:"}, {"prefix": ""}, {"prefix": PREFIX, "serializer": 1, "scan": 2}],
    ids=["pattern", "none", "serializer"],
)
def test_the_app_knows_its_own_prefix(repo, redis_queue, options):
    release(repo, redis_queue.laravel, REPORT)
    redis_queue.laravel.configure({"database.redis.options": options, "database.redis.default.database": 3})
    redis_queue.laravel.run(
        repo.path, r"dispatch(new App\Report(1)); dispatch(new App\Report(2))->delay(99);"
    )
    assert held(asked(repo, *via(redis_queue.laravel))) == {
        ("default", "waiting"): 1,
        ("default", "delayed"): 1,
    }


def test_two_connections_to_one_redis_count_a_job_once(repo, queue):
    queue.laravel.configure(
        {
            "database.redis.other": {"host": servers.HOST, "port": queue.server.port},
            "queue.connections.long": {"driver": "redis", "connection": "default", "queue": "long"},
            "queue.connections.other": {"driver": "redis", "connection": "other", "queue": "default"},
        }
    )
    assert held(asked(repo, *via(queue.laravel))) == HELD


def test_the_text_lists_each_store_and_counts_a_failed_job_once(repo, queue):
    database = use_sqlite(queue.laravel)
    printed = repo.queuesafe("payloads", "--from", queue.url, "--from", database.url).stdout
    assert printed.startswith(
        f"{queue.url}/\n  default  1 waiting, 1 reserved, 1 failed\n  mail:eu  1 delayed\n{database.url}  "
    )
    assert printed.endswith(
        "4 payloads: 4 restored.\nSafe to deploy: yes.\nSafe to retire old formats: yes.\n"
    )


@pytest.mark.parametrize("rights", ["+@read", "+@read +@connection +@transaction"])
def test_it_only_reads_and_in_pages(repo, queue, rights):
    queue.laravel.run(
        repo.path, r"foreach (range(1, 1000) as $n) Queue::later($n % 2 * 99, new App\Report($n));"
    )
    queue.laravel.run(repo.path, r"foreach (range(1, 1000) as $n) Queue::push(new App\Report($n));")
    queue.server.ask("acl", "setuser", "reader", "on", f">{PASSWORD}", "~*", *rights.split(), "-keys")
    queue.server.ask("config", "set", "slowlog-log-slower-than", "0", "slowlog-max-len", "9999")
    report = asked(repo, "--from", queue.url.replace("//", f"//reader:{QUOTED_PASSWORD}@"))
    assert (report["status"], report["payloads"]["total"]) == (0, 2004)
    commands = [entry[3] for entry in json.loads(queue.server.ask("--json", "slowlog", "get", "-1"))]
    ranges = [command for command in commands if command[0] in ("LRANGE", "ZRANGE")]
    assert ranges and all(0 <= int(end) - int(start) < 1000 for _, _, start, end, *_ in ranges)


def test_a_wrong_password_or_too_few_rights(repo, queue):
    queue.server.ask("acl", "setuser", "reader", "on", ">canary", "~*", "+@read", "-zscan")
    assert "refused the login" in refusal(repo, "--from", queue.url.replace("//", "//reader:canary2@"))
    assert "may not read all of it" in refusal(repo, "--from", queue.url.replace("//", "//reader:canary@"))
    queue.server.ask("acl", "setuser", "default", "-zscan")
    for client in ("phpredis", "predis"):
        queue.laravel.configure({"database.redis.client": client})
        assert asked(repo, *via(queue.laravel))["unread_connections"] == {
            "redis": "redis",
            "horizon": "redis",
        }


def test_the_queues_of_another_app(repo, queue):
    queue.server.ask("rpush", "blog-database-queues:default", '{"job": "App\\\\Publish"}')
    together = asked(repo, "--from", queue.url)
    assert (together["status"], "add `?prefix=`" in together["notes"][0]) == (1, True)
    assert held(asked(repo, "--from", f"{queue.url}?prefix={PREFIX}")) == HELD
    assert held(asked(repo, *via(queue.laravel))) == HELD
    assert "under another prefix" in refusal(repo, "--from", f"{queue.url}?prefix=shoq-database-")


def test_a_database_with_no_sign_of_laravel_is_refused(repo, queue):
    assert "no key of Laravel's" in refusal(repo, "--from", f"{queue.url}/3")
    assert asked(repo, "--from", f"{queue.url}/3", "--allow-empty")["status"] == 0
    assert "no key under the prefix" in refusal(repo, "--from", f"{queue.url}/3?prefix={PREFIX}")
    queue.laravel.configure({"database.redis.default.database": 3})
    assert asked(repo, *via(queue.laravel))["status"] == 0


def test_one_node_of_a_cluster_does_not_pass_for_all(repo, laravel):
    release(repo, laravel, REPORT)
    bus = ("--cluster-enabled", "yes", "--cluster-port", str(servers.free_port()))
    with or_skip(), servers.redis(*bus) as server:
        server.ask("cluster", "addslotsrange", "0", "16383")
        url = f"redis://{servers.HOST}:{server.port}"
        assert "node of a Redis Cluster" in refusal(repo, "--from", url, "--allow-empty")


@pytest.mark.parametrize("client", ["phpredis", "predis"])
def test_the_app_reads_every_node_of_a_cluster(repo, laravel, client):
    release(repo, laravel, REPORT)
    buses = [str(servers.free_port()) for _ in range(2)]
    cluster = ("--cluster-enabled", "yes", "--cluster-port")
    with or_skip(), servers.redis(*cluster, buses[0]) as first, servers.redis(*cluster, buses[1]) as second:
        first.ask("cluster", "addslotsrange", "0", "8000")
        second.ask("cluster", "addslotsrange", "8001", "16383")
        first.ask("cluster", "meet", servers.HOST, str(second.port), buses[1])
        wait_until(lambda: all("cluster_state:ok" in node.ask("cluster", "info") for node in (first, second)))
        nodes = [{"host": servers.HOST, "port": node.port} for node in (first, second)]
        options = {"cluster": "redis", "prefix": PREFIX}
        laravel.configure(
            {
                "database.redis": {"client": client, "options": options, "clusters": {"default": nodes}},
                "queue.connections.redis": {"driver": "redis", "connection": "default", "queue": "{a}"},
                "queue.default": "redis",
            }
        )
        laravel.run(repo.path, r"foreach (['{a}', '{b}'] as $q) dispatch(new App\Report(1))->onQueue($q);")
        assert [node.ask("dbsize") for node in (first, second)] == ["2\n", "2\n"]
        assert held(asked(repo, *via(laravel))) == {("{a}", "waiting"): 1, ("{b}", "waiting"): 1}


def test_tls_is_verified(repo, laravel, tmp_path):
    release(repo, laravel, REPORT)
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", servers.free_port()
    subject = ("-subj", "/CN=test", "-addext", f"subjectAltName=IP:{servers.HOST}")
    repo.run("openssl", "req", "-x509", "-nodes", "-keyout", key, "-out", certificate, *subject)
    tls = ("--tls-port", str(port), "--tls-key-file", key, "--tls-cert-file", certificate)
    with or_skip(), servers.redis(*tls, "--tls-auth-clients", "no"):
        url = f"rediss://{servers.HOST}:{port}"
        assert "TLS handshake failed" in refusal(repo, "--from", url)
        assert asked(repo, "--from", f"{url}?ssl_ca_certs={certificate}", "--allow-empty")["status"] == 0


def horizon(queues):
    supervisor = f"['connection' => 'redis', 'queue' => {queues}]"
    return {
        "config/horizon.php": f"<?php return ['environments' => ['production' => ['a' => {supervisor}]]];"
    }


def test_it_says_which_queues_no_worker_reads(repo, queue):
    def verdicts(*flags):
        found = asked(repo, *flags or ("--from", queue.url))["findings"]
        return [(each["rule"], each["severity"], each["member"], each["count"]) for each in found]

    assert "declares no worker" in asked(repo, "--from", queue.url)["notes"][0]
    repo.commit(horizon(["default", "mail:eu"]))
    assert verdicts() == []
    repo.write(horizon(["default"]))
    assert verdicts() == [("queue-abandoned", "breaking", "mail:eu", 1)]
    merge(repo)
    assert verdicts() == [("queue-unserved", "unverified", "mail:eu", 1)]
    repo.write(horizon("['default', env('MAIL_QUEUE', 'mail')]"))
    merge(repo)
    queue.laravel.configure({"horizon.environments.production.a.queue": ["default", "mail:eu"]})
    assert verdicts(*via(queue.laravel)) == []
    repo.write(horizon(["default"]))
    assert verdicts(*via(queue.laravel)) == [("queue-unserved", "unverified", "mail:eu", 1)]
