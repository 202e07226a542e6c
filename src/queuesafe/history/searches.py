"""Rules compare first, and search only then. So what they searched for is what an older release is asked."""

from collections.abc import Iterator

from queuesafe.history.watches import (
    Watch,
    callers_of,
    loading_of,
    own_paths,
    stored_format,
    ways_to_store,
    word_in_use,
)
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, Searches
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.queued_classes import is_made_for_a_queue, own_links
from queuesafe.php.model.shape import Shape
from queuesafe.queues.waiting import may_wait

_QUEUED_ITSELF = ("job", "mailable", "notification", "broadcast")


def watches_for(writer: Revision, searches: Searches) -> Iterator[Watch]:
    """The code with which another release may give these searches another answer."""
    for shape in searches.stored | searches.called | searches.built:
        if writer.codebase.owns(shape.declared):
            yield from _about(writer, shape, searches)
    for model, word in searches.loaded:
        yield from (loading_of(word), word_in_use(word)._replace(paths=(*own_paths(writer, model),)))


def _about(writer: Revision, shape: Shape, searches: Searches) -> Iterator[Watch]:
    if shape in searches.built:
        yield from (callers_of(shape.name), *ways_to_store(writer, shape))
        return
    roles = {link.role for link in own_links(writer, shape) if _is_sure(writer, link)}
    # For a class that is queued itself, another way into the queue changes nothing.
    is_queued = not roles.isdisjoint(_QUEUED_ITSELF)
    if shape in searches.stored and not is_queued:
        yield from ways_to_store(writer, shape)
    elif shape in searches.called and "job" not in roles and kind(shape) not in ("model", "enum"):
        # A payload calls a method of no other class, unless its own files once made it such a one.
        is_callable = is_made_for_a_queue(writer, shape) or kind(shape) == "job" or "send" in shape.methods
        own = stored_format(own_paths(writer, shape), ())
        yield from ways_to_store(writer, shape) if is_callable and not is_queued else own


def _is_sure(writer: Revision, link: Link) -> bool:
    return not link.doubt and may_wait(writer, Trail((link,)))
