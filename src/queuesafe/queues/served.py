"""Which queues the repository's production workers read."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from queuesafe.change.worker_files import may_declare_workers, may_hold_a_worker, words
from queuesafe.laravel.framework.configuration import UNKNOWN, Setting, Spot, app_root, config_path
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.model.source import decode
from queuesafe.queues.command_lines import commands
from queuesafe.queues.connections import Connection, connection
from queuesafe.queues.horizon import supervisors
from queuesafe.queues.queue_routes import forwarded
from queuesafe.queues.scheduled_workers import scheduled_workers
from queuesafe.queues.vapor import vapor_queues
from queuesafe.queues.work_arguments import Command

_FOR_LAPTOPS = re.compile(r"""LARAVEL_SAIL|laravel/sail|APP_ENV["']?\s*[:=]\s*["']?(?:local|dev|testing)""")


class Worker(NamedTuple):
    """One queue that one worker reads. Where `queue.text` is None, it may be any."""

    connection: Connection
    queue: Setting
    at: Spot
    # horizon, vapor or command.
    kind: str
    is_optional: bool = False


@remembered
def served(revision: Revision) -> list[Worker] | None:
    """None where the repository declares no production worker."""
    if app_root(revision) is None:
        return None
    started = [*declared_commands(revision), *scheduled_workers(revision)]
    runs = [command for command in started if not command.is_horizon]
    if len(runs) < len(started) or config_path(revision, "horizon") in revision.codebase.snapshot.blobs:
        runs += supervisors(revision)
    return [worker for command in runs for worker in _workers(revision, command)] if runs else None


@remembered
def declared_commands(revision: Revision) -> list[Command]:
    paths = [path for path in revision.codebase.snapshot.blobs if may_declare_workers(path)]
    found = [command for path in paths for command in commands_in(revision, path)]
    # Beside a file for production, the one of the same name without that word is for development.
    names = {command.at.path: words(command.at.path) for command in found}
    plain = ([word for word in name if word not in ("prod", "production")] for name in names.values())
    replaced = [name for name, full in zip(plain, names.values(), strict=True) if name != full]
    return [command for command in found if names[command.at.path] not in replaced]


@remembered
def commands_in(revision: Revision, path: str) -> list[Command]:
    codebase = revision.codebase
    if path.endswith(".php") or not _is_own(revision, path):
        return []
    content = codebase.snapshot.read(path) or b""
    if not may_hold_a_worker(path, content):
        return []
    text = decode(content).removeprefix("\ufeff")
    if path.endswith("vapor.yml"):
        return [*vapor_queues(path, text)]
    return [] if "compose" in path and _FOR_LAPTOPS.search(text) else [*commands(path, text)]


def _is_own(revision: Revision, path: str) -> bool:
    """A folder of templates deploys other apps, unless it is a Helm chart's or holds Ansible's."""
    codebase = revision.codebase
    chart, is_template, _ = f"/{path}".partition("/templates/")
    if is_template and not path.endswith(".j2") and f"{chart}/Chart.yaml"[1:] not in codebase.snapshot.blobs:
        return False
    return {"vendor", "node_modules"}.isdisjoint(path.split("/")) and not codebase.hides(path)


def _workers(revision: Revision, command: Command) -> Iterator[Worker]:
    reads = connection(revision, command.connection)
    if reads is None:
        return
    kind = (
        "horizon" if command.is_horizon else "vapor" if command.at.path.endswith("vapor.yml") else "command"
    )
    queues = command.queues
    if queues.text == "":
        queues = UNKNOWN if queues.variables else reads.queue
    if not queues.text:
        yield Worker(reads, UNKNOWN, command.at, kind, command.is_optional)
        return
    for name in queues.text.split(","):
        queue = forwarded(revision, reads.name, queues._replace(text=name))[1]
        yield Worker(reads, queue, command.at, kind, command.is_optional)
