from collections.abc import Iterator
from typing import TYPE_CHECKING

from queuesafe.analysis.programs import Program
from queuesafe.finding import Finding
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.codebase import Codebase
from queuesafe.rules.common.rule import ChangeRule, Checked, Place, Problem

if TYPE_CHECKING:
    from queuesafe.laravel.worker.commands import Command
    from queuesafe.laravel.worker.queued_commands import Invocation, Refusal

_SIGNS = (b"console\\", b"$signature", b"commandsignature", b"artisan")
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
    for program in checked.programs:
        paths = {p for p in program.code_paths for side in program[:2] if _may_define_one(side.codebase, p)}
        if paths or checked.settings.exhaustive:
            yield from _compare(checked, program, paths or set(program.code_paths))


def _may_define_one(codebase: Codebase, path: str) -> bool:
    text = codebase.lowered(path)
    return any(sign in text for sign in _SIGNS) or (
        b"command" in text
        and (b"command(" in text or any(word.endswith(b"command") for word in codebase.supertype_words(path)))
    )


def _compare(checked: Checked, program: Program, paths: set[str]) -> Iterator[Finding]:
    from queuesafe.laravel.worker.commands import commands_in

    base, head = program.base, program.head
    before, after = ({c[:2] for path in paths for c in commands_in(side, path)} for side in (base, head))
    if before == after:
        return
    from queuesafe.laravel.worker.queued_commands import queued_commands
    from queuesafe.rules.retention.stored_names import for_each_writer

    names = {name for definition, _ in before - after for name in definition.names}
    callers = {queued.source.path for queued in queued_commands(base)}
    found = for_each_writer(
        checked.change, program, lambda w: _findings(w, base, head, program), callers, names
    )
    broken = {finding.class_name for finding in found}
    yield from found
    yield from (
        finding for finding in _findings(head, head, base, program) if finding.class_name not in broken
    )


def _findings(writer: Revision, accepting: Revision, reader: Revision, program: Program) -> list[Finding]:
    """What the writer queues, if one side of the change accepts it and the other does not."""
    from queuesafe.laravel.worker.commands import command, commands_in
    from queuesafe.laravel.worker.queued_commands import queued_commands, refusal
    from queuesafe.rules.common.named import finding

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
    return [finding(RULE.name, *pair, rollback=reader is program.base) for pair in found.values()]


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
