"""`--via` and `--from` on real databases that real Laravel has filled."""

import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from queuesafe.errors import CannotCheck
from queuesafe.payloads.live import sql_store
from queuesafe.payloads.live.address import parse
from queuesafe.payloads.live.stores import stored_records
from tests.support import servers, stores
from tests.support.app import causes, classes, job, release, takes
from tests.support.stores import asked, held, refusal, via

TRAITS = "Batchable, InteractsWithQueue, Queueable, SerializesModels"
REPORT = job(takes("private ?int $id, public string $note = 'cänary canary'"), "$this->id", traits=TRAITS)
TILL = """class Till { static function go() {
    \\Bus::batch([new Report(5)])->onQueue('batched')->then(
        fn () => Receipt::send()
    )->dispatch();
} }"""
RECEIPT = "class Receipt { static function send() {} }"
FILL = r"""
foreach ([1, null, null] as $id) dispatch(new App\Report($id));
dispatch(new App\Report(null))->onQueue('mail')->delay(3600);
$job = Queue::pop();
$job = Queue::pop();
$job->delete();
app('queue.failer')->log('database', 'default', $job->getRawBody(), new Exception('canary'));
App\Till::go();"""
HELD = {("default", state): 1 for state in ("waiting", "reserved", "failed")}
HELD |= {("mail", "delayed"): 1, ("batched", "waiting"): 1, (None, "batch"): 1}


def test_every_table_is_read(repo, database, source):
    release(repo, database.laravel, REPORT, TILL, RECEIPT)
    database.laravel.run(repo.path, FILL)
    flags = source(database)
    report = asked(repo, *flags)
    assert (report["status"], held(report)) == (0, HELD)

    repo.write(classes(REPORT.replace("?int", "int")) | {"app/Receipt.php": None})
    report = asked(repo, *flags)
    uuid = database.laravel.run(repo.path, "echo DB::table('failed_jobs')->value('uuid');")
    assert causes(report) == [("class-removed", "Receipt", None), ("type-changed", "Report", "id")]
    assert report["findings"][0]["ids"] == ["jobs:3", "jobs:4", uuid]
    assert report["findings"][1]["ids"][0].startswith("job_batches:")


def test_a_finished_batch_has_no_callbacks_left_to_run(repo, database, source):
    release(repo, database.laravel, REPORT, TILL, RECEIPT)
    database.laravel.run(repo.path, r"App\Till::go();")
    assert len(database.laravel.queue_work(repo.path, "--queue=batched")) == 1
    repo.write({"app/Receipt.php": None})
    report = asked(repo, *source(database))
    assert (report["status"], report["payloads"]["total"]) == (0, 0)


def test_tables_are_known_by_their_columns(repo, database):
    release(repo, database.laravel, REPORT)
    database.laravel.run(
        repo.path,
        r"""dispatch(new App\Report(1)); Schema::rename('jobs', 'shop_queue');
        Schema::create('jobs', fn ($table) => $table->string('salary'));""",
    )
    if database.url.startswith("postgresql"):
        database.server.ask("-d", database.name, "-c", f"grant select on jobs to {database.name}")
    assert held(asked(repo, "--from", database.url)) == {("default", "waiting"): 1}
    assert asked(repo, *via(database.laravel))["unread_connections"] == {"database": "database"}
    database.laravel.configure({"queue.default": "sync"})
    assert asked(repo, *via(database.laravel))["status"] == 0
    database.laravel.configure({"queue.connections.database.table": "shop_queue"})
    assert held(asked(repo, *via(database.laravel))) == {("default", "waiting"): 1}


def test_an_app_need_not_have_a_table_for_batches_or_failed_jobs(repo, database, source):
    release(repo, database.laravel, REPORT)
    database.laravel.run(repo.path, "Schema::drop('failed_jobs'); Schema::drop('job_batches');")
    assert asked(repo, *source(database))["status"] == 0


def test_pages_shrink_for_large_jobs(repo, database, source):
    release(repo, database.laravel, REPORT)
    sizes = "[...array_fill(0, 150, 9), ...array_fill(0, 7, 1 << 20), 9]"
    database.laravel.run(
        repo.path, rf"foreach ({sizes} as $n) dispatch(new App\Report(1, str_repeat('x', $n)));"
    )
    assert asked(repo, *source(database))["payloads"]["current"] == 158


def test_a_database_without_laravels_tables_is_refused(repo, database):
    release(repo, database.laravel, REPORT)
    database.laravel.run(
        repo.path, "foreach (['jobs', 'failed_jobs', 'job_batches'] as $t) Schema::drop($t);"
    )
    assert "has none of Laravel's tables" in refusal(repo, "--from", database.url)


@pytest.mark.parametrize("server", ["postgresql", "mariadb"])
def test_a_refused_login_is_named_without_the_password(repo, laravel, server, request):
    database = getattr(stores, f"use_{server}")(laravel, request.getfixturevalue(server))
    release(repo, laravel, REPORT)
    assert "it refused the login" in refusal(repo, "--from", database.url.replace("s3cret", "other"))
    login = {"username": database.name, "password": "other canary"}
    laravel.configure({f"database.connections.shop.{key}": value for key, value in login.items()})
    report = asked(repo, *via(laravel))
    assert (report["status"], "`database` was not read: it refused the login." in report["notes"]) == (
        2,
        True,
    )


def test_a_table_that_the_account_may_not_read_is_not_passed_over(repo, laravel, postgresql):
    database = stores.use_postgresql(laravel, postgresql)
    release(repo, laravel, REPORT)
    postgresql.ask("-d", database.name, "-c", f"revoke select on failed_jobs from {database.name}")
    assert "may not read all of it" in refusal(repo, "--from", database.url)


def test_a_table_that_mariadb_hides_from_the_account(repo, laravel, mariadb):
    database = stores.use_mariadb(laravel, mariadb)
    release(repo, laravel, REPORT)
    name, account = database.name, f"{database.name}@'{servers.HOST}'"
    mariadb.ask("-e", f"revoke select on {name}.* from {account}; grant select on {name}.jobs to {account}")
    assert "may not read `failed_jobs`" in refusal(repo, "--from", database.url)


def test_row_level_security(repo, laravel, postgresql):
    database = stores.use_postgresql(laravel, postgresql)
    release(repo, laravel, REPORT)
    postgresql.ask("-d", database.name, "-c", "alter table jobs enable row level security")
    assert "row-level security hides rows" in refusal(repo, "--from", database.url)


def test_a_locked_table_is_not_waited_for(database, monkeypatch):
    monkeypatch.setattr(sql_store, "TIMEOUT_SECONDS", 1)
    if database.server is None:
        client, lock = (
            [servers.program("sqlite3"), database.laravel.home / "database.sqlite"],
            "begin exclusive",
        )
    elif database.url.startswith("mysql"):
        client, lock = [*database.server.client, "-nN", database.name], "lock tables jobs write"
    else:
        client, lock = [*database.server.client, "-qAt", database.name], "begin; lock table jobs"
    with subprocess.Popen(client, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        print(f"{lock}; select 1;", file=holder.stdin, flush=True)
        assert holder.stdout.readline() == "1\n"
        with pytest.raises(CannotCheck, match=r"stayed locked|did not answer in time"):
            list(stored_records([parse(database.url)], [], False))


@pytest.fixture
def idle_wal(repo, laravel):
    release(repo, laravel, REPORT)
    laravel.run(repo.path, r"dispatch(new App\Report(1));")
    with closing(sqlite3.connect(laravel.home / "database.sqlite")) as database:
        database.execute("pragma journal_mode = wal")
    return stores.use_sqlite(laravel)


def test_an_idle_database_in_wal_mode_is_left_as_it_was(repo, idle_wal, source):
    def files():
        return {file.name: file.read_bytes() for file in idle_wal.laravel.home.glob("database*")}

    before = files()
    assert asked(repo, *source(idle_wal))["payloads"]["total"] == 1
    assert files() == before


def test_another_users_database_in_wal_mode_is_refused(idle_wal, monkeypatch):
    other = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: other)
    with pytest.raises(CannotCheck, match="run this as the file's owner"):
        list(stored_records([parse(idle_wal.url)], [], False))
    assert [file.name for file in idle_wal.laravel.home.glob("database*")] == ["database.sqlite"]


@pytest.mark.parametrize("scheme", ["redis", "rediss", "postgresql", "mysql"])
def test_a_store_that_cannot_be_reached(repo, laravel, scheme):
    release(repo, laravel, REPORT)
    place = f"{servers.HOST}:{servers.free_port()}/0"
    sentence = refusal(repo, "--from", f"{scheme}://app:canary@{place}?password=canary")
    assert sentence == f"queuesafe: cannot read {scheme}://{place}: nothing answers there.\n"


def test_a_missing_sqlite_file_is_not_created(repo, laravel):
    release(repo, laravel, REPORT)
    assert "there is no such file" in refusal(repo, "--from", "sqlite:///jobs.sqlite")
    assert "not an SQLite database" in refusal(repo, "--from", "sqlite:///app/Report.php")
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "flags",
    [
        ["--from", "redis://:12/canary@127.0.0.1:1"],
        ["--from", "mysql://app:canary#1@127.0.0.1:1/shop"],
        ["--from", "redis://127.0.0.1:canary"],
        ["--from", "sqs://app:canary@127.0.0.1:1"],
        ["--from", "app:canary@127.0.0.1:1"],
        ["redis://:canary@127.0.0.1:1"],
        ["--from", "redis://canary:pw:127.0.0.1:1"],
        ["--from", "mysql://127.0.0.1:1/shop;password=canary"],
        ["--from", "postgresql://127.0.0.1:1/shop&password=canary"],
        ["--from", "redis://127.0.0.1,password=canary"],
        ["--from", "redis://127.0.0.1:1/canary"],
        ["--from", "sqlite://app:canary@127.0.0.1/shop"],
        ["--from", "redis://app:canary%40127.0.0.1:1"],
    ],
)
def test_a_mistyped_url_is_not_repeated(repo, flags):
    assert "URL" in refusal(repo, *flags)
