from collections.abc import Iterator, Sequence
from functools import partial

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.history.stored_names import for_each_writer
from queuesafe.history.watches import QUEUED_COMMANDS
from queuesafe.judging.findings import finding_of
from queuesafe.judging.refused_commands import refused_by
from queuesafe.judging.rule import ChangeRule, Problem
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.worker.commands import Command, command, commands_in
from queuesafe.laravel.worker.queued_commands import queued_commands, refusal


def check(program: Program, reported: Sequence[Finding]) -> Iterator[Finding]:
    base, head, paths = program.base, program.head, program.code_paths
    before, after = ({c[:2] for path in paths for c in commands_in(side, path)} for side in (base, head))
    if before == after:
        return
    names = {name for definition, _ in before - after for name in definition.names}
    judge = partial(_findings, accepting=base, reader=head, program=program)
    found = []
    if not before <= after:
        found = for_each_writer(program, judge, [QUEUED_COMMANDS, *sorted(names)])
    broken = {finding.class_name for finding in found}
    yield from found
    yield from (
        finding for finding in _findings(head, head, base, program) if finding.class_name not in broken
    )


def _findings(writer: Revision, accepting: Revision, reader: Revision, program: Program) -> list[Finding]:
    """What the writer queues, if one side of the change accepts it and the other does not."""
    found: dict[tuple[str, str | None], tuple[Problem, list[str]]] = {}
    for queued in queued_commands(writer):
        given = queued.invocation
        old = command(accepting, given.name)
        if old and (refused := refusal(reader, given)) and not refusal(accepting, given):
            edited = (c for path in program.code_paths for c in commands_in(reader, path))
            same_class = (c for c in edited if c.class_name == old.class_name)
            new = command(reader, given.name) or (None if _is_closure(old) else next(same_class, None))
            problem = refused_by(given, refused, old, new)
            _, callers = found.setdefault((problem.class_name, problem.member), (problem, []))
            callers.append(queued.caller or old.class_name)
    return [finding_of(RULE.name, *pair, rollback=reader is program.base) for pair in found.values()]


def _is_closure(found: Command) -> bool:
    return found.class_name.startswith("Illuminate\\")


RULE = ChangeRule(
    "command-changed",
    "A queued Artisan command no longer accepts what payloads hold",
    """`Artisan::queue()` stores a command's name and its parameters. The worker fails if the command, an
option or an argument is gone, or if an argument that the payload lacks is now required.""",
    check,
)
