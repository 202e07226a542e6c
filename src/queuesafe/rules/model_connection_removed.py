from collections.abc import Iterator, Sequence

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.history.stored_names import for_each_writer
from queuesafe.judging.findings import finding_of
from queuesafe.judging.rule import ChangeRule, Problem, place_of
from queuesafe.laravel.framework.configuration import REST, config, config_path, scalar
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.model_settings import CONNECTION, value_of
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.versions import platform
from queuesafe.laravel.reachability.links import Trail
from queuesafe.laravel.reachability.narrowing import survey
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.stored_trails import holds_identifier, holds_whole, trails
from queuesafe.php.model.shape import Shape
from queuesafe.queues.waiting import may_wait
from queuesafe.wording import listed

# From Laravel 11, the framework supplies these whether or not the app's file lists them.
_BUILT_IN = ("sqlite", "mysql", "mariadb", "pgsql", "sqlsrv")


def check(program: Program, reported: Sequence[Finding]) -> Iterator[Finding]:
    before, after = (config(side, "database.connections") for side in program[:2])
    if not isinstance(before, dict) or not isinstance(after, dict) or REST in after:
        return
    gone = (name for name in before if isinstance(name, str) and name not in (*after, REST))
    lost = [name for name in gone if not _is_supplied(program.head, name)]

    def judge(writer: Revision) -> Iterator[Finding]:
        found = (each for name in lost for each in _stored_with(writer, program.head, name))
        return (finding_of(RULE.name, *each) for each in found)

    # Each release may name another model first. The newest finding speaks for its connection.
    found = for_each_writer(program, judge, lost) if lost else []
    yield from {finding.remedy: finding for finding in reversed(found)}.values()


def _stored_with(writer: Revision, reader: Revision, name: str) -> Iterator[tuple[Problem, list[str]]]:
    """The problem with the models that a writer stores with a connection, and the queued classes."""
    default, new_default = (scalar(config(side, "database.default")) for side in (writer, reader))
    # The environment may choose another default, so a fallback tells only where it is renamed.
    is_renamed = new_default.text and config(writer, f"database.connections.{new_default.text}") is None
    is_default = default.text == name and (is_renamed or not default.variables)
    if holding := _stored_on(writer, reader, name):
        yield _problem(reader, name, holding)
    elif is_default and (holding := _stored_on(writer, reader, "")):
        problem, affects = _problem(reader, name, holding)
        yield problem._replace(certain=problem.certain and not default.variables), affects


def _stored_on(writer: Revision, reader: Revision, connection: str) -> dict[Shape, list[Trail]]:
    """The models that both sides have, and that the writer stores with this `$connection`."""
    shapes = filter(None, (load(writer, known.name) for known in survey(writer).classes.values()))
    models = (
        shape
        for shape in sorted(shapes, key=lambda shape: shape.name)
        if kind(shape) == "model" and shape.declared.concrete and load(reader, shape.name)
        if value_of(writer, shape, CONNECTION) == connection
    )
    found = {
        model: [
            t
            for t in trails(writer, model)
            if (holds_identifier(t) or holds_whole(t)) and may_wait(writer, t)
        ]
        for model in models
    }
    return {model: held for model, held in found.items() if held}


def _problem(reader: Revision, name: str, holding: dict[Shape, list[Trail]]) -> tuple[Problem, list[str]]:
    first, held = next(iter(holding)), [trail for each in holding.values() for trail in each]
    declared = (load(reader, first.name) or first).declared
    problem = Problem(
        first.name,
        "connection",
        f"Payloads already in the queue hold {listed([model.declared.short for model in holding], 3)} "
        f"with the database connection `{name}`, and it is no longer configured.",
        f"Database connection [{name}] not configured.",
        f"keep `{name}` in config/database.php, leading to the database that has those rows now",
        read_at=place_of(declared),
        # A model that is stored whole fails only once it runs a query.
        certain=any(holds_identifier(trail) and not trail.doubt for trail in held),
    )
    return problem, [trail.root.name for trail in held]


def _is_supplied(revision: Revision, name: str) -> bool:
    """By the framework, or by code that calls `config(['database.connections.NAME' => ...])`."""
    if name in _BUILT_IN and not platform(revision, config_path(revision, "database")).may_be_before(11):
        return True
    words = (
        (file.source, word)
        for file in revision.codebase.files_with("connections")
        for word in file.source.nodes_named("connections")
    )
    return any(
        word.type == "string_content" and source.text(word) == f"database.connections.{name}"
        for source, word in words
    )


RULE = ChangeRule(
    "model-connection-removed",
    "A stored model names a database connection that is gone",
    """A model is stored with the name of the connection that it was read from, even if that is the default
one. The worker fetches it through that name, whatever the model's `$connection` says now.""",
    check,
)
