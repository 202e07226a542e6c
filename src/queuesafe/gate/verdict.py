"""The gate's answer: everything that a report may show."""

from typing import NamedTuple

from queuesafe.finding import Finding


class Missing(NamedTuple):
    """A part of the paperwork, as a phrase around a name. A report merges those that differ only in it."""

    before: str
    name: str
    after: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, self))


class Answers(NamedTuple):
    """What a plan says, for the reviewer and the deployer."""

    path: str
    line: int
    by_question: tuple[tuple[str, str], ...]
    title: str = ""


class Judgement(NamedTuple):
    finding: Finding
    # Whether this severity closes the gate under the settings in force.
    gating: bool
    # What is still required, one phrase each; None once the change carries that part.
    missing_changelog: Missing | None = None
    missing_plan: Missing | None = None
    # The reason given by the ignore comment that covers the finding.
    ignored: str | None = None
    # In the commit hook only: an earlier commit brought the finding in, so it does not stop this one.
    inherited: bool = False
    plan: Answers | None = None

    @property
    def documented(self) -> bool:
        return self.gating and (self.ignored is not None or not (self.missing_changelog or self.missing_plan))

    @property
    def blocks(self) -> bool:
        return self.gating and not self.documented and not self.inherited

    @property
    def missing(self) -> tuple[str, ...]:
        parts = () if self.documented else (self.missing_changelog, self.missing_plan)
        return tuple(str(part) for part in parts if part)


class Verdict(NamedTuple):
    judgements: tuple[Judgement, ...]
    # Remarks on the run itself, such as settings that could not be used.
    notes: tuple[str, ...] = ()
    # What was compared: `3 files changed since 1a2b3c4`.
    scope: str = ""

    @property
    def passed(self) -> bool:
        return not any(judgement.blocks for judgement in self.judgements)
