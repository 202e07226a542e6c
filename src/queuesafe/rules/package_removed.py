from collections.abc import Iterator, Sequence
from functools import partial

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.history.stored_names import for_each_writer
from queuesafe.history.watches import word_in_use
from queuesafe.judging.package_users import queued_through
from queuesafe.judging.rule import ChangeRule
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.upgrades import QUEUEING_PACKAGES, QueueingPackage
from queuesafe.laravel.framework.versions import dependency, requirement
from queuesafe.php.model.providers import Providers
from queuesafe.php.model.source import short

# An earlier release may have queued what the base runs at once.
_QUEUEING = ("queue", "dispatch", "ShouldQueue")


def check(program: Program, reported: Sequence[Finding]) -> Iterator[Finding]:
    for package in _removed_packages(program.base, program.head):
        judge = partial(_stranded_jobs, program, package)
        words = short(package.namespace), *package.calls, *_QUEUEING
        yield from for_each_writer(program, judge, map(word_in_use, words), [(package.job, None)])
    for package in _removed_packages(program.head, program.base):
        yield from _new_jobs(program, package)


def _removed_packages(old: Revision, new: Revision) -> Iterator[QueueingPackage]:
    """Not where a fork or a copy provides the classes, or where only the lock file is gone."""
    providers = Providers(new.codebase)
    for package in QUEUEING_PACKAGES:
        if dependency(old, package.name).version and not dependency(new, package.name).version:
            copy = new.codebase.find(package.job)
            is_provided = providers.provide(package.job) == "yes" or (copy and new.codebase.owns(copy))
            was_required = any(package.name in each.required for each in old.codebase.packages)
            if (providers.is_locked or was_required) and not is_provided:
                yield package


def _stranded_jobs(program: Program, package: QueueingPackage, writer: Revision) -> Iterator[Finding]:
    if users := queued_through(writer, package):
        yield Finding(
            RULE.name,
            "breaking" if any(users.values()) else "unverified",
            package.job,
            None,
            tuple(sorted(users)),
            *requirement(program.base, package.name),
            f"Jobs of {package.name} may be in the queue, and the package is gone.",
            "stop using the package, and remove it once its jobs have run",
            at_base=True,
            worker="it cannot load the job's class, so the job fails",
        )


def _new_jobs(program: Program, package: QueueingPackage) -> Iterator[Finding]:
    if users := queued_through(program.head, package):
        yield Finding(
            RULE.name,
            "rollout",
            package.job,
            None,
            tuple(sorted(users)),
            *requirement(program.head, package.name),
            f"An old worker cannot run the jobs of {package.name}, which is new.",
            "deploy the package first, and use it once no old worker is left",
        )


RULE = ChangeRule(
    "package-removed",
    "A package that queues jobs is gone",
    """Scout, Laravel Excel, the Media Library and others queue jobs of their own classes. Once the package is
removed, the worker cannot load those that are still waiting.

This is reported for the packages that queuesafe knows, where the app uses them in a way that queues.""",
    check,
)
