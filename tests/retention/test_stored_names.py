"""Taking away what stood in for an old command, view or morph alias."""

import pytest

from tests.retention.conftest import day
from tests.retention.projects import caller, job, settings


def command(name, aliases=""):
    members = f"protected $signature = '{name}'; protected $aliases = [{aliases}];"
    declared = f"--- Console/Tidy\nclass Tidy extends \\Illuminate\\Console\\Command {{ {members} }}\n"
    return declared + caller(f"\\Artisan::queue('{name}');")


def mail(*views):
    constructor = f"public function __construct() {{ $this->view('{views[0]}'); }}"
    declared = (
        f"--- Mail/Welcome\nclass Welcome extends Mailable implements ShouldQueue {{ {constructor} }}\n"
    )
    files = "".join(f"--- resources/views/{view}.blade.php\nHello\n" for view in views)
    return declared + files + caller("Mail::to($name)->send(new Welcome);")


def morph_map(*aliases):
    entries = ", ".join(f"'{alias}' => User::class" for alias in aliases)
    boot = f"public function boot() {{ ModelIdentifier::useMorphMap(); Relation::morphMap([{entries}]); }}"
    provider = f"--- Providers/App\nclass App extends ServiceProvider {{ {boot} }}\n"
    model = "--- Models/User\nclass User extends Model {}\n"
    return provider + model + job("public function __construct(public User $id) {}") + caller()


# The old name, the release that has both, and the one that has only the new.
STEPS = {
    "command-changed": (command("tidy"), command("clean", "'tidy'"), command("clean")),
    "view-removed": (mail("hello"), mail("welcome", "hello"), mail("welcome")),
    "morph-alias-removed": (morph_map("user"), morph_map("member", "user"), morph_map("member")),
}


@pytest.mark.parametrize("rule", STEPS)
def test_an_old_name_is_needed_until_its_payloads_have_expired(past, rule):
    old, both, new = STEPS[rule]
    past.commit(200, old)
    past.commit(10, both)

    report = past.check(new)

    assert report.summary == [f"breaking {rule}"]
    assert f"free from {day(-80)}" in report.messages


@pytest.mark.parametrize("rule", STEPS)
def test_an_old_name_is_free_after_that(past, rule):
    old, both, new = STEPS[rule]
    past.commit(200, old)
    past.commit(100, both)

    assert past.check(new).summary == []


@pytest.mark.parametrize(("released", "summary"), [("tidy", ["breaking command-changed"]), ("sweep", [])])
def test_only_a_release_has_queued_a_name(past, released, summary):
    tags = settings('released = ["v*"]')
    past.commit(200, command(released) + tags)
    past.git(200, "tag", "v1")
    past.commit(5, command("tidy") + tags)

    assert past.check(command("clean") + tags).summary == summary


@pytest.mark.parametrize(
    ("delay", "summary"),
    [
        ("now()->addYear()", ["breaking view-removed"]),
        ("$name", ["breaking view-removed"]),
        ("min($name, 60)", []),
    ],
)
def test_an_old_name_outlasts_the_window_only_behind_a_long_delay(past, delay, summary):
    old, both, new = STEPS["view-removed"]
    past.commit(400, old)
    past.commit(300, old.replace("send(", f"later({delay}, "))
    past.commit(250, old)
    past.commit(200, both)

    assert past.check(new).summary == summary


@pytest.mark.parametrize(("delay", "summary"), [("now()->addYear()", ["breaking view-removed"]), ("60", [])])
def test_a_long_delay_is_found_behind_many_releases_that_differ(past, delay, summary):
    old, both, new = STEPS["view-removed"]
    past.commit(400, old.replace("send(", f"later({delay}, "))
    for number in range(8):
        past.commit(300 - number, old.replace("$this->view(", f"$this->subject('{number}')->view("))
    past.commit(200, both)

    assert past.check(new).summary == summary


def test_a_view_is_kept_while_one_that_mails_used_to_name_includes_it(past):
    hello = "--- resources/views/hello.blade.php\n@include('frame')\n"
    frame = "--- resources/views/frame.blade.php\n@include('footer')\n"
    footer = "--- resources/views/footer.blade.php\nBye\n"
    past.commit(400, mail("hello", "welcome") + hello + frame + footer)
    past.commit(10, mail("welcome") + hello + frame + footer)
    assert past.check(mail("welcome") + hello + frame).summary == ["breaking view-removed"]


def test_a_database_connection_is_one_finding_whichever_model_a_release_stored(past):
    def app(model, connections="'central' => []"):
        declared = (
            f"--- {name}\nclass {name} extends Model {{ protected $connection = 'central'; }}\n"
            for name in ("Team", "User")
        )
        config = f"--- config/database.php\n<?php return ['connections' => [{connections}]];\n"
        return (
            "".join(declared)
            + config
            + job(f"public function __construct(public {model} $id) {{}}")
            + caller()
        )

    past.commit(200, app("Team"))
    past.commit(10, app("User"))

    report = past.check(app("User", ""))

    assert (report.summary, "free from" in report.messages) == (["breaking model-connection-removed"], False)
