"""Which files may hold a changelog entry or a plan."""

import re
from fnmatch import fnmatchcase

from queuesafe.settings import Settings

_MARKDOWN = r"md|markdown|mdown|mkd|mdx"
_PROSE = rf"{_MARKDOWN}|txt|text|rst|adoc"
_LOG = r"change[-_ ]?logs?|changes|release[-_ ]?notes"
_CHANGELOG = rf"(?:(?:{_LOG})(?:[-_.][^/]*\.(?:{_PROSE}))?|history|news|releases)(?:\.(?:{_PROSE}))?"
_FRAGMENT_FOLDER = rf"\.?(?:{_LOG}|changesets?|newsfragments)(?:\.d)?|news\.d"
# Towncrier's fragments end in their type, and some tools keep theirs as YAML.
_FRAGMENT = rf"[^.]+|.+\.(?:{_PROSE}|ya?ml|feature|bugfix|removal|misc|breaking|added|changed|fixed|removed)"


def is_markdown(path: str) -> bool:
    return _is_own(path) and _matches(rf".+\.(?:{_MARKDOWN})", path)


def is_prose(path: str) -> bool:
    return _is_own(path) and _matches(rf"[^.]+|.+\.(?:{_PROSE})", path.rpartition("/")[2])


def is_changelog(path: str, settings: Settings) -> bool:
    """A changelog, or a fragment of one."""
    if settings.changelogs is not None:
        globs = [glob.lower() for glob in settings.changelogs]
        return any(fnmatchcase(path.lower(), glob + below) for glob in globs for below in ("", "/*"))
    return is_whole_changelog(path) or fragment_folder(path) is not None


def is_whole_changelog(path: str) -> bool:
    return _is_own(path) and _matches(_CHANGELOG, path.rpartition("/")[2])


def fragment_folder(path: str) -> str | None:
    *folders, name = path.split("/")
    in_folder = any(_matches(_FRAGMENT_FOLDER, folder) for folder in folders)
    return "/".join(folders) if in_folder and _is_own(path) and _matches(_FRAGMENT, name) else None


def _is_own(path: str) -> bool:
    return {"vendor", "node_modules"}.isdisjoint(path.split("/"))


def _matches(pattern: str, text: str) -> bool:
    return re.fullmatch(f"(?is){pattern}", text) is not None
