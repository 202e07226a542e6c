"""A verdict as text: one module a format."""

from importlib import import_module

from queuesafe.gate.verdict import Verdict

FORMATS = ("text", "json", "markdown", "github", "sarif")


def render(format_name: str, verdict: Verdict) -> str:
    text: str = import_module(f"queuesafe.report.{format_name}").render(verdict)
    return text
