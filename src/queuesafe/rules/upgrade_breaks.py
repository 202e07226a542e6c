from collections.abc import Iterator

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.judging.rule import ChangeRule, Checked


def check(checked: Checked) -> Iterator[Finding]:
    for program in checked.programs:
        if program.changes_dependencies:
            from queuesafe.judging.upgrades import upgrade_findings

            yield from upgrade_findings(RULE.name, program)


def notes(program: Program) -> list[str]:
    if not program.changes_dependencies:
        return []
    from queuesafe.judging.upgrades import version_notes

    return [*version_notes(program)]


RULE = ChangeRule(
    "upgrade-breaks",
    "A new version of Laravel or Carbon treats stored jobs differently",
    """Most upgrades leave stored jobs alone. These do not, and each is reported only if the app has what it
concerns.

Laravel 13 changes the default Redis prefix, and no longer deletes an older job whose model is missing.
Laravel 11 cannot read the decay time of a stored `ThrottlesExceptions`. The lock of a unique job gets another
key in 11, and with a `displayName()` in 12.41 and 12.54. Laravel 9 cannot restore a closure queued before
8.62. Carbon 2 cannot restore an interval or a period of Carbon 3.""",
    check,
    notes=notes,
)
