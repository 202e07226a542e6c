from collections.abc import Iterator

from queuesafe.analysis.programs import Program
from queuesafe.finding import Finding
from queuesafe.laravel.framework.revision import Revision
from queuesafe.rules.common.rule import ChangeRule, Checked, Place, Problem


def check(checked: Checked) -> Iterator[Finding]:
    for program in filter(_may_edit_the_map, checked.programs):
        from queuesafe.rules.common.named import finding

        reported = {found.class_name for found in checked.reported if found.rule == "class-removed"}
        for writer, reader in ((program.base, program.head), (program.head, program.base)):
            for problem in _problems(writer, reader, reported):
                reported.add(problem.class_name)
                roots = (trail.root.name for trail in problem.trails or ())
                yield finding(RULE.name, problem, roots, rollback=writer is program.head)


def _may_edit_the_map(program: Program) -> bool:
    """The map itself may be in a file of settings or of constants."""
    files = (side.codebase.file(path) for path in program.code_paths for side in (program.base, program.head))
    return any(
        b"morphmap" in (text := file.source.lowered)
        or "morph" in file.source.path.lower()
        or (b"morph" in text and b"::class" in text and not any(c.parent for c in file.classes))
        for file in files
        if file
    )


def _problems(writer: Revision, reader: Revision, reported: set[str]) -> Iterator[Problem]:
    from queuesafe.laravel.serialization.autoloading import load
    from queuesafe.laravel.serialization.morph_aliases import (
        holds_identifier,
        morph_map,
        morphed_model,
        stored_alias,
    )
    from queuesafe.laravel.serialization.stored_trails import trails

    for name, alias in morph_map(writer).aliases.items():
        old, meant, same = morphed_model(writer, name), morphed_model(reader, name), load(reader, alias.model)
        # An alias may follow its model to a new name, and the loss of a model is another rule's finding.
        if not old or not same or old.name in reported or (meant and meant.is_a(same.name)):
            continue
        if stored_alias(writer, old) != alias:
            continue
        now = morph_map(reader)
        entry, short = now.aliases.get(name), old.declared.short
        what = (
            f"that now means {meant.name}" if meant
            else "the morph map no longer has it" if now.aliases or not now.complete
            else "the worker no longer looks it up in a morph map"
        )  # fmt: skip
        successor = entry or next((a for a in now.aliases.values() if a.model == alias.model), None)
        if holding := [trail for trail in trails(writer, old) if holds_identifier(trail)]:
            yield Problem(
                old.name,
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
