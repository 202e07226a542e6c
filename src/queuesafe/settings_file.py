"""Reads queuesafe.toml."""

import os
from collections.abc import Iterable
from functools import cache
from typing import Any

from queuesafe.git.single_file import InvalidFile, read_single_file
from queuesafe.git.snapshot import Change
from queuesafe.settings import FILE, FOREVER, Settings
from queuesafe.wording import nearest

_MAX_BYTES = 100_000
_KEYS = tuple(field for field in Settings._fields if field != "exhaustive")


def settings_in_force(change: Change) -> tuple[Settings, tuple[str, ...]]:
    """The base's settings, so that no change loosens its own, and any remarks. The head's must be valid."""
    own = settings_at(change.head.revision)
    if FILE not in change.paths:
        return own, ()
    try:
        return settings_at(change.base.revision), ()
    except InvalidFile as error:
        return _with_environment(Settings()), (f"The default settings apply, because at the base {error}",)


@cache
def settings_at(revision: str) -> Settings:
    content = read_single_file(revision, FILE)
    return _with_environment(Settings() if content is None else parse_settings(content))


def _with_environment(settings: Settings) -> Settings:
    return settings._replace(exhaustive=os.environ.get("QUEUESAFE_EXHAUSTIVE") == "1")


def parse_settings(content: bytes) -> Settings:
    import tomllib

    if len(content) > _MAX_BYTES:
        raise InvalidFile(f"{FILE} is larger than the limit of {_MAX_BYTES:,} bytes.")
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InvalidFile(f"{FILE} is not UTF-8; save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        hint = "; put class names in 'single quotes'" if "Unescaped" in str(error) else ""
        raise InvalidFile(f"{FILE} is not valid TOML: {error}{hint}.") from None
    values: dict[str, Any] = {}
    for key, value in table.items():
        field = key.lower().replace("-", "_")
        if field not in _KEYS:
            keys = (name.replace("_", "-") for name in _KEYS)
            raise InvalidFile(f"{FILE} has an unknown key `{key}`; {nearest(key, keys)}")
        if field in values:
            raise InvalidFile(f"{FILE} sets `{key}` twice; keep one.")
        default = () if field == "changelogs" else Settings._field_defaults[field]
        values[field] = _days(value) if field == "retention" else _typed(key, value, default)
    return _tidied(Settings(**values))


def _typed(key: str, value: Any, default: object) -> Any:
    if isinstance(default, bool):
        if isinstance(value, bool):
            return value
        wanted = "true or false, without quotes"
    elif isinstance(default, tuple):
        items = value if isinstance(value, list) else [value]
        if all(map(_is_text, items)):
            return tuple(item.strip() for item in items)
        wanted = "a list of strings, none of them empty"
    else:
        if _is_text(value):
            return value.strip()
        wanted = "a string that is not empty"
    raise InvalidFile(f"{FILE} has a wrong value for `{key}`; it must be {wanted}.")


def _days(value: object) -> int:
    if isinstance(value, str) and value.strip().lower() == "forever":
        return FOREVER
    if type(value) is int and value > 0:
        return min(value, FOREVER)
    wanted = 'a whole number of days, at least 1 and without quotes, or "forever"'
    raise InvalidFile(f"{FILE} has a wrong value for `retention`; it must be {wanted}.")


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip()) and value.strip().isprintable()


def _tidied(settings: Settings) -> Settings:
    return settings._replace(
        exclude=tuple(map(_path, settings.exclude)),
        queued=tuple(name.replace("\\\\", "\\").lstrip("\\") for name in settings.queued),
        changelogs=settings.changelogs and tuple(map(_path, settings.changelogs)),
        plans=_path(settings.plans),
        disable=tuple(_rules(settings.disable)),
        released=tuple(map(_ref_pattern, settings.released)),
    )


def _ref_pattern(text: str) -> str:
    for prefix in ("refs/tags/", "refs/heads/", "refs/remotes/", "origin/"):
        text = text.removeprefix(prefix)
    return text


def _path(text: str) -> str:
    """`./docs/`, `/docs` and `docs` all mean the same folder under the repository's root."""
    parts = [part for part in text.replace("\\", "/").split("/") if part not in ("", ".")]
    if not parts or ".." in parts:
        raise InvalidFile(f"{FILE} has the path `{text}`; it must name something inside the repository.")
    return "/".join(parts)


def _rules(names: Iterable[str]) -> Iterable[str]:
    for name in names:
        from queuesafe.judging.registry import rule_names

        if name.lower() not in rule_names():
            raise InvalidFile(f"{FILE} disables an unknown rule `{name}`; {nearest(name, rule_names())}")
        yield name.lower()
