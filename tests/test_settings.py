import pytest

from queuesafe.errors import CannotCheck
from queuesafe.settings import Settings
from queuesafe.settings_file import parse_settings
from tests.support.paperwork import paperwork
from tests.support.php import BROKEN_JOB, COMPOSER, PLAIN_JOB, REPORT, job

EVERYTHING = r"""
rolling = true
base-branch = "develop"
exclude = ["./legacy/", 'app\Old\*.php']
queued = ['\App\Jobs\BaseJob']
changelogs = "docs/whats-new.md"
plans = "/ops/plans/"
disable = ["Default-Changed"]
retention = 30
released = ["v*", "origin/production"]
"""


@pytest.mark.parametrize(
    "text", [EVERYTHING, "\ufeff" + EVERYTHING.replace("\n", "\r\n"), EVERYTHING.replace("base-b", "Base_B")]
)
def test_every_setting_is_read_as_people_save_it(text):
    assert parse_settings(text.encode()) == Settings(
        rolling=True,
        base_branch="develop",
        exclude=("legacy", "app/Old/*.php"),
        queued=("App\\Jobs\\BaseJob",),
        changelogs=("docs/whats-new.md",),
        plans="ops/plans",
        retention=30,
        released=("v*", "production"),
        disable=("default-changed",),
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"roling = true", "unknown key `roling`; did you mean `rolling`?"),
        (b"[tool]", "unknown key `tool`; the choices are rolling, base-branch,"),
        (b'rolling = "false"', "`rolling`; it must be true or false"),
        (b'retention = "90"', "`retention`; it must be a whole number of days"),
        (b"retention = 0", "at least 1"),
        (b"retention = true", 'or "forever"'),
        (b"exhaustive = true", "unknown key `exhaustive`"),
        (b"exclude = [1]", "`exclude`; it must be a list of strings"),
        (b'exclude = [""]', "none of them empty"),
        (b'base-branch = "a\\u0000b"', "`base-branch`; it must be a string"),
        (b'plans = "../elsewhere"', "inside the repository"),
        (b'disable = ["default-change"]', "did you mean `default-changed`?"),
        (b'base-branch = "a"\nbase_branch = "b"', "twice"),
        (b"\nrolling = yes", "not valid TOML: Invalid value (at line 2, column 11)"),
        (b'queued = ["App\\Jobs\\Base"]', "'single quotes'"),
        ("rolling = true".encode("utf-16"), "save it as UTF-8"),
        pytest.param(b"exclude = " + b"[" * 50_000, "not valid TOML", id="deep"),
        pytest.param(b"#" * 200_000, "larger than the limit", id="huge"),
    ],
)
def test_bad_settings_get_one_sentence(content, message):
    with pytest.raises(CannotCheck) as error:
        parse_settings(content)
    assert message in str(error.value)


def pull_request(repo, base, head):
    repo.commit({"composer.json": COMPOSER, REPORT: PLAIN_JOB} | base)
    repo.commit(head)
    return repo.queuesafe("check", "--base", "HEAD~1", "--head", "HEAD")


@pytest.mark.parametrize("setting", ['disable = ["constructor-only-default"]', 'exclude = ["app"]'])
def test_a_change_is_judged_by_the_settings_of_its_base(repo, setting):
    assert pull_request(repo, {}, {REPORT: BROKEN_JOB, "queuesafe.toml": setting}).returncode == 1
    assert pull_request(repo, {}, {REPORT: BROKEN_JOB, "queuesafe.toml": None}).returncode == 0


def test_rolling_makes_a_new_job_need_paperwork(repo):
    new_job = {"app/Jobs/Invoice.php": job("public $id;", name="Invoice"), "queuesafe.toml": None}
    assert pull_request(repo, {"queuesafe.toml": "rolling = true"}, new_job).returncode == 1
    repo.write(paperwork("Invoice is new"))
    assert repo.queuesafe("check", "--base", "HEAD~1").returncode == 0


@pytest.mark.parametrize("base", [{}, {"queuesafe.toml": "roling = true"}])
def test_the_heads_settings_must_be_valid(repo, base):
    result = pull_request(repo, base, {"queuesafe.toml": "roling = true"})
    assert (result.returncode, result.stdout) == (2, "")
    assert "did you mean `rolling`?" in result.stderr


def test_a_repair_of_the_settings_can_merge(repo):
    result = pull_request(repo, {"queuesafe.toml": "roling = true"}, {"queuesafe.toml": "rolling = true"})
    assert result.returncode == 0
    assert (
        "The default settings apply, because at the base queuesafe.toml has an unknown key" in result.stdout
    )


@pytest.mark.parametrize("flags", [(), ("--staged",), ("--head", "HEAD")])
def test_linked_settings_are_refused_rather_than_skipped(repo, flags):
    (repo.path / "queuesafe.toml").symlink_to("real.toml")
    repo.commit({"real.toml": "rolling = true"})
    result = repo.queuesafe("check", *flags)
    assert result.returncode == 2
    assert "make it a regular file" in result.stderr
