"""What a release does to a payload through code that the payload does not show, such as an upgrade."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

from queuesafe.change.programs import Program
from queuesafe.check.main_loop import Check
from queuesafe.finding import Finding
from queuesafe.judging.package_users import concerned_by
from queuesafe.judging.upgrades import crossed, moves_redis_prefix, upgrade_finding
from queuesafe.laravel.framework.configuration import UNKNOWN
from queuesafe.laravel.framework.upgrades import Upgrade
from queuesafe.payloads.envelope import Payload
from queuesafe.payloads.record import QueuePlace
from queuesafe.php.model.source import decode
from queuesafe.queues.connections import configured, connections
from queuesafe.queues.stranded_jobs import sides
from queuesafe.queues.workers import relies_on_default_redis_prefix
from queuesafe.real_payloads.parts import mentions_in

_UPGRADE, _CLOSURE, _ABANDONED = "upgrade-breaks", "closure-broken", "queue-abandoned"
# Only `check` judges these. It names classes and not payloads, so here they are never certain.
_OF_MODELS = ("column-renamed", "interface-removed", "model-connection-removed", "model-key-changed")
# Nor does a payload show whether the worker loads a class that a string names, or all that is called on a
# notification or a broadcast event.
_OF_TEXT = ("class-removed", "method-removed")
_BY_CLASS = (_CLOSURE, _ABANDONED, "connection-removed", *_OF_MODELS, *_OF_TEXT)


class WiderChange:
    def __init__(self, program: Program, sets_redis_prefix: bool) -> None:
        self._program, self._sets_redis_prefix = program, sets_redis_prefix
        self._of_parts = lru_cache(4096)(self._findings)

    def findings(self, payload: Payload, place: QueuePlace | None) -> frozenset[Finding]:
        if not (self._checked or self._upgrades):
            return frozenset()
        return self._of_parts(payload._replace(id=None, uuid=None), place)

    def _findings(self, payload: Payload, place: QueuePlace | None) -> frozenset[Finding]:
        mentions = [*mentions_in(payload.parts)]
        held = {decode(mention.name) for mention in mentions}
        hosts = {decode(mention.name) for mention in mentions if mention.role == "closure"}
        named = {decode(mention.name) for mention in mentions if mention.role == "text"}
        # A closure from a routes file has no class.
        hosts |= {"Closure"} if any(name.endswith("\\SerializableClosure") for name in held) else set()
        found = [
            finding._replace(severity="unverified", affects=(), excerpt=None)
            for finding in self._checked
            if (hosts if finding.rule == _CLOSURE else held).intersection(finding.affects)
            and (finding.rule not in _OF_MODELS or finding.class_name in held)
            and (finding.rule not in _OF_TEXT or finding.class_name in named)
            and (finding.rule != _ABANDONED or self._may_wait_there(finding, payload, place))
        ]
        return frozenset([*found, *self._of_upgrades(held, place)])

    def _may_wait_there(self, lost: Finding, payload: Payload, place: QueuePlace | None) -> bool:
        """Now, after a retry, or later in its chain. An export may not say where a job waits."""
        base, (named, *later) = sides(self._program).base, payload.queues or ("",)
        if lost.member_kind == "queue":
            defaults = [each.queue.text for each in connections(base)] if "" in later else []
            own = (place and place.queue) or named
            return not own or lost.member in (own, *later, *defaults)
        if not (place and (store := configured(base, lost.member or ""))):
            return True
        table = store.store.get("table", UNKNOWN).text or ""
        return place.is_queued and store.driver == place.source.driver and place.source.table.endswith(table)

    def _of_upgrades(self, held: set[str], place: QueuePlace | None) -> Iterator[Finding]:
        for upgrade, classes in self._upgrades.items():
            if upgrade.concern == "default Redis prefix":
                is_hit = bool(place and place.is_queued and place.source.driver == "redis")
            else:
                # A failed job holds no lock.
                has_no_lock = upgrade.concern.startswith("unique") and place and not place.is_queued
                is_hit = not held.isdisjoint(classes) and not has_no_lock
            if is_hit:
                yield upgrade_finding(_UPGRADE, self._program, upgrade, ())

    @cached_property
    def _checked(self) -> list[Finding]:
        if not self._program.paths:
            return []
        found = Check([self._program], None).findings(lambda case: case)
        return [finding for finding in found if finding.rule in _BY_CLASS and finding.severity != "rollout"]

    @cached_property
    def _upgrades(self) -> dict[Upgrade, set[str]]:
        """Each with the classes by which a payload shows that it is hit."""
        program, found = self._program, {}
        is_judged = program.changes_dependencies and _UPGRADE not in program.head.settings.disable
        for upgrade in crossed(program) if is_judged else ():
            if upgrade.concern in ("stored object", "closure"):
                found[upgrade] = set(upgrade.classes)
            elif upgrade.concern != "default Redis prefix":
                found[upgrade] = set(concerned_by(program.base, upgrade))
            elif moves_redis_prefix(program) and not (
                self._sets_redis_prefix and all(map(relies_on_default_redis_prefix, program[:2]))
            ):
                found[upgrade] = set()
        return found
