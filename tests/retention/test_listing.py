"""The support for old formats that a revision has, and when each can go."""

import pytest

from queuesafe.change.opening import opened
from queuesafe.git.snapshot import WORK_TREE, compare
from queuesafe.history.support import supports
from queuesafe.settings import Settings
from tests.retention.conftest import Past, day
from tests.retention.projects import GUARDED, OLD, caller, job
from tests.retention.test_support import STEPS


def listed(repo):
    change = compare(repo.git("rev-parse", "HEAD"), WORK_TREE)
    with opened(change, Settings(), "") as [program]:
        shapes = (program.head.codebase.shape(f"App\\Jobs\\{name}") for name in ("Report", "Summary"))
        found = supports(program, filter(None, shapes))
    return [(each.kind, each.accepts, each.is_free, each.free_from) for each in found]


@pytest.mark.parametrize("ago", [10, 100])
@pytest.mark.parametrize(
    ("step", "kind", "accepts"),
    [
        ("an alias", "alias", "the name App\\Jobs\\Report"),
        ("a shim", "shim", "the name App\\Jobs\\Report"),
        ("a key mapping", "key mapping", "the key id"),
        ("a guard", "guard", "jobs without $format"),
        ("a declared default", "default", "jobs without $format"),
        ("a member of a union", "union member", "array"),
    ],
)
def test_each_kind_is_listed_with_its_day(here, step, kind, accepts, ago):
    old, both, _, _ = STEPS[step]
    Past(here).commit(400, old)
    Past(here).commit(ago, both)
    assert listed(here) == [(kind, accepts, ago == 100, day(ago - 90))]


def test_a_guard_that_no_release_needed_is_not(here):
    Past(here).commit(400, GUARDED)
    assert listed(here) == []


@pytest.mark.parametrize(
    ("declared", "test", "is_listed"),
    [
        ("string", "isset($this->coupon)", True),
        ("string", "! empty($this->coupon)", False),
        ("?string", "isset($this->coupon)", False),
        ("", "isset($this->coupon)", False),
        ("array", "isset($this->coupon['code'])", False),
        ("\\App\\Coupon", "! empty($this->coupon)", True),
        ("\\App\\Coupon", "isset($this->coupon->code)", False),
    ],
)
def test_only_a_test_that_no_current_job_can_fail_is_old_support(here, declared, test, is_listed):
    members = f"public function __construct(public int $id, public {declared} $coupon) {{}}"
    Past(here).commit(400, OLD)
    Past(here).commit(
        100, job(members, f"if ({test}) {{ discount(); }}") + caller("Report::dispatch(1, $name);")
    )
    assert listed(here) == [("guard", "jobs without $coupon", True, day(10))] * is_listed
