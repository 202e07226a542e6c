from collections.abc import Iterator

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.judging.rule import ChangeRule, Checked
from queuesafe.laravel.framework.revision import Revision


def check(checked: Checked) -> Iterator[Finding]:
    for program in checked.programs:
        for [name] in dropped(program):
            yield from _of_chains(program.base, name)


def dropped(program: Program) -> list[list[str]]:
    """The name of each connection that is gone, whether or not the base uses it."""
    base, head, paths = program
    if not any(path.endswith("config/queue.php") for path in paths):
        return []
    from queuesafe.laravel.framework.configuration import app_root
    from queuesafe.queues.connections import configured, connections

    if app_root(base) is None or app_root(head) is None:
        return []
    names = (old.name or "" for old in connections(base))
    return [[name] for name in names if not configured(head, name)]


def _of_chains(writer: Revision, name: str) -> Iterator[Finding]:
    from queuesafe.judging.queue_findings import queue_finding
    from queuesafe.laravel.framework.configuration import Spot, config_path
    from queuesafe.queues.connections import configured
    from queuesafe.queues.senders import chained_on

    if (old := configured(writer, name)) and (senders := chained_on(writer, name)):
        at = old.store["driver"].at or Spot(config_path(writer, "queue"), 1)
        fate = f"may be waiting in a chain that names the `{name}` connection, which is now gone."
        yield queue_finding(RULE.name, senders, "connection", name, writer, at, fate)._replace(
            worker=f"InvalidArgumentException: The [{name}] queue connection has not been configured.",
            remedy=f"keep `{name}` in config/queue.php beside the new name until those chains have run",
            at_base=True,
        )


RULE = ChangeRule(
    "connection-removed",
    "A waiting chain names a connection that is gone",
    """The later jobs of a chain wait inside the payload of the first, each with the name of its connection.
If config/queue.php no longer has that name, the job before it throws once its own work is done, and the
rest of the chain never runs. It makes no difference that another name leads to the same store.""",
    check,
)
