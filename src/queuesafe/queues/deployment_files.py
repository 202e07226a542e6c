"""The files that deploy the app: the workers that they start, and the variables that they set."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from queuesafe.change.worker_files import is_about_deployment, may_declare_workers, may_hold_a_worker, words
from queuesafe.laravel.framework.configuration import UNKNOWN, Setting, Spot
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.model.source import decode
from queuesafe.queues.command_lines import commands, is_repeated, uncommented
from queuesafe.queues.work_command import WorkCommand

_FOR_LAPTOPS = re.compile(r"""LARAVEL_SAIL|laravel/sail|APP_ENV["']?\s*[:=]\s*["']?(?:local|dev|testing)""")
# `sail:publish` writes this file to docker/8.4/ and the like.
_SAILS_SUPERVISOR = re.compile(r"(?m)^user\s*=\s*sail\s*$")
_SQS = Setting("sqs")
Lines = list[tuple[int, str]]


@remembered
def declared_commands(revision: Revision) -> list[WorkCommand]:
    found: list[WorkCommand] = []
    for path, text in deployment_texts(revision).items():
        if path.endswith("vapor.yml"):
            found += vapor_queues(path, text)
        elif may_hold_a_worker(path, text.encode(errors="replace")):
            found += commands(path, text)
    replaced = replaced_in_production({command.at.path for command in found})
    return [command for command in found if command.at.path not in replaced]


def runs_repeatedly(revision: Revision, name: str) -> bool:
    """Whether cron, a timer or a process manager runs a script or an Artisan command of this name."""
    timer = name.removesuffix(".service") + ".timer"
    if any(posixpath.basename(path) == timer for path in revision.codebase.snapshot.blobs):
        return True
    named = re.compile(rf"(?<![\w:.-]){re.escape(name)}(?![\w:.-])")
    files = ((path, uncommented(text)) for path, text in deployment_texts(revision).items() if name in text)
    return any(
        named.search(line) and is_repeated(path, lines, number)
        for path, lines in files
        for number, line in enumerate(lines)
    )


@remembered
def deployment_texts(revision: Revision) -> dict[str, str]:
    codebase = revision.codebase

    def read(path: str) -> str:
        return decode(codebase.snapshot.read(path) or b"").removeprefix("\ufeff")

    paths = (p for p in codebase.snapshot.blobs if not p.endswith(".php") and may_declare_workers(p))
    texts = {
        p: codebase.fact_about(p, deployment_texts, partial(read, p)) for p in paths if _is_own(revision, p)
    }
    return {path: text for path, text in texts.items() if not _is_for_laptops(path, text)}


def _is_for_laptops(path: str, text: str) -> bool:
    if "compose" in path:
        return any(map(_FOR_LAPTOPS.search, uncommented(text)))
    return _SAILS_SUPERVISOR.search(text) is not None


def _is_own(revision: Revision, path: str) -> bool:
    """A folder of templates deploys other apps, unless it is Helm's, Ansible's or among deployment files."""
    codebase = revision.codebase
    above, is_template, _ = f"/{path}".partition("/templates/")
    is_helms = f"{above}/Chart.yaml"[1:] in codebase.snapshot.blobs
    if is_template and not (is_helms or path.endswith(".j2") or is_about_deployment(above)):
        return False
    return {"vendor", "node_modules"}.isdisjoint(path.split("/")) and not codebase.hides(path)


def replaced_in_production(paths: set[str]) -> set[str]:
    """Beside compose.prod.yml, the compose.yml is for development."""
    names = {path: tuple(words(path)) for path in paths}
    plain = {name: tuple(w for w in name if w not in ("prod", "production")) for name in names.values()}
    for_development = {without for name, without in plain.items() if without != name}
    return {path for path, name in names.items() if name in for_development}


def vapor_queues(path: str, text: str) -> Iterator[WorkCommand]:
    """Those that Vapor creates and reads in production. The first is the default queue."""
    lines = [(number, line) for number, line in enumerate(uncommented(text), 1) if line]
    environments = _block(lines, "environments")[1:]
    production = _block(environments, "production") or _block(environments, "prod")
    if not production:
        return
    queues = _block(production[1:], "queues")
    start = Spot(path, production[0][0])
    if any(re.search(r"(?:^|\s)\*\w", line) for _, line in queues or production):
        yield WorkCommand(start, "vapor", _SQS, UNKNOWN)
    elif not queues:
        project = "".join(line.partition(":")[2].strip(" \"'") for _, line in _block(lines, "name"))
        yield WorkCommand(start, "vapor", _SQS, Setting(f"{project}-production", at=start))
    for number, line in queues:
        listed = re.sub(r"^\s*(?:queues:|-)|:.*", "", line)
        for name in re.findall(r"[\w.-]+", listed):
            at = Spot(path, number)
            if name != "false":
                yield WorkCommand(at, "vapor", _SQS, Setting(name, at=at))


def _block(lines: Lines, key: str) -> Lines:
    """The line of one of a mapping's own keys, with the lines that belong to it."""
    depths = [len(line) - len(line.lstrip(" -")) for _, line in lines]
    for start, (_, line) in enumerate(lines):
        if depths[start] == min(depths) and line.strip().replace('"', "").startswith(f"{key}:"):
            ends = (n for n in range(start + 1, len(lines)) if depths[n] <= depths[start])
            return lines[start : next(ends, len(lines))]
    return []
