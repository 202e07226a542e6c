"""One stored class on its way from the revision that wrote it to the one that reads it. Rules judge these."""

from functools import cached_property

from queuesafe.change.edited_uses import own_reads
from queuesafe.judging.renames import with_renames
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import kind, lifecycle
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.framework.versions import platform
from queuesafe.laravel.reachability.call_sites import follows_in_chain, sites
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.property_values import Assigned, assigned, default_of
from queuesafe.laravel.reachability.trails import direct_links
from queuesafe.laravel.serialization.autoloading import bound, load
from queuesafe.laravel.serialization.restored_state import (
    Arrival,
    Restored,
    held_in,
    known_values,
    restore,
    restore_hook,
    undeclared,
)
from queuesafe.laravel.serialization.stored_state import Slot, Stored, stored_state
from queuesafe.laravel.serialization.stored_trails import trails
from queuesafe.laravel.worker.property_use import PropertyUse
from queuesafe.laravel.worker.reads import Way, plain_reads, way_of, worker_reads
from queuesafe.php.body.behaviour import got_by
from queuesafe.php.body.flow import Read
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.values import MIXED, Value, Values
from queuesafe.queues.waiting import may_wait


class Restoration:
    """Everything is worked out when first asked for, since most edits need few of the answers."""

    # Whether a real payload, and not the writer's source, says what is stored.
    is_real = False
    # Whether to look for the new name of a class that is gone. That compares it with every new class.
    seeks_successor = True

    def __init__(
        self,
        writer: Revision,
        reader: Revision,
        name: str,
        old: Shape,
        state_differs: bool = True,
        rollback: bool = False,
        unknown_uses_models: bool = False,
    ) -> None:
        self.writer, self.reader = writer, reader
        # The name in the payload, and the writer's class of that name.
        self.name, self.old = name, old
        # Whether the writer is the newer revision.
        self.rollback = rollback
        # The properties that edited code outside the class may read, such as a listener, a service or a view.
        self.read_elsewhere = frozenset[str]()
        self._reads: dict[Arrival, list[Read]] = {}
        self._state_differs, self._unknown_uses_models = state_differs, unknown_uses_models

    def assuming_models(self) -> "Restoration":
        """The same, if the parents and traits that are out of sight use SerializesModels."""
        return Restoration(self.writer, self.reader, self.name, self.old, True, self.rollback, True)

    @cached_property
    def new(self) -> Shape | None:
        """The reader's class of that name."""
        strict = self.writer.codebase.autoloads(self.name, self.old.declared.source.path)
        found = load(self.reader, self.name, strict)
        if not found and any(trail.first.role == "listener" for trail in self.calls):
            return bound(self.reader, self.name)
        if not found and kind(self.old) == "model":
            from queuesafe.laravel.serialization.morph_aliases import moved_model

            return moved_model(self.writer, self.reader, self.old, lambda: self.trails)
        return found

    @cached_property
    def old_methods(self) -> dict[str, Method]:
        """Those of the writer's class that are to be judged, by folded name."""
        return self.old.methods

    @cached_property
    def differing_methods(self) -> set[str]:
        """Those that are new, gone or edited, by folded name."""
        differing = (*self.old.methods_not_in(self.new), *self.edited_methods) if self.new else ()
        return {fold(method.name) for method in differing}

    @cached_property
    def edited_methods(self) -> list[Method]:
        """Those of the reader's class, with its parents and traits, that the writer does not have just so."""
        return self.new.methods_not_in(self.old) if self.new else []

    @cached_property
    def former_methods(self) -> list[Method]:
        """The writer's versions of those, and the methods that are gone."""
        differing = self.old.methods_not_in(self.new) if self.new else []
        return [method for method in differing if fold(method.name) in self.old_methods]

    @cached_property
    def trails(self) -> list[Trail]:
        return [trail for trail in trails(self.writer, self.old) if may_wait(self.writer, trail)]

    @property
    def carrying(self) -> list[Trail]:
        """The trails on which the object's properties are stored, and not its name alone."""
        whole = [trail for trail in self.trails if trail.first.state]
        if not self.old.is_a(names.MODEL_COLLECTION):
            return whole
        # SerializesModels stores a collection of models as their ids.
        return [t for t in whole if not (t.first.prop and t.first.holder.is_a(names.SERIALIZES_MODELS))]

    @cached_property
    def calls(self) -> list[Trail]:
        """The trails on which the worker calls a method because the payload says so."""
        self.writer.searches.called.add(self.old)
        direct = (Trail((link,)) for link in direct_links(self.writer, self.old))
        return [trail for trail in direct if may_wait(self.writer, trail)]

    @cached_property
    def restorable(self) -> Shape | None:
        """The reader's class, if it can take this one's properties, whether or not a payload holds them."""
        new = self.new
        if not (self._state_differs and new and new.declared.concrete) or kind(self.old) in ("model", "enum"):
            return None
        if new.damaged or self.old.damaged or kind(new) == "enum":
            return None
        return new

    @cached_property
    def stored(self) -> Stored:
        return stored_state(self.writer, self.old, self._unknown_uses_models)

    @cached_property
    def restored(self) -> Restored:
        return self.restored_with({})

    def restored_with(self, values: dict[str, Value]) -> Restored:
        """Of the payloads that have these values under some keys."""
        assert self.restorable
        slots = self.stored.slots
        is_followed = restore_hook(self.restorable) and not (self.stored.opaque or self.old.unknown)
        held = tuple((held_in(self.writer, slots) | values).items()) if is_followed else None
        return restore(self.reader, self.restorable, slots, self._unknown_uses_models, held)

    @cached_property
    def arrivals(self) -> list[Arrival]:
        """The reader's properties, but for the framework's own."""
        if not self.restorable:
            return []
        if self.stored.opaque or self.restored.opaque:
            # The keys cannot be followed, but a property that is new keeps its declared default.
            added = (
                a for a in self.restored.arrivals if not (a.slot or self.old.property_named(a.prop.name))
            )
            return [a for a in added if a.prop.default and not a.prop.source.is_stub]
        arrivals = with_renames(
            self.restored.arrivals, self.dropped, self.writer, self.old, self.reader, self.restorable
        )
        arrivals += undeclared(self.reader, self.restorable, self.dropped)
        return [
            arrival
            for arrival in arrivals
            if not arrival.prop.source.is_stub
            or (arrival.slot and arrival.slot.prop and not arrival.slot.prop.source.is_stub)
        ]

    @cached_property
    def dropped(self) -> list[Slot]:
        """The stored keys that the reader throws away. PHP itself keeps a public one, if code uses it."""
        if not self.restorable:
            return []
        code = behaviour(self.reader, self.restorable)
        keeps = self.restored.mechanism == "native"
        return [
            s
            for s in self.restored.leftovers
            if not (keeps and s.key == s.name and any(code.accesses(m, s.name) for m in code.methods))
        ]

    def assigned(self, slot: Slot) -> Assigned:
        """What the writer puts in a slot, before any default is left out."""
        return assigned(self.writer, self.old, slot.prop) if slot.prop else Assigned(slot.values, True, None)

    def travels_in(self, group: str, trait: str) -> bool:
        """Whether payloads have a place in a `batch` or a `chain`, which the trait keeps for them."""
        if not self.old.is_a(trait):
            return False
        self.writer.searches.built.add(self.old)
        return any(group in site.sinks for site in sites(self.writer, self.old))

    def stores_defaults(self, shape: Shape) -> bool:
        return platform(self.writer, shape.declared.source.path).may_store_defaults

    def reads(self, arrival: Arrival) -> list[Read]:
        """Where the worker reads what restoring left in a property."""
        assert self.restorable
        if not self.carrying:
            return []
        if arrival not in self._reads:
            code, early = behaviour(self.reader, self.restorable), lifecycle(self.reader, self.restorable)
            if any(code.accesses_to(method, arrival.prop) for method in code.reach(early.at_dispatch)):
                # Such a read counts only if some code puts the job in a chain, or in another job.
                self.writer.searches.built.add(self.old)
            # A hook that takes the value from the payload is the restoring itself.
            is_restoring = (
                self.restored.mechanism == "custom" and arrival.origin.keys and not arrival.by_models
            )
            hook = None if is_restoring else self.restored.hook
            self._reads[arrival] = worker_reads(
                self.reader, self.restorable, arrival.prop, self.way, hook, self.known
            )
        return self._reads[arrival]

    def earlier_reads(self, prop: Property | None) -> list[Read]:
        """Where the writer's own worker read a property."""
        return plain_reads(self.writer, self.old, prop, self.way) if prop and self.carrying else []

    def is_read_otherwise(self, arrival: Arrival) -> bool:
        """Whether the edit changes what the worker does with a property, as far as comparing code shows."""
        assert self.restorable
        prop = arrival.prop
        if prop.name in self.read_elsewhere or self._is_used_otherwise(prop.name):
            return True
        getters = behaviour(self.reader, self.restorable).getters(prop) if self.edited_methods else []
        return any(self._is_used_otherwise(getter.name, is_call=True) for getter in getters)

    def _is_used_otherwise(self, name: str, is_call: bool = False) -> bool:
        uses, flags = own_reads(self.edited_methods, name, is_call)
        if not uses:
            return False
        former_uses, former_flags = own_reads(self.former_methods, name, is_call)
        return uses != former_uses or not former_flags <= flags

    def use(self, arrival: Arrival, is_whole: bool = True) -> PropertyUse:
        """By the reader. Unless it `is_whole`, other classes are looked at only if the edit is in one."""
        assert self.restorable
        reads = self.reads(arrival) if is_whole or self._is_read_by_others(arrival.prop) else None
        return PropertyUse(self.reader, self.restorable, arrival.prop, reads, self.known if reads else None)

    def earlier_use(self, prop: Property, is_whole: bool = True) -> PropertyUse:
        """The same by the writer's own worker."""
        reads = self.earlier_reads(prop) if is_whole or self._is_read_by_others(prop) else None
        return PropertyUse(self.writer, self.old, prop, reads)

    def _is_read_by_others(self, prop: Property) -> bool:
        if not (self.is_real or prop.name in self.read_elsewhere):
            return False
        return prop.visibility == "public" or prop.name in map(got_by, self.old.methods.values())

    @cached_property
    def way(self) -> Way:
        """How the restored object gets to the worker's code."""
        return self._or_in_a_chain(way_of(self.writer, self.carrying))

    def _or_in_a_chain(self, found: Way) -> Way:
        is_asked = self.new and lifecycle(self.reader, self.new).at_dispatch
        if is_asked and any(map(follows_in_chain, sites(self.writer, self.old))):
            return found._replace(links=(*found.links, Link("chained", self.old)))
        return found

    @cached_property
    def known(self) -> dict[str, Value]:
        """The properties that every old payload restores to one value."""
        assert self.restorable
        return known_values(self.reader, self.restorable, self.restored.arrivals, self._may_hold)

    def _may_hold(self, slot: Slot, prop: Property) -> Values:
        """Old payloads have no version key, so they restore with the declared default."""
        assert self.restorable
        was_idle = (
            slot.prop and slot.prop.default and not slot.prop.source.is_stub and self.assigned(slot).presumed
        )
        if slot.prop and was_idle and assigned(self.reader, self.restorable, prop).always:
            return frozenset([default_of(self.writer, slot.prop) or MIXED]) - {slot.omitted}
        return slot.values
