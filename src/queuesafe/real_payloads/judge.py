"""What the head makes of a payload. Each distinct structure is judged once."""

from functools import cache, lru_cache, partial
from typing import NamedTuple

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.judging.findings import Case, merge
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.php.model.source import decode, fold
from queuesafe.real_payloads.concerned import concerned_classes
from queuesafe.real_payloads.earlier import Earlier
from queuesafe.real_payloads.matching import key_text
from queuesafe.real_payloads.mentions import EVERYDAY, Mentions
from queuesafe.real_payloads.old_formats import Reliance, is_kept_for_old_jobs
from queuesafe.real_payloads.parts import (
    Handed,
    NamedClass,
    Part,
    StoredObject,
    Undeclared,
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
    # The findings that fail the job even if the worker throws the object away.
    fatal: frozenset[Finding] = frozenset()
    # Those that every run of the job gets to.
    unavoidable: frozenset[Finding] = frozenset()


class Judge:
    def __init__(self, program: Program, are_old: bool = False) -> None:
        self._program, self._head = program, program.head
        # A fixture is judged in a hook, where there is no time for history.
        self._earlier = Earlier(program, uses_history=not are_old)
        self._mentions = Mentions(program, self._earlier)
        self.concerned = concerned_classes(program)
        self._states = States(program, self._mentions, self._earlier, self.concerned, are_old)
        self.splitter = Splitter(
            cache(partial(telling_values_of, program, self.concerned)),
            cache(partial(model_of, program)),
            lru_cache(_REMEMBERED)(self._earlier.edits_since),
        )
        self._of_undeclared = lru_cache(_REMEMBERED)(self._undeclared)
        self.outcome = lru_cache(_REMEMBERED)(self._all)
        self._of_mention = lru_cache(_REMEMBERED)(self._mention)
        self._of_keys = lru_cache(_REMEMBERED)(self._keys)

    def _all(self, parts: frozenset[Part], holders: tuple[str, ...] = ()) -> PayloadVerdict:
        return _joined([self._one(part, holders) for part in parts])

    def _one(self, part: Part, holders: tuple[str, ...]) -> PayloadVerdict:
        if isinstance(part, NamedClass):
            return self._of_mention(part)
        if isinstance(part, Handed):
            return self._all(part.parts, (decode(part.receiver), *holders))
        if not isinstance(part, StoredObject):
            return self._of_undeclared(part)
        own, dropped = self._of_keys(part._replace(inside=()), holders)
        verdicts = [own]
        for key, parts in part.inside:
            # The next job of a chain is restored on its own, and is not held by this one.
            around = () if key == b"chained" else tuple(dict.fromkeys((decode(part.name), *holders)))
            inner = self._all(parts, around)
            if key_text(key) in dropped:
                inner = PayloadVerdict(inner.fatal, fatal=inner.fatal, unavoidable=inner.fatal)
            verdicts.append(inner)
        return _joined(verdicts)

    def _mention(self, mention: NamedClass) -> PayloadVerdict:
        name = decode(mention.name)
        if mention.role == "text":
            return PayloadVerdict()  # Only the wider change shows whether the worker loads it.
        if not self._mentions.is_own(name):
            if cases := self._mentions.judge_dependency(mention):
                return _verdict(cases, [])
            is_known = "\\" not in name or name.startswith(EVERYDAY) or mention.role == "closure code"
            return PayloadVerdict(unseen=frozenset(() if is_known else [name]))
        shape, kinds = load(self._head, name), []
        if shape and shape.declared.key != fold(name):
            kinds.append("alias")
        elif shape and is_kept_for_old_jobs(self._head, shape, self._earlier.naming(shape.declared.short)):
            kinds.append("class")
        return _verdict(self._mentions.judge(mention), [Reliance(kind, name) for kind in kinds])

    def _undeclared(self, part: Undeclared) -> PayloadVerdict:
        from queuesafe.real_payloads.undeclared import findings

        found = findings(self._program, self._earlier, self._mentions, part)
        return PayloadVerdict(found, unavoidable=found)

    def _keys(self, state: StoredObject, holders: tuple[str, ...]) -> tuple[PayloadVerdict, set[str]]:
        cases, reliances, dropped = self._states.judge(state, holders)
        dropping = frozenset([decode(state.name)] if dropped and not cases else ())
        return _verdict(cases, reliances)._replace(dropping=dropping), dropped


def _verdict(cases: list[Case], reliances: list[Reliance]) -> PayloadVerdict:
    found = [(_finding(case), case.problem) for case in cases]
    return PayloadVerdict(
        frozenset(finding for finding, _ in found),
        frozenset(reliances),
        fatal=frozenset(finding for finding, problem in found if problem.fatal),
        unavoidable=frozenset(finding for finding, problem in found if problem.is_unavoidable),
    )


def _finding(case: Case) -> Finding:
    """Without what differs between payloads of one cause, or lists their keys, which may be data."""
    finding = merge([case])[0]._replace(affects=(), queued="", trail="", excerpt=None)
    # A class that neither revision has is at no line.
    return finding._replace(path="", line=0, at_base=False) if finding.path.startswith("<") else finding


def _joined(verdicts: list[PayloadVerdict]) -> PayloadVerdict:
    """The union of each field."""
    return PayloadVerdict(*(frozenset().union(*sets) for sets in zip(*verdicts, strict=True)))
