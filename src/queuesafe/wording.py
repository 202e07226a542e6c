"""Small pieces of English that several messages share."""

from collections.abc import Iterable, Sequence


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str], at_most: int | None = None) -> str:
    """`a, b and c`, or `a, b and 38 more`."""
    if at_most is not None and len(items) > at_most + 1:
        items = [*items[:at_most], f"{len(items) - at_most} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def nearest(word: str, choices: Iterable[str]) -> str:
    """The end of a sentence about a word that is not among the choices."""
    from difflib import get_close_matches

    known = list(choices)
    close = get_close_matches(word[:100].lower(), known, n=1)
    return f"did you mean `{close[0]}`?" if close else f"the choices are {listed(known)}."
