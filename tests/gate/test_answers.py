"""What counts as an answer, and what the reviewer gets to see of it."""

import pytest

from tests.support.paperwork import FINDING, paperwork, plan

LABELS = ["Old payloads", "Workers", "Rollback", "Retire when"]


def with_rollback(answer):
    return paperwork() | {"docs/plan.md": plan().replace("drain again.", answer)}


@pytest.mark.parametrize(
    "answer",
    [
        *("x", "xx", "aaaa", "1", "123", "ok", "no", "Yes.", "done", "foo bar", "Rollback", "same as above"),
        *(
            "n/a",
            "N/A.",
            "**n/a**",
            "NA",
            "none",
            "Not applicable here",
            "n/a for this change",
            "n/a because",
        ),
        "What happens to new payloads if the old code comes back?",
    ],
)
def test_an_answer_has_to_say_something(gate, answer):
    assert gate(with_rollback(answer)).judgements[0].missing == (
        'an answer to "Rollback" in the plan for `Report` in `docs/plan.md` '
        '(say what happens; "n/a" needs its reason)',
    )


@pytest.mark.parametrize(
    "answer",
    [
        *("n/a: never deployed", "N/A (unreleased)", "None, the old code ignores the key", "Revert.", "7d"),
        *("2027-03-01", "`queue:restart`", "https://example.com/runbook", "Safe? Yes, we tried it."),
        *("\u56de\u6eda", "\u041e\u0442\u043a\u0430\u0442"),
    ],
)
def test_a_short_answer_or_a_reason_is_enough(gate, answer):
    assert gate(with_rollback(answer)).passed


@pytest.mark.parametrize(
    ("answer", "passes"), [("qwer", False), ("not needed", False), ("see the runbook", True)]
)
def test_a_word_or_two_do_not_answer_every_question(gate, answer, passes):
    answers = "".join(f"- {label}: {answer}\n" for label in LABELS)
    assert gate(paperwork() | {"docs/plan.md": plan(answers=answers)}).passed is passes


@pytest.mark.parametrize(("reason", "passes"), [("x", False), ("n/a", False), ("never queued", True)])
def test_so_has_the_reason_of_an_ignore_comment(gate, reason, passes):
    assert gate({"a.txt": f"@queuesafe-ignore {FINDING.rule} Report: {reason}"}).passed is passes


def test_an_old_plan_with_empty_answers_is_still_an_old_plan(gate):
    before = with_rollback("n/a")
    assert not gate({"docs/plan.md": before["docs/plan.md"] + "\n"}, before=before).passed


def test_the_answers_come_with_the_line_of_their_heading(gate):
    answers = "".join(f"### {label}\n\nFirst *this*,\nthen `{label}`.\n\n" for label in LABELS)
    text = "# Deploys\n\n<!-- two\nlines -->\n\n" + plan(answers=answers)
    found = gate(paperwork() | {"docs/plan.md": text}).judgements[0].plan
    assert (found.path, found.line) == ("docs/plan.md", 6)
    assert found.by_question == tuple((label, f"First this, then `{label}`.") for label in LABELS)
