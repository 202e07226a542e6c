"""The comment may leave findings out, since it can point to the log."""

from tests.support.php import job


def test_the_log_lists_every_finding(hub):
    jobs = {f"app/Jobs/Export{n}.php": job("public $id;", name=f"Export{n}") for n in range(100, 160)}
    hub.commit("main", jobs)
    hub.commit("feature", dict.fromkeys(jobs))

    outcome = hub.run(hub.pull_request())

    plain_log = "\n".join(line for line in outcome.log.splitlines() if not line.startswith("::"))
    assert [n for n in range(100, 160) if f"Export{n}" not in plain_log] == []


def test_the_plan_to_paste_names_the_jobs_queue(hub):
    hub.commit("main", {"app/Jobs/Export.php": job("public $queue = 'ledgers';", name="Export")})
    hub.commit("feature", {"app/Jobs/Export.php": None})

    assert hub.run(hub.pull_request()).status == 1

    assert "ledgers" in hub.api.comments[0]["body"].partition("Queue migration")[2]
