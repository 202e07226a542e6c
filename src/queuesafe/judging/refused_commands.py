"""Puts into words why a worker refuses a queued Artisan command."""

from queuesafe.judging.rule import Place, Problem
from queuesafe.laravel.worker.commands import Command
from queuesafe.laravel.worker.queued_commands import Invocation, Refusal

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
        "keep it optional, as `{{{part}?}}`, and run as before without it,",
    ),
}


def refused_by(given: Invocation, refused: Refusal, old: Command | None, new: Command | None) -> Problem:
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
