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
from queuesafe.queues.work_arguments import Command

# The package's own settings, which fill in for a key that the app's file leaves out.
_DEFAULTS: Config = {"supervisor-1": {"connection": Setting("redis"), "queue": {0: Setting("default")}}}
_ENVIRONMENTS: Config = {"production": {"supervisor-1": {}}}


def supervisors(revision: Revision) -> Iterator[Command]:
    """One command for each entry of a supervisor's list of queues. They stand at the end of that list."""
    top = Spot(config_path(revision, "horizon"), 1)
    defaults = config(revision, "horizon.defaults")
    for plan in _production(config(revision, "horizon.environments") or _ENVIRONMENTS):
        merged = _laid_over(_DEFAULTS if defaults is None else defaults, plan)
        for options in merged.values() if isinstance(merged, dict) else [UNKNOWN]:
            processes = scalar(lookup(options, "maxProcesses") or lookup(options, "processes"))
            if lookup(options, "connection") is None or (processes.text == "0" and not processes.variables):
                continue
            connection, queues = scalar(lookup(options, "connection")), lookup(options, "queue")
            listed = [
                *map(scalar, queues.values() if isinstance(queues, dict) and queues else [queues or None])
            ]
            yield from (Command(listed[-1].at or connection.at or top, True, connection, q) for q in listed)


def _production(environments: Config) -> list[Config]:
    """Horizon takes the first name that matches. An app may run in several, or call its own `live`."""
    if not isinstance(environments, dict) or REST in environments:
        return [UNKNOWN]
    names = [name for name in map(str, environments) if is_for_production(name)]
    first = [name for name in names if fnmatchcase("production", name)][:1]
    return [environments.get(name, UNKNOWN) for name in names if name in first or not (first and "*" in name)]


def _laid_over(defaults: Config, plan: Config) -> Config:
    """As `array_replace_recursive`: a shorter list of queues replaces only the first of the defaults."""
    if not (isinstance(defaults, dict) and isinstance(plan, dict)):
        return UNKNOWN if isinstance(plan, dict) and scalar(defaults).text is None else plan
    return defaults | {key: _laid_over(defaults[key], v) if key in defaults else v for key, v in plan.items()}
