"""What config files and other settings hold, following `env()` to its fallback."""

from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.helpers import app_folder, config_file, config_file_path, configured
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.body.context import Context
from queuesafe.php.model.source import decode
from queuesafe.php.model.syntax import (
    parts,
    unwrap,
)
from queuesafe.php.model.values import Value

# The key of an array's entries that cannot be worked out.
REST = "..."


class Spot(NamedTuple):
    path: str
    line: int


class Setting(NamedTuple):
    """A scalar, as text. Null and false are empty, and None is what cannot be worked out."""

    text: str | None
    # The environment variables that can override it.
    variables: frozenset[str] = frozenset()
    at: Spot | None = None

    def may_equal(self, other: "Setting") -> bool:
        """Two fallbacks tell nothing unless they rest on the same variables."""
        return None in (self.text, other.text) or self.text == other.text or self.variables != other.variables

    @property
    def bare(self) -> "Setting":
        return self._replace(at=None)


UNKNOWN, UNSET = Setting(None), Setting("")
Config = Setting | dict[str | int, "Config"]


@remembered
def app_root(revision: Revision) -> str | None:
    return app_folder(revision.codebase)


@remembered
def config_path(revision: Revision, name: str) -> str:
    return config_file_path(revision.codebase, name)


def config(revision: Revision, key: str) -> Config | None:
    """As `config('queue.default')`. None if the repository does not set it."""
    name, *keys = key.split(".")
    return lookup(_config_file(revision, name), *keys)


def lookup(value: Config | None, *keys: str) -> Config | None:
    for key in keys:
        if not isinstance(value, dict):
            return UNKNOWN if value and value.text is None else None
        value = value.get(key, value.get(REST))
    return value


def scalar(value: Config | None, default: Setting = UNSET) -> Setting:
    return default if value is None else value if isinstance(value, Setting) else UNKNOWN


def bare(value: Config) -> Config:
    """Without where it stands, to compare it across revisions."""
    if isinstance(value, dict):
        return {key: bare(item) for key, item in value.items()}
    return value.bare


def spot(node: Node, context: Context) -> Spot:
    return Spot(context.source.path, node.start_point.row + 1)


@remembered
def _config_file(revision: Revision, name: str) -> Config | None:
    found, value = config_file(revision.codebase, name), configured(revision.evaluator, name)
    return _as_config(revision, value, *found) if found and value else None


def evaluate(revision: Revision, node: Node, context: Context) -> Config:
    return _as_config(revision, revision.evaluator.value(node, context), node, context)


def _as_config(revision: Revision, value: Value, node: Node, context: Context) -> Config:
    """Each scalar stands at its own line if an array spells it out, and else at that of what gives it."""
    if entries := value.entries:
        written = _written_items(revision, unwrap(node), context)
        array: dict[str | int, Config] = {}
        for key, item in entries.items:
            name = decode(key.text) if key.kind == "string" else int(key.number)
            array[name] = _as_config(revision, item, written.get(key, node), context)
        return array | {REST: UNKNOWN} if entries.is_open else array
    held = revision.evaluator.named.backing(value.fallback)
    is_empty = held.data is None or held.data is False
    text = (
        None
        if not held.exact
        else ""
        if is_empty
        else decode(held.text)
        if held.kind == "string"
        else str(held.data)
    )
    return Setting(text, value.variables, spot(node, context))


def _written_items(revision: Revision, node: Node, context: Context) -> dict[Value, Node]:
    pairs = (
        [parts(item) for item in parts(node) if parts(item)]
        if node.type == "array_creation_expression"
        else []
    )
    listed = {Value("int", at): pair[0] for at, pair in enumerate(p for p in pairs if len(p) == 1)}
    return listed | {revision.evaluator.value(pair[0], context): pair[1] for pair in pairs if len(pair) == 2}
