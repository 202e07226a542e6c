from collections.abc import Iterator
from typing import TYPE_CHECKING

from queuesafe.analysis.programs import Program
from queuesafe.finding import Finding
from queuesafe.laravel.framework.revision import Revision
from queuesafe.rules.common.rule import ChangeRule, Checked, Place, Problem

if TYPE_CHECKING:
    from queuesafe.laravel.worker.commands import Command
    from queuesafe.laravel.worker.queued_commands import Invocation, Refusal

_SIGNS = (b"console\\", b"$signature", b"commandsignature", b"artisan::command", b"basecommand")
_WORDING = {
    "command": ("run `{name}`, and no command has that name any more", "keep `{name}` as an alias"),
    "option": ("give `{name}` the option `{part}`, which is gone", "keep and honour `{{{part}}}`"),
    "argument": ("give `{name}` the argument `{part}`, which is gone", "keep and honour `{{{part}?}}`"),
    "value": ("give `{name}` a value for `{part}`, which now takes none", "keep it as `{{{part}=}}`"),
    "surplus": (
        "give `{name}` an argument, and it now takes none",
        "keep an optional argument",
    ),
    "missing": (
        "run `{name}` without `{part}`, which is now required",
        "keep it optional, as `{{{part}?}}`,",
    ),
}


def check(checked: Checked) -> Iterator[Finding]:
    for program in filter(_edits_a_definition, checked.programs):
        from queuesafe.rules.common.named import finding

        broken: set[str] = set()
        for writer, reader in ((program.base, program.head), (program.head, program.base)):
            found = _problems(writer, reader, program.code_paths)
            for problem, callers in (pair for pair in found if pair[0].class_name not in broken):
                yield finding(RULE.name, problem, callers, rollback=writer is program.head)
            broken = {problem.class_name for problem, _ in found}


def _edits_a_definition(program: Program) -> bool:
    sides = program.base, program.head
    files = (side.codebase.file(path) for path in program.code_paths for side in sides)
    paths = {f.source.path for f in files if f and any(sign in f.source.lowered for sign in _SIGNS)}
    if not paths:
        return False
    from queuesafe.laravel.worker.commands import commands_in

    before, after = ({c[:2] for path in paths for c in commands_in(side, path)} for side in sides)
    return before != after


def _problems(writer: Revision, reader: Revision, paths: list[str]) -> list[tuple[Problem, list[str]]]:
    from queuesafe.laravel.worker.commands import command, commands_in
    from queuesafe.laravel.worker.queued_commands import queued_commands, refusal

    found: dict[tuple[str, str | None], tuple[Problem, list[str]]] = {}
    for queued in queued_commands(writer):
        given = queued.invocation
        old = command(writer, given.name)
        if old and (refused := refusal(reader, given)) and not refusal(writer, given):
            edited = (c for path in paths for c in commands_in(reader, path))
            same_class = (c for c in edited if c.class_name == old.class_name)
            new = command(reader, given.name) or (None if _is_closure(old) else next(same_class, None))
            problem = refused_by(given, refused, old, new)
            _, callers = found.setdefault((problem.class_name, problem.member), (problem, []))
            callers.append(queued.caller or old.class_name)
    return list(found.values())


def _is_closure(found: "Command") -> bool:
    return found.class_name.startswith("Illuminate\\")


def refused_by(
    given: "Invocation", refused: "Refusal", old: "Command | None", new: "Command | None"
) -> Problem:
    """`old` and `new` are the command as the writer and the reader have it."""
    known = new or old
    name = old.definition.names[0] if old and old.definition.names and "\\" in given.name else given.name
    what, remedy = (text.format(name=name, part=refused.name) for text in _WORDING[refused.reason])
    if refused.reason == "command" and "\\" in given.name:
        what, remedy = f"name the command by its class {given.name}, which is gone", "keep the class"
    elif refused.reason == "command" and not new:
        remedy = f"keep a command named `{name}`"
    return Problem(
        known.class_name if known else "Illuminate\\Foundation\\Console\\QueuedCommand",
        name if refused.name == given.name else f"{name} {refused.name}",
        f"Payloads that `Artisan::queue()` has stored {what}.",
        refused.error,
        f"{remedy} until no queued or failed job needs it",
        f"An old worker cannot run `{name}` as it is now queued: {refused.error}",
        Place(old.source, old.node) if old else None,
        Place(new.source, new.node) if new else None,
        "command",
        # A name that is worked out at run time may still be the old one.
        certain=not new or bool(new.definition.names) or refused.reason != "command",
    )


RULE = ChangeRule(
    "command-changed",
    "A queued Artisan command no longer accepts what payloads hold",
    """`Artisan::queue()` stores a command's name and its parameters. The worker fails if the command, an
option or an argument is gone, or if an argument that the payload lacks is now required.""",
    check,
)
