"""Workers that PHP starts: the scheduler's `queue:work`, and `Artisan::call()`."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.laravel.framework.configuration import UNKNOWN, Config, evaluate, scalar, spot
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.body.context import Context
from queuesafe.php.body.control import always_runs
from queuesafe.php.body.destinations import receiver_text
from queuesafe.php.body.references import context_at
from queuesafe.php.index.signs import calling
from queuesafe.php.model.syntax import (
    CALLS,
    ancestors,
    arguments,
    contains,
    descendants,
)
from queuesafe.queues.environment import runs_in_production
from queuesafe.queues.queue_edits import WORKER_COMMANDS
from queuesafe.queues.work_command import ENDS_BY_ITSELF, WorkCommand, as_argument, read_arguments

_RUNNERS = ("command", "exec", "call", "callsilent", "callsilently")


@remembered
def scheduled_workers(revision: Revision) -> list[WorkCommand]:
    found = []
    for word in WORKER_COMMANDS:
        for call, context in _runs(revision, word):
            if command := _command(revision, call, context, word):
                runs_once = command.runs_once and not _is_in_schedule(call, context)
                is_optional = not always_runs(call, context.source)
                found.append(command._replace(is_optional=is_optional, runs_once=runs_once))
    for call, context in _runs(revision, "horizon"):
        if revision.evaluator.text(arguments(call)[0], context) == "horizon":
            found.append(WorkCommand(spot(call, context), "horizon"))
    return found


def is_scheduled(revision: Revision, name: str) -> bool:
    """Whether the scheduler runs a script or an Artisan command of this name."""
    return any(_is_in_schedule(*run) for run in _runs(revision, name))


def _runs(revision: Revision, word: str) -> Iterator[tuple[Node, Context]]:
    """The calls that run a command with this word in it, unless they are only for other environments."""
    for file in revision.codebase.files_with(word, calling(*_RUNNERS)):
        for mention in (node for node in file.source.nodes_named(word) if node.type != "comment"):
            around = (call for call in ancestors(mention) if call.type in CALLS)
            runner = next((call for call in around if file.source.called(call) in _RUNNERS), None)
            is_its_command = runner and any(contains(first, mention) for first in arguments(runner)[:1])
            context = context_at(file, mention)
            if runner and is_its_command and runs_in_production(revision, runner, context):
                yield runner, context


def _is_in_schedule(call: Node, context: Context) -> bool:
    around = (node for node in (call, *ancestors(call)) if node.type in CALLS)
    return any("schedule" in receiver_text(node, context.source) for node in around)


def _command(revision: Revision, call: Node, context: Context, word: str) -> WorkCommand | None:
    line, *parameters = (evaluate(revision, node, context) for node in arguments(call))
    at = spot(call, context)
    if scalar(line).text is None:
        written = " ".join(map(context.source.text, descendants(call, "string_content"))).split()
        runs_once = any(flag in written for flag in ENDS_BY_ITSELF)
        return WorkCommand(at, "command", UNKNOWN, UNKNOWN, runs_once=runs_once)
    before, found, rest = as_argument(scalar(line)).partition(word)
    is_laravels = ":" in word or before == "Illuminate\\Queue\\Console\\"
    if not (found and is_laravels) or rest[:1].strip():
        return None
    return read_arguments(" ".join([rest, *map(_spelt, parameters[:1])]), at)


def _spelt(parameters: Config) -> str:
    if not isinstance(parameters, dict):
        return as_argument(UNKNOWN)
    given = ((str(key), as_argument(scalar(value))) for key, value in parameters.items())
    return " ".join(f"{key}={value}" if key.startswith("-") else value for key, value in given if value)
