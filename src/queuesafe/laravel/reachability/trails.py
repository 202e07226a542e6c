"""One graph for each revision: its nodes are classes, and an edge leads from a class to one that holds it."""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from queuesafe.laravel.framework.lifecycle import ASKED_AT_DISPATCH
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.holders import Candidate, holders
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.reachability.middleware_and_context import links_beside
from queuesafe.laravel.reachability.narrowing import surveyed
from queuesafe.laravel.reachability.queued_classes import has_role, own_links
from queuesafe.php.shape import Shape


class _Way(NamedTuple):
    """The first step of a shortest trail."""

    length: int
    link: Link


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
        # For each class, and each end that it reaches with its state.
        self._ways: dict[Shape, dict[Link, _Way]] = {}

    def trails(self, shape: Shape) -> list[Trail]:
        """For each property that holds the class, a shortest trail to each queued class behind it."""
        self._explore(shape)
        found = [Trail((end,)) for end in self._ends[shape]]
        for holder in self._candidates[shape]:
            for link in self._between(shape, holder) if self._ways[holder] else ():
                found += [Trail((link, *self._onwards(holder, end))) for end in self._ways[holder]]
        return sorted(found, key=lambda trail: (len(trail.links), *map(_order, trail.links)))

    def detour(self, trail: Trail, is_usable: Callable[[Link], bool]) -> Trail | None:
        """Another trail with the same first and last link, by usable links alone."""
        first, end = trail.first, trail.links[-1]
        waiting: list[tuple[Link, ...]] = [(first,)]
        seen = {first.holder}
        for links in waiting:
            held = links[-1].holder
            if end in self._ends[held]:
                return Trail((*links, end))
            for holder in self._candidates[held]:
                onward = (
                    self._between(held, holder) if holder not in seen and end in self._ways[holder] else ()
                )
                for link in [link for link in onward if link.state and is_usable(link)][:1]:
                    seen.add(holder)
                    waiting.append((*links, link))
        return None

    def _onwards(self, holder: Shape, end: Link) -> Iterator[Link]:
        while (link := self._ways[holder][end].link) != end:
            yield link
            holder = link.holder
        yield end

    def _explore(self, start: Shape) -> None:
        """A class that was explored before has all its holders explored too, so its ways are final."""
        fresh = [] if start in self._ways else [start]
        self._ways.setdefault(start, {})
        holding: dict[Shape, list[Shape]] = {}
        for shape in fresh:
            self._visit(shape)
            for holder in self._candidates[shape]:
                holding.setdefault(holder, []).append(shape)
                if holder not in self._ways:
                    self._ways[holder] = {}
                    fresh.append(holder)
        self._spread(fresh, holding)

    def _visit(self, shape: Shape) -> None:
        revision = self._revision
        self._ends[shape], self._candidates[shape] = [], {}
        known = surveyed(revision, ())
        if known and shape.declared.key not in known.classes:
            return
        self._ends[shape] += direct_links(revision, shape)
        if not _is_job(self._ends[shape]):
            receivers, candidates = holders(revision, shape)
            self._ends[shape] += dict.fromkeys(receivers)
            for candidate in candidates:
                self._candidates[shape].setdefault(candidate.holder, []).append(candidate)

    def _spread(self, fresh: list[Shape], holding: dict[Shape, list[Shape]]) -> None:
        """From the queue inwards, shortest first. Ties go by name, never by the order of the search."""
        heap: list[tuple[int, tuple[str, ...], int, Shape, Link, Link]] = []
        turn = count()

        def offer(holder: Shape, end: Link, length: int) -> None:
            for shape in (shape for shape in holding.get(holder, ()) if end not in self._ways[shape]):
                for link in (link for link in self._between(shape, holder) if link.state):
                    heappush(heap, (length + 1, _order(link), next(turn), shape, end, link))

        for shape in fresh:
            heap += [(1, (), next(turn), shape, end, end) for end in self._ends[shape] if end.state]
        for holder in holding:
            for end, way in self._ways[holder].items():
                offer(holder, end, way.length)
        while heap:
            length, _, _, shape, end, link = heappop(heap)
            if end not in self._ways[shape]:
                self._ways[shape][end] = _Way(length, link)
                offer(shape, end, length)

    def _between(self, shape: Shape, holder: Shape) -> list[Link]:
        if (shape, holder) not in self._links:
            links = dict.fromkeys(link for c in self._candidates[shape][holder] for link in c.links())
            self._links[shape, holder] = [link for link in links if self._is_stored(shape, link)]
        return self._links[shape, holder]


def _order(link: Link) -> tuple[str, ...]:
    return link.holder.name, link.prop.name if link.prop else "", link.role, *link.methods
