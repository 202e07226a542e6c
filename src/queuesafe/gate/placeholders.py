"""Tells what an author wrote from what a template left behind."""

import re

_MARKERS = r"TODO|TBD|TBA|TBC|FIXME|XXX+"
_ALONE = (
    rf"{_MARKERS}|to[- ]do|wip|placeholder|reason|fill (?:me |this )?in|to be (?:decided|determined|written)"
)
_BRACKETED = r"\[[^\[\]]*\]|<[^<>]*>|\{\{?[^{}]*\}\}?"


def is_written(text: str) -> bool:
    """False for nothing but punctuation, for `<describe it>`, and for any text with a TODO left in."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(_BRACKETED, "", text)))
    if not words or re.fullmatch(_ALONE, words, re.IGNORECASE):
        return False
    prose = re.sub(r"`[^`]*`", "", text)
    # In mixed case it is a marker only before a colon, since an app may well have a Todo model.
    return not re.search(rf"(?<![\w:$])(?:(?:{_MARKERS})\b|(?i:{_MARKERS}):(?!:))", prose)
