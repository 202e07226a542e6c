"""What Laravel's `env()`, `config()` and a few more of its helpers come to."""

import posixpath
import re
from functools import partial

from tree_sitter import Node

from queuesafe.laravel.framework.idle_calls import ANSWERS_WHEN_EMPTY, nothing_collected
from queuesafe.php.body.context import Context
from queuesafe.php.body.evaluator import Evaluator
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.operators import resting_on
from queuesafe.php.model.source import decode, encode, once, short
from queuesafe.php.model.syntax import METHOD_CALLS, arguments, part, parts
from queuesafe.php.model.values import MIXED, NULL, Value, array_of, overridable

_APP_FILES = ("config/queue.php", "config/horizon.php", "artisan")
# No module supplies these.
_OF_THE_FRAMEWORK = ("app", "queue", "horizon", "database")
_NO_ID = (NULL, Value("int", 0))
_CONFIG = ("config", "config()", "app('config')", "$this->app['config']")
_REPOSITORIES = {"Illuminate\\Config\\Repository", "Illuminate\\Contracts\\Config\\Repository"}
_CONFIG_GETTERS = ("get", "string", "integer", "boolean", "array")


def helper_value(evaluator: Evaluator, call: Node, context: Context) -> Value | None:
    source, given = context.source, arguments(call)
    if source.called(call) == "find" and len(given) == 1 and evaluator.value(given[0], context) in _NO_ID:
        return NULL
    if given and source.called(call) == "only" and call.child_by_field_name("object"):
        return _with_only([evaluator.value(node, context) for node in given])
    if answer := ANSWERS_WHEN_EMPTY.get(source.called(call)):
        collection = call.child_by_field_name("object")
        is_empty = collection and nothing_collected(
            collection, source, partial(evaluator.value, context=context)
        )
        return answer if is_empty else None
    is_config = reads_config(call, context)
    if not given or (call.child_by_field_name("object") and not is_config):
        return None
    scope = short(source.word(call.child_by_field_name("scope")))
    name = f"{scope}::{source.called(call)}" if scope else source.called(call)
    if not is_config and name not in ("env", "getenv", "value", "enum_value", "str::slug"):
        return None
    first, *rest = (evaluator.value(node, context) for node in given)
    if name in ("value", "enum_value"):
        return evaluator.named.backing(first) if name == "enum_value" else first
    if first.fallback.kind != "string" or not first.fallback.exact:
        return None
    text = decode(first.fallback.text)
    if name == "str::slug":
        separator = rest[0].text if rest and rest[0].kind == "string" and rest[0].exact else b"-"
        words = map(encode, re.findall(r"[^\W_]+", text.lower()))
        return resting_on([first], Value("string", separator.join(words)))
    if not first.exact:
        return None
    if is_config:
        if _loads_later(evaluator.codebase, text.partition(".")[0], source.path):
            return rest[0] if rest else NULL
        # A package may supply a key that the repository does not set, and code may set any at run time.
        found = configured(evaluator, text) or next(iter(rest), None)
        return found and overridable(found, frozenset())
    return overridable(rest[0] if rest else NULL, frozenset([text]))


def _loads_later(codebase: Codebase, name: str, reader: str) -> bool:
    """Laravel loads config/ in alphabetical order, so horizon.php sees nothing of queue.php."""
    folder, _, own = reader.removesuffix(".php").rpartition("/")
    is_apps_own = folder == posixpath.join(app_folder(codebase) or "", "config")
    return is_apps_own and name > own and f"{folder}/{name}.php" in codebase.snapshot.blobs


def reads_config(call: Node, context: Context) -> bool:
    """As `config('a.b')`, `Config::get('a.b')`, `config()->string('a.b')` and an injected repository do."""
    source = context.source
    if call.type == "function_call_expression":
        return source.called(call) == "config"
    receiver = parts(call)[0]
    if source.called(call) not in _CONFIG_GETTERS or receiver.type in METHOD_CALLS:
        return False
    prop = context.host and context.host.properties.get(source.own_property(receiver) or "")
    types = prop.type or () if prop else ()
    return short(source.code(receiver).lower()) in _CONFIG or not _REPOSITORIES.isdisjoint(types)


def _with_only(given: list[Value]) -> Value | None:
    """What a request's or a model's `only()` gives."""
    keys = [item for _, item in given[0].items] if given[0].kind == "array" and given[0].exact else given
    is_spelt_out = all(key.string and "." not in key.string for key in keys)
    return array_of((key, MIXED) for key in keys) if is_spelt_out else None


def configured(evaluator: Evaluator, key: str) -> Value | None:
    """As `config('queue.default')`. None if the repository does not set it."""
    name, *keys = key.split(".")
    found = config_file(evaluator.codebase, name)
    if found is None:
        return None
    # While a file loads, its own keys are not set yet.
    value: Value | None = evaluator.named.once((configured, name), *found, meanwhile=array_of([]))
    for step in keys:
        if value is None or value.entries is None:
            return value if value and value.fallback.kind in ("unknown", "mixed") else None
        value = dict(value.entries.items).get(
            Value("string", encode(step)), MIXED if value.entries.is_open else None
        )
    return value


def config_file_path(codebase: Codebase, name: str) -> str:
    """The app's own, or else that of the one module which has a config file of this name."""
    own = posixpath.join(app_folder(codebase) or "", f"config/{name}.php")
    if own in codebase.snapshot.blobs or name in _OF_THE_FRAMEWORK:
        return own
    alike = (
        p for p in codebase.library.search.paths_by_stem.get(name.lower(), ()) if p in codebase.snapshot.blobs
    )
    found = [p for p in alike if p.lower().endswith(f"/config/{name}.php".lower()) and not codebase.hides(p)]
    return found[0] if len(found) == 1 else own


def config_file(codebase: Codebase, name: str) -> tuple[Node, Context] | None:
    """The expression that a config file returns. In one that cannot be read, its root, which has no value."""
    file = codebase.file(config_file_path(codebase, name))
    if file is None:
        return None
    result = [] if file.source.unreadable else parts(part(file.source.root, "return_statement"))
    return (result or [file.source.root])[0], Context(file.source)


def app_folder(codebase: Codebase) -> str | None:
    """That of the Laravel app, or None if there are several to choose from."""
    return once(codebase.remembered, app_folder, partial(_app_folder, codebase))


def _app_folder(codebase: Codebase) -> str | None:
    folders = {"", *(package.root for package in codebase.packages)}
    paths = ((root, posixpath.join(root, name)) for root in folders for name in _APP_FILES)
    roots = {root for root, path in paths if path in codebase.snapshot.blobs and not codebase.hides(path)}
    return "" if "" in roots or not roots else roots.pop() if len(roots) == 1 else None
