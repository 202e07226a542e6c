"""Rules compare first, and search only then. So what they searched for is what an older release is asked."""

from collections.abc import Iterator

from queuesafe.history.watches import (
    Watch,
    behind_channels,
    callers_of,
    construction_of,
    loading_of,
    own_paths,
    pushing_by_name,
    stored_format,
    supertypes_in,
    ways_to_store,
    word_in_use,
)
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, Searches
from queuesafe.laravel.reachability.holders import holders
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.queued_classes import is_made_for_a_queue, own_links
from queuesafe.laravel.serialization.mechanism import mechanism
from queuesafe.laravel.serialization.stored_trails import links_of
from queuesafe.php.model.shape import Shape
from queuesafe.queues.waiting import may_wait

_QUEUED_ITSELF = ("job", "mailable", "notification", "broadcast")


def watches_for(writer: Revision, searches: Searches) -> Iterator[Watch]:
    """The code with which another release may give these searches another answer."""
    for shape in searches.stored | searches.called | searches.built:
        yield from _about(writer, shape, searches)
    for model, word in searches.loaded:
        yield from (loading_of(word), word_in_use(word)._replace(paths=(*own_paths(writer, model),)))


def _about(writer: Revision, shape: Shape, searches: Searches) -> Iterator[Watch]:
    if shape in searches.built:
        yield from (*callers_of(writer, shape), *ways_to_store(writer, shape))
        yield from stored_format(own_paths(writer, shape), ["__construct"])
        return
    roles = {link.role for link in own_links(writer, shape) if _is_sure(writer, link)}
    # For a class that is queued itself, another way into the queue changes nothing.
    is_queued = not roles.isdisjoint(_QUEUED_ITSELF)
    if shape in searches.stored and not is_queued:
        yield from ways_to_store(writer, shape)
        # Its holders may have kept it in another form, such as a model's identifier, or before a `__sleep`.
        keeping = {link.holder for link in links_of(writer, shape) if link.prop}
        keeping.update(filter(_picks_its_state, (each.holder for each in holders(writer, shape).candidates)))
        for holder in keeping:
            yield from stored_format(own_paths(writer, holder), ())
            # Which of an enum's cases it stores may be up to its constructor.
            yield from construction_of(writer, holder) if kind(shape) == "enum" else ()
    elif shape in searches.called and "job" not in roles and kind(shape) not in ("model", "enum"):
        if is_queued:  # A notification's channels say which of its methods are called.
            yield from (*stored_format(own_paths(writer, shape), ()), *behind_channels(writer, shape))
        elif is_made_for_a_queue(writer, shape) or kind(shape) == "job" or "send" in shape.methods:
            yield from ways_to_store(writer, shape)
        else:  # Only its name in a string, or parents that it had, make a payload call any other class.
            yield from (pushing_by_name(shape.name), *map(supertypes_in, own_paths(writer, shape)))


def _picks_its_state(shape: Shape) -> bool:
    return "__sleep" in shape.methods or mechanism(shape, "__serialize", False) == "custom"


def _is_sure(writer: Revision, link: Link) -> bool:
    return not link.doubt and may_wait(writer, Trail((link,)))
