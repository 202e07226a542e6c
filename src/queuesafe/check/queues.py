"""Runs the rules about lost queues and connections for each writer, and not for the base alone."""

from collections.abc import Iterator

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.history.watches import word_in_use
from queuesafe.history.window import Window
from queuesafe.judging.rule import Checked
from queuesafe.laravel.framework.revision import Revision
from queuesafe.rules import connection_removed, queue_abandoned

_RULES = {connection_removed.RULE: connection_removed.dropped, queue_abandoned.RULE: queue_abandoned.dropped}
# Where code may name a queue through a constant or a setting.
_CHOOSING = (
    "chain",
    "onQueue",
    "allOnQueue",
    "onConnection",
    "pushOn",
    "laterOn",
    "viaQueue",
    "viaQueues",
    "$queue",
    ">queue",
)


def with_older_senders(window: Window, found: list[Finding]) -> list[Finding]:
    """`found` is what the rules for a whole change say of the base, in any program."""
    change, program = window.change, window.program
    settings = program.base.settings
    rules = {rule.name: rule for rule in _RULES if rule.name not in settings.disable}
    own = [
        f
        for f in found
        if f.rule in rules and f.severity != "rollout" and not program.base.codebase.hides(f.path)
    ]
    lost = [names for rule in rules.values() for names in _RULES[rule](program)]
    unused = [names for names in lost if not any(finding.member in names for finding in own)]
    if not own and not unused:
        return found
    from queuesafe.history.stored_names import for_each_writer

    names = {*(finding.member or "" for finding in own), *(name for names in unused for name in names)}

    def judge(writer: Revision) -> Iterator[Finding]:
        if writer is program.base and not unused:
            yield from own
            return
        older = change._replace(base=writer.codebase.snapshot)
        checked = Checked(older, settings, [Program(writer, program.head, program.paths)], [])
        for rule in rules.values():
            checked = checked._replace(reported=[*checked.reported, *rule.check(checked)])
        yield from (f for f in checked.reported if f.severity != "rollout" and f.member in names)

    subjects = [("queue", names[0]) for names in unused]
    watches = [*map(word_in_use, (*sorted(names - {""}), *_CHOOSING))]
    if queue_abandoned.drops_a_default(program):
        # A job went there for want of an `onQueue()`.
        watches = [watch._replace(minds_absence=True) for watch in watches]
        watches += map(word_in_use, ("ShouldQueue", "dispatch"))
    settled = for_each_writer(change, program, judge, watches, subjects, is_dated=True)
    return [finding for finding in found if finding not in own] + settled
