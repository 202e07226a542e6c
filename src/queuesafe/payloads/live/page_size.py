"""How many payloads to ask a store for at once, so that large ones do not fill the memory."""

# A database tells the sizes of a page beforehand. In Redis they are guessed from the page before.
DATABASE_PAGE, REDIS_PAGE = 1000, 100
_PAGE_BYTES = 4 << 20


def fitting(largest: int, at_least: int, at_most: int) -> int:
    return max(at_least, min(at_most, _PAGE_BYTES // (largest + 1)))
