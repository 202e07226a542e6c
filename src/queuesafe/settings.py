"""The optional settings in queuesafe.toml."""

from typing import NamedTuple


class Settings(NamedTuple):
    rolling: bool = False
    base_branch: str | None = None
    exclude: tuple[str, ...] = ()
    queued: tuple[str, ...] = ()
    changelogs: tuple[str, ...] = ()
    plans: str = "docs/queue-migrations"
    disable: tuple[str, ...] = ()
