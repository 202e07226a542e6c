from collections.abc import Iterator, Sequence

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.history.stored_names import for_each_sender
from queuesafe.judging.queue_findings import queue_finding
from queuesafe.judging.rule import ChangeRule
from queuesafe.laravel.framework.configuration import Spot, app_root, config_path
from queuesafe.laravel.framework.revision import Revision
from queuesafe.queues.connections import configured, connections
from queuesafe.queues.senders import chained_on


def check(program: Program, reported: Sequence[Finding]) -> Iterator[Finding]:
    base, head, _ = program
    if app_root(base) is not None and app_root(head) is not None:
        gone = [old.name for old in connections(base) if old.name and not configured(head, old.name)]
        yield from for_each_sender(
            program,
            lambda older: (finding for name in gone for finding in _of_chains(older.base, name)),
            {("connection", name): [name] for name in gone},
        )


def _of_chains(writer: Revision, name: str) -> Iterator[Finding]:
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
