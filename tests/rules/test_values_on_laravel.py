"""Edits that change what a stored value means: `check`, `payloads` and a real worker must agree."""

# ruff: noqa: E501

import re
from typing import NamedTuple

import pytest

from tests.support.app import causes, classes, job, judged, release, takes

EDIT = re.compile("«(.*?)→(.*?)»", re.DOTALL)
FORMAT = "enum Format: string { case Csv = 'csv'; }"
USER = "class User extends Model {}"
A_USER = r"\DB::statement('create table if not exists users (id int)'); \DB::insert('insert into users values (1)');"
WIDENED = takes("public «→Format|»string $as")
NEW_WAIT = takes("«→public int $wait = 3»")


def defaulted(declaration, parameters):
    name = re.search(r"\$(\w+)", declaration)[1]
    return f"«→public {declaration};» public function __construct({parameters}) {{ «→$this->{name} = ${name};» }}"


class Edit(NamedTuple):
    classes: list
    dispatch: str
    # None where old jobs do what they did.
    rule: str | None
    # Whether a payload alone shows it, once the base no longer has the old code.
    without_base: bool = False


EDITS = {
    "a default that is not the old value": Edit(
        [job(defaulted("string $as = 'csv'", "«→string $as»"), "«'pdf'→$this->as»")],
        "dispatch(new Report(«→'pdf'»));",
        "wrong-default",
    ),
    "a default that is the old value": Edit(
        [job(defaulted("string $as = 'pdf'", "«→string $as»"), "«'pdf'→$this->as»")],
        "dispatch(new Report(«→'csv'»));",
        None,
    ),
    "a computation that moves to the call": Edit(
        [job(defaulted("bool $big = false", "public int $n«→, bool $big»"), "«$this->n > 9→$this->big»")],
        "$n = 10; dispatch(new Report($n«→, $n > 9»));",
        "wrong-default",
    ),
    "a model that gives way to its id": Edit(
        [USER, job(defaulted("int $userId = 0", "«public User $user→int $userId»"), "«$this->user->id→$this->userId»")],
        A_USER + "dispatch(new Report(«User::first()→1»));",
        "value-lost",
        without_base=True,
    ),
    "a string read as an enum": Edit(
        [FORMAT, job(WIDENED, "$this->as«→->value»")], "dispatch(new Report('csv'));", "value-unhandled"
    ),
    "a string told from an enum": Edit(
        [FORMAT, job(WIDENED, "«→$this->as instanceof Format ? $this->as->value : »$this->as")],
        "dispatch(new Report('csv'));",
        None,
    ),
    "a new array key": Edit(
        [job(takes("public array $data"), "$this->data['id'], «'en'→$this->data['locale']»")],
        "dispatch(new Report(['id' => 1«→, 'locale' => 'en'»]));",
        "array-key-missing",
    ),
    "a parameter that the container cannot fill": Edit(
        [job("").replace("handle()", "handle(«→?int $size»)")], "dispatch(new Report);", "signature-changed"
    ),
    "backoff of a later job in a chain": Edit(
        [job("", name="First"), job(NEW_WAIT + " function backoff() { return «3→$this->wait»; }")],
        r"\Bus::chain([new First, new Report])->dispatch();",
        "constructor-only-default",
        without_base=True,
    ),
    "backoff of the first job in a chain": Edit(
        [job("", name="Last"), job(NEW_WAIT + " function backoff() { return «3→$this->wait»; }")],
        r"\Bus::chain([new Report, new Last])->dispatch();",
        None,
    ),
}  # fmt: skip


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_the_verdict_is_what_the_worker_does(repo, laravel, edit):
    sources = [*edit.classes, f"class Sender {{ static function send() {{ {edit.dispatch} }} }}"]
    before, after = ([EDIT.sub(side, source) for source in sources] for side in (r"\1", r"\2"))
    release(repo, laravel, *before)
    laravel.dispatch(repo.path, r"App\Sender::send();")
    meant = laravel.work(repo.path)
    payloads = laravel.dispatch(repo.path, r"App\Sender::send();")
    expected = [edit.rule] if edit.rule else []

    repo.write(classes(*after))

    assert not any(outcome.error for outcome in meant)
    assert (laravel.work(repo.path) != meant) == bool(edit.rule)
    assert [found["rule"] for found in repo.findings() if found["blocks"]] == expected
    assert [rule for rule, *_ in causes(judged(repo, payloads))] == expected
    repo.commit({})
    if edit.without_base:
        assert [rule for rule, *_ in causes(judged(repo, payloads))] == expected
