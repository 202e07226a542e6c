"""How many payloads to ask a store for at once, so that large ones do not fill the memory."""

PAGE = 100
_PAGE_BYTES = 4 << 20


def fitting(largest: int, at_least: int = 1) -> int:
    return max(at_least, min(PAGE, _PAGE_BYTES // (largest + 1)))
