"""Code that is kept in an odd place or form is checked, or the run says why it was not."""

import resource
import subprocess

import pytest

from queuesafe import limits
from tests.support.php import BROKEN_JOB, COMPOSER, PLAIN_JOB, REPORT, job
from tests.support.repo import QUEUESAFE
from tests.test_bad_input import MISSING_FORMAT, check, refusal, verdict


@pytest.mark.parametrize("folder", ["test", "tests", "apps/test"])
def test_an_app_in_a_folder_named_like_tests(repo, folder):
    before = {f"{folder}/composer.json": COMPOSER, f"{folder}/artisan": "", f"{folder}/{REPORT}": PLAIN_JOB}
    assert verdict(repo, before, {f"{folder}/{REPORT}": BROKEN_JOB}) == MISSING_FORMAT


def test_production_code_that_composer_loads_from_a_folder_named_test(repo):
    before = {"composer.json": COMPOSER.replace("app/", "test/"), "test/Jobs/Report.php": PLAIN_JOB}
    assert verdict(repo, before, {"test/Jobs/Report.php": BROKEN_JOB}) == MISSING_FORMAT


def test_a_job_that_only_the_tests_have_is_left_out(repo):
    assert verdict(repo, {"tests/Jobs/Report.php": PLAIN_JOB}, {"tests/Jobs/Report.php": BROKEN_JOB}) == []


def scrambled(repo, clean):
    repo.git("config", "filter.secret.clean", clean)
    repo.git("config", "filter.secret.smudge", "base64 -d" if clean == "base64" else "cat")
    return {".gitattributes": "*.php filter=secret\n", REPORT: PLAIN_JOB}


def test_php_behind_a_filter_is_read_as_it_is_checked_out(repo):
    assert verdict(repo, scrambled(repo, "base64"), {REPORT: BROKEN_JOB}) == MISSING_FORMAT


@pytest.mark.parametrize("clean", ["base64", r"sh -c 'printf \\\\0GITCRYPT\\\\0; base64'"])
def test_php_behind_a_locked_filter_is_refused(repo, clean):
    repo.commit({"composer.json": COMPOSER} | scrambled(repo, clean))
    repo.commit({REPORT: BROKEN_JOB})
    repo.git("config", "--remove-section", "filter.secret")
    assert "unlock the repository" in refusal(check(repo, "--base", "HEAD~", "--head", "HEAD"))


@pytest.mark.parametrize("flags", [(), ("--staged",)])
def test_a_working_tree_encoding_is_no_edit_to_a_default(repo, flags):
    text = job("public $city = 'Zürich';", reads="$this->city")
    before = {".gitattributes": "*.php working-tree-encoding=ISO-8859-1\n", REPORT: text.encode("latin-1")}
    repo.commit({"composer.json": COMPOSER} | before)
    (repo.stage if flags else repo.write)({REPORT: (text + "// end\n").encode("latin-1")})
    assert repo.findings(*flags) == []


def limited(repo, limit, size):
    repo.commit({"composer.json": COMPOSER, REPORT: PLAIN_JOB} | padding())
    repo.stage({REPORT: BROKEN_JOB})
    return subprocess.run(
        [QUEUESAFE, "check", "--staged"],
        cwd=repo.path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(limit, (size, size)),
    )


def padding():
    calls = "f(new Report(1), [[[1]]]);" * 40_000
    return {f"app/Big{n}.php": f"<?php use App\\Jobs\\Report; // {n}\n{calls}" for n in range(3)}


def test_a_full_temporary_disk_is_named(repo):
    sentence = refusal(limited(repo, resource.RLIMIT_FSIZE, 100_000))
    assert "TMPDIR" in sentence and "partial clone" not in sentence


@pytest.mark.parametrize("megabytes", [70, 100])
def test_running_out_of_memory_is_one_sentence(repo, megabytes):
    assert "memory" in refusal(limited(repo, resource.RLIMIT_AS, megabytes << 20))


@pytest.mark.parametrize(("last", "expected"), [("0", []), ("1", [("unverified", "default-changed")])])
def test_a_huge_table_is_compared_by_its_text(repo, last, expected):
    rows = "'code' => 'name', " * (limits.TABLE_BYTES // 10)
    before, after = (job(f"public $table = [{rows}{end}];", reads="$this->table") for end in ("0", last))
    assert verdict(repo, {REPORT: before}, {REPORT: after + "// end\n"}) == expected
