from collections.abc import Iterator, Sequence

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.history.stored_names import for_each_writer
from queuesafe.judging.findings import finding_of
from queuesafe.judging.rule import ChangeRule, Place, Problem
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.morph_aliases import morph_map, morphed_model, stored_alias
from queuesafe.laravel.serialization.stored_trails import holds_identifier, trails


def check(program: Program, reported: Sequence[Finding]) -> Iterator[Finding]:
    base, head = program.base, program.head
    before, after = ({alias[:2] for alias in morph_map(side).aliases.values()} for side in (base, head))
    if before == after:
        return

    def judge(writer: Revision, accepting: Revision = base, reader: Revision = head) -> Iterator[Finding]:
        for problem in _problems(writer, accepting, reader):
            roots = (trail.root.name for trail in problem.trails or ())
            yield finding_of(RULE.name, problem, roots, rollback=reader is base)

    found = for_each_writer(program, judge, sorted(name for name, _ in before - after))
    yield from found
    named = {each.class_name for each in (*reported, *found) if each.member is None}
    yield from (each for each in judge(head, head, base) if each.class_name not in named)


def _problems(writer: Revision, accepting: Revision, reader: Revision) -> Iterator[Problem]:
    """The aliases that the writer stores, if one side of the change knows them and the other does not."""
    for name, alias in morph_map(accepting).aliases.items():
        old, meant, same = morphed_model(writer, name), morphed_model(reader, name), load(reader, alias.model)
        # An alias may follow its model to a new name, and the loss of a model is another rule's finding.
        if not old or not same or (meant and meant.is_a(same.name)):
            continue
        if (written := stored_alias(writer, old)) is None or written.name != name:
            continue
        now = morph_map(reader)
        entry, short = now.aliases.get(name), same.declared.short
        what = (
            f"that now means {meant.name}" if meant
            else "the morph map no longer has it" if now.aliases or not now.complete
            else "the worker no longer looks it up in a morph map"
        )  # fmt: skip
        successor = entry or next((a for a in now.aliases.values() if a.model == alias.model), None)
        if holding := [trail for trail in trails(writer, old) if holds_identifier(trail)]:
            yield Problem(
                same.name,
                None,
                f"Payloads already in the queue name {short} by its morph alias '{name}', and {what}.",
                f"it fetches the {meant.declared.short} with the same id"
                if meant
                else f'Class "{name}" not found',
                f"keep `useMorphMap()`, and `'{name}' => {short}::class` after any new alias for it",
                f"The morph alias '{name}' of {short} is new, so an old worker cannot restore it.",
                Place(alias.source, alias.node),
                Place(successor.source, successor.node) if successor else None,
                certain=bool(meant) or now.complete,
                trails=holding,
            )


RULE = ChangeRule(
    "morph-alias-removed",
    "A morph alias that payloads hold is gone, or means another model",
    """With `ModelIdentifier::useMorphMap()`, a payload names a model by its alias in the morph map. The model
may then move freely, but the alias has to stay, and so does the call that turns this on.""",
    check,
)
