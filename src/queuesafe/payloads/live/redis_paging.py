"""Reads one Redis queue in pages, while workers move its jobs.

A job goes round: from the head of the list to `:reserved`, from there to `:delayed` or the tail of the list,
and from the head of `:delayed` to that tail. So no order of reading the three is safe by itself. Each is read
from its head, where jobs leave, and each page has to contain the last job of the page before. While that one
is in its place, none behind it has left. Once it is gone, the reading starts again.
"""

from collections.abc import Iterator
from typing import Any

from redis.exceptions import ResponseError

from queuesafe.payloads.live.address import REDIS_PAGE, page_size

_SMALLEST_PAGE, _MOST_DOUBLINGS = 4, 10
_NEWEST_RESERVED = 400
_ATTEMPTS = 20

Row = dict[str, Any]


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

    def jobs(self, key: bytes) -> Iterator[Row]:
        """Each as a row of the `jobs` table. One that moves may come again, with another `reading`."""
        for attempt in range(_ATTEMPTS):
            try:
                for part, row in self._all(key, _SMALLEST_PAGE << min(attempt, _MOST_DOUBLINGS)):
                    yield row | {"reading": (attempt, part)}
                return
            except Overtaken:
                continue
        raise Overtaken

    def _all(self, key: bytes, smallest: int) -> Iterator[tuple[str, Row]]:
        # Few jobs are reserved, unless workers died. The first page adds those taken since this scan.
        for job, _ in self._client.zscan_iter(key + b":reserved", count=4 * _SMALLEST_PAGE):
            yield "scan", {"payload": job, "reserved_at": 1}
        start, size = 0, smallest
        window, delayed, reserved = self._page(key, start, size, smallest, is_first=True)
        yield from (("page", {"payload": job, "reserved_at": 1}) for job in reserved)
        yield from (("page", {"payload": job}) for job in window)
        while len(window) == size:
            last, position = window[-1], start + size - 1
            size = page_size(max(map(len, window)), smallest, REDIS_PAGE)
            start = max(0, position - size // 8)
            window, delayed = self._page(key, start, size, smallest)
            while (found := _last_index(window, last, position - start)) is None:
                if start == 0:
                    raise Overtaken
                start = max(0, start - size)
                window, delayed = self._page(key, start, size, smallest)
            yield from (("page", {"payload": job}) for job in window[found + 1 :])
        while delayed:
            yield from (("page", {"payload": job, "available_at": due}) for job, due in delayed)
            size = page_size(max(len(job) for job, _ in delayed), smallest, REDIS_PAGE)
            delayed = self._after(key + b":delayed", delayed[-1][0], size)

    def _after(self, key: bytes, last: bytes, size: int) -> list[tuple[bytes, float]]:
        """A released job may be put in anywhere, so here a job's place can move either way."""
        for _ in range(_ATTEMPTS):
            if (rank := self._client.zrank(key, last)) is None:
                break
            start, end = max(0, rank - size // 8), rank + size
            window = self._client.zrange(key, start, end, withscores=True)
            jobs = [job for job, _ in window]
            # At the end of a full window, it does not show whether more follow.
            if last in jobs[: end - start]:
                return list(window[jobs.index(last) + 1 :])
        raise Overtaken

    def _page(
        self, key: bytes, start: int, size: int, smallest: int, is_first: bool = False
    ) -> list[list[Any]]:
        """Part of the list, the first delayed jobs and at first the newest reserved ones, at one moment."""
        # Where the account may not use MULTI, Redis still runs in one go what arrives in one packet.
        request = self._client.pipeline(transaction=self._may_use_multi)
        request.lrange(key, start, start + size - 1)
        request.zrange(key + b":delayed", 0, max(smallest, size // 4), withscores=True)
        if is_first:
            request.zrange(key + b":reserved", -_NEWEST_RESERVED, -1)
        return list(request.execute())


def _last_index(window: list[bytes], job: bytes, at_most: int) -> int | None:
    """A job in a list only ever moves towards the head."""
    return next((at for at in range(min(at_most, len(window) - 1), -1, -1) if window[at] == job), None)
