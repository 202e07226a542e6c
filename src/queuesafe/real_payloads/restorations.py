"""Restorations in which a real payload, and not the writer's source, says what is stored and why."""

from collections.abc import Sequence
from functools import cached_property

from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.names import SHOULD_QUEUE
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.property_values import Assigned
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.stored_state import Slot, Stored
from queuesafe.laravel.serialization.stored_trails import trails
from queuesafe.laravel.worker.reads import Way, way_of
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.values import NULL, Value
from queuesafe.real_payloads.matching import Match

_PLACES = {"chain": "chained", "batch": "batchId"}


class OfName(Restoration):
    """A class that the payload names, with the methods that it has the worker call."""

    def __init__(self, writer: Revision, reader: Revision, name: str, link: Link) -> None:
        super().__init__(writer, reader, name, link.holder, state_differs=False)
        self._link = link

    @cached_property
    def trails(self) -> list[Trail]:
        return [Trail((self._link,))]

    @cached_property
    def calls(self) -> list[Trail]:
        return self.trails

    @cached_property
    def new(self) -> Shape | None:
        found = super().new
        if found and found.name != self.name and found.declared.key == fold(self.name):
            return load(self.reader, self.name, strict=True)  # PSR-4 minds the letter case.
        return found


class OfState(Restoration):
    """The keys of one object. `holders` are the classes around it, whose code may read it."""

    is_real = True

    def __init__(self, match: Match, reader: Revision, name: str, holders: Sequence[Shape]) -> None:
        super().__init__(match.revision, reader, name, match.shape, unknown_uses_models=match.uses_models)
        self._match, self._holders = match, holders

    def assuming_models(self) -> Restoration:
        other = OfState(self._match._replace(uses_models=True), self.reader, self.name, self._holders)
        other.read_elsewhere = self.read_elsewhere
        return other

    @cached_property
    def trails(self) -> list[Trail]:
        return [Trail(tuple(Link("object", shape) for shape in (self.old, *self._holders)))]

    @cached_property
    def calls(self) -> list[Trail]:
        return []

    @cached_property
    def stored(self) -> Stored:
        return self._match.stored._replace(slots=self._match.slots)

    def assigned(self, slot: Slot) -> Assigned:
        state = super().assigned(slot)
        held = frozenset([slot.omitted]) if slot.omitted else slot.values
        return state._replace(values=held) if state.values and held else state

    @cached_property
    def way(self) -> Way:
        """A payload shows that it is inside another object, and the source shows in which property."""
        if not self._holders:
            return self._or_in_a_chain(Way(self.writer, (Link("object", self.old),)))
        shown = way_of(self.writer, trails(self.writer, self.old))
        # A listener may be registered where the source does not show it.
        listeners = [
            Link("event", holder, methods=(name,))
            for holder in self._holders
            for name, method in holder.methods.items()
            if method.public and name != "__construct" and holder.is_a(SHOULD_QUEUE)
            if any(self.old.is_a(type_) for first in method.parameters[:1] for type_ in first.type or ())
        ]
        return Way(self.writer, (*shown.links, *listeners) or (Link("payload", self._holders[-1]),))

    def travels_in(self, group: str, trait: str) -> bool:
        idle = {NULL, Value("array", ())}
        return any(slot.key == _PLACES[group] and slot.values - idle for slot in self.dropped)
