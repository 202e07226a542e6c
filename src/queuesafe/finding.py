"""What the rules hand to the gate and the reports."""

from typing import Literal, NamedTuple

Severity = Literal["breaking", "unverified", "rollout"]


class Excerpt(NamedTuple):
    """The source line of a finding. Columns count characters, from 0."""

    text: str
    start: int
    end: int
    note: str = ""


class Finding(NamedTuple):
    """One cause of trouble. Its prose is plain text, in which backticks mark code."""

    rule: str
    severity: Severity
    class_name: str
    member: str | None
    affects: tuple[str, ...]
    path: str
    line: int
    message: str
    remedy: str
    member_kind: Literal["property", "case", "method"] = "property"
    excerpt: Excerpt | None = None
    # True when the path and line exist only at the base, as for a deleted class.
    at_base: bool = False
    queued: str = ""
    worker: str = ""
    # How a nested object gets into a payload: `SendInvoice -> $invoice -> Money::$currency`.
    trail: str = ""

    @property
    def identity(self) -> tuple[str, str, str | None]:
        return self.rule, self.class_name, self.member

    @property
    def short_class(self) -> str:
        return self.class_name.rpartition("\\")[2]

    @property
    def subject(self) -> str:
        """`Report`, `Report::$format`, `Format::Csv` or `Ledger::onPaid()`."""
        if self.member is None:
            return self.short_class
        spelling = {"property": "${}", "case": "{}", "method": "{}()"}[self.member_kind]
        return f"{self.short_class}::{spelling.format(self.member)}"
