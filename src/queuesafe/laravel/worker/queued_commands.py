"""What `Artisan::queue()` stores, and whether a worker's command accepts it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.worker.commands import command
from queuesafe.php.body.calls import argument
from queuesafe.php.body.context import Context
from queuesafe.php.body.destinations import receiver_text
from queuesafe.php.body.locals import only_assignment
from queuesafe.php.body.references import context_at
from queuesafe.php.index.mentions import anywhere
from queuesafe.php.index.signs import calling
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import CALLS, field, parts, unwrap

_EVERY_COMMAND_HAS = (
    *("--help", "-h", "--silent", "--quiet", "-q", "--verbose", "-v", "-vv", "-vvv", "--version", "-V"),
    *("--ansi", "--no-ansi", "--no-interaction", "-n", "--env", "command"),
)
# Stands for text that is worked out at run time.
_UNKNOWN = "\0"


class Invocation(NamedTuple):
    # The command's name or class.
    name: str
    # Arguments by name, and options with their dashes.
    keys: tuple[str, ...] = ()
    # From a command line: the options written with `=`, and how many other words it has.
    valued: tuple[str, ...] = ()
    words: int = 0
    # Whether there may be more than these.
    open: bool = False


class QueuedCommand(NamedTuple):
    invocation: Invocation
    source: Source
    call: Node
    # The class that queues it, if a class does.
    caller: str


class Refusal(NamedTuple):
    reason: Literal["command", "option", "argument", "value", "surplus", "missing"]
    # The command, option or argument that it is about.
    name: str

    @property
    def error(self) -> str:
        return {
            "command": 'The command "{}" does not exist.',
            "option": 'The "{}" option does not exist.',
            "argument": 'The "{}" argument does not exist.',
            "value": 'The "{}" option does not accept a value.',
            "surplus": 'Too many arguments to "{}" command.',
            "missing": 'Not enough arguments (missing: "{}").',
        }[self.reason].format(self.name)


def invocation(line: str, keys: tuple[str, ...] = ()) -> Invocation:
    """With no array of parameters, Laravel reads the name as a whole command line."""
    name, *words = re.findall(r"""(?:"[^"]*"|'[^']*'|\S)+""", line) or [""]
    if keys:
        return Invocation(name, keys)
    options = [word.partition("=") for word in words if word.startswith("-")]
    return Invocation(
        name,
        tuple(o if o.startswith("--") else o[:2] for o, _, _ in options if _UNKNOWN not in o),
        tuple(option for option, sign, _ in options if sign),
        len(words) - len(options),
    )


def refusal(revision: Revision, given: Invocation) -> Refusal | None:
    """A `command` refusal says only that this repository has no such command. A package may have it."""
    found = command(revision, given.name)
    if found is None:
        return Refusal("command", given.name)
    wanted = found.definition
    for key in () if wanted.open else given.keys:
        if key not in (*wanted.options, *wanted.arguments, *_EVERY_COMMAND_HAS):
            return Refusal("option" if key.startswith("-") else "argument", key)
    if flag := next((option for option in given.valued if option in wanted.flags), None):
        return Refusal("value", flag)
    # A word after an option may be its value.
    values = sum(key not in (*given.valued, *wanted.flags) for key in given.keys)
    if given.words > values and not wanted.arguments and not wanted.open:
        return Refusal("surplus", given.name)
    unfilled = (name for name in wanted.arguments[given.words :] if name not in given.keys)
    missing = next((name for name in unfilled if name in wanted.required), None)
    return Refusal("missing", missing) if missing and not given.open else None


@remembered
def queued_commands(revision: Revision) -> list[QueuedCommand]:
    searches = ("Artisan", calling("queue")), ("Kernel", calling("queue")), ("QueuedCommand", anywhere)
    files = {file.source.path: file for search in searches for file in revision.codebase.files_with(*search)}
    calls = (
        (call, context_at(f, call)) for f in files.values() for call in f.source.calls_to("queue", "dispatch")
    )
    return [
        QueuedCommand(found, context.source, call, context.host.name if context.host else "")
        for call, context in calls
        for found in _invocations(revision, call, context)
    ]


def _invocations(revision: Revision, call: Node, context: Context) -> Iterator[Invocation]:
    source, chain = context.source, receiver_text(call, context.source)
    name, parameters = argument(call, source, 0, "command"), argument(call, source, 1, "parameters")
    if name and chain == "queuedcommand dispatch":
        name, parameters, *_ = *(parts(element)[-1] for element in parts(name)), None, None
    elif not (chain.endswith(" queue") and _is_console(revision, call, chain, context)):
        return
    keys = _keys(revision, parameters, context) if parameters else []
    for line in _texts(revision, name, context) if name else ():
        found = invocation(line, tuple(filter(None, keys)))
        if found.name and _UNKNOWN not in found.name:
            yield found._replace(open=not all(keys) or f" {_UNKNOWN}" in line)


def _is_console(revision: Revision, call: Node, chain: str, context: Context) -> bool:
    receivers = revision.declared.values(field(call, "object"), context) if call.type != CALLS[2] else ()
    return "artisan" in chain or any((v.class_name or "").endswith("Console\\Kernel") for v in receivers)


def _texts(revision: Revision, node: Node, context: Context) -> list[str]:
    node = unwrap(node)
    node = (node.type == "variable_name" and only_assignment(node, context.source)) or node
    if node.type == "conditional_expression":
        return [text for branch in parts(node)[-2:] for text in _texts(revision, branch, context)]
    return ["".join(piece.string or _UNKNOWN for piece in revision.evaluator.value(node, context).pieces)]


def _keys(revision: Revision, node: Node, context: Context) -> list[str]:
    """An empty one stands for keys that cannot be worked out."""
    entries = revision.evaluator.value(node, context).entries
    return [key.string or "" for key, _ in entries.items] + [""] * entries.is_open if entries else [""]
