"""Why paperwork that is there on disk may not count."""

from collections.abc import Iterator

from queuesafe.gate.markdown import decode
from queuesafe.gate.places import is_changelog, is_markdown
from queuesafe.git.checkout_form import stand_in
from queuesafe.git.snapshot import Change
from queuesafe.settings import Settings
from queuesafe.wording import listed


def unreadable(change: Change, settings: Settings) -> Iterator[str]:
    paths: dict[str, list[str]] = {}
    for path in (path for path in change.paths if is_markdown(path) or is_changelog(path, settings)):
        if reason := _reason(change.head.read(path) or b""):
            paths.setdefault(reason, []).append(f"`{path}`")
    for reason, names in paths.items():
        yield f"No entry or plan in {listed(names, at_most=3)} counts, since it is {reason}."


def _reason(content: bytes) -> str | None:
    return stand_in(content) or ("not plain text" if "\0" in decode(content[:8000]) else None)
