"""What one revision's worker does with a property that holds some value."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from queuesafe.laravel.framework.lifecycle import MAILS, kind
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.worker.failures import failure
from queuesafe.laravel.worker.value_reads import reached_by
from queuesafe.php.body.flow import Read
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.values import Value


class PropertyUse(NamedTuple):
    revision: Revision
    shape: Shape
    prop: Property
    # None for those in the class's own code, which take no search for what holds it.
    reads: Sequence[Read] | None
    # What the payloads hold in the other properties.
    known: Mapping[str, Value] | None = None

    def reached(self, value: Value) -> list[Read]:
        """The reads that get the value, also through locals, parameters and a mail's views."""
        revision, shape, prop, reads, known = self
        found = reached_by(revision, shape, prop, value, reads, known)
        if kind(shape) not in MAILS:
            return found
        from queuesafe.laravel.worker.view_data import reached_in_views

        return found + reached_in_views(revision, shape, prop, value, found)

    def throws_on(self, value: Value) -> bool:
        return any(failure(self.revision, read, value) for read in self.reached(value))
