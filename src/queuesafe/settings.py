"""The optional settings. settings_file.py reads them."""

from typing import NamedTuple

FILE = "queuesafe.toml"
# In days.
DEFAULT_RETENTION = 90
FOREVER = 1_000_000


class Settings(NamedTuple):
    rolling: bool = False
    base_branch: str | None = None
    exclude: tuple[str, ...] = ()
    queued: tuple[str, ...] = ()
    # None stands for the usual names. With an empty list, no entry is asked for.
    changelogs: tuple[str, ...] | None = None
    plans: str = "docs/queue-migrations"
    disable: tuple[str, ...] = ()
    # None stands for the default, which is FOREVER in a package.
    retention: int | None = None
    released: tuple[str, ...] = ()
    # Turns off every shortcut that is there only for speed. For tests: QUEUESAFE_EXHAUSTIVE=1 sets it.
    exhaustive: bool = False
