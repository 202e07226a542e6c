"""Packages that leave while their jobs may be waiting, or arrive while old workers still run."""

from collections.abc import Iterator

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.judging.package_users import queued_through
from queuesafe.laravel.framework.dependencies import dependency, requirement
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.upgrades import QUEUEING_PACKAGES, QueueingPackage
from queuesafe.php.model.providers import Providers


def removed_packages(old: Revision, new: Revision) -> Iterator[QueueingPackage]:
    """Not where a fork or a copy provides the classes, or where only the lock file is gone."""
    providers = Providers(new.codebase)
    for package in QUEUEING_PACKAGES:
        if dependency(old, package.name).version and not dependency(new, package.name).version:
            copy = new.codebase.find(package.job)
            is_provided = providers.provide(package.job) == "yes" or (copy and new.codebase.owns(copy))
            was_required = any(package.name in each.required for each in old.codebase.packages)
            if (providers.is_locked or was_required) and not is_provided:
                yield package


def stranded_jobs(
    rule: str, program: Program, package: QueueingPackage, writer: Revision
) -> Iterator[Finding]:
    if users := queued_through(writer, package):
        yield Finding(
            rule,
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


def new_jobs(rule: str, program: Program, package: QueueingPackage) -> Iterator[Finding]:
    if users := queued_through(program.head, package):
        yield Finding(
            rule,
            "rollout",
            package.job,
            None,
            tuple(sorted(users)),
            *requirement(program.head, package.name),
            f"An old worker cannot run the jobs of {package.name}, which is new.",
            "deploy the package first, and use it once no old worker is left",
        )
