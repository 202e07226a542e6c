"""The variables that the repository's deployment files set, and the code as it runs with them."""

import posixpath
import re
from fnmatch import fnmatchcase

from tree_sitter import Node

from queuesafe.change.worker_files import is_for_production
from queuesafe.laravel.framework.configuration import (
    UNKNOWN,
    UNSET,
    Setting,
    app_root,
    config,
    config_path,
    evaluate,
    scalar,
)
from queuesafe.laravel.framework.helpers import helper_value, reads_config
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.body.context import Context
from queuesafe.php.body.destinations import receiver_text
from queuesafe.php.body.evaluator import Evaluator
from queuesafe.php.model.source import decode, encode
from queuesafe.php.model.syntax import CALLS, CLOSURES, ancestors, arguments, contains, field, returned
from queuesafe.php.model.values import MIXED, NULL, Value, overridable
from queuesafe.queues.command_lines import uncommented
from queuesafe.queues.deployment_files import deployment_texts, replaced_in_production

# `A=b`, `A: b` and `A = "b"`; a Dockerfile's `ENV A b`; and Kubernetes' `name: A` with its `value: b`.
_ASSIGNMENT = re.compile(
    r"""(?<![\w${])(?P<docker>ENV +)?(?P<name>[A-Z][A-Z0-9_]+)["']?"""
    r"""(?:,?\s+"?value(?P<secret>From)?"?:| *=|:(?= )|(?(docker) |(?!))) *"""
    r"""(?P<value>"[^"\n]*"|'[^'\n]*'|[^\s"']*)"""
)
_CHOOSING_A_CONNECTION = ("QUEUE_CONNECTION", "QUEUE_DRIVER")
_IN_PRODUCTION = {"isproduction": True, "islocal": False, "runningunittests": False}
_APP = r"\b(?:app|application|laravel)\b\S* \w+$"
# What `env()` makes of these, with or without parentheses.
_ENV_WORDS = {
    "true": Value("bool", True),
    "false": Value("bool", False),
    "null": NULL,
    "empty": Value("string", b""),
}


class DeployedRevision(Revision):
    """The same code, as production runs it: `env()` gives what the deployment files set."""

    def __init__(self, revision: Revision, variables: dict[str, Setting], other_side: Revision) -> None:
        super().__init__(revision.codebase, revision.settings)
        self.variables, self.other_side, self.searches = variables, other_side, revision.searches
        self.evaluator = Evaluator(self.codebase, self._helper_value)

    def _helper_value(self, evaluator: Evaluator, call: Node, context: Context) -> Value | None:
        if (answer := _about_the_environment(self, call, context)) is not None:
            return Value("bool", answer)
        name = _variable_read(evaluator, call, context)
        if name not in self.variables:
            return helper_value(evaluator, call, context)
        text, variables, _ = self.variables[name]
        if text is None:
            return MIXED
        value = _ENV_WORDS.get(text.lower().strip("()")) or Value("string", encode(text))
        # Code branches on the environment's name, so that one is taken as certain.
        return value if name == "APP_ENV" and not variables else overridable(value, variables)


def _variable_read(evaluator: Evaluator, call: Node, context: Context) -> str | None:
    name, given = context.source.called(call), arguments(call)
    if name == "environment" and not given and _is_on_the_app(call, context):
        return "APP_ENV"
    is_helper = (call.type == "function_call_expression" and name == "env") or reads_config(call, context)
    key = evaluator.text(given[0], context) if given and is_helper else None
    return key if name == "env" else "APP_ENV" if key == "app.env" else None


def _is_on_the_app(call: Node, context: Context) -> bool:
    return re.search(_APP, receiver_text(call, context.source)) is not None


def _about_the_environment(revision: Revision, call: Node, context: Context) -> bool | None:
    """What a call such as `app()->isLocal()` gives in production."""
    name, given = context.source.called(call), arguments(call)
    if name not in (*_IN_PRODUCTION, "environment") or not _is_on_the_app(call, context):
        return None
    return _may_name_production(revision, given, context) if given else _IN_PRODUCTION.get(name)


def runs_in_production(revision: Revision, call: Node, context: Context) -> bool:
    """Not behind a test of the environment, in an `if` or the scheduler's `environments()` or `when()`."""
    for node in ancestors(call):
        name = context.source.called(node) if node.type in CALLS else ""
        if name == "environments":
            return _may_name_production(revision, arguments(node), context)
        if name in ("when", "skip") and len(given := arguments(node)) == 1 and not contains(given[0], call):
            tests = returned(given[0]) if given[0].type in CLOSURES else given
            if {revision.evaluator.value(test, context).truth for test in tests} == {name == "skip"}:
                return False
        is_guarded = node.type == "if_statement" and contains(field(node, "body"), call)
        if is_guarded and revision.evaluator.value(field(node, "condition"), context).truth is False:
            return False
    return True


def _may_name_production(revision: Revision, given: list[Node], context: Context) -> bool:
    values = (evaluate(revision, node, context) for node in given)
    names = (name for value in values for name in (value.values() if isinstance(value, dict) else [value]))
    return any(is_for_production(scalar(name).text or "") for name in names)


@remembered
def as_deployed(
    revision: Revision, other_side: Revision | None = None, inherited: tuple[tuple[str, str], ...] = ()
) -> DeployedRevision:
    """The `inherited` variables are on the servers already."""
    if isinstance(revision, DeployedRevision):
        return revision
    other_side = other_side or revision
    variables = {name: Setting(text, frozenset([name])) for name, text in inherited}
    variables |= _moved_variables(revision, other_side) | _variables(revision)
    variables |= _default_connection(revision, other_side)
    # The Redis prefix starts with it, and no app keeps `Laravel`. An edit to the example renames no server.
    examples = (example_variables(side).get("APP_NAME", UNKNOWN).text for side in (revision, other_side))
    if name := max(filter(None, examples), key=lambda name: (name != "Laravel", name), default=None):
        variables.setdefault("APP_NAME", Setting(name, frozenset(["APP_NAME"])))
    return DeployedRevision(revision, variables, other_side)


def _moved_variables(revision: Revision, other_side: Revision) -> dict[str, Setting]:
    """A file that only the other side has is taken to say what the server set. An edited one is not."""
    own, texts = deployment_texts(revision), deployment_texts(other_side)
    edited = (_assigned(path, text) for path, text in texts.items() if own.get(path, text) != text)
    names = {name for given in edited for name, _ in given} - {"APP_ENV"}
    return {name: value for name, value in _variables(other_side).items() if name not in names}


@remembered
def _variables(revision: Revision) -> dict[str, Setting]:
    found = {name: value for name, value in _declared(revision).items() if name not in _CHOOSING_A_CONNECTION}
    if found.get("APP_NAME") == UNKNOWN:
        del found["APP_NAME"]
    # Otherwise the app has a name of its own for production, such as `live`.
    environments = config(revision, "horizon.environments")
    if isinstance(environments, dict) and any(fnmatchcase("production", str(key)) for key in environments):
        found.setdefault("APP_ENV", Setting("production"))
    return found


def _default_connection(revision: Revision, other_side: Revision) -> dict[str, Setting]:
    """Compose files often set one for a laptop, so it counts only where Horizon bears it out."""
    sides = revision, other_side
    says_redis = (
        _declared(s).get(name, UNKNOWN).text == "redis" for s in sides for name in _CHOOSING_A_CONNECTION
    )
    if not (any(map(configures_horizon, sides)) and any(says_redis)):
        return {}
    # An app that is only now getting Horizon may have had any connection.
    given = (_declared(other_side) if configures_horizon(revision) else {}) | _declared(revision)
    return {name: given[name] for name in _CHOOSING_A_CONNECTION if given.get(name, UNKNOWN).text}


def declared_connection(revision: Revision) -> Setting:
    """What the deployment files give QUEUE_CONNECTION, if only for a laptop."""
    return _declared(revision).get("QUEUE_CONNECTION", UNSET)


def configures_horizon(revision: Revision) -> bool:
    return config_path(revision, "horizon") in revision.codebase.snapshot.blobs


@remembered
def example_variables(revision: Revision) -> dict[str, Setting]:
    """Those of .env.example, which each server's own file starts from."""
    example = revision.codebase.snapshot.read(posixpath.join(app_root(revision) or "", ".env.example"))
    return dict(_assigned(".env", decode(example or b"")))


@remembered
def _declared(revision: Revision) -> dict[str, Setting]:
    """UNKNOWN for one that gets several values, or a value from elsewhere."""
    texts = deployment_texts(revision)
    values: dict[str, set[Setting]] = {}
    for path in texts.keys() - replaced_in_production(set(texts)):
        given = _assigned(path, texts[path])
        if all(is_for_production(value.text or "") for name, value in given if name == "APP_ENV"):
            for name, value in given:
                values.setdefault(name, set()).add(value)
    return {name: found.pop() if len(found) == 1 else UNKNOWN for name, found in values.items()}


def _assigned(path: str, text: str) -> list[tuple[str, Setting]]:
    lines = uncommented(text)
    # A script's variable reaches the app only if it is exported, or stands before the command.
    if path.endswith((".sh", ".bash")) or text.startswith("#!"):
        lines = [line for line in lines if "export " in line or "artisan" in line]
    return [
        (each["name"], value) for each in _ASSIGNMENT.finditer("\n".join(lines)) if (value := _value(each))
    ]


def _value(assignment: re.Match[str]) -> Setting | None:
    """None for `A=` and `A=${A}`, which leave it to the server."""
    name, text = assignment["name"], assignment["value"].strip("\"',")
    if own := re.fullmatch(rf"\$\{{?{name}(?::?-([^$]*?))?\}}?", text):
        return Setting(own[1], frozenset([name])) if own[1] else None
    if assignment["secret"] or re.search(r"\$|\{[{%]|%\(", text):
        return UNKNOWN
    return Setting(text) if text else None
