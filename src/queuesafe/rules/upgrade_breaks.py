from collections.abc import Iterator, Sequence

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.history.stored_names import for_each_writer
from queuesafe.history.watches import closures_using, files_with
from queuesafe.judging.package_users import concerned_by
from queuesafe.judging.rule import ChangeRule
from queuesafe.judging.upgrades import crossed, moves_redis_prefix, upgrade_finding, version_notes
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.upgrades import Upgrade


def check(program: Program, reported: Sequence[Finding]) -> Iterator[Finding]:
    # Three rows are about the same lock, and one upgrade may cross them all.
    found: dict[str, Finding] = {}
    for rollback in (False, True):
        for upgrade in (each for each in crossed(program, rollback) if each.classes[0] not in found):
            found |= {f.class_name: f for f in _of_row(program, upgrade, rollback)}
    yield from found.values()


def _of_row(program: Program, upgrade: Upgrade, rollback: bool) -> list[Finding]:
    def judge(writer: Revision) -> list[Finding]:
        affects = concerned_by(writer, upgrade)
        is_found = affects or upgrade.concern == "default Redis prefix"
        return [upgrade_finding(RULE.name, program, upgrade, affects, rollback)] if is_found else []

    if upgrade.concern == "default Redis prefix":
        return judge(program.sides(rollback)[0]) if moves_redis_prefix(program) else []
    if rollback:
        return judge(program.head)
    watches = map(closures_using if upgrade.concern == "closure" else files_with, upgrade.words)
    return for_each_writer(program, judge, watches, [(upgrade.classes[0], None)])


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
    notes=version_notes,
)
