"""One graph for each revision: its nodes are classes, and an edge leads from a class to one that holds it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from queuesafe.laravel.framework.lifecycle import ASKED_AT_DISPATCH
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.middleware_and_context import links_beside
from queuesafe.laravel.reachability.narrowing import surveyed
from queuesafe.laravel.reachability.queued_classes import has_role, own_links
from queuesafe.php.model.shape import Shape

if TYPE_CHECKING:
    from queuesafe.laravel.reachability.holders import Candidate


def direct_links(revision: Revision, shape: Shape) -> list[Link]:
    """Those that can name a method. They are much cheaper to find than a class's holders."""
    own = own_links(revision, shape)
    # That a closure also refers to a job adds nothing to its being queued.
    return own if has_role(revision, shape, "job") else own + links_beside(revision, shape)


def _is_job(own: list[Link]) -> bool:
    """That something else holds a queued job adds nothing, unless a second dispatch runs its own code."""
    jobs = (link.holder for link in own if link.role == "job" and not link.doubt)
    return any(job.methods.keys().isdisjoint(ASKED_AT_DISPATCH) for job in jobs)


class Graph:
    """Visits a class once. `is_stored` says whether a payload has the property that holds a class."""

    def __init__(self, revision: Revision, is_stored: Callable[[Shape, Link], bool]) -> None:
        self._revision, self._is_stored = revision, is_stored
        # For each class: the links that end at a queue, and the classes that may hold it.
        self._ends: dict[Shape, list[Link]] = {}
        self._candidates: dict[Shape, dict[Shape, list[Candidate]]] = {}
        self._links: dict[tuple[Shape, Shape], list[Link]] = {}
        # The classes whose state reaches a queue.
        self._live: set[Shape] = set()
        self._steps: dict[Shape, list[Link]] = {}
        self._ways: dict[Shape, list[tuple[Link, ...]]] = {}

    def trails(self, shape: Shape) -> list[Trail]:
        """For each property that holds the class, a shortest trail to each queued class behind it."""
        self._explore(shape)
        found = [Trail((end,)) for end in self._ends[shape]]
        for link in self._holding(shape):
            if link.holder not in self._ways:
                self._ways[link.holder] = self._onwards(link.holder, lambda _: True)
            found += [Trail((link, *way)) for way in self._ways[link.holder]]
        return sorted(found, key=lambda trail: (len(trail.links), *map(_order, trail.links)))

    def detour(self, trail: Trail, is_usable: Callable[[Link], bool]) -> Trail | None:
        """Another trail with the same first and last link, by usable links alone."""
        ways = self._onwards(trail.first.holder, is_usable)
        return next((Trail((trail.first, *way)) for way in ways if way[-1] == trail.links[-1]), None)

    def _onwards(self, start: Shape, is_usable: Callable[[Link], bool]) -> list[tuple[Link, ...]]:
        """A shortest way to each end. Ties go by name, never by the order of the search."""
        waiting: list[tuple[Shape, tuple[Link, ...]]] = [(start, ())]
        found: dict[Link, tuple[Link, ...]] = {}
        seen = {start}
        for shape, way in waiting:
            for end in (end for end in self._ends[shape] if end.state):
                found.setdefault(end, (*way, end))
            for link in self._holding(shape):
                if link.state and link.holder not in seen and is_usable(link):
                    seen.add(link.holder)
                    waiting.append((link.holder, (*way, link)))
        return list(found.values())

    def first_links(self, shape: Shape) -> list[Link]:
        self._explore(shape)
        return [*sorted(self._ends[shape], key=_order), *self._holding(shape)]

    def _holding(self, shape: Shape) -> list[Link]:
        """The properties that hold an explored class, as far as they lead to a queue."""
        if shape not in self._steps:
            live = (holder for holder in self._candidates[shape] if holder in self._live)
            links = (link for holder in live for link in self._between(shape, holder))
            self._steps[shape] = sorted(links, key=_order)
        return self._steps[shape]

    def _explore(self, start: Shape) -> None:
        """A class that was explored before has all its holders explored too, so it is settled."""
        fresh = [] if start in self._ends else [start]
        held: dict[Shape, list[Shape]] = {}
        for shape in fresh:
            self._visit(shape)
            for holder in self._candidates[shape]:
                if holder not in self._ends and holder not in held:
                    fresh.append(holder)
                held.setdefault(holder, []).append(shape)
        self._live.update(shape for shape in fresh if any(end.state for end in self._ends[shape]))
        # From the queue inwards, so that links are worked out only where they lead to one.
        waiting = [holder for holder in held if holder in self._live]
        for holder in waiting:
            for shape in held.get(holder, ()):
                if shape not in self._live and any(link.state for link in self._between(shape, holder)):
                    self._live.add(shape)
                    waiting.append(shape)

    def _visit(self, shape: Shape) -> None:
        revision = self._revision
        self._ends[shape], self._candidates[shape] = [], {}
        known = surveyed(revision, ())
        if known and shape.declared.key not in known.classes:
            return
        self._ends[shape] += direct_links(revision, shape)
        if not _is_job(self._ends[shape]):
            from queuesafe.laravel.reachability.holders import holders

            receivers, candidates = holders(revision, shape)
            self._ends[shape] += dict.fromkeys(receivers)
            for candidate in candidates:
                self._candidates[shape].setdefault(candidate.holder, []).append(candidate)

    def _between(self, shape: Shape, holder: Shape) -> list[Link]:
        if (shape, holder) not in self._links:
            links = dict.fromkeys(link for c in self._candidates[shape][holder] for link in c.links())
            self._links[shape, holder] = [link for link in links if self._is_stored(shape, link)]
        return self._links[shape, holder]


def _order(link: Link) -> tuple[str, ...]:
    return link.holder.name, link.prop.name if link.prop else "", link.role, *link.methods
