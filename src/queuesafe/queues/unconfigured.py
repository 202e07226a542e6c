"""The chains that name a connection which is gone."""

from collections.abc import Iterator

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.laravel.framework.configuration import Spot, app_root, config_path
from queuesafe.laravel.framework.revision import Revision
from queuesafe.queues.class_options import is_declared_default
from queuesafe.queues.connections import configured, connection_names
from queuesafe.queues.file_senders import Sender
from queuesafe.queues.findings import jobs, queue_finding
from queuesafe.queues.senders import senders_to


def unconfigured(rule: str, program: Program) -> Iterator[Finding]:
    base, head = program.base, program.head
    if app_root(base) is None or app_root(head) is None:
        return
    for name in (name for name in connection_names(base) if not configured(head, name)):
        senders = _chained_on(base, name)
        old = configured(base, name)
        if senders and old:
            at = old.store["driver"].at or Spot(config_path(base, "queue"), 1)
            yield queue_finding(rule, senders, "connection", name, base, at)._replace(
                message=f"{jobs(senders)} may be waiting in a chain that names the `{name}` connection, "
                "and it is no longer configured.",
                worker=f"InvalidArgumentException: The [{name}] queue connection has not been configured.",
                remedy=f"keep `{name}` in config/queue.php beside the new name until those chains have run",
                at_base=True,
            )


def _chained_on(revision: Revision, name: str) -> list[Sender]:
    """The jobs that wait in a chain with the name of a connection in their payloads."""

    def stores_it(sender: Sender) -> bool:
        shape = revision.codebase.shape(sender.class_name)
        return not (shape and is_declared_default(revision, shape, sender.destination.named_connection))

    found = senders_to(revision, [], lambda to: to.chained and to.named_connection.text == name)
    return [*filter(stores_it, found)]
