"""A change that breaks a job cannot pass by hiding it, and a git that fails gives no verdict."""

import json
import os
import shutil

import pytest

from tests.support.php import BROKEN_JOB, COMPOSER, PLAIN_JOB, REPORT
from tests.support.project import released

LAST_COMMIT = "check", "--base", "HEAD~", "--head", "HEAD"


def manifest(**folders):
    return json.dumps({"autoload": {"psr-4": {f"{name}\\": folder for name, folder in folders.items()}}})


def blocking(repo):
    return [found["rule"] for found in repo.findings(*LAST_COMMIT[1:]) if found["blocks"]]


@pytest.mark.parametrize(
    "extra",
    [
        {"app/composer.json": COMPOSER},
        {"app/Jobs/composer.json": COMPOSER, "app/Jobs/app/Decoy.php": "<?php\n"},
        {"app/composer.json": COMPOSER, "composer.json": manifest(App="app/Jobs/..", Other="other")},
        {"second/composer.json": COMPOSER, f"second/{REPORT}": PLAIN_JOB},
        {"queuesafe.toml": 'exclude = ["app"]\n'},
        {".gitignore": "/app\n", ".gitattributes": "*.php -diff export-ignore\n"},
    ],
    ids=["copy", "deeper copy", "copy and edit", "second app", "settings", "git's own files"],
)
def test_no_other_file_of_the_change_hides_the_job(repo, extra):
    released(repo).commit({REPORT: BROKEN_JOB} | extra)
    assert blocking(repo) == ["constructor-only-default"]


def test_nor_does_a_copy_that_was_merged_earlier(repo):
    released(repo).commit(
        {"app/composer.json": COMPOSER, "routes/web.php": "<?php dispatch(new App\\Jobs\\Report(1));"}
    )
    repo.commit({REPORT: None})
    assert blocking(repo) == ["class-removed"]


@pytest.mark.parametrize(
    ("folder", "extra"),
    [
        ("lib/Jobs", {"lib/composer.json": COMPOSER}),
        ("src/vendor/Jobs", {"src/composer.json": "{}"}),
        ("test/Jobs", {"composer.json": manifest(App="app")}),
    ],
)
def test_what_the_base_counts_as_its_code_is_checked(repo, folder, extra):
    path, root = f"{folder}/Report.php", folder.removesuffix("/Jobs")
    repo.commit({"composer.json": manifest(App=root), path: PLAIN_JOB})
    repo.commit({path: BROKEN_JOB} | extra)
    assert blocking(repo)


@pytest.mark.parametrize(("marker", "rules"), [("autoload_real.php", []), ("notes.txt", ["class-removed"])])
def test_a_vendor_folder_is_known_wherever_composer_put_it(repo, marker, rules):
    path = "public/packages/acme/Report.php"
    files = {path: PLAIN_JOB, f"public/packages/composer/{marker}": "<?php"}
    repo.commit({"composer.json": manifest(App="app")} | files)
    repo.commit({path: None})
    assert blocking(repo) == rules


def test_a_module_cannot_leave_the_app_by_claiming_its_namespace(repo):
    job, module = "shop/src/Report.php", "shop/composer.json"
    shop = PLAIN_JOB.replace("App\\Jobs", "Shop").replace("implements ShouldQueue", "extends \\App\\Base")
    base = (
        "<?php namespace App; abstract class Base implements \\Illuminate\\Contracts\\Queue\\ShouldQueue {}"
    )
    repo.commit({"composer.json": COMPOSER, "app/Base.php": base, module: manifest(Shop="src"), job: shop})
    repo.commit({module: manifest(Shop="src", App="app"), job: None})
    assert blocking(repo) == ["class-removed"]


def test_an_encoding_that_hides_the_php_is_no_pass(repo):
    released(repo).commit({REPORT: BROKEN_JOB})
    repo.write({".gitattributes": "*.php working-tree-encoding=UTF-16\n"})
    repo.git("add", ".gitattributes")
    repo.git("commit", "-q", "--amend", "--no-edit")
    assert repo.queuesafe(*LAST_COMMIT).returncode != 0


@pytest.mark.parametrize(
    "reason",
    ["false alarm", "A false alarm.", "this is a false positive", "constructor-only-default", "safe"],
)
def test_the_words_of_the_prompt_are_no_reason(repo, reason):
    comment = "// @queuesafe-ignore constructor-only-default App\\Jobs\\Report: "
    released(repo).commit({REPORT: f"{BROKEN_JOB}{comment}{reason}\n"})
    result = repo.queuesafe(*LAST_COMMIT)
    assert result.returncode == 1 and "needs a reason" in result.stdout
    repo.write({REPORT: f"{BROKEN_JOB}{comment}{reason}, since it was never deployed\n"})
    assert repo.queuesafe("check", "--base", "HEAD~").returncode == 0


def with_faulty_git(repo, arguments, fault):
    """Checks with a git that has a fault, where its arguments match a shell pattern."""
    shim = repo.path.with_name("bin") / "git"
    shim.parent.mkdir(exist_ok=True)
    real = f'{shutil.which("git")} "$@"'
    shim.write_text(f'#!/bin/bash\ncase "$*" in {arguments}) {fault.format(git=real)};; esac\nexec {real}\n')
    shim.chmod(0o755)
    return repo.queuesafe(*LAST_COMMIT, env={"PATH": f"{shim.parent}{os.pathsep}{os.environ['PATH']}"})


@pytest.mark.parametrize("status", [0, 128, 137])
@pytest.mark.parametrize("kept", [0, 20, 90])
def test_a_blob_that_is_cut_short_is_not_taken_for_the_file(repo, kept, status):
    released(repo).commit({REPORT: BROKEN_JOB})
    fault = f"head -n 1 | {{git}} | head -c {kept}; exit {status}"
    result = with_faulty_git(repo, "cat-file*--batch*", fault)
    assert result.returncode == 2 and "git cat-file failed" in result.stderr


@pytest.mark.parametrize("command", ["ls-tree*-rz", "diff-tree"])
def test_nor_is_a_listing(repo, command):
    released(repo).commit({REPORT: BROKEN_JOB})
    result = with_faulty_git(repo, f"{command}*", "{git} | head -c 30; exit 0")
    assert result.returncode == 2 and "ended early" in result.stderr


def test_every_call_that_is_killed_ends_the_check(repo):
    released(repo).commit({REPORT: BROKEN_JOB, ".gitattributes": "*.psd filter=lfs\n"})
    log = repo.path.with_name("calls")
    assert with_faulty_git(repo, "*", f'echo "$*" >> {log}').returncode == 1
    calls = set(log.read_text().splitlines())
    statuses = {call: with_faulty_git(repo, f"'{call}'", "kill -9 $$").returncode for call in calls}
    assert len(calls) > 5 and {call for call, status in statuses.items() if status != 2} == set()
