"""The jobs that the team is willing to lose."""

from queuesafe.finding import Finding
from queuesafe.payloads.envelope import Payload
from queuesafe.php.model.source import fold, short


class AcceptedLosses:
    """What `--accept-loss` names: classes, with or without their namespace, ids and UUIDs."""

    def __init__(self, names: list[str]) -> None:
        self._names = {fold(name.lstrip("\\")): name for name in names if name.strip("\\")}
        self._used: set[str] = set()

    @property
    def unused(self) -> list[str]:
        return [name for key, name in self._names.items() if key not in self._used]

    def covers(self, payload: Payload, id_: str) -> bool:
        return self._has(id_, payload.uuid or "", payload.name, short(payload.name))

    def covers_finding(self, finding: Finding) -> bool:
        """A listener, mailable or notification is queued inside a job of Laravel's."""
        return self._has(finding.class_name, finding.short_class)

    def _has(self, *names: str) -> bool:
        found = self._names.keys() & map(fold, names)
        self._used |= found
        return bool(found)
