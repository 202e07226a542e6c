"""What the head makes of a payload. Each distinct structure is judged once."""

from functools import cache, lru_cache, partial
from typing import NamedTuple

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.judging.findings import Case, merge
from queuesafe.judging.rule import Problem
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.php.model.source import decode, fold
from queuesafe.real_payloads.earlier import Earlier
from queuesafe.real_payloads.matching import key_text
from queuesafe.real_payloads.mentions import EVERYDAY, Mentions
from queuesafe.real_payloads.old_formats import Reliance, is_shim
from queuesafe.real_payloads.parts import (
    Action,
    AliasedModel,
    Handed,
    Mail,
    NamedClass,
    Part,
    StoredCommand,
    StoredObject,
)
from queuesafe.real_payloads.splitting import Splitter
from queuesafe.real_payloads.states import States
from queuesafe.real_payloads.telling_values import model_of, telling_values_of

# Bounds the memory that payloads can take which never repeat a structure.
_REMEMBERED = 4096


class PayloadVerdict(NamedTuple):
    findings: frozenset[Finding] = frozenset()
    reliances: frozenset[Reliance] = frozenset()
    # The classes of dependencies, which are neither judged nor called missing.
    unseen: frozenset[str] = frozenset()
    # The classes that drop one of the keys, though no rule can show harm in that.
    dropping: frozenset[str] = frozenset()


class _Result(NamedTuple):
    outcome: PayloadVerdict
    # The findings that fail the job even if the worker throws the object away.
    fatal: frozenset[Finding] = frozenset()


class Judge:
    def __init__(self, program: Program, are_old: bool = False) -> None:
        self._program, self._head = program, program.head
        # A fixture is judged in a hook, where there is no time for history.
        self._earlier = Earlier(program, uses_history=not are_old)
        self._mentions = Mentions(program, self._earlier)
        self._states = States(program, self._mentions, self._earlier, are_old)
        self.splitter = Splitter(
            cache(partial(telling_values_of, program)),
            cache(partial(model_of, program)),
            lru_cache(_REMEMBERED)(self._earlier.edits_since),
        )
        self._of_named = lru_cache(_REMEMBERED)(self._named)
        self.outcome = lru_cache(_REMEMBERED)(self._outcome)
        self._of_mention = lru_cache(_REMEMBERED)(self._mention)
        self._of_keys = lru_cache(_REMEMBERED)(self._keys)

    def _outcome(self, parts: frozenset[Part]) -> PayloadVerdict:
        return self._all(parts, ()).outcome

    def _all(self, parts: frozenset[Part], holders: tuple[str, ...]) -> _Result:
        return _joined([self._one(part, holders) for part in parts])

    def _one(self, part: Part, holders: tuple[str, ...]) -> _Result:
        if isinstance(part, NamedClass):
            return self._of_mention(part)
        if isinstance(part, Handed):
            return self._all(part.parts, (decode(part.receiver), *holders))
        if not isinstance(part, StoredObject):
            return self._of_named(part)
        own, dropped = self._of_keys(part._replace(inside=()), holders)
        results = [own]
        for key, parts in part.inside:
            # The next job of a chain is restored on its own, and is not held by this one.
            around = () if key == b"chained" else tuple(dict.fromkeys((decode(part.name), *holders)))
            inner = self._all(parts, around)
            results.append(
                _Result(PayloadVerdict(inner.fatal), inner.fatal) if key_text(key) in dropped else inner
            )
        return _joined(results)

    def _mention(self, mention: NamedClass) -> _Result:
        name = decode(mention.name)
        if not self._mentions.is_own(name):
            if cases := self._mentions.judge_dependency(mention):
                return _result(cases, [])
            is_known = "\\" not in name or name.startswith(EVERYDAY) or mention.role == "closure code"
            return _Result(PayloadVerdict(unseen=frozenset(() if is_known else [name])))
        shape, kinds = load(self._head, name), []
        if shape and shape.declared.key != fold(name):
            kinds.append("alias")
        elif shape and is_shim(self._head, shape):
            kinds.append("class")
        return _result(self._mentions.judge(mention), [Reliance(kind, name) for kind in kinds])

    def _named(self, part: Action | Mail | StoredCommand | AliasedModel) -> _Result:
        from queuesafe.real_payloads import arguments, named

        if isinstance(part, Action):
            found = arguments.of_action(self._program, part)
        elif isinstance(part, Mail):
            found = named.of_mail(self._program, part)
        elif isinstance(part, AliasedModel):
            found = named.of_morph_alias(self._program, decode(part.alias))
        else:
            is_missing = "\\" in part.invocation.name and self._mentions.is_missing(part.invocation.name)
            found = named.of_command(self._program, self._earlier, part.invocation, is_missing)
        off = self._head.settings.disable
        return _Result(
            PayloadVerdict(frozenset(_plain(rule, problem) for rule, problem in found if rule not in off))
        )

    def _keys(self, state: StoredObject, holders: tuple[str, ...]) -> tuple[_Result, set[str]]:
        cases, reliances, dropped = self._states.judge(state, holders)
        outcome, fatal = _result(cases, reliances)
        dropping = frozenset([decode(state.name)] if dropped and not cases else ())
        return _Result(outcome._replace(dropping=dropping), fatal), dropped


def _result(cases: list[Case], reliances: list[Reliance]) -> _Result:
    found = [(_finding(case), case.problem.fatal) for case in cases]
    outcome = PayloadVerdict(frozenset(finding for finding, _ in found), frozenset(reliances))
    return _Result(outcome, frozenset(finding for finding, fatal in found if fatal))


def _finding(case: Case) -> Finding:
    """Without what differs between payloads of one cause, or lists their keys, which may be data."""
    finding = merge([case])[0]._replace(affects=(), queued="", trail="", excerpt=None)
    # A class that neither revision has is at no line.
    return finding._replace(path="", line=0, at_base=False) if finding.path.startswith("<") else finding


def _plain(rule: str, problem: Problem) -> Finding:
    place = problem.read_at
    return Finding(
        rule,
        "breaking" if problem.certain else "unverified",
        problem.class_name,
        problem.member,
        (),
        place.source.path if place else "",
        place.node.start_point.row + 1 if place else 0,
        problem.message,
        problem.remedy,
        problem.member_kind,
        worker=problem.worker,
    )


def _joined(results: list[_Result]) -> _Result:
    outcomes = [result.outcome for result in results]
    outcome = PayloadVerdict(
        frozenset(finding for each in outcomes for finding in each.findings),
        frozenset(reliance for each in outcomes for reliance in each.reliances),
        frozenset(name for each in outcomes for name in each.unseen),
        frozenset(name for each in outcomes for name in each.dropping),
    )
    return _Result(outcome, frozenset(finding for result in results for finding in result.fatal))
