"""What only `--via` does: reaching the app, and taking its word on connections, keys and its commit."""

import json
import sys
from base64 import b64encode

import pytest

from queuesafe.errors import CannotCheck
from queuesafe.payloads.live import deployed_app
from tests.support import servers
from tests.support.app import causes, classes, job, release, takes
from tests.support.laravel import PHP, or_skip
from tests.support.stores import asked, held, refusal, use_sqlite, via

REPORT = job(takes("private ?int $id"))
SECRET = job(takes("private ?int $id, public $note = 'canary'"), implements="ShouldQueue, ShouldBeEncrypted")
CIPHERS = {"aes-128-cbc": 16, "aes-256-cbc": 32, "aes-128-gcm": 16, "aes-256-gcm": 32}
# No SDK is installed, and the script never connects to these.
STOCK = {
    "sqs": {"driver": "sqs", "prefix": "https://sqs.invalid/your-account-id", "queue": "default"},
    "beanstalkd": {"driver": "beanstalkd", "host": servers.HOST, "queue": "default"},
    "redis": {"driver": "redis", "connection": "default", "queue": "default"},
    "failover": {"driver": "failover", "connections": ["database", "sqs"]},
}


@pytest.fixture
def flags(repo, laravel):
    release(repo, laravel, REPORT)
    laravel.run(repo.path, r"dispatch(new App\Report(null));")
    return via(laravel)


def on_boot(laravel, code):
    file = laravel.home / "bootstrap/app.php"
    file.write_text(
        file.read_text().replace("return $app;", f"$app->booted(function () {{ {code} }}); return $app;")
    )


def key(text, size=32):
    return "base64:" + b64encode((text * size).encode()).decode()


def test_through_ssh_with_a_banner_and_a_talkative_login(repo, laravel, flags, tmp_path):
    (tmp_path / "current").symlink_to(laravel.home)
    with or_skip(), servers.sshd(tmp_path) as path:
        (tmp_path / ".profile").write_text("printf 'You have mail. \\377{'")
        env = {"env": {"PATH": path}}
        report = asked(repo, "--via", f'ssh shop "cd current && {PHP}"', **env)
        assert (report["status"], report["environment"], held(report)) == (
            0,
            "production",
            {("default", "waiting"): 1},
        )
        assert "has no Laravel app" in refusal(repo, "--via", f"ssh shop {PHP}", **env)
        assert "reached no PHP" in refusal(repo, "--via", f'ssh -n shop "cd current && {PHP}"', **env)
        assert "Permission denied" in refusal(repo, "--via", f"ssh -l nobody shop {PHP}", **env)


def test_notices_and_an_apps_own_output_do_no_harm(repo, laravel, flags):
    on_boot(laravel, "echo 'debug'; trigger_error('old', E_USER_DEPRECATED); ob_start();")
    noisy = (
        flags[1]
        + " -d extension=missing -d display_errors=1 -d display_startup_errors=1 2>&1 | sed 's/$/\r/'"
    )
    assert asked(repo, "--via", noisy)["payloads"]["current"] == 1


@pytest.mark.parametrize(
    ("command", "sentence"),
    [
        ("true", "reached no PHP: the command ended with status 0"),
        ("cat", "reached no PHP"),
        ("no-such-program", "not found"),
        ("{} | head -n 2", "did not start"),
        ("{} | sed '$d'", "cut short"),
        ("{} | head -c 600", "cut short"),
        ("{} | grep -v '\"job\"'", "arrived damaged"),
    ],
)
def test_half_an_answer_is_no_answer(repo, flags, command, sentence):
    assert sentence in refusal(repo, "--via", command.format(flags[1]))


def test_a_command_that_hangs(monkeypatch):
    monkeypatch.setattr(deployed_app, "SILENCE_SECONDS", 0.2)
    with pytest.raises(CannotCheck, match="was silent"):
        deployed_app.DeployedApp("exec sleep 60")


@pytest.mark.parametrize("code", ["throw new Exception('canary');", "error_log('canary'); exit('canary');"])
def test_an_app_that_does_not_start_is_not_quoted(repo, laravel, flags, code):
    on_boot(laravel, code)
    assert "did not start" in refusal(repo, *flags)


def test_nothing_is_written_or_unserialized_and_no_secret_is_sent(repo, laravel, tmp_path):
    release(repo, laravel, SECRET)
    laravel.configure({"app.key": "canary".ljust(32, "k")})
    laravel.run(repo.path, r"dispatch(new App\Report(7)); Bus::batch([])->then(fn () => 1)->dispatch();")
    laravel.configure(
        {"database.redis.default": {"url": f"redis://:canary@{servers.HOST}:{servers.free_port()}"}}
    )
    laravel.configure({"queue.connections.redis": STOCK["redis"]})
    command = f"{via(laravel)[1]} -d disable_functions=unserialize | tee {tmp_path}/sent"

    def files():
        return {file: file.read_bytes() for file in laravel.home.rglob("*") if file.is_file()}

    before = files()
    assert asked(repo, "--via", command)["payloads"]["current"] == 1
    assert files() == before
    assert "canary" not in (tmp_path / "sent").read_text()


def test_it_needs_no_extra_even_for_encrypted_jobs(repo, laravel):
    release(repo, laravel, SECRET)
    laravel.run(repo.path, r"dispatch(new App\Report(7));")
    script = "import sys; sys.modules.update(dict.fromkeys(['sqlalchemy', 'redis', 'cryptography']))"
    command = (
        sys.executable,
        "-c",
        f"{script}; from queuesafe.commands.main import main; main()",
        "payloads",
    )
    assert "1 restored" in repo.run(*command, *via(laravel)).stdout
    assert "install the extra `live`" in repo.run(*command, "--from", use_sqlite(laravel).url).stderr


def test_the_hook_imports_none_of_it(repo, laravel):
    release(repo, laravel, REPORT)
    repo.stage(classes(REPORT.replace("int", "array")))
    imported = repo.queuesafe("check", "--staged", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "tree_sitter" in imported
    assert not [
        name for name in ("queuesafe.payloads", "redis", "sqlalchemy", "cryptography") if name in imported
    ]


@pytest.mark.parametrize("cipher", CIPHERS)
def test_encrypted_jobs_are_judged_with_the_key_or_an_earlier_one(repo, laravel, cipher, source):
    release(repo, laravel, SECRET)
    old, new = key("o", CIPHERS[cipher]), key("n", CIPHERS[cipher])
    for used, id_ in ((old, "7"), (new, "null")):
        laravel.configure({"app.key": used, "app.cipher": cipher})
        laravel.run(repo.path, rf"dispatch(new App\Report({id_}));")
    flags = source(use_sqlite(laravel))
    env = {"APP_KEY": new} if flags[0] == "--from" else {}
    report = asked(repo, *flags, env=env)
    assert (report["status"], report["payloads"]["encrypted"], report["payloads"]["current"]) == (2, 1, 1)
    assert "neither APP_KEY nor" in report["unchecked"][0]["reason"]
    if env:
        assert asked(repo, *flags, env=env | {"APP_PREVIOUS_KEYS": f"{key('x')},{old}"})["status"] == 0
        assert "is not a key" in refusal(repo, *flags, env={"APP_KEY": "base64:canary"})
    repo.write(classes(SECRET.replace("?int", "int")))
    report = asked(repo, *flags, env=env)
    assert (causes(report), report["findings"][0]["ids"]) == ([("type-changed", "Report", "id")], ["jobs:2"])


@pytest.fixture
def stock(laravel, flags):
    laravel.configure({f"queue.connections.{name}": config for name, config in STOCK.items()})
    laravel.configure({"database.redis.default": {"host": servers.HOST, "port": servers.free_port()}})
    return flags


@pytest.mark.parametrize(
    ("config", "unread"),
    [
        ({}, {}),
        ({"queue.connections.iron": {"driver": "iron"}}, {}),
        ({"queue.default": "sqs"}, {"sqs": "sqs"}),
        ({"queue.default": "redis"}, {"redis": "redis"}),
        ({"queue.default": "beanstalkd"}, {"beanstalkd": "beanstalkd"}),
        ({"queue.default": "failover"}, {"sqs": "sqs"}),
        ({"queue.connections.sqs.prefix": "https://sqs.invalid/123"}, {"sqs": "sqs"}),
        ({"queue.connections.long": STOCK["redis"]}, {"long": "redis"}),
        ({"horizon.defaults.one.connection": "redis"}, {"redis": "redis"}),
        ({"scout.queue.connection": "sqs"}, {"sqs": "sqs"}),
        ({"media-library.queue_connection_name": "redis"}, {"redis": "redis"}),
        ({"queue.failed.driver": "dynamodb"}, {"failed": "dynamodb"}),
        ({"queue.failed.driver": "null"}, {}),
        ({"queue.batching.driver": "dynamodb"}, {"batching": "dynamodb"}),
    ],
)
def test_a_connection_that_cannot_be_read_counts_if_it_is_in_use(repo, laravel, stock, config, unread):
    laravel.configure(config)
    report = asked(repo, *stock)
    assert (report["status"], report["unread_connections"]) == (2 if unread else 0, unread)


@pytest.mark.parametrize(
    ("files", "is_used"),
    [
        (
            classes(
                job("const ON = 'sqs'; function __construct() { $this->onConnection(self::ON); }", name="B")
            ),
            True,
        ),
        (classes("class Till { function go() { dispatch(new Report(1))->onConnection('sqs'); } }"), True),
        (classes("class Till { function go() { \\Queue::connection('sqs')->push(new Report(1)); } }"), True),
        (
            classes(
                "class Ledger implements ShouldQueue { public $connection = 'sqs'; function handle() {} }"
            ),
            True,
        ),
        ({"Procfile": "a: php artisan queue:work sqs\nb: php artisan queue:work database"}, True),
        (classes("class Till { /* ->onConnection('sqs') */ public $label = 'sqs'; }"), False),
    ],
)
def test_the_deployed_code_may_name_a_stock_connection(repo, stock, files, is_used):
    repo.commit(files)
    assert asked(repo, *stock)["unread_connections"] == ({"sqs": "sqs"} if is_used else {})


def test_the_text_says_why_it_cannot_tell(repo, laravel, stock):
    laravel.configure({"queue.default": "sqs"})
    printed = repo.queuesafe("payloads", *stock, "--wait", "1h").stdout
    assert "not checked  `sqs` (sqs) is in use, and its jobs cannot be listed.\n" in printed
    assert printed.endswith("Safe to deploy: cannot tell.\n")


def test_failed_jobs_in_a_file_or_under_row_ids(repo, laravel, flags):
    def forgetting():
        [finding] = asked(repo, *flags)["findings"]
        return finding["next"][-1]["command"]

    uuid = json.loads(laravel.rows("jobs")[0]["payload"])["uuid"]
    fail = "app('queue.failer')->log('database', 'default', DB::table('jobs')->value('payload'), new Error);"
    repo.write(classes(REPORT.replace("?int", "int")))
    for driver, id_ in (("database", 1), ("file", uuid)):
        laravel.configure(
            {"queue.failed.driver": driver, "queue.failed.path": str(laravel.home / "failed.json")}
        )
        laravel.configure({"cache.stores.file": {"driver": "array"}})
        laravel.run(repo.path, fail)
        assert forgetting() == f"php artisan queue:forget {id_}"


@pytest.mark.parametrize("kept_in", ["REVISION", "branch", "packed branch", "detached"])
def test_the_servers_commit_is_the_base(repo, laravel, kept_in):
    """Only that shows what a job means which was queued between the merge and the deploy."""
    release(repo, laravel, job("public int $size = 10;", "$this->size"))
    deployed = repo.git("rev-parse", "HEAD")
    laravel.run(repo.path, r"dispatch(new App\Report);")
    if kept_in == "REVISION":
        (laravel.home / "REVISION").write_text(deployed[:12] + "\r\n")
    else:
        repo.git("clone", "-q", "--bare", ".", laravel.home / ".git")
        name = "HEAD" if kept_in == "detached" else "refs/heads/main"
        if kept_in != "packed branch":
            (laravel.home / ".git" / name).write_text(deployed + "\n")
    repo.commit(classes(job("public int $size = 20;", "$this->size")))
    report = asked(repo, *via(laravel))
    assert (report["deployed"], causes(report)) == (deployed, [("default-changed", "Report", "size")])
    heading = f"Environment: production\nDeployed: {deployed[:7]}, according to the server\n"
    assert repo.queuesafe("payloads", *via(laravel)).stdout.startswith(heading)


def test_a_commit_that_this_clone_lacks(repo, laravel, flags):
    (laravel.home / "REVISION").write_text("ab" * 20)
    assert "the server runs commit abababa, which this clone lacks" in refusal(repo, *flags)
    assert "not what --base names" in asked(repo, *flags, "--base", "HEAD")["notes"][0]
