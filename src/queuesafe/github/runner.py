"""What a step tells the runner: log, annotations, summary and outputs. None of it needs a token."""

import os
import secrets
import tempfile
from collections import Counter

from queuesafe import report
from queuesafe.gate.verdict import Verdict
from queuesafe.report import text as report_text
from queuesafe.report.github import annotation
from queuesafe.report.markup import prose
from queuesafe.terminal import write

# The runner drops a summary of more than 1 MiB.
SUMMARY_LIMIT = 1_000_000


def log(text: str) -> None:
    """Prints text in which the runner must not look for commands."""
    resume = secrets.token_hex(16)
    write(f"::stop-commands::{resume}\n{text.rstrip()}\n::{resume}::\n")


def announce(verdict: Verdict, summary: str) -> None:
    log(report_text.render(verdict, everything=True))
    gating = tuple(judgement for judgement in verdict.judgements if judgement.gating)
    write(report.render("github", verdict._replace(judgements=gating)))
    _append("GITHUB_STEP_SUMMARY", summary)
    severities = Counter(judgement.finding.severity for judgement in verdict.judgements)
    folder = tempfile.mkdtemp(prefix="queuesafe-report-", dir=os.environ.get("RUNNER_TEMP"))
    _set_outputs(
        passed=str(verdict.passed).lower(),
        blocking=sum(judgement.blocks for judgement in verdict.judgements),
        breaking=severities["breaking"],
        unverified=severities["unverified"],
        rollout=severities["rollout"],
        report=_save(verdict, "json", folder),
        sarif=_save(verdict, "sarif", folder),
    )


def announce_failure(reason: str, summary: str) -> None:
    write(annotation("error", reason, title="queuesafe could not check this change"))
    _append("GITHUB_STEP_SUMMARY", summary)
    _set_outputs(passed="false")


def warn(warning: str) -> None:
    write(annotation("warning", warning, title="queuesafe"))
    _append("GITHUB_STEP_SUMMARY", f"\n> **Note:** {prose(warning)}\n")


def _save(verdict: Verdict, format_name: str, folder: str) -> str:
    path = os.path.join(folder, f"queuesafe.{format_name}")
    with open(path, "w", encoding="utf-8") as file:
        file.write(report.render(format_name, verdict))
    return path


def _set_outputs(**outputs: object) -> None:
    """No value holds the user's text, so each fits on its line."""
    _append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with open(path, "a", encoding="utf-8") as file:
            file.write(text)
