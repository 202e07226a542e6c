"""Groups findings that are one thing to their author: a moved folder, a line in a base class, a queue."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeVar

from queuesafe.finding import Finding

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

# Two findings that are only alike are easier to read one by one.
_FEWEST_ALIKE = 3


class Cause(NamedTuple):
    findings: tuple[Finding, ...]
    # The namespace, base class or queue by which paperwork can name them all, if there is one.
    name: str = ""

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def title(self) -> str:
        """For more than one finding. Backticks mark code."""
        first, classes = self.first, f"{len(self.findings)} classes"
        if self.name and (namespaces := moved_namespaces(first)):
            return f"{classes} moved from `{namespaces[0]}` to `{namespaces[1]}`"
        if first.is_about_workers:
            return f"{classes} use the `{first.member}` {first.member_kind}"
        if self.name:
            return f"{classes} get `${first.member}` from `{self.name}`"
        if first.rule != "class-removed":
            return f"{classes} have the same problem" + (f" with `{first.member}`" if first.member else "")
        if first.severity == "rollout":
            return f"{classes} are new"
        return f"{classes} seem to be renamed" if first.successor else f"{classes} are gone"

    @property
    def summary(self) -> str:
        return f"{self.title}. For example: {self.first.message}" if self.findings[1:] else self.first.message


def causes(findings: Iterable[Finding]) -> list[Cause]:
    """In the order of their first findings."""
    order = {finding: number for number, finding in enumerate(findings)}
    named = grouped(filter(shared_name, order), lambda f: (_likeness(f), shared_name(f), moved_namespaces(f)))
    found = [Cause(tuple(group), shared_name(group[0])) for group in named.values() if len(group) > 1]
    taken = {finding for cause in found for finding in cause.findings}
    for group in grouped((finding for finding in order if finding not in taken), _likeness).values():
        found += [Cause(tuple(group))] if len(group) >= _FEWEST_ALIKE else [Cause((f,)) for f in group]
    return sorted(found, key=lambda cause: order[cause.first])


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def shared_name(finding: Finding) -> str:
    """What the finding has in common with others of its cause, whether or not there are any."""
    if namespaces := moved_namespaces(finding):
        return namespaces[0]
    if finding.is_about_workers:
        return finding.member or ""
    # The property is now declared in the file of a base class or a trait.
    file = finding.path.rpartition("/")[2].removesuffix(".php")
    is_inherited = finding.member and finding.member_kind == "property" and file != finding.short_class
    return file if is_inherited and file.isidentifier() and file[0].isupper() else ""


def moved_namespaces(finding: Finding) -> tuple[str, str] | None:
    """The namespace that a class left and the one that it went to, without the folders that went with it."""
    old, new = finding.class_name.split("\\"), finding.successor.split("\\")
    if finding.rule != "class-removed" or finding.severity == "rollout" or old.pop() != new.pop():
        return None
    while len(old) > 1 + (old[:1] == new[:1]) and len(new) > 1 and old[-1] == new[-1]:
        del old[-1], new[-1]
    return ("\\".join(old), "\\".join(new)) if old and new else None


def _likeness(finding: Finding) -> tuple[object, ...]:
    return finding.rule, finding.severity, finding.member_kind, finding.member, bool(finding.successor)
