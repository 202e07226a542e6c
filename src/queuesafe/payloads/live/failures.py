"""Why a store could not be read, and whether it may hold jobs."""

import re
from typing import NamedTuple

from queuesafe.errors import CannotCheck
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.payloads.live.address import Address
from queuesafe.queues.senders import some_senders
from queuesafe.queues.workers import declared_workers

FORBIDDEN, NO_LOGIN = "the account may not read all of it", "it refused the login"
NO_TABLE, NO_DATABASE = "there is no such table", "there is no such database"
LOCKED = "it stayed locked"
OVERTAKEN = "its workers take jobs faster than they can be read"

# In our own words, since a driver's may repeat a password or a payload. read_queues.php matches these too.
CAUSES = {
    r"noperm|no permission|permission denied for|command denied": FORBIDDEN,
    r"row-level security": "row-level security hides rows from the account",
    r"no such table|42S02|42P01|table .* doesn't exist": NO_TABLE,
    r"no such column|42S22|42703": "its table has other columns than Laravel's",
    r"unknown database|database .* does not exist|db index|not configured": NO_DATABASE,
    r"authenticat|access denied|password|role .* does not exist|pg_hba": NO_LOGIN,
    r"certificate|\bssl\b|\btls\b": "the TLS handshake failed; check the scheme and the certificate",
    r"unable to open database": "there is no such file, or it may not be read",
    r"not a database|malformed": "the file is not an SQLite database, or is damaged",
    r"locked|lock timeout|lock wait": LOCKED,
    r"timeout|timed out": "it did not answer in time",
    r"not known|resolve|resolution|translate host|nodename": "its host name is unknown",
    r"refused|can't connect|unreachable|no such file": "nothing answers there",
    r"closed|reset by|lost connection|gone away": "it closed the connection",
    r"unexpected keyword|invalid connection option": "the URL has an option that the driver does not know",
    r"could not find driver|class .*redis.* not found|redis extension": "this PHP lacks its driver",
}


class Unread(NamedTuple):
    """A connection that could not be read. `failed`, `batching` and `horizon` stand for those stores."""

    name: str
    driver: str
    cause: str
    is_connection: bool = False
    # Whether every new app has it, and no job was found there.
    is_stock: bool = False
    # The failover connections that it is a member of.
    failovers: tuple[str, ...] = ()


def cause_of(error: Exception) -> str:
    error = getattr(error, "orig", None) or error
    text = f"{type(error).__name__} {error}"
    causes = (cause for pattern, cause in CAUSES.items() if re.search(pattern, text, re.IGNORECASE))
    return next(causes, f"its driver raised {type(error).__name__}")


def cannot_read(address: Address, cause: str) -> CannotCheck:
    return CannotCheck(f"cannot read {address.label}: {cause}.")


def may_hold_jobs(unread: Unread, named: list[str], deployed: Revision) -> bool:
    """`named` are the connections that the app's config files name."""
    if not unread.is_connection:
        # Many apps never make the table for failed jobs or for batches.
        return unread.driver == "redis" or unread.cause not in (NO_TABLE, NO_DATABASE)
    # These show a store that is there, and so may have jobs.
    if unread.cause in (LOCKED, OVERTAKEN, FORBIDDEN, NO_LOGIN) or unread.cause.startswith("it threw"):
        return True
    names = (unread.name, *unread.failovers)
    return not unread.is_stock or any(n in named or _is_named_in(deployed, n) for n in names)


@remembered
def _is_named_in(revision: Revision, connection: str) -> bool:
    """By a worker or a job. The fallback of an `env()` does not count, since the app has told its default."""
    workers = (worker.connection for worker in declared_workers(revision) or ())
    if any(reads.name == connection and not reads.store["driver"].variables for reads in workers):
        return True
    return bool(some_senders(revision, [], lambda to: to.named_connection.text == connection))
