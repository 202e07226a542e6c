"""What the rules hand to the gate and the reports."""

from typing import Literal, NamedTuple

Severity = Literal["breaking", "unverified", "rollout"]
# The last five are names that a payload depends on, though its class does not declare them.
MemberKind = Literal["property", "case", "method", "queue", "connection", "command", "view", "key"]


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
    member_kind: MemberKind = "property"
    excerpt: Excerpt | None = None
    # True when the path and line exist only at the base, as for a deleted class.
    at_base: bool = False
    queued: str = ""
    worker: str = ""
    # How a nested object gets into a payload: `SendInvoice -> $invoice -> Money::$currency`.
    trail: str = ""
    # The class or member that takes the place of one that is gone.
    successor: str = ""
    # The day from which no waiting payload needs what the change takes away, as `2027-03-01`.
    free_from: str = ""
    # Whether `queuesafe fix` mends it unasked, and else what the user has to confirm for `fix --accept`.
    mendable: bool = False
    question: str = ""

    @property
    def identity(self) -> tuple[str, str, str | None]:
        return self.rule, self.class_name, self.member

    @property
    def short_class(self) -> str:
        return self.class_name.rpartition("\\")[2]

    @property
    def subject(self) -> str:
        """`Report`, `Report::$format`, `Format::Csv`, `Ledger::onPaid()` or `Report (queue mail)`."""
        return self.subject_as(self.short_class)

    @property
    def heading(self) -> str:
        """The rule, or for a rollout `new class`: what an old worker lacks was added, not removed."""
        if self.severity == "rollout" and self.rule.endswith("-removed"):
            return "new " + self.rule.removesuffix("-removed").replace("-", " ")
        return self.rule

    @property
    def is_about_workers(self) -> bool:
        return self.member_kind in ("queue", "connection")

    def subject_as(self, class_name: str) -> str:
        if self.member is None:
            return class_name
        spelling = {"property": "::${}", "case": "::{}", "method": "::{}()"}.get(self.member_kind)
        return class_name + (spelling or f" ({self.member_kind} {{}})").format(self.member)
