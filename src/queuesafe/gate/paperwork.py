"""Where the changelog line and the plan's draft go, and what those files then hold."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from fnmatch import fnmatchcase

from queuesafe.errors import CannotCheck
from queuesafe.files import read_file, real_path
from queuesafe.finding import Finding
from queuesafe.gate.causes import causes, shared_name
from queuesafe.gate.changelog_edit import with_entry
from queuesafe.gate.markdown import split_at_open_comment, without_comments
from queuesafe.gate.places import fragment_folder, is_changelog, is_markdown, is_whole_changelog
from queuesafe.git.checkout import refuse_if_tracked
from queuesafe.settings import Settings

_BYTE_ORDER_MARK = "\ufeff"


class Paperwork:
    """Edits to the work tree that are not yet saved. Each method returns the path that it edited."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.files: dict[str, bytes] = {}

    def add_entry(self, entry: str, name: str, paths: Iterable[str]) -> str:
        """To the project's changelog, or as a new fragment."""
        path, is_fragment = _changelog_place(sorted(paths, key=_nearest_first), name, self._settings)
        if is_fragment:
            return self._edit(path, lambda text: _appended(text, f"{entry}\n"))
        return self._edit(
            path, lambda text: text if entry[2:] in without_comments(text) else with_entry(text, entry, path)
        )

    def add_draft(self, draft: str, name: str) -> str:
        plans = self._settings.plans
        path = plans if is_markdown(plans) else f"{plans}/{name}.md"
        return self._edit(path, lambda text: _appended(text, draft))

    def _edit(self, path: str, edit: Callable[[str], str]) -> str:
        path = real_path(path)
        content = self.files.get(path) or read_file(path)
        if content is None:
            refuse_if_tracked(path)
        self.files[path] = _edited(content or b"", edit, path)
        return path


def file_name(findings: Sequence[Finding]) -> str:
    cause = causes(findings)[0]
    name = shared_name(cause.first) if cause.name or cause.first.is_about_workers else cause.first.short_class
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", name)
    return "-".join([date.today().isoformat(), *words]).lower()[:80]


def _nearest_first(path: str) -> tuple[int, bool, int, str]:
    return path.count("/"), "change" not in path.lower(), len(path), path


def _changelog_place(paths: Sequence[str], name: str, settings: Settings) -> tuple[str, bool]:
    if settings.changelogs:
        return _configured_place(settings.changelogs[0], paths, name)
    existing = [path for path in paths if is_changelog(path, settings)]
    # Beside a fragment folder, the changelog itself is generated. Deeper ones belong to bundled libraries.
    for path in existing:
        if (folder := fragment_folder(path)) and re.fullmatch(r"[^/]+\.d|.+/unreleased", folder):
            return f"{folder}/{name}.md", True
    for path in existing:
        if is_whole_changelog(path) and path.rpartition("/")[0].lower() in ("", "doc", "docs", ".github"):
            return path, False
    return "CHANGELOG.md", False


def _configured_place(glob: str, paths: Sequence[str], name: str) -> tuple[str, bool]:
    folder, _, file_glob = glob.rpartition("/")
    if "*" in file_glob and "*" not in folder:
        fragment = re.sub(r"\*+", name, glob, count=1).replace("*", "")
        return (fragment if "." in file_glob else f"{fragment}.md"), True
    if matching := [path for path in paths if fnmatchcase(path.lower(), glob.lower())]:
        return matching[0], False
    if re.search(r"[*?\[]", glob):
        raise CannotCheck(f"no file matches `{glob}`, the first of `changelogs`; create one and run again.")
    is_folder = any(path.startswith(f"{glob}/") for path in paths) or not re.search(r".\.\w\w+$", file_glob)
    return (f"{glob}/{name}.md", True) if is_folder else (glob, False)


def _appended(text: str, addition: str) -> str:
    if addition in text:
        return text
    return text.removesuffix("\n") + "\n\n" + addition if text else addition


def _edited(content: bytes, edit: Callable[[str], str], path: str) -> bytes:
    """Keeps the file's byte order mark, its line ends, and any bytes that are not UTF-8."""
    saved = content.decode("utf-8", "surrogateescape")
    if "\0" in saved:
        raise CannotCheck(f"{path} is not UTF-8, so it was left alone; save it as UTF-8 and run again.")
    mark = _BYTE_ORDER_MARK if saved.startswith(_BYTE_ORDER_MARK) else ""
    old_lines = re.findall(r"([^\r\n]*)(\r\n|\r|\n|\Z)", saved.removeprefix(mark))
    visible, hidden = split_at_open_comment("".join(line + "\n" * bool(end) for line, end in old_lines))
    edited = edit(visible) + hidden
    return (mark + _with_line_ends(edited, old_lines)).encode("utf-8", "surrogateescape")


def _with_line_ends(text: str, old_lines: list[tuple[str, str]]) -> str:
    """An edit only inserts, so each old line gets its own end back; new ones follow the first."""
    usual = old_lines[0][1] or "\n"
    remaining = old_lines[::-1]
    ended = []
    for line in text.removesuffix("\n").split("\n"):
        end = remaining.pop()[1] if remaining and remaining[-1][0] == line else ""
        ended.append(line + (end or usual))
    return "".join(ended)
