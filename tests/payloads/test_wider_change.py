"""What breaks a real payload from outside it: an upgrade, a closure's callee, a model's key, a store."""

import json

import pytest

from tests.support.app import causes, classes, job, judged, release, takes
from tests.support.redis_queue import redis_queue  # noqa: F401
from tests.support.stores import asked, use_sqlite, via

PLAIN = job(takes("public int $id"))
TILL = """class Till { static function go() {
    dispatch(
        fn () => Receipt::send(1)
    );
} }"""


def laravel_version(version):
    return {
        "composer.json": json.dumps(
            {"require": {"laravel/framework": version}, "autoload": {"psr-4": {"App\\": "app/"}}}
        )
    }


def test_an_upgrade_breaks_only_the_payloads_that_hold_what_it_changes(repo, laravel):
    repo.commit(classes(PLAIN) | laravel_version("^10.0"))
    throttled = r"(new App\Report(2))->through([new Illuminate\Queue\Middleware\ThrottlesExceptions(3, 5)])"
    payloads = laravel.dispatch(repo.path, rf"dispatch(new App\Report(1)); dispatch({throttled});")
    repo.write(laravel_version("^11.0"))
    [finding] = judged(repo, payloads, "--base", "HEAD")["findings"]
    assert (finding["rule"], finding["ids"]) == ("upgrade-breaks", [json.loads(payloads[1])["uuid"]])


@pytest.mark.parametrize(("prefix", "rules"), [("shop_database_", ["upgrade-breaks"]), ("shop:", [])])
def test_laravel_13_strands_jobs_under_the_default_redis_prefix(repo, redis_queue, prefix, rules):  # noqa: F811
    worker = {"Procfile": "worker: php artisan queue:work redis", "artisan": ""}
    repo.commit(classes(PLAIN) | worker | laravel_version("^12.0"))
    redis_queue.laravel.configure({"database.redis.options.prefix": prefix})
    redis_queue.laravel.run(repo.path, r"dispatch(new App\Report(1));")
    repo.write(laravel_version("^13.0"))
    assert [found["rule"] for found in asked(repo, *via(redis_queue.laravel))["findings"]] == rules


def test_a_closure_whose_callee_takes_other_arguments(repo, laravel):
    release(repo, laravel, PLAIN, TILL, "class Receipt { static function send(int $id) {} }")
    payloads = laravel.dispatch(repo.path, r"App\Till::go(); dispatch(new App\Report(1));")
    callee = "class Receipt { static function send(int $id, string $to) {} }"
    repo.write(classes(callee, TILL.replace("send(1)", "send(1, 'a')")))
    report = judged(repo, payloads)
    assert (causes(report), report["payloads"]["current"]) == ([("closure-broken", "Receipt", "send")], 1)
    assert "Too few arguments" in laravel.work(repo.path)[0].error


def test_a_model_that_gets_another_key(repo, laravel):
    release(repo, laravel, job(takes("public ?User $user"), "$this->user"), "class User extends Model {}")
    code = (
        r"foreach ([(new App\User)->forceFill(['id' => 1]), null] as $user) dispatch(new App\Report($user));"
    )
    payloads = laravel.dispatch(repo.path, code)
    repo.write(classes("class User extends Model { protected $primaryKey = 'code'; }"))
    report = judged(repo, payloads)
    assert (causes(report), report["payloads"]["current"]) == (
        [("model-key-changed", "User", "primaryKey")],
        1,
    )


def test_a_connection_that_moves_to_another_table(repo, laravel):
    config = "<?php return ['connections' => ['database' => ['driver' => 'database', 'table' => '%s']]];"
    repo.write({"config/queue.php": config % "jobs"})
    release(repo, laravel, PLAIN)
    laravel.run(repo.path, r"dispatch(new App\Report(1));")
    repo.write({"config/queue.php": config % "queued_jobs"})
    [finding] = asked(repo, *via(laravel))["findings"]
    assert (finding["rule"], finding["severity"], finding["count"]) == ("queue-abandoned", "breaking", 1)


@pytest.mark.parametrize(
    ("callback", "cause"), [("new Done", "__invoke"), ("[Done::class, 'close']", "close")]
)
@pytest.mark.parametrize("sent", ["batch([new Report(1)])->then(%s)", "chain([new Report(1)])->catch(%s)"])
def test_a_callback_that_is_no_closure(repo, laravel, sent, callback, cause):
    report = job(takes("public int $id"), traits="Batchable, Queueable")
    release(repo, laravel, report, "class Done { function __invoke() {} static function close() {} }")
    laravel.run(repo.path, rf"namespace App; \Bus::{sent % callback}->dispatch();")
    assert asked(repo, *via(laravel))["passed"]
    repo.write(classes("class Done {}"))
    assert causes(asked(repo, *via(laravel))) == [("method-removed", "Done", cause)]


@pytest.mark.parametrize(("queue", "is_stranded"), [("exports", True), ("default", False)])
@pytest.mark.parametrize(
    "code",
    [
        r"Bus::chain([new App\Report(1), (new App\Report(2))->onQueue('%s')])->dispatch();",
        r"Bus::chain([(new App\Report(1))->onQueue('default'), new App\Report(2)])"
        "->onQueue('%s')->dispatch();",
        r"dispatch(new App\Report(1))->onQueue('%s'); $job = DB::table('jobs')->first();"
        "app('queue.failer')->log('database', $job->queue, $job->payload, new Error);"
        "DB::table('jobs')->delete();",
    ],
    ids=["later in a chain", "on the chain's queue", "after a retry"],
)
def test_a_job_that_will_go_to_a_queue_which_loses_its_worker(repo, laravel, code, queue, is_stranded):
    worker = "worker: php artisan queue:work --queue=default"
    repo.write({"Procfile": f"{worker},exports", "artisan": ""})
    release(
        repo, laravel, PLAIN, "class Till { function go() { dispatch(new Report(1))->onQueue('exports'); } }"
    )
    laravel.run(repo.path, code % queue)
    repo.write({"Procfile": worker})
    assert causes(asked(repo, *via(laravel))) == [("queue-abandoned", "Report", "exports")] * is_stranded


def test_a_table_of_jobs_may_have_any_name(repo, laravel):
    release(repo, laravel, PLAIN)
    laravel.run(repo.path, r"dispatch(new App\Report(1)); Schema::rename('jobs', 'background_tasks');")
    assert asked(repo, "--from", use_sqlite(laravel).url)["payloads"]["total"] == 1
