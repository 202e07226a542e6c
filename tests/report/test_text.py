import json
import os
import sys
from pathlib import Path

import pytest

from queuesafe.finding import Excerpt
from queuesafe.gate.verdict import Answers, Judgement, Missing, Verdict
from queuesafe.report import render
from tests.support.paperwork import FINDING

SAMPLE = FINDING._replace(
    excerpt=Excerpt("        public string $format = 'csv',", 22, 29, "read in handle(), line 24"),
    queued="Report {id}",
    mendable=True,
    worker="Typed property App\\Jobs\\Report::$format must not be accessed before initialization",
)
NESTED = FINDING._replace(
    severity="unverified",
    class_name="App\\Money",
    member="currency",
    path="app/Money.php",
    message="Money objects already in the queue have no $currency.",
    remedy="declare a default",
    affects=tuple(f"App\\Jobs\\Job{n}" for n in range(40)),
    trail="Job0 -> $invoice -> Money::$currency",
    excerpt=Excerpt("\t/* \u5186 */ public string $currency;\r", 23, 32),
)
DELETED = FINDING._replace(
    rule="class-removed", member=None, at_base=True, message="Report is gone.", remedy="keep the class"
)
ROLLOUT = FINDING._replace(severity="rollout", message="Old workers ignore $format.")
MISSING = (
    Missing("a changelog entry that names", "`Report`"),
    Missing('a "Queue migration" section that names', "`Report`"),
)
PLAN = Answers("docs/plan.md", 3, (("Rollback", "drain again."),))

VERDICTS = {
    "clean": Verdict((), scope="3 files changed since 1a2b3c4"),
    "closed": Verdict((Judgement(SAMPLE, True, *MISSING),), scope="1 file changed since 1a2b3c4"),
    "mixed": Verdict(
        (
            Judgement(DELETED, True, *MISSING),
            Judgement(
                NESTED,
                True,
                None,
                Missing('an answer to "Rollback" in the plan for', "`Money`", "in `plan.md`"),
            ),
            Judgement(SAMPLE, True, *MISSING, inherited=True),
            Judgement(ROLLOUT, False),
        ),
        notes=("The ignore comment at `a.php:3` needs a reason after the colon.",),
    ),
    "open": Verdict((Judgement(SAMPLE, True, plan=PLAN), Judgement(DELETED, True, ignored="never queued"))),
}


@pytest.mark.parametrize("name", VERDICTS)
def test_what_the_user_reads(name):
    snapshot = Path(__file__).with_name("snapshots") / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(render("text", VERDICTS[name]), "utf-8")
    assert render("text", VERDICTS[name]) == snapshot.read_text("utf-8")


@pytest.mark.parametrize(
    ("terminal", "variables", "coloured"),
    [
        (True, {}, True),
        (True, {"NO_COLOR": ""}, True),
        (True, {"NO_COLOR": "1", "FORCE_COLOR": "1"}, False),
        (True, {"TERM": "dumb"}, False),
        (False, {}, False),
        (False, {"FORCE_COLOR": "1"}, True),
    ],
)
def test_colour(monkeypatch, terminal, variables, coloured):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    for name, value in ({"TERM": "xterm"} | variables).items():
        monkeypatch.setenv(name, value)
    assert ("\x1b[" in render("text", VERDICTS["mixed"])) is coloured


@pytest.mark.parametrize("format_name", ["text", "json"])
def test_control_characters_never_reach_the_terminal(format_name):
    text = "a\x1b[2J\x07\r\n::error::\x7f\x9b\u202e\udce9"
    fields = ("class_name", "member", "path", "message", "remedy", "queued", "worker", "trail")
    finding = FINDING._replace(**dict.fromkeys(fields, text), affects=(text, text), at_base=True)
    finding = finding._replace(excerpt=Excerpt(text, 2, 9, text))
    judgements = Judgement(finding, True, Missing(text, text)), Judgement(finding, True, ignored=text)
    lines = render(format_name, Verdict((*judgements, Judgement(finding, False)), (text,))).split("\n")
    assert all(line.isprintable() and not line.lstrip().startswith("::") for line in lines)


def test_a_very_long_line_is_cut_around_the_finding():
    finding = FINDING._replace(excerpt=Excerpt("a" * 9000 + "$format" + "b" * 9000, 9000, 9007))
    source, underline = render("text", Verdict((Judgement(finding, True, *MISSING),))).split("\n")[3:5]
    assert len(source) < 200
    assert source.index("$format") == underline.index("^^^^^^^")


def test_json_has_the_promised_keys():
    report = json.loads(render("json", VERDICTS["open"]))
    assert report["passed"] is True
    assert report["findings"][1].items() >= {
        ("rule", "class-removed"),
        ("severity", "breaking"),
        ("class", "App\\Jobs\\Report"),
        ("member", None),
        ("path", "app/Jobs/Report.php"),
        ("line", 12),
        ("message", "Report is gone."),
        ("remedy", "keep the class"),
        ("documented", True),
    }
    assert report["findings"][1]["affects"] == ["App\\Jobs\\Report"]
