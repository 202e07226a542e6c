from collections.abc import Iterator
from functools import partial

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.judging.rule import ChangeRule, Checked
from queuesafe.php.model.source import short

# An earlier release may have queued what the base runs at once.
_QUEUEING = ("queue", "dispatch", "ShouldQueue")


def check(checked: Checked) -> Iterator[Finding]:
    for program in checked.programs:
        if program.changes_dependencies:
            yield from _of_program(checked, program)


def _of_program(checked: Checked, program: Program) -> Iterator[Finding]:
    from queuesafe.history.stored_names import for_each_writer
    from queuesafe.judging.package_users import new_jobs, removed_packages, stranded_jobs

    for package in removed_packages(program.base, program.head):
        judge = partial(stranded_jobs, RULE.name, program, package)
        words = short(package.namespace), *package.calls, *_QUEUEING
        yield from for_each_writer(checked.change, program, judge, words, [(package.job, None)])
    for package in removed_packages(program.head, program.base):
        yield from new_jobs(RULE.name, program, package)


RULE = ChangeRule(
    "package-removed",
    "A package that queues jobs is gone",
    """Scout, Laravel Excel, the Media Library and others queue jobs of their own classes. Once the package is
removed, the worker cannot load those that are still waiting.

This is reported for the packages that queuesafe knows, where the app uses them in a way that queues.""",
    check,
)
