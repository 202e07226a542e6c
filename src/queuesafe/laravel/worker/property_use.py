"""What one revision's worker does with a property that holds some value."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.worker.failures import failure
from queuesafe.laravel.worker.value_reads import in_views, reached_by
from queuesafe.php.body.comparisons import backing_fetch, cases_by_backing, enum_looked_up, values_told_apart
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.flow import Read
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.values import MIXED, Value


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
        return found + in_views(revision, shape, prop, value, found)

    def throwing(self, value: Value) -> Iterator[Read]:
        return (read for read in self.reached(value) if failure(self.revision, read, value))

    def throws_on(self, value: Value) -> bool:
        return any(self.throwing(value))

    def tested(self) -> Counter[Value]:
        """What the class's own methods compare it with. Elsewhere, the first test of each function counts."""
        code = behaviour(self.revision, self.shape)
        own = code.around(self.prop, code.getter_calls(self.prop))
        reads = {access.node: context_of(method) for method, found in own.items() for access in found}
        reads |= {read.access.node: read.context for read in self.reached(MIXED)}
        evaluator = self.revision.evaluator
        enums = filter(None, (enum_looked_up(evaluator, *read) for read in reads.items()))
        looked_up = Counter(value for enum in enums for value in cases_by_backing(evaluator, enum))
        return looked_up + Counter(value for read in reads.items() for value in self.told_apart(*read))

    def told_apart(self, node: Node, context: Context) -> list[Value]:
        """At one read. Where the property holds an enum, a backing value stands for its case."""
        revision, shape, prop, *_ = self
        cases: dict[Value, Value] = {}
        for held in assigned(revision, shape, prop).values if backing_fetch(node, context.source) else ():
            enum = revision.codebase.find(held.class_name) if held.class_name else None
            cases |= cases_by_backing(revision.evaluator, enum) if enum else {}
        return [cases.get(value, value) for value in values_told_apart(revision.evaluator, node, context)]
