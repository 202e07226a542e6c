"""Support for older payloads that is no guard of the property which it serves."""

import pytest

from tests.retention.conftest import day
from tests.retention.projects import OLD, UNGUARDED, WITH_FORMAT, caller, job

KIND = "--- Kind\nenum Kind: string { case Old = 'old'; case New = 'new'; }\n"
USER = "--- User\nclass User extends Model {}\n"
NEW_CALL = caller("Report::dispatch(1, 'a');")


def restoring(code, members=WITH_FORMAT, work="record($this->id, $this->format);"):
    hook = f" public function __unserialize(array $values) {{ {code} $this->restore($values); }}"
    aliased = "use Queueable { __unserialize as restore; }"
    return job(members + hook, work).replace("use Queueable;", aliased) + NEW_CALL


def with_kind(type_):
    return f"public function __construct(public int $id, public {type_} $kind) {{}}", "record($this->kind);"


def versioned(default):
    members = f"public int $version = {default}; " + WITH_FORMAT.replace("{}", "{ $this->version = 2; }")
    return job(members, "record($this->id, $this->version >= 2 ? $this->format : 'csv');") + NEW_CALL


def choosing(case):
    return (
        job(f"public Kind $kind; public function __construct() {{ $this->kind = Kind::{case}; }}", "")
        + caller()
    )


BY_ID = "public function __construct(public int $userId) {}"
CONVERTING = "if (is_string($values['kind'])) { $values['kind'] = Kind::from($values['kind']); }"
# What wrote the payloads, the first step, and the second.
STEPS = {
    "a hook that fills a key": (OLD, restoring("$values['format'] ??= 'csv';"), UNGUARDED),
    "a hook's list of defaults": (OLD, restoring("$values += ['format' => 'csv'];"), restoring("")),
    "a hook's fallback in a local": (
        OLD,
        *(restoring(f"$as = $values['format']{end}; $values['format'] = $as;") for end in (" ?? 'csv'", "")),
    ),
    "a hook that converts": (
        job(*with_kind("string")) + NEW_CALL + KIND,
        restoring(CONVERTING, *with_kind("Kind")) + KIND,
        restoring("", *with_kind("Kind")) + KIND,
    ),
    "a property that is tried first": (
        job("public function __construct(public User $user) {}", "record($this->user);") + USER + caller(),
        job(f"public $user; {BY_ID}", "record($this->user ?? User::find($this->userId));") + USER + caller(),
        job(BY_ID, "record(User::find($this->userId));") + USER + caller(),
    ),
    "the default of a version": (OLD, versioned(1), versioned(2)),
    "a case that the constructor chose": (
        choosing("Old") + KIND,
        choosing("New") + KIND,
        choosing("New") + KIND.replace("case Old = 'old'; ", ""),
    ),
}


@pytest.mark.parametrize("ago", [5, 200])
@pytest.mark.parametrize("name", STEPS)
def test_it_can_go_only_after_the_window(past, name, ago):
    old, first, second = STEPS[name]
    past.commit(400, old)
    past.commit(ago, first)
    report = past.check(second)
    assert bool(report.summary) == (ago == 5)
    assert (f"free from {day(-85)}" in report.messages) == (ago == 5)
