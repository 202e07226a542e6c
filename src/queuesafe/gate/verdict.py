"""The gate's answer: everything that a report may show."""

from typing import NamedTuple

from queuesafe.finding import Finding


class Judgement(NamedTuple):
    finding: Finding
    # Whether this severity closes the gate under the settings in force.
    gating: bool
    # What is still required, one phrase each; None once the change carries that part.
    missing_changelog: str | None = None
    missing_plan: str | None = None
    # The reason given by the ignore comment that covers the finding.
    ignored: str | None = None
    # In the commit hook only: an earlier commit brought the finding in, so it does not stop this one.
    inherited: bool = False

    @property
    def documented(self) -> bool:
        return self.gating and (self.ignored is not None or not (self.missing_changelog or self.missing_plan))

    @property
    def blocks(self) -> bool:
        return self.gating and not self.documented and not self.inherited

    @property
    def missing(self) -> tuple[str, ...]:
        return () if self.documented else tuple(filter(None, (self.missing_changelog, self.missing_plan)))


class Verdict(NamedTuple):
    judgements: tuple[Judgement, ...]
    # Remarks on the run itself, such as settings that could not be used.
    notes: tuple[str, ...] = ()
    # What was compared: `3 files changed since 1a2b3c4`.
    scope: str = ""

    @property
    def passed(self) -> bool:
        return not any(judgement.blocks for judgement in self.judgements)
