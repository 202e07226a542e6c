"""Old entries and plans in which a change replaces or adds a few words, as a search and replace does."""

import re
from collections import Counter
from collections.abc import Iterable

from queuesafe.gate.markdown import fingerprint

# A touched-up text keeps this share of the old one's words, and has at most so many others.
_KEPT, _MOST_NEW_WORDS = 0.75, 5


class TouchUps:
    """`was` and `now` are the texts in the changed files. Each that is gone has at most one successor."""

    def __init__(self, was: Iterable[str], now: Iterable[str]) -> None:
        before, after = ({*map(fingerprint, texts)} for texts in (was, now))
        fresh = {text: _words(text) for text in sorted(after - before, key=lambda text: (len(text), text))}
        self._gained: dict[str, Counter[str]] = {}
        for old in map(_words, sorted(before - after) if fresh else ()):
            kept = {text: (old & words).total() for text, words in fresh.items()}
            nearest = max(kept, key=kept.__getitem__)
            if (
                kept[nearest] >= _KEPT * old.total()
                and len(gained := fresh[nearest] - old) <= _MOST_NEW_WORDS
            ):
                self._gained[nearest] = gained

    def new_words(self, text: str) -> str | None:
        """The text with only the words that it has gained. None if it is no touch-up."""
        if (gained := self._gained.get(fingerprint(text))) is None:
            return None
        return re.sub(r"\w+", lambda word: word[0] if gained[word[0].lower()] else "", text)


def _words(text: str) -> Counter[str]:
    return Counter(text.split())
