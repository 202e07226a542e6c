"""A class that this repository does not declare is gone, unless something else may provide it."""

import json

import pytest

from tests.support.app import classes, job, judged

BILL, WEBHOOK = r"Modules\Billing\Bill", r"Spatie\WebhookServer\CallWebhookJob"
FRAMEWORK = {"name": "laravel/framework", "version": "v12.1.0", "autoload": {"psr-4": {"Illuminate\\": ""}}}
NETTE = {"name": "nette/utils", "autoload": {"classmap": ["src/"]}}
SPATIE = {"name": "spatie/laravel-webhook-server", "autoload": {"psr-4": {"Spatie\\WebhookServer\\": "src"}}}
LEGACY = {"name": "acme/legacy", "autoload": {"classmap": ["lib/"]}}


def app(repo, locked=(), required=(), **prefixes):
    autoload = {"psr-4": {"App\\": "app/"} | {f"{name}\\": folder for name, folder in prefixes.items()}}
    require = dict.fromkeys(["laravel/framework", *required], "*")
    files = {"composer.json": json.dumps({"require": require, "autoload": autoload}), **classes(job(""))}
    if locked is not None:
        files["composer.lock"] = json.dumps({"packages": [FRAMEWORK, NETTE, *locked]})
    repo.commit(files)


def verdict(repo, name):
    report = judged(repo, [f'O:{len(name)}:"{name}":0:{{}}'])
    assert {found["rule"] for found in report["findings"]} <= {"class-removed"}
    assert report["status"] == len(report["findings"])
    return next((found["severity"] for found in report["findings"]), [*report["out_of_sight"]] and "unknown")


@pytest.mark.parametrize(
    ("name", "locked", "expected"),
    [
        (BILL, [], "breaking"),
        (WEBHOOK, [], "breaking"),
        (WEBHOOK, [{"name": "spatie/laravel-data"}], "breaking"),
        (WEBHOOK, [SPATIE], "unknown"),
        (WEBHOOK, [{"name": SPATIE["name"]}], "unknown"),
        (r"Acme\Legacy\Job", [LEGACY], "unknown"),
        (BILL, [LEGACY], "unverified"),
        (BILL, None, "unverified"),
        (r"App\Gone", [LEGACY], "breaking"),
        (r"App\Gone", None, "breaking"),
    ],
)
def test_the_lock_says_what_packages_provide(repo, name, locked, expected):
    app(repo, locked)
    assert verdict(repo, name) == expected


def test_without_a_lock_a_required_package_may_provide_it(repo):
    app(repo, None, ["acme/legacy"])
    assert verdict(repo, r"Acme\Legacy\Job") == "unknown"


def test_a_vendor_folder_from_before_the_change_provides_nothing(repo):
    entry = {"name": "acme/mail", "autoload": {"psr-4": {"Acme\\": "src"}}}
    repo.write(
        {
            ".gitignore": "vendor/\n",
            "vendor/composer/installed.json": json.dumps({"packages": [entry]}),
            "vendor/acme/mail/src/Send.php": "<?php namespace Acme; class Send {}",
        }
    )
    app(repo, [entry])
    assert verdict(repo, r"Acme\Send") == "unknown"
    app(repo)
    assert verdict(repo, r"Acme\Send") == "breaking"


def test_a_deleted_module_that_the_lock_still_links_is_gone(repo):
    autoload = {"psr-4": {"Modules\\Billing\\": "src"}}
    app(repo, [{"name": "app/billing", "autoload": autoload, "dist": {"type": "path", "url": "billing"}}])
    assert verdict(repo, BILL) == "breaking"


def test_a_class_that_moved_into_a_package_is_not_gone(repo):
    repo.write({"billing/Billing/Bill.php": r"<?php namespace Modules\Billing; class Bill {}"})
    app(repo, Modules="billing/")
    repo.git("switch", "-qc", "extract")
    repo.write({"billing/Billing/Bill.php": None})
    app(repo, [{"name": "acme/billing", "autoload": {"psr-4": {"Modules\\Billing\\": "src"}}}])
    assert verdict(repo, BILL) == "unknown"


@pytest.mark.parametrize("folder", ["../../classes/", "/srv/classes", "generated/", "shared/src", "linked/"])
def test_a_prefix_that_points_out_of_the_repository_is_unknown(repo, folder):
    repo.write({".gitignore": "generated/\n"})
    (repo.path / "linked").symlink_to("../elsewhere")
    app(repo, Modules=folder)
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{repo.git('rev-parse', 'HEAD')},shared")
    repo.git("commit", "-qm", "Add a submodule")
    assert verdict(repo, BILL) == "unknown"
