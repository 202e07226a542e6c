"""Input that is broken, enormous or oddly kept gets the right verdict or one sentence."""

import json
import os
import random
import resource
import subprocess

import pytest

from queuesafe import limits
from tests.support.cases import sides
from tests.support.php import BROKEN_JOB, COMPOSER, PLAIN_JOB, REPORT, job
from tests.support.repo import QUEUESAFE, Repo

MISSING_FORMAT = [("breaking", "constructor-only-default")]


def check(repo, *flags):
    """Under a 2 GB memory cap."""
    cap = (2 << 30, 2 << 30)
    return subprocess.run(
        [QUEUESAFE, "check", *flags, "--format", "json"],
        cwd=repo.path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, cap),
    )


def verdict(repo, before, after, flags=("--staged",)):
    repo.commit({"composer.json": COMPOSER} | before)
    repo.stage(after)
    result = check(repo, *flags)
    assert result.returncode in (0, 1), result.stderr
    found = json.loads(result.stdout)["findings"]
    return [(f["severity"], f["rule"]) for f in found if f["severity"] != "rollout"]


def refusal(result):
    assert (result.returncode, result.stdout) == (2, "")
    [sentence] = result.stderr.splitlines()
    assert "internal error" not in sentence
    return sentence


def with_default(value, more=""):
    return {REPORT: job(f"{more} public $format = {value};", reads="$this->format")}


def nested(depth, core):
    return "[" * depth + core + "]" * depth


@pytest.mark.parametrize(("core", "expected"), [("1", []), ("2", [("unverified", "default-changed")])])
def test_a_default_nested_20000_deep(repo, core, expected):
    after = with_default(nested(20_000, core), more="public $added = 0;")
    assert verdict(repo, with_default(nested(20_000, "1")), after) == expected


@pytest.mark.parametrize("doubling", ["self::C{0} . self::C{0}", "[self::C{0}, self::C{0}]"])
@pytest.mark.parametrize(("seed", "expected"), [("'a'", []), ("'b'", [("unverified", "default-changed")])])
def test_constants_that_double_60_times(repo, doubling, seed, expected):
    def doubled(first, more=""):
        constants = "".join(f"const C{n + 1} = {doubling.format(n)};\n" for n in range(60))
        return with_default("self::C60", more=f"const C0 = {first};\n{constants}{more}")

    assert verdict(repo, doubled("'a'"), doubled(seed, "public $added = 0;")) == expected


def test_a_change_at_the_end_of_a_chain_of_constants_past_the_depth_limit(repo):
    def chained(first):
        links = range(limits.VALUE_DEPTH * 2)
        constants = "".join(f"const C{n + 1} = self::C{n};\n" for n in links)
        return with_default(f"self::C{len(links)}", more=f"const C0 = {first};\n{constants}")

    repo.commit(chained(1))
    repo.stage(chained(2))
    assert "constants" in refusal(check(repo, "--staged"))


@pytest.mark.parametrize("value", ["9 ** 9 ** 9", "1 << 99999999999", "1 / 0", "1" * 5000, "1e999 % 2"])
def test_arithmetic_that_has_no_result(repo, value):
    [(_, rule)] = verdict(repo, with_default("1"), with_default(value))
    assert rule == "default-changed"


def test_an_expression_nested_past_the_limit_is_refused(repo):
    deep = BROKEN_JOB.replace("$this->format)", "f(" * 5000 + "$this->format" + ")" * 5001)
    repo.commit({REPORT: PLAIN_JOB})
    repo.stage({REPORT: deep})
    assert "past the limit" in refusal(check(repo, "--staged"))


def test_a_huge_file_that_nothing_queues_is_no_obstacle(repo):
    table = "<?php\nclass Table\n{\n    const ROWS = [" + "'row', " * 5_000_000 + "];\n}\n"
    after = {"app/Table.php": table.replace("'row'", "'line'", 1), REPORT: BROKEN_JOB}
    assert verdict(repo, {"app/Table.php": table, REPORT: PLAIN_JOB}, after) == MISSING_FORMAT


@pytest.mark.parametrize("was_huge", [False, True])
def test_a_job_past_the_size_limit_is_unverified(repo, was_huge):
    padding = "// padding\n" * (limits.FILE_BYTES // 10)
    before = {REPORT: PLAIN_JOB + padding * was_huge}
    assert verdict(repo, before, {REPORT: BROKEN_JOB + padding}) == [("unverified", "class-unreadable")]


def test_a_job_that_shrinks_from_past_the_size_limit_is_unverified(repo):
    before = {REPORT: PLAIN_JOB + "// padding\n" * (limits.FILE_BYTES // 10)}
    assert verdict(repo, before, {REPORT: BROKEN_JOB}) == [("unverified", "class-unreadable")]


@pytest.mark.parametrize("length", range(0, len(BROKEN_JOB) - 2, 23))
def test_a_job_cut_short_anywhere_never_passes(repo, length):
    assert verdict(repo, {REPORT: PLAIN_JOB}, {REPORT: BROKEN_JOB[:length]})


def test_a_large_file_of_noise_is_no_obstacle(repo):
    noise = bytes(random.Random(0).choices(b"abc (){}[];$->='\n,:", k=1_900_000))
    after = {"app/Noise.php": b"<?php " + noise, REPORT: BROKEN_JOB}
    assert verdict(repo, {REPORT: PLAIN_JOB}, after) == MISSING_FORMAT


@pytest.mark.parametrize("statement", ["record(1);", "(void) record(1);", "$a = ;"])
def test_a_large_job_is_read_whole(repo, statement):
    more = f"function more() {{ {statement} {'record(1);' * 20_000} }}\n    use Queueable;"
    after = {REPORT: BROKEN_JOB.replace("use Queueable;", more)}
    assert verdict(repo, {REPORT: PLAIN_JOB}, after) == MISSING_FORMAT


def test_bytes_that_are_no_php_beside_a_finding(repo):
    after = {"app/Blob.php": b"<?php class \0" + bytes(range(256)) * 200, REPORT: BROKEN_JOB}
    assert verdict(repo, {REPORT: PLAIN_JOB}, after) == MISSING_FORMAT


SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "Latin-1": lambda text: text.encode("latin-1"),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_php_as_people_save_it(repo, save):
    def saved(value):
        return {REPORT: save(job(f"// größe\n    public $größe = '{value}';", reads="$this->größe"))}

    assert verdict(repo, saved("schön"), saved("schün")) == [("breaking", "default-changed")]


def test_new_line_ends_are_no_edit(repo):
    [text] = with_default("'two\nlines'").values()
    assert verdict(repo, {REPORT: text}, {REPORT: SAVED["CRLF"](text)}) == []


@pytest.mark.parametrize("flags", [("--staged",), ()], ids=["index", "work tree"])
@pytest.mark.parametrize("folder", ["with space", "qu\"ote's", "new\nline", "über", "-dash", ":(glob)*"])
def test_odd_paths(repo, folder, flags):
    path = f"{folder}/Report.php"
    repo.commit({path: PLAIN_JOB})
    repo.stage({path: BROKEN_JOB})
    [finding] = [f for f in repo.findings(*flags) if f["severity"] == "breaking"]
    assert finding["path"] == path


@pytest.mark.parametrize("flags", [("--staged",), ()], ids=["index", "work tree"])
def test_symlinks_and_submodules_are_not_followed(repo, tmp_path, flags):
    (tmp_path / "Outside.php").write_text(job("", name="Outside"))
    repo.commit({REPORT: PLAIN_JOB})
    os.symlink(tmp_path / "Outside.php", repo.path / "app/Jobs/Outside.php")
    os.symlink("Loop.php", repo.path / "app/Loop.php")
    Repo.create(repo.path / "module.php").commit({"Inner.php": job("", name="Inner")})
    repo.stage({REPORT: BROKEN_JOB})
    assert {finding["class"] for finding in repo.findings(*flags)} == {"App\\Jobs\\Report"}


def test_a_job_replaced_by_a_symlink_is_no_pass(repo):
    repo.commit({REPORT: PLAIN_JOB})
    (repo.path / REPORT).unlink()
    os.symlink("/nowhere", repo.path / REPORT)
    assert verdict(repo, {}, {}, ("--base", "HEAD~", "--head", "HEAD")) == [("breaking", "class-removed")]


def test_unusual_git_settings_change_nothing(repo):
    settings = {
        "diff.renames": "copies",
        "core.quotepath": "true",
        "color.ui": "always",
        "diff.external": "false",
        "diff.relative": "true",
        "diff.php.textconv": "false",
        "core.abbrev": "4",
    }
    for name, value in settings.items():
        repo.git("config", name, value)
    before = {".gitattributes": "*.php diff=php\n", REPORT: PLAIN_JOB}
    after = {REPORT: None, "app/Jobs/Größe.php": PLAIN_JOB.replace("Report", "Größe")}
    assert verdict(repo, before, after) == [("breaking", "class-removed")]


@pytest.fixture
def partial(repo, tmp_path):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.commit({REPORT: PLAIN_JOB} | {f"app/Class{n}.php": f"<?php class Class{n} {{}}" for n in range(30)})
    repo.commit({REPORT: BROKEN_JOB})
    repo.git("clone", "-q", "--filter=blob:none", "--no-checkout", repo.path.as_uri(), tmp_path / "partial")
    return Repo(tmp_path / "partial")


def test_a_partial_clone_fetches_what_it_lacks_at_once(partial, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    assert check(partial, "--base", "HEAD~", "--head", "HEAD").returncode == 1
    assert (tmp_path / "trace").read_text().count("built-in: git upload-pack") <= 3


def test_a_partial_clone_that_cannot_reach_its_remote(partial, tmp_path):
    partial.git("remote", "set-url", "origin", (tmp_path / "gone").as_uri())
    assert "partial clone" in refusal(check(partial, "--base", "HEAD~", "--head", "HEAD"))


@pytest.mark.parametrize("name", ["composer.json", "composer.lock"])
@pytest.mark.parametrize("content", ['{"require": ', "", "[]", "<<<<<<< HEAD\n{}", "[" * 100_000])
def test_a_broken_composer_file_is_named(repo, name, content):
    repo.commit({"composer.json": COMPOSER} | with_default("1"))
    repo.stage({name: content} | with_default("2"))
    assert f"{name} is not valid JSON" in refusal(check(repo, "--staged"))


def test_the_repair_of_composer_json_can_pass(repo):
    assert verdict(repo, {"composer.json": "{", REPORT: PLAIN_JOB}, {"composer.json": COMPOSER}) == []


@pytest.mark.parametrize(
    "manifest",
    [
        '\ufeff{"require": {"Laravel/Framework": "^12.0"}}',
        '{"require": [], "autoload": [], "extra": []}',
        '{"require": {"laravel/framework": 12.0}, "autoload": {"psr-4": {"App\\\\": [1, null]}, "files": 3}}',
        '{"require": {"laravel/framework": "dev-master", "php": "*"}}',
    ],
)
def test_an_odd_composer_json_is_read(repo, manifest):
    before = {"composer.json": manifest, "composer.lock": '{"packages": [1, {}], "packages-dev": 2}'}
    assert verdict(repo, before | with_default("1"), with_default("2")) == [("breaking", "default-changed")]


def test_cycles_of_parents_traits_and_constants(repo):
    before, after = sides("""
--- Jobs/Base
class Base extends Report { const A = Report::B; }
--- Jobs/Loop
trait Loop { use Loop; }
--- Jobs/Report
class Report extends Base implements ShouldQueue { use Queueable, Loop;
    const B = Base::A;
    public $cycle = self::B, $format = «'csv'→'json'»;
    public function handle() { $this->handle(); }
}
""")
    repo.commit(before)
    repo.stage(after)
    assert ("breaking", "default-changed") in [(f["severity"], f["rule"]) for f in repo.findings("--staged")]


def test_a_merge_conflict_is_named(repo):
    repo.commit({"composer.json": COMPOSER, REPORT: PLAIN_JOB})
    repo.git("switch", "-qc", "feature")
    repo.commit(with_default("'csv'"))
    repo.git("switch", "-q", "main")
    repo.commit(with_default("'pdf'"))
    repo.run("git", "merge", "feature")
    assert f"{REPORT} has a merge conflict" in refusal(check(repo, "--staged"))


def test_a_repository_without_php_has_nothing_to_list(repo):
    repo.commit({"README.md": "Reports\n"})
    assert "has no PHP" in refusal(repo.queuesafe("list"))
