"""What `--env-file` takes from a .env, and from the app's config files."""

import json
import sys
from base64 import b64encode

import pytest

from queuesafe.payloads.live.env_file import read_env_file
from tests.support import servers
from tests.support.app import causes, classes, job, release, takes
from tests.support.stores import asked, env_file, held, refusal, use_sqlite

SECRET = job(takes("private ?int $id, public $note = 'canary'"), implements="ShouldQueue, ShouldBeEncrypted")
PLAIN = job(takes("public int $id"))
CIPHERS = {"aes-128-cbc": 16, "aes-256-cbc": 32, "aes-128-gcm": 16, "aes-256-gcm": 32}


def key(text, size=32):
    return "base64:" + b64encode((text * size).encode()).decode()


@pytest.mark.parametrize("cipher", CIPHERS)
def test_encrypted_jobs_are_judged_with_the_key_or_an_earlier_one(repo, laravel, cipher):
    release(repo, laravel, SECRET)
    old, new = key("o", CIPHERS[cipher]), key("n", CIPHERS[cipher])
    for used, id_ in ((old, "null"), (new, "7")):
        laravel.configure({"app.key": used, "app.cipher": cipher})
        laravel.run(repo.path, rf"dispatch(new App\Report({id_}));")
    env = use_sqlite(laravel).env | {"APP_KEY": new}
    report = asked(repo, *env_file(repo, env))
    assert (report["status"], report["payloads"]["encrypted"], report["payloads"]["current"]) == (2, 1, 1)
    assert "neither APP_KEY nor" in report["unchecked"][0]["reason"]

    flags = env_file(repo, env | {"APP_PREVIOUS_KEYS": f"{key('x')},{old}"})
    assert asked(repo, *flags)["status"] == 0
    repo.write(classes(SECRET.replace("?int", "int")))
    report = asked(repo, *flags)
    assert (causes(report), report["findings"][0]["ids"]) == ([("type-changed", "Report", "id")], ["jobs:1"])


def test_an_export_takes_the_key_from_the_environment_or_from_a_file_with_no_store(repo, laravel):
    release(repo, laravel, SECRET)
    repo.write({"jobs": laravel.dispatch(repo.path, r"dispatch(new App\Report(7));")[0]})
    assert asked(repo, "jobs", env={"APP_KEY": "k" * 32})["status"] == 0
    assert asked(repo, "jobs", *env_file(repo, {"APP_KEY": key("k")}))["status"] == 0
    assert "names no Redis and no database" in refusal(repo, "--env-file", ".env")
    assert "is not a key" in refusal(repo, "jobs", env={"APP_KEY": "base64:canary"})


def test_values_are_those_that_laravel_reads(repo, laravel):
    lines = ["# A note", "A=plain # and another", 'B="two words#"', "C='${A}'", 'D="${A}-x"', "E=null"]
    lines += ["export FF=", 'G="one\\"two"', "H=(empty)", "I=${NOWHERE}", "J=a=b=="]
    repo.write({"composer.json": "{}", ".env": "\r\n".join(lines)})
    printed = laravel.run(
        repo.path,
        r"""$names = array_keys(Dotenv\Dotenv::create(Illuminate\Support\Env::getRepository(), '.')->load());
        print_json(array_combine($names, array_map(fn ($name) => (string) env($name), $names)));""",
    )
    assert read_env_file(repo.path / ".env") == json.loads(printed)


@pytest.mark.parametrize(
    ("content", "sentence"),
    [
        ('A=1\n\nDB_PASSWORD="canary\n', "line 3 of .env"),
        ("DB_PASSWORD=canary".encode("utf-16"), "is not UTF-8"),
        ("DB_CONNECTION=mysql\nDB_PORT=canary", "a port in .env is not a number"),
        ("DB_CONNECTION=sqlsrv", "export its queue tables"),
    ],
)
def test_a_file_that_will_not_do(repo, laravel, content, sentence):
    release(repo, laravel, PLAIN)
    repo.write({".env": content})
    assert sentence in refusal(repo, "--env-file", ".env")


def test_the_deployed_config_files_say_where_the_variables_lead(repo, redis_queue):
    laravel = redis_queue.laravel
    redis = f"['host' => '{servers.HOST}', 'port' => env('JOBS_PORT'), 'database' => env('JOBS_DB', 2)]"
    config = {
        "config/database.php": f"""<?php return ['redis' => [
            'options' => ['prefix' => env('TEAM').':'], 'jobs' => {redis}]];""",
        "config/queue.php": """<?php return ['default' => env('QUEUE_CONNECTION', 'fast'),
            'connections' => ['fast' => ['driver' => 'redis', 'connection' => 'jobs']]];""",
    }
    repo.write(config)
    release(repo, laravel, PLAIN)
    laravel.configure({"database.redis.default.database": 2, "database.redis.options.prefix": "eu:"})
    laravel.run(repo.path, r"dispatch(new App\Report(7));")
    flags = env_file(repo, {"JOBS_PORT": redis_queue.server.port, "TEAM": "eu", "REDIS_CLIENT": "phpredis"})
    repo.write({"config/database.php": config["config/database.php"].replace("2)", "3)")})
    assert held(asked(repo, *flags)) == {("default", "waiting"): 1}


def test_a_redis_that_no_queue_uses_need_not_answer(repo, laravel):
    release(repo, laravel, PLAIN)
    env = use_sqlite(laravel).env | {"REDIS_HOST": servers.HOST, "REDIS_PORT": servers.free_port()}
    report = asked(repo, *env_file(repo, env))
    assert (report["status"], len(report["stores"]), "nothing answers" in report["notes"][0]) == (0, 1, True)
    release(repo, laravel, job("function __construct() { $this->onConnection('redis'); }"))
    assert "nothing answers" in refusal(repo, "--env-file", ".env")


def test_a_queue_that_cannot_be_listed_is_never_safe(repo, laravel):
    release(repo, laravel, PLAIN)
    report = asked(repo, *env_file(repo, use_sqlite(laravel).env | {"QUEUE_CONNECTION": "sqs"}))
    assert (report["status"], report["passed"], report["unread_connections"]) == (2, False, {"sqs": "sqs"})


def test_without_the_extra_it_says_what_to_install(repo, laravel):
    release(repo, laravel, PLAIN)
    script = "import sys; sys.modules['sqlalchemy'] = None; from queuesafe.commands.main import main; main()"
    result = repo.run(sys.executable, "-c", script, "payloads", "--from", "sqlite:///jobs.sqlite")
    assert (result.returncode, "install the extra `live`" in result.stderr) == (2, True)


def test_the_hook_imports_none_of_it(repo, laravel):
    release(repo, laravel, PLAIN)
    repo.stage(classes(PLAIN.replace("int", "array")))
    imported = repo.queuesafe("check", "--staged", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "tree_sitter" in imported
    assert not [
        n for n in ("queuesafe.payloads", "redis", "sqlalchemy", "dotenv", "cryptography") if n in imported
    ]
