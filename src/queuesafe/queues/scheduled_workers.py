"""Workers that PHP starts: the scheduler's `queue:work`, and `Artisan::call()`."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.laravel.framework.configuration import UNKNOWN, Config, evaluate, scalar, spot
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.body.references import context_at
from queuesafe.php.model.library import File
from queuesafe.php.model.syntax import CALLS, ancestors, arguments, contains, enclosing, field
from queuesafe.queues.options import always_runs
from queuesafe.queues.work_arguments import Command, as_argument, read_arguments

_WORDS = ("queue:work", "queue:listen", "WorkCommand")
_RUNNERS = ("command", "exec", "call", "callsilent", "callsilently")
_NAME = re.compile(r"queue:(?:work|listen)\b|Queue\\Console\\WorkCommand$")
_ELSEWHERE = re.compile(
    r"(?i)(?<!!)(?:app\(\)->|App::|\$this->app->)(?:isLocal\(|environment\((?![^)]*prod)[^)])"
)


def scheduled_workers(revision: Revision) -> Iterator[Command]:
    for word in _WORDS:
        for file in revision.codebase.files_with(word):
            mentions = (node for node in file.source.nodes_named(word) if node.type != "comment")
            for call in filter(None, (enclosing(node, *CALLS) for node in mentions)):
                runs = next((c for c in (call, *ancestors(call)) if _is_runner(c, call, file)), None)
                if runs and _is_in_production(runs, file) and (command := _command(revision, runs, file)):
                    yield command._replace(is_optional=not always_runs(runs))


def _is_runner(call: Node, inner: Node, file: File) -> bool:
    given = arguments(call) if call.type in CALLS and file.source.called(call) in _RUNNERS else []
    return bool(given) and (call == inner or contains(given[0], inner))


def _command(revision: Revision, call: Node, file: File) -> Command | None:
    context = context_at(file, call)
    line, *parameters = (evaluate(revision, node, context) for node in arguments(call))
    at = spot(call, context)
    if scalar(line).text is None:
        return Command(at, False, UNKNOWN, UNKNOWN)
    _, *rest = _NAME.split(as_argument(scalar(line)))
    return read_arguments(" ".join([rest[0], *map(_spelt, parameters[:1])]), at) if rest else None


def _spelt(parameters: Config) -> str:
    if not isinstance(parameters, dict):
        return as_argument(UNKNOWN)
    return " ".join(
        (f"{key}=" if str(key).startswith("-") else "") + as_argument(scalar(value))
        for key, value in parameters.items()
    )


def _is_in_production(call: Node, file: File) -> bool:
    source = file.source
    for node in ancestors(call):
        if node.type in CALLS and source.called(node) == "environments":
            return "prod" in source.word(field(node, "arguments"))
        is_guarded = node.type == "if_statement" and contains(field(node, "body"), call)
        if is_guarded and _ELSEWHERE.search(source.code(field(node, "condition"))):
            return False
    return True
