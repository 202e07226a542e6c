"""What config files and other settings hold, following `env()` to its fallback."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.body.constants import Context
from queuesafe.php.index.mentions import alongside
from queuesafe.php.model.source import decode, encode
from queuesafe.php.model.syntax import (
    CALLS,
    FUNCTIONS,
    arguments,
    enclosing,
    field,
    operator,
    part,
    parts,
    unwrap,
)
from queuesafe.php.model.values import Value

# The key of an array's entries that cannot be worked out.
REST = "..."
_APP_FILES = ("config/queue.php", "config/horizon.php", "artisan")
_DEEPEST = 40
_PASS_THROUGH = ("array_filter", "array_values", "array_unique", "trim", "strval", "enum_value", "value")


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
    """The folder of the Laravel app, or None if there are several to choose from."""
    codebase = revision.codebase
    blobs = codebase.snapshot.blobs
    folders = {"", *(package.root for package in codebase.packages)}
    paths = ((root, posixpath.join(root, name)) for root in folders for name in _APP_FILES)
    roots = {root for root, path in paths if path in blobs and not codebase.hides(path)}
    return "" if "" in roots or not roots else roots.pop() if len(roots) == 1 else None


@remembered
def environment(revision: Revision) -> dict[str, str]:
    """The app's variables, where a caller knows them. It fills this before any setting is read."""
    return {}


def config_path(revision: Revision, name: str) -> str:
    return posixpath.join(app_root(revision) or "", f"config/{name}.php")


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


def bare(value: Config | None) -> object:
    """Without where it stands, to compare it across revisions."""
    if isinstance(value, dict):
        return {key: bare(item) for key, item in value.items()}
    return value and value.bare


def spot(node: Node, context: Context) -> Spot:
    return Spot(context.source.path, node.start_point.row + 1)


@remembered
def _config_file(revision: Revision, name: str) -> Config | None:
    file = revision.codebase.file(config_path(revision, name))
    if file is None:
        return None
    result = parts(part(file.source.root, "return_statement"))
    if file.source.unreadable or not result:
        return UNKNOWN
    # While a file loads, its own keys are not set yet.
    loading = _loading(revision)
    if name in loading:
        return None
    loading.add(name)
    value = evaluate(revision, result[0], Context(file.source))
    loading.remove(name)
    return value


@remembered
def _loading(revision: Revision) -> set[str]:
    return set()


def evaluate(revision: Revision, node: Node, context: Context, depth: int = 0) -> Config:
    node = unwrap(node)
    value = _compute(revision, node, context, depth + 1) if depth < _DEEPEST else UNKNOWN
    if isinstance(value, Setting):
        return value._replace(at=spot(node, context))
    return value


def _compute(revision: Revision, node: Node, context: Context, depth: int) -> Config:
    def inner(child: Node) -> Config:
        return evaluate(revision, child, context, depth)

    if node.type == "array_creation_expression":
        array: dict[str | int, Config] = {}
        for element in parts(node):
            *key, last = parts(element) or [element]
            if last.type == "variadic_unpacking":
                array = _merged([array, inner(parts(last)[0])])
            elif key:
                name = scalar(inner(key[0])).text
                array[REST if name is None else name] = UNKNOWN if name is None else inner(last)
            else:
                array[len(array)] = inner(last)
        return array
    if node.type == "cast_expression":
        return inner(field(node, "value"))
    if node.type == "variable_name":
        given = _only_value(node, context)
        return inner(given) if given else UNKNOWN
    if node.type in CALLS and (result := _only_result(revision, node, context)):
        return evaluate(revision, *result, depth)
    if node.type in CALLS:
        return _call(revision, context.source.called(node), [*map(inner, arguments(node))], node, context)
    if node.type == "binary_expression" and operator(node) == ".":
        return _joined([scalar(inner(side)) for side in parts(node)])
    if operator(node) == "??" or (node.type == "conditional_expression" and len(parts(node)) == 2):
        first, second = map(inner, parts(node))
        return (
            _resting_on(second, first.variables) if isinstance(first, Setting) and first.text == "" else first
        )
    return _constant(revision, revision.constants.value(node, context), spot(node, context))


def _call(revision: Revision, name: str, given: list[Config], node: Node, context: Context) -> Config:
    first, second = scalar(given[0] if given else UNKNOWN), given[1] if len(given) > 1 else UNSET
    owner = context.source.word(node.child_by_field_name("scope")).rpartition("\\")[2]
    is_function = node.type == "function_call_expression"
    if is_function and name in ("env", "getenv") and first.text:
        known = environment(revision).get(first.text)
        return _resting_on(second, frozenset([first.text])) if known is None else Setting(known)
    if (
        (is_function and name == "config") or (owner == "config" and name in ("get", "string"))
    ) and first.text:
        # A package may supply a key that the repository does not set.
        found = config(revision, first.text)
        return found if found is not None else second if len(given) > 1 else UNKNOWN
    if owner == "str" and name == "slug" and first.text is not None:
        separator = scalar(second).text or "-"
        return first._replace(text=separator.join(re.findall(r"[^\W_]+", first.text.lower())))
    if not is_function or not given:
        return UNKNOWN
    if name == "array_merge":
        return _merged(given)
    if name == "explode" and first.text == "," and isinstance(second, Setting) and second.text is not None:
        return {n: second._replace(text=piece) for n, piece in enumerate(second.text.split(","))}
    if name == "implode" and isinstance(second, dict):
        return _joined([piece for item in second.values() for piece in (first, scalar(item))][1:])
    return given[0] if name in _PASS_THROUGH and len(given) == 1 else UNKNOWN


def _only_result(revision: Revision, call: Node, context: Context) -> tuple[Node, Context] | None:
    """What one of the project's methods or functions returns, if it takes nothing and does nothing else."""
    for function, inside in () if arguments(call) else _callees(revision, call, context):
        body = parts(function.child_by_field_name("body"))
        if len(body) == 1 and body[0].type == "return_statement" and parts(body[0]):
            return parts(body[0])[0], inside
    return None


def _callees(revision: Revision, call: Node, context: Context) -> Iterator[tuple[Node, Context]]:
    name = context.source.called(call)
    if call.type == "function_call_expression" and name.isidentifier():
        for file in revision.codebase.files_with(name, alongside(b"function +" + encode(name))):
            declared = (node.parent for node in file.source.nodes_named(name))
            yield from ((d, Context(file.source)) for d in declared if d and d.type == "function_definition")
    elif call.type == "scoped_call_expression" or context.source.word(field(call, "object")) == "$this":
        methods = (m for m in revision.declared.callees(call, context) if not m.source.is_stub)
        yield from ((m.node, Context(m.source, m.host, context.runtime)) for m in methods)


def _resting_on(value: Config, variables: frozenset[str]) -> Config:
    return value._replace(variables=value.variables | variables) if isinstance(value, Setting) else UNKNOWN


def _joined(pieces: list[Setting]) -> Setting:
    texts = [piece.text for piece in pieces if piece.text is not None]
    variables = frozenset(name for piece in pieces for name in piece.variables)
    return Setting("".join(texts) if len(texts) == len(pieces) else None, variables)


def _merged(arrays: list[Config]) -> dict[str | int, Config]:
    merged: dict[str | int, Config] = {}
    for array in arrays:
        for key, item in array.items() if isinstance(array, dict) else [(REST, UNKNOWN)]:
            merged[len(merged) if isinstance(key, int) else key] = item
    return merged


def _only_value(variable: Node, context: Context) -> Node | None:
    """The value of a variable that is assigned once, before anything else is done with it."""
    source = context.source
    uses = source.variables(source.text(variable), enclosing(variable, *FUNCTIONS) or source.root)
    first, *later = [*uses] or [variable]
    assignment = first.parent
    if not assignment or assignment.type != "assignment_expression" or any(map(_is_written, later)):
        return None
    return field(assignment, "right") if field(assignment, "left") == first else None


def _is_written(node: Node) -> bool:
    while node.parent and node.parent.type == "subscript_expression":
        node = node.parent
    return bool(node.parent and "assignment" in node.parent.type and field(node.parent, "left") == node)


def _constant(revision: Revision, value: Value, at: Spot) -> Config:
    if value.kind == "case":
        enum = revision.codebase.find(value.case[0])
        backing = enum and enum.cases[value.case[1]].child_by_field_name("value")
        if enum and backing:
            return _constant(revision, revision.constants.value(backing, Context(enum.source, enum)), at)
        return Setting(value.case[1], at=at)
    if not value.exact:
        return UNKNOWN
    if value.kind == "array":
        return {
            decode(key.text) if key.kind == "string" else int(key.number): _constant(revision, item, at)
            for key, item in value.items
        }
    if value.kind == "string":
        return Setting(decode(value.text), at=at)
    return Setting("" if value.data is None or value.data is False else str(value.data), at=at)
