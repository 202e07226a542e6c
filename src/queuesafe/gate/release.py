"""All that a deployer needs to know about the changes between two commits."""

from typing import NamedTuple

from queuesafe.change.opening import opened
from queuesafe.check.examine import examine
from queuesafe.finding import Finding
from queuesafe.gate.circumstances import Circumstances, circumstances
from queuesafe.gate.judge import judge
from queuesafe.gate.plans import added_plans
from queuesafe.gate.verdict import Answers, Judgement
from queuesafe.git.releases import matching
from queuesafe.git.snapshot import Change
from queuesafe.settings import Settings


class NewQueue(NamedTuple):
    """One that the release declares a worker for, and the deployed code does not."""

    connection: str | None
    queue: str
    # The file that declares the worker.
    path: str
    # Horizon and Vapor start their own workers with the deploy.
    starts_itself: bool


class Deploy(NamedTuple):
    base: str
    head: str
    # The findings that close the gate, whether or not they were documented.
    judgements: list[Judgement]
    known: Circumstances
    new_queues: list[NewQueue]
    # The jobs of the release that the deployed code could not run.
    rollback: tuple[Finding, ...]
    plans: list[Answers]
    notes: tuple[str, ...]

    @property
    def findings(self) -> list[Finding]:
        """Without those that an ignore comment calls a false alarm."""
        return [judgement.finding for judgement in self.judgements if judgement.ignored is None]


def release_of(change: Change, settings: Settings) -> Deploy:
    """The base of the change is what is deployed."""
    base, head = change.base.revision, change.head.revision
    if not any(ref.commit == base for pattern in settings.released for ref in matching(pattern)):
        # It was deployed all the same, so its jobs are not those of unreleased code.
        settings = settings._replace(released=())
    examined = examine(change, settings)
    gating = [each for each in judge(examined.findings, change, settings).judgements if each.gating]
    known = circumstances([judgement.finding for judgement in gating], change, settings)
    new_queues = _new_queues(change, settings)
    return Deploy(
        base, head, gating, known, new_queues, examined.way_back, added_plans(change), examined.notes
    )


def _new_queues(change: Change, settings: Settings) -> list[NewQueue]:
    from queuesafe.queues.workers import declared_workers

    found: list[NewQueue] = []
    with opened(change, settings) as programs:
        for program in programs:
            before = declared_workers(program.base) or ()
            for worker in declared_workers(program.head) or ():
                if (queue := worker.queue.text) and not any(old.may_read(worker) for old in before):
                    is_managed = worker.kind in ("horizon", "vapor")
                    found.append(NewQueue(worker.connection.name, queue, worker.at.path, is_managed))
    return list(dict.fromkeys(found))
