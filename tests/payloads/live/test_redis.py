"""`--from` and `--env-file` on a real Redis that real Laravel has filled."""

import json

import pytest

from tests.support import servers
from tests.support.app import causes, classes, job, release, takes
from tests.support.laravel import or_skip
from tests.support.redis_queue import PREFIX
from tests.support.stores import PASSWORD, QUOTED_PASSWORD, asked, env_file, held, refusal, use_sqlite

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
app('queue.failer')->log('redis', 'default', $job->getRawBody(), new Exception('canary'));"""
HELD = {("default", state): 1 for state in ("waiting", "reserved", "failed")} | {("mail:eu", "delayed"): 1}


@pytest.fixture
def queue(repo, redis_queue):
    release(repo, redis_queue.laravel, REPORT)
    redis_queue.laravel.run(repo.path, FILL)
    return redis_queue


def variables(queue, **more):
    address = {"REDIS_HOST": servers.HOST, "REDIS_PORT": queue.server.port, "REDIS_PASSWORD": "null"}
    return {"APP_NAME": "Shop", "QUEUE_CONNECTION": "redis"} | address | more


@pytest.mark.parametrize("named_by", ["url", "env"])
def test_every_queue_is_read_with_horizons_failed_jobs(repo, queue, named_by):
    flags = ("--from", queue.url) if named_by == "url" else env_file(repo, variables(queue))
    report = asked(repo, *flags)
    assert (report["status"], held(report)) == (0, HELD)
    repo.write(classes(REPORT.replace("?int", "int")))
    report = asked(repo, *flags)
    assert (causes(report), report["findings"][0]["count"]) == ([("type-changed", "Report", "id")], 3)


def test_the_text_lists_each_store_and_counts_a_failed_job_once(repo, queue):
    database = use_sqlite(queue.laravel)
    printed = repo.queuesafe("payloads", *env_file(repo, variables(queue) | database.env)).stdout
    assert printed.startswith(
        f"{queue.url}/0\n  default  1 waiting, 1 reserved, 1 failed\n  mail:eu  1 delayed\n{database.url}  "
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
    assert ranges and all(0 < int(end) - int(start) < 1000 for *_, start, end in ranges)


def test_a_wrong_password_or_too_few_rights(repo, queue):
    queue.server.ask("acl", "setuser", "reader", "on", ">canary", "~*", "+@read", "-zscan")
    assert "refused the login" in refusal(repo, "--from", queue.url.replace("//", "//reader:canary2@"))
    assert "may not read all of it" in refusal(repo, "--from", queue.url.replace("//", "//reader:canary@"))


def test_the_queues_of_another_app(repo, queue):
    queue.server.ask("rpush", "blog-database-queues:default", '{"job": "App\\\\Publish"}')
    together = asked(repo, "--from", queue.url)
    assert (together["status"], "add `?prefix=`" in together["notes"][0]) == (1, True)
    assert held(asked(repo, "--from", f"{queue.url}?prefix={PREFIX}")) == HELD
    assert held(asked(repo, *env_file(repo, variables(queue)))) == HELD
    assert "under another prefix" in refusal(repo, *env_file(repo, variables(queue, APP_NAME="Shoq")))


def test_a_database_with_no_sign_of_laravel_is_refused(repo, queue):
    assert "no key of Laravel's" in refusal(repo, "--from", f"{queue.url}/3")
    assert asked(repo, "--from", f"{queue.url}/3", "--allow-empty")["status"] == 0
    assert asked(repo, *env_file(repo, variables(queue, REDIS_DB=3)))["status"] == 0


def test_one_node_of_a_cluster_does_not_pass_for_all(repo, laravel):
    release(repo, laravel, REPORT)
    bus = ("--cluster-enabled", "yes", "--cluster-port", str(servers.free_port()))
    with or_skip(), servers.redis(*bus) as server:
        server.ask("cluster", "addslotsrange", "0", "16383")
        url = f"redis://{servers.HOST}:{server.port}"
        assert "node of a Redis Cluster" in refusal(repo, "--from", url, "--allow-empty")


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
    repo.commit({})
    assert verdicts() == [("queue-unserved", "unverified", "mail:eu", 1)]
    repo.write(horizon("['default', env('MAIL_QUEUE', 'mail')]"))
    assert verdicts(*env_file(repo, variables(queue, MAIL_QUEUE="mail:eu"))) == []
