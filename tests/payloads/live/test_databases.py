"""`--from` and `--env-file` on real databases that real Laravel has filled."""

import pytest

from queuesafe.payloads.live import sql_store
from queuesafe.payloads.live.address import store_at
from queuesafe.payloads.live.stores import stored_records
from tests.support import servers, stores
from tests.support.app import causes, classes, job, release, takes
from tests.support.stores import asked, env_file, held, refusal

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


@pytest.mark.parametrize("named_by", ["url", "env"])
def test_every_table_is_read_with_an_account_that_may_only_read(repo, database, named_by):
    release(repo, database.laravel, REPORT, TILL, RECEIPT)
    database.laravel.run(repo.path, FILL)
    flags = ("--from", database.url) if named_by == "url" else env_file(repo, database.env)
    report = asked(repo, *flags)
    assert (report["status"], held(report)) == (0, HELD)

    repo.write(classes(REPORT.replace("?int", "int")) | {"app/Receipt.php": None})
    report = asked(repo, *flags)
    assert causes(report) == [("class-removed", "Receipt", None), ("type-changed", "Report", "id")]
    assert report["findings"][0]["ids"] == ["jobs:3", "jobs:4", "failed_jobs:1"]
    assert report["findings"][1]["ids"][0].startswith("job_batches:")


def test_a_finished_batch_has_no_callbacks_left_to_run(repo, database):
    release(repo, database.laravel, REPORT, TILL, RECEIPT)
    database.laravel.run(repo.path, r"App\Till::go();")
    assert len(database.laravel.queue_work(repo.path, "--queue=batched")) == 1
    repo.write({"app/Receipt.php": None})
    report = asked(repo, "--from", database.url)
    assert (report["status"], report["payloads"]["total"]) == (0, 0)


def test_no_job_is_missed_while_a_worker_releases_them(repo, database, monkeypatch):
    monkeypatch.setattr(sql_store, "_PAGE", 3)
    release(repo, database.laravel, REPORT)
    database.laravel.run(repo.path, r"foreach (range(1, 10) as $id) dispatch(new App\Report($id));")
    seen = set()
    for number, record in enumerate(stored_records([store_at(database.url)], [], False)):
        seen.add(record.content["uuid"])
        if number in (1, 4):
            database.laravel.run(repo.path, "foreach (range(1, 7) as $_) Queue::pop()->release();")
    assert len(seen) == 10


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
    assert "has no queue table `jobs`" in refusal(repo, *env_file(repo, database.env))
    assert (
        asked(repo, *env_file(repo, database.env | {"DB_QUEUE_TABLE": "shop_queue"}))["payloads"]["total"]
        == 1
    )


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


def test_a_table_that_the_account_may_not_read_is_not_passed_over(repo, laravel, postgresql):
    database = stores.use_postgresql(laravel, postgresql)
    release(repo, laravel, REPORT)
    postgresql.ask("-d", database.name, "-c", f"revoke select on failed_jobs from {database.name}")
    assert "may not read all of it" in refusal(repo, "--from", database.url)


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
        ["--env-file", "redis://:canary@127.0.0.1:1"],
    ],
)
def test_a_mistyped_url_is_not_repeated(repo, flags):
    assert "URL" in refusal(repo, *flags)
