"""The proof behind a patch that is written unasked: an old job then runs the code that it ran.

With old keys mapped and new defaults put in, the stored class must be the old class again, and no other
file that the job can reach may differ. Anything less is a question for the user.
"""

from collections.abc import Iterator, Mapping

from tree_sitter import Node

from queuesafe.change.class_renames import users
from queuesafe.fix.reach import edited_files, is_reached
from queuesafe.fix.sameness import Comparison
from queuesafe.judging.advice import likely_default
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import behaviour
from queuesafe.laravel.reachability.call_sites import built_by, uses
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import field, part, parts
from queuesafe.php.model.values import Value


def unless_proved(
    question: str, restoration: Restoration, new: Shape, defaults: Mapping[Property, Value] | None = None
) -> str:
    """The question and why it is asked, or nothing. `defaults` are those that the patch declares."""
    reason = next(_doubts(restoration, new, defaults or {}), None)
    return f"{question} ({reason[0].upper()}{reason[1:]}.)" if reason else ""


def _doubts(restoration: Restoration, new: Shape, defaults: Mapping[Property, Value]) -> Iterator[str]:
    writer, old = restoration.writer, restoration.old
    substitutes: dict[Node, Value | str] = {}
    comparison, is_renamed = Comparison(restoration, substitutes), old.name != new.name
    # A doubt about the property that is asked about comes first.
    for arrival in sorted(restoration.arrivals, key=lambda arrival: arrival.prop not in defaults):
        prop, slot = arrival.prop, arrival.slot or arrival.earlier
        was = slot.prop if slot else None
        if was and (was.type and {*map(comparison.current_name, was.type)}) != prop.type:
            yield f"the type of ${prop.name} changes"
        if prop in defaults and _is_not_passed_on(restoration, new, arrival, defaults[prop]):
            yield f"it queues itself again, and that job gets the new value of ${prop.name}"
        is_kept = slot and slot.name == prop.name
        is_exposed = not is_kept or (was and prop.visibility == "public" != was.visibility)
        if is_exposed and any(read.method is None for read in restoration.reads(arrival)):
            yield f"a view, or other code that cannot be compared, may read ${prop.name}"
        if is_kept:
            continue
        if slot:
            is_renamed = True
            substitutes |= dict.fromkeys(_names_of(restoration, new, arrival), slot.name)
        elif value := defaults.get(prop) or _restored_value(restoration, arrival):
            substitutes |= dict.fromkeys(_fetches(restoration, new, arrival), value)

    own = [declared for declared in old.lineage if writer.codebase.owns(declared)]
    yield from (f"the code of {c.short} changes" for c in own if not comparison.is_same_class(c, (old, new)))

    # The list grows as it is compared.
    for declared in comparison.renamed:
        if declared not in own and not comparison.is_same_class(declared):
            yield f"{declared.short} is replaced by a class with other code"

    holders = (link.holder for trail in restoration.trails for link in trail.links)
    on_worker = {c.source.path for shape in (old, *holders) for c in shape.lineage}
    callers = users(writer, old.declared)
    # A class that only moves is the same class, so the services that it calls may change as in any release.
    only_moves = old.name != new.name and old.declared.short == new.declared.short and not substitutes
    for path in edited_files(writer, restoration.reader):
        is_view = path.endswith(".blade.php")
        matters = path not in {declared.source.path for declared in own} and (
            path in on_worker
            # A caller passes a new property by design, but must pass a renamed one what it did.
            or (path in callers and is_renamed)
            or (is_view and kind(new) in ("mailable", "notification"))
            or (not only_moves and is_reached(writer, path, on_worker | callers, old))
        )
        if matters and (is_view or not comparison.is_same_file(path)):
            yield f"the same change edits {path}"


def _is_not_passed_on(restoration: Restoration, new: Shape, arrival: Arrival, value: Value) -> bool:
    """The next page of a run is built by the constructor, so one run would have both values."""
    reader = restoration.reader
    if value == (assigned(reader, new, arrival.prop).usual or arrival.fallback):
        return False
    from queuesafe.history.builders import builds_itself

    return kind(new) != "object" and builds_itself(reader, new)


def _restored_value(restoration: Restoration, arrival: Arrival) -> Value | None:
    """What old payloads get for another new property, once `fix` is done with that one too."""
    value = arrival.fallback if arrival.prop.default else likely_default(restoration, arrival)
    return value if value and value.exact else None


def _fetches(restoration: Restoration, new: Shape, arrival: Arrival) -> Iterator[Node]:
    """Each `$this->name` in the class, and each read in a listener or another class that gets the object."""
    code = behaviour(restoration.reader, new)
    yield from (access.node for method in code.methods for access in code.accesses_to(method, arrival.prop))
    yield from (read.access.node for read in restoration.reads(arrival) if not read.is_by_getter)


def _names_of(restoration: Restoration, new: Shape, arrival: Arrival) -> Iterator[Node]:
    """The name in each fetch of a property, and in each named argument for it."""
    yield from (field(fetch, "name") for fetch in _fetches(restoration, new, arrival))
    for call in (use for use in uses(restoration.reader, new) if built_by(use.node, use.file)):
        labels = (argument.child_by_field_name("name") for argument in parts(part(call.node, "arguments")))
        yield from (label for label in labels if label and call.file.source.text(label) == arrival.prop.name)
