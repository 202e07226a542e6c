"""What a new version of Laravel or Carbon does to stored jobs, where the app has what it concerns."""

from collections.abc import Iterable, Iterator

from queuesafe.change.programs import Program
from queuesafe.finding import Finding, Severity
from queuesafe.laravel.framework.configuration import UNKNOWN, config, config_path
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.upgrades import NEWEST_KNOWN, UPGRADES, Upgrade
from queuesafe.laravel.framework.versions import LARAVEL, dependency, in_package, manifest_path, requirement
from queuesafe.php.model.composer import Version
from queuesafe.php.model.syntax import descendants
from queuesafe.queues.connections import REDIS_PREFIX_ENDINGS, default_connection
from queuesafe.queues.environment import as_deployed
from queuesafe.queues.workers import relies_on_default_redis_prefix


def crossed(program: Program, rollback: bool = False) -> list[Upgrade]:
    """The rows of the table between the two sides' versions, whether or not the app has what they concern."""
    writer, reader = program.sides(rollback)
    found = []
    for upgrade in UPGRADES:
        old, new = (dependency(side, upgrade.package).versions for side in (writer, reader))
        if old and new and upgrade.breaks(old, new) and not in_package(reader, manifest_path(reader)):
            found.append(upgrade)
    return found


def upgrade_finding(
    rule: str, program: Program, upgrade: Upgrade, affects: Iterable[str], rollback: bool = False
) -> Finding:
    old, new = (dependency(side, upgrade.package).version for side in program.sides(rollback))
    where = "On an old worker, or after a rollback from" if rollback else "From"
    back = " A rollback does the same." if upgrade.direction == "both" else ""
    severity: Severity = "rollout" if rollback else "breaking" if upgrade.is_certain else "unverified"
    return Finding(
        rule,
        severity,
        upgrade.classes[0],
        None,
        tuple(sorted(set(affects))),
        *requirement(program.head, upgrade.package),
        f"{where} {upgrade.package} {old} to {new}, {upgrade.effect}.{back}",
        "restart every worker before the new code queues these jobs" if rollback else upgrade.remedy,
    )


def moves_redis_prefix(program: Program) -> bool:
    """Across Laravel 13. If both sides set the prefix themselves, the rules about workers compare them."""
    old, new = sorted((program.base, program.head), key=lambda side: _laravel(side) or ())
    relies = relies_on_default_redis_prefix(old), relies_on_default_redis_prefix(new)
    before, after = (
        default if is_default else _own_prefix_ending(side)
        for side, is_default, default in zip((old, new), relies, REDIS_PREFIX_ENDINGS, strict=True)
    )
    return any(relies) and None not in (before, after) and before != after


def _own_prefix_ending(revision: Revision) -> str | None:
    """Where a deployment file sets it, or config/database.php is a copy of the framework's."""
    if given := as_deployed(revision).variables.get("REDIS_PREFIX", UNKNOWN).text:
        return next(filter(given.endswith, REDIS_PREFIX_ENDINGS), given)
    file = revision.codebase.file(config_path(revision, "database"))
    if file is None:
        return None
    strings = map(file.source.text, descendants(file.source.root, "string_content"))
    return next((end for text in strings for end in REDIS_PREFIX_ENDINGS if text.endswith(end)), None)


def version_notes(program: Program) -> Iterator[str]:
    """Where the table, or the repository, cannot speak for an upgrade."""
    for upgrade in (each for each in crossed(program) if each.concern == "default Redis prefix"):
        is_default = config(program.head, "database.redis") is None
        if is_default and default_connection(program.head).variables and not moves_redis_prefix(program):
            yield f"If QUEUE_CONNECTION is `redis` in production: {upgrade.effect}."
    old, new = _laravel(program.base), _laravel(program.head)
    before, after = (dependency(side, LARAVEL).version for side in (program.base, program.head))
    if old and new:
        if old != new and max(old, new) > NEWEST_KNOWN:
            known = ".".join(map(str, NEWEST_KNOWN))
            yield (
                f"queuesafe knows Laravel up to {known}, so the change from {before} to {after} "
                "was not fully judged. See what Laravel's release notes say about queues."
            )
    elif before and after and before != after:
        yield f"The change from Laravel {before} to {after} was not judged: that needs two version numbers."


def _laravel(revision: Revision) -> Version | None:
    """The major and minor version."""
    found = dependency(revision, LARAVEL).versions
    return (*found.lowest, 0)[:2] if found else None
