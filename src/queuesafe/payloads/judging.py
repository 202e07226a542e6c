"""Judges each stored payload against the new code and, where it fails there, against the deployed code."""

import os
from functools import cache, lru_cache, partial

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.payloads.base import DeployedCommit
from queuesafe.payloads.decryption import app_keys
from queuesafe.payloads.envelope import Payload, open_record
from queuesafe.payloads.live.deployed_app import App
from queuesafe.payloads.record import Record
from queuesafe.payloads.stranded_queues import stranded_on
from queuesafe.payloads.wider_change import WiderChange
from queuesafe.real_payloads.judge import Judge, PayloadVerdict
from queuesafe.real_payloads.states import is_unchanged


class _Worker:
    """The head of a program, as it takes jobs from their queues and restores them."""

    def __init__(self, program: Program, app: App | None) -> None:
        self._judge, self._keys = Judge(program), app_keys(os.environ)
        self.concerned = self._judge.concerned
        self._stranded_on = cache(partial(stranded_on, program, app.queues if app else []))

    def take(self, record: Record) -> tuple[Payload, PayloadVerdict]:
        payload = open_record(record, self._judge.splitter, self._keys)
        outcome, place = self._judge.outcome(payload.parts), record.place
        if place and place.is_queued and (finding := self._stranded_on(place.source.driver, place.queue)):
            stranded = {finding}
            outcome = outcome._replace(
                findings=outcome.findings | stranded, unavoidable=outcome.unavoidable | stranded
            )
        return payload, outcome


class ReleaseJudge:
    """The step from the base to the head. `deployed` is None where the base is only a guess."""

    def __init__(
        self, program: Program, deployed: DeployedCommit | None, app: App | None, notes: list[str]
    ) -> None:
        self.program, self.deployed, self.app, self.notes = program, deployed, app, notes
        self._new_worker = _Worker(program, app)
        self._wider = WiderChange(program, bool(app and app.sets_redis_prefix))
        self._old_worker = _Worker(Program(program.base, program.base, []), app) if deployed else None
        self._shared = lru_cache(4096)(self._shared_findings)

    def take(self, record: Record) -> tuple[Payload, PayloadVerdict]:
        payload, outcome = self._new_worker.take(record)
        if wider := self._wider.findings(payload, record.place):
            known = {finding.identity[1:] for finding in outcome.findings}
            more = {finding for finding in wider if finding.identity[1:] not in known}
            if any(finding.is_about_workers for finding in outcome.findings):
                more = {finding for finding in more if not finding.is_about_workers}
            outcome = outcome._replace(findings=outcome.findings | more)
        return payload, outcome

    def already_broken(self, record: Record, job: str, findings: frozenset[Finding]) -> frozenset[Finding]:
        """Those of a payload's findings that this release does not cause."""
        if not (self._old_worker and findings):
            return frozenset()
        deployed = self._old_worker.take(record)[1]
        return self._shared(job, findings, deployed.findings, deployed.unavoidable)

    def _shared_findings(
        self,
        job: str,
        findings: frozenset[Finding],
        deployed: frozenset[Finding],
        unavoidable: frozenset[Finding],
    ) -> frozenset[Finding]:
        certain = {finding.identity for finding in deployed if finding.severity == "breaking"}
        # Nothing in a job that is gone ever runs. Any other failure may come after some of the work.
        if ("class-removed", job, None) in certain:
            return findings
        failures = {(f.identity, f.worker) for f in unavoidable if f.severity == "breaking"}
        doubts = {(finding.identity, finding.message) for finding in deployed}
        return frozenset(
            finding
            for finding in findings
            if (finding.identity, finding.worker) in failures
            or ((finding.identity, finding.message) in doubts and self._is_untouched(finding))
        )

    def _is_untouched(self, finding: Finding) -> bool:
        """The same doubt, or the same read in a rare branch, may hide a new failure in edited code."""
        base, head, paths = self.program
        is_read_anew = finding.member in self._new_worker.concerned.get(finding.class_name, ())
        return finding.path not in paths and not is_read_anew and is_unchanged(base, head, finding.class_name)
