"""Whether a piece of prose names a finding's class or member."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from queuesafe.finding import Finding
from queuesafe.gate.causes import causes, moved_namespaces, shared_name
from queuesafe.gate.markdown import STRESS

_NAME = re.compile(r"\w+(?:\\+\w+)*")
_STEM = re.compile(r"[^\W_]+")


class Names:
    """How each class must be written: by its short name, unless two findings share that."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        findings = list(findings)
        classes = {finding.class_name: finding.short_class.lower() for finding in findings}
        self._classes_named = Counter(classes.values())
        self._shared = {finding for cause in causes(findings) if cause.name for finding in cause.findings}
        names = {*self._classes_named, *(shared_name(finding).lower() for finding in findings)}
        self._stems = {stem for name in names for stem in _STEM.findall(name)[:1]}

    def required(self, finding: Finding) -> str:
        is_ambiguous = self._classes_named[finding.short_class.lower()] > 1
        return finding.class_name if is_ambiguous else finding.short_class

    def asked_for(self, finding: Finding, *, with_member: bool = False) -> str:
        """As a report asks for it, where one name for many findings is best. Backticks mark code."""
        if finding.is_about_workers:
            return f"the `{finding.member}` {finding.member_kind}"
        if finding not in self._shared:
            name = self.required(finding)
        elif (namespaces := moved_namespaces(finding)) and "\\" not in namespaces[0]:
            return f"`{namespaces[0]}` and `{namespaces[1]}`"
        else:
            name = shared_name(finding)
        return f"`{finding.subject_as(name) if with_member else name}`"

    def has_class(self, text: str, finding: Finding) -> bool:
        """`App\\Mail\\Report` does not name `App\\Jobs\\Report`."""
        parts, fewest = finding.class_name.split("\\"), self.required(finding).count("\\") + 1
        endings = ("\\".join(parts[-count:]) for count in range(fewest, len(parts) + 1))
        moved = [finding.successor] if moved_namespaces(finding) else []
        is_spelt = any(has_name(text, name, is_whole=True) for name in (*endings, *moved))
        return is_spelt or has_cause(text, finding)

    def may_be_in(self, markup: str) -> bool:
        """A cheap test on unparsed Markdown, where underscores may be emphasis. It errs towards yes."""
        text = markup.lower()
        has_letters = any(stem in text for stem in self._stems)
        return has_letters and not self._stems.isdisjoint(_STEM.findall(_spaced(text)))


def is_named(text: str, finding: Finding) -> bool:
    """By its class, its member or its cause. Words that are added to old paperwork renew it only so."""
    if finding.member is not None and (has_name(text, finding.member) or has_member(text, finding)):
        return True
    return has_name(text, finding.short_class) or has_cause(text, finding)


def has_cause(text: str, finding: Finding) -> bool:
    """Whether the text names the moved namespace or its folder, the base class, or the queue."""
    if namespaces := moved_namespaces(finding):
        old, new = namespaces
        text, parts = text.replace("/", "\\"), finding.class_name.split("\\")
        folders = ("\\".join(parts[:length]) for length in range(max(old.count("\\") + 1, 2), len(parts)))
        # `App` alone is just a word.
        return any(has_name(text, name) for name in folders) or (has_name(text, old) and has_name(text, new))
    if finding.is_about_workers:
        return finding.member_kind in text.lower() and has_member(text, finding)
    return bool(name := shared_name(finding)) and has_name(text, name)


def has_member(text: str, finding: Finding) -> bool:
    if finding.member is None:
        return True
    if finding.member_kind == "property" and finding.member.isalpha() and finding.member.islower():
        # "The new code" says nothing of `$code`.
        return re.search(rf"(?:[$`({STRESS}]|->|::){finding.member}\b", _spaced(text)) is not None
    if finding.member_kind in ("property", "case", "method"):
        return has_name(text, finding.member)
    # The name of a queue, a command, a view or a key may hold any character.
    return re.search(rf"(?<![\w-]){re.escape(finding.member)}(?![\w-])", _spaced(text)) is not None


def has_name(text: str, name: str, is_whole: bool = False) -> bool:
    """As a word, or unless it `is_whole` as the end of a class's name.

    `Report` must keep its letter case, or it is just a word; `SendReport` need not.
    """
    exact, folded = _names_in(text, is_whole)
    return name in exact or (name[1:] != name[1:].lower() and name.lower() in folded)


@lru_cache(maxsize=4096)
def _names_in(text: str, are_whole: bool) -> tuple[set[str], set[str]]:
    exact = {re.sub(r"\\+", r"\\", name) for name in _NAME.findall(_spaced(text))}
    exact |= set() if are_whole else {name.rpartition("\\")[2] for name in exact}
    return exact, {name.lower() for name in exact}


def _spaced(text: str) -> str:
    """Chinese, Japanese and Korean put no space around a name, so their letters may also end one."""
    return text if text.isascii() else text + " " + re.sub("[\u2e80-\ud7ff]", " ", text)
