from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.judging.findings import finding_of
from queuesafe.judging.rule import ChangeRule, Checked, Problem
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.index.sifting import has_any_of, has_word
from queuesafe.php.model.codebase import Codebase

if TYPE_CHECKING:
    from queuesafe.laravel.worker.commands import Command

_SIGNS = (b"console\\", b"$signature", b"commandsignature", b"artisan", b"command(")


def check(checked: Checked) -> Iterator[Finding]:
    for program in checked.programs:
        paths = {p for p in program.code_paths for side in program[:2] if _may_define_one(side.codebase, p)}
        if paths or checked.settings.exhaustive:
            yield from _compare(checked, program, paths or set(program.code_paths))


def _may_define_one(codebase: Codebase, path: str) -> bool:
    text = codebase.lowered(path)
    return has_any_of(text, _SIGNS) or (
        has_word(text, "command")
        and any(word.endswith(b"command") for word in codebase.supertype_words(path))
    )


def _compare(checked: Checked, program: Program, paths: set[str]) -> Iterator[Finding]:
    from queuesafe.laravel.worker.commands import commands_in

    base, head = program.base, program.head
    before, after = ({c[:2] for path in paths for c in commands_in(side, path)} for side in (base, head))
    if before == after:
        return
    from queuesafe.history.stored_names import for_each_writer
    from queuesafe.history.watches import QUEUED_COMMANDS

    names = {name for definition, _ in before - after for name in definition.names}
    judge = partial(_findings, accepting=base, reader=head, program=program)
    found = []
    if not before <= after:
        found = for_each_writer(checked.change, program, judge, [QUEUED_COMMANDS, *sorted(names)])
    broken = {finding.class_name for finding in found}
    yield from found
    yield from (
        finding for finding in _findings(head, head, base, program) if finding.class_name not in broken
    )


def _findings(writer: Revision, accepting: Revision, reader: Revision, program: Program) -> list[Finding]:
    """What the writer queues, if one side of the change accepts it and the other does not."""
    from queuesafe.judging.refused_commands import refused_by
    from queuesafe.laravel.worker.commands import command, commands_in
    from queuesafe.laravel.worker.queued_commands import queued_commands, refusal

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


def _is_closure(found: "Command") -> bool:
    return found.class_name.startswith("Illuminate\\")


RULE = ChangeRule(
    "command-changed",
    "A queued Artisan command no longer accepts what payloads hold",
    """`Artisan::queue()` stores a command's name and its parameters. The worker fails if the command, an
option or an argument is gone, or if an argument that the payload lacks is now required.""",
    check,
)
