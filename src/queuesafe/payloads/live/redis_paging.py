"""Reads one Redis queue in pages, while workers move its jobs.

A job goes round: from the head of the list to `:reserved`, from there to `:delayed` or the tail of the list,
and from the head of `:delayed` to that tail. So no order of reading the three is safe by itself. Each is read
from its head, where jobs leave, and each page has to contain the last job of the page before. While that one
is in its place, none behind it has left. Once it is gone, the reading starts again.
"""

from collections.abc import Iterator
from typing import Any

from redis.exceptions import ResponseError

_PAGE, _LARGEST_PAGE = 400, 6400
_ATTEMPTS = 20


class Overtaken(Exception):
    """Workers took jobs that had not been read yet."""


class Pager:
    def __init__(self, client: Any) -> None:
        self._client = client
        try:
            client.pipeline().scan(count=1).execute()
            self._may_use_multi = True
        except ResponseError:
            self._may_use_multi = False

    def jobs(self, key: bytes) -> Iterator[tuple[int, str, bytes]]:
        """The attempt, state and payload of each job. One that moves may come more than once."""
        for attempt in range(_ATTEMPTS):
            try:
                size = min(_PAGE << attempt, _LARGEST_PAGE)
                yield from ((attempt, state, job) for state, job in self._all(key, size))
                return
            except Overtaken:
                continue
        raise Overtaken

    def _all(self, key: bytes, size: int) -> Iterator[tuple[str, bytes]]:
        # Few jobs are reserved, unless workers died. The first page adds those taken since this scan.
        scanned = set()
        for job, _ in self._client.zscan_iter(key + b":reserved", count=size):
            if hash(job) not in scanned:
                scanned.add(hash(job))
                yield "reserved", job
        window, reserved, delayed = self._page(key, 0, size)
        yield from (("reserved", job) for job in reserved if hash(job) not in scanned)
        yield from (("waiting", job) for job in window)
        start = 0
        while len(window) == size:
            last, position = window[-1], start + size - 1
            start = position - size // 8
            window, _, delayed = self._page(key, start, size)
            while (found := _last_index(window, last, position - start)) is None:
                if start == 0:
                    raise Overtaken
                start = max(0, start - size)
                window, _, delayed = self._page(key, start, size)
            yield from (("waiting", job) for job in window[found + 1 :])
        yield from (("delayed", job) for job in delayed)
        if len(delayed) == size // 4:
            yield from (("delayed", job) for job in self._after(key + b":delayed", delayed[-1], size))

    def _after(self, key: bytes, last: bytes, size: int) -> Iterator[bytes]:
        """A released job may be put in anywhere, so here a job's place can move either way."""
        misses = 0
        while misses < _ATTEMPTS and (rank := self._client.zrank(key, last)) is not None:
            start = max(0, rank - size // 8)
            window = self._client.zrange(key, start, start + size - 1)
            if last not in window:
                misses += 1
                continue
            yield from window[window.index(last) + 1 :]
            if len(window) < size:
                return
            last, misses = window[-1], 0
        raise Overtaken

    def _page(self, key: bytes, start: int, size: int) -> list[list[bytes]]:
        """Part of the list, the newest reserved jobs and the first delayed ones, all at one moment."""
        # Where the account may not use MULTI, Redis still runs in one go what arrives in one packet.
        request = self._client.pipeline(transaction=self._may_use_multi)
        request.lrange(key, start, start + size - 1)
        request.zrange(key + b":reserved", -size, -1).zrange(key + b":delayed", 0, size // 4 - 1)
        return list(request.execute())


def _last_index(window: list[bytes], job: bytes, at_most: int) -> int | None:
    """A job in a list only ever moves towards the head."""
    return next((at for at in range(min(at_most, len(window) - 1), -1, -1) if window[at] == job), None)
