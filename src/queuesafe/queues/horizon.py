"""The supervisors that Horizon starts in production."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from queuesafe.change.worker_files import is_for_production
from queuesafe.laravel.framework.configuration import (
    REST,
    UNKNOWN,
    Config,
    Setting,
    Spot,
    config,
    config_path,
    lookup,
    scalar,
)
from queuesafe.laravel.framework.revision import Revision
from queuesafe.queues.environment import DeployedRevision
from queuesafe.queues.work_command import WorkCommand

# The package's own settings, which fill in for a key that the app's file leaves out.
_DEFAULTS: Config = {"supervisor-1": {"connection": Setting("redis"), "queue": {0: Setting("default")}}}
_ENVIRONMENTS: Config = {"production": {"supervisor-1": {}}}


def supervisors(revision: DeployedRevision, given: Setting) -> Iterator[WorkCommand]:
    """One command for each entry of a supervisor's list of queues. They stand at the end of that list.

    `given` is the `--environment` that Horizon is started with.
    """
    top = Spot(config_path(revision, "horizon"), 1)
    defaults = config(revision, "horizon.defaults")
    names = (given, scalar(config(revision, "horizon.env")), revision.variables.get("APP_ENV", UNKNOWN))
    for plan in _plans(revision, next((name.text for name in names if name.text != ""), None)):
        merged = _laid_over(_DEFAULTS if defaults is None else defaults, plan)
        for options in merged.values() if isinstance(merged, dict) else [UNKNOWN]:
            if lookup(options, "connection") is None or _has_no_processes(options):
                continue
            connection, queues = scalar(lookup(options, "connection")), lookup(options, "queue")
            entries = queues.values() if isinstance(queues, dict) and queues else [queues or None]
            listed = [*map(scalar, entries)]
            at = listed[-1].at or connection.at or top
            yield from (WorkCommand(at, "horizon", connection, queue) for queue in listed)


def _plans(revision: Revision, name: str | None) -> list[Config]:
    """Horizon runs the first environment that matches. Where its name is not known, any may be the one."""
    environments = config(revision, "horizon.environments") or _ENVIRONMENTS
    if not isinstance(environments, dict):
        return [UNKNOWN]
    if name is None:
        return [plan for key, plan in environments.items() if is_for_production(str(key))]
    matching = [plan for key, plan in environments.items() if fnmatchcase(name, str(key))]
    return matching[:1] or ([UNKNOWN] if REST in environments else [])


def _has_no_processes(options: Config) -> bool:
    """`processes` is another name for `maxProcesses`, and the later of the two wins."""
    settings = options.items() if isinstance(options, dict) else ()
    counts = [scalar(value) for key, value in settings if key in ("maxProcesses", "processes")]
    return bool(counts) and counts[-1].bare == Setting("0")


def _laid_over(defaults: Config, plan: Config) -> Config:
    """As `array_replace_recursive`: a shorter list of queues replaces only the first of the defaults."""
    if not (isinstance(defaults, dict) and isinstance(plan, dict)):
        return UNKNOWN if isinstance(plan, dict) and scalar(defaults).text is None else plan
    return defaults | {key: _laid_over(defaults[key], v) if key in defaults else v for key, v in plan.items()}
