"""Tells the paperwork that a change writes from old paperwork that it moves, copies or touches up."""

import re
from collections import Counter
from collections.abc import Iterable

from queuesafe.gate.markdown import fingerprint

# An old text that is gone lives on in a new one that has this share of its words.
_KEPT = 0.75


class Additions:
    """Of entries, or of plans. `was` and `now` are those in the changed files, and `older` any others."""

    def __init__(self, was: Iterable[str], now: Iterable[str], older: Iterable[str]) -> None:
        before, after = ({*map(fingerprint, texts)} for texts in (was, now))
        self._old = before.union(map(fingerprint, older))
        fresh = {text: _words(text) for text in sorted(after - self._old, key=lambda text: (len(text), text))}
        self._inherited: dict[str, Counter[str]] = {}
        for words in map(_words, before - after if fresh else ()):
            kept = {text: (words & own).total() for text, own in fresh.items()}
            heir = max(kept, key=kept.__getitem__)
            if kept[heir] >= _KEPT * words.total():
                self._inherited.setdefault(heir, Counter()).update(words)

    def new_part(self, text: str) -> str:
        """All of a new text. Of an edited one, only the words that it has more often than before."""
        if (key := fingerprint(text)) in self._old:
            return ""
        gained = _words(key) - self._inherited.get(key, Counter())
        return re.sub(r"\w+", lambda word: word[0] if gained[word[0].lower()] else "", text)


def _words(text: str) -> Counter[str]:
    return Counter(text.split())
