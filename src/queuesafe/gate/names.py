"""Whether a piece of prose names a finding's class or member."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from queuesafe.finding import Finding

_NAME = re.compile(r"\w+(?:\\+\w+)*")
_STEM = re.compile(r"[^\W_]+")


class Names:
    """How each class must be written: by its short name, unless two findings share that."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        classes = {finding.class_name: finding.short_class.lower() for finding in findings}
        self._bearers = Counter(classes.values())
        self._stems = {stem for name in self._bearers for stem in _STEM.findall(name)[:1]}

    def required(self, finding: Finding) -> str:
        return finding.class_name if self._bearers[finding.short_class.lower()] > 1 else finding.short_class

    def has_class(self, text: str, finding: Finding) -> bool:
        return has_name(text, self.required(finding))

    def may_be_in(self, markup: str) -> bool:
        """A cheap test on unparsed Markdown, where underscores may be emphasis. It errs towards yes."""
        return not self._stems.isdisjoint(_STEM.findall(_spaced(markup).lower()))


def has_name(text: str, name: str) -> bool:
    """As a whole word. `Report` must keep its letter case, or it is just a word; `SendReport` need not."""
    exact, folded = _names_in(text)
    return name in exact or (name[1:] != name[1:].lower() and name.lower() in folded)


@lru_cache(maxsize=4096)
def _names_in(text: str) -> tuple[set[str], set[str]]:
    qualified = {re.sub(r"\\+", r"\\", name) for name in _NAME.findall(_spaced(text))}
    exact = qualified | {name.rpartition("\\")[2] for name in qualified}
    return exact, {name.lower() for name in exact}


def _spaced(text: str) -> str:
    """Chinese, Japanese and Korean put no space around a name, so their letters may also end one."""
    return text if text.isascii() else text + " " + re.sub("[\u2e80-\ud7ff]", " ", text)
