"""Says in our own words why a store could not be read. A driver's may repeat a password or a payload."""

import re

from queuesafe.errors import CannotCheck
from queuesafe.payloads.live.address import Address

_CAUSES = {
    r"noperm|no permission|permission denied for|command denied": "the account may not read all of it",
    r"unknown database|database .* does not exist|db index": "there is no such database",
    r"authenticat|access denied|password|role .* does not exist|pg_hba": "it refused the login",
    r"certificate|\bssl\b|\btls\b": "the TLS handshake failed; check the scheme and the certificate",
    r"unable to open database": "there is no such file, or it may not be read",
    r"not a database|malformed": "the file is not an SQLite database, or is damaged",
    r"locked": "it stayed locked",
    r"timeout|timed out": "it did not answer in time",
    r"not known|resolve|resolution|translate host|nodename": "its host name is unknown",
    r"refused|can't connect|unreachable|no such file": "nothing answers there",
    r"closed|reset by|lost connection|gone away": "it closed the connection",
    r"unexpected keyword|invalid connection option": "the URL has an option that the driver does not know",
}


def failure(address: Address, error: Exception) -> CannotCheck:
    error = getattr(error, "orig", None) or error
    text = f"{type(error).__name__} {error}".lower()
    causes = (cause for pattern, cause in _CAUSES.items() if re.search(pattern, text))
    cause = next(causes, f"its driver raised {type(error).__name__}")
    return CannotCheck(f"cannot read {address.label}: {cause}.")
