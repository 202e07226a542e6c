"""Which rules have anything to judge. The others are not even loaded, which keeps the hook quick."""

from collections.abc import Callable, Iterator
from typing import cast

from queuesafe.change.constant_edits import edited_constants
from queuesafe.change.programs import Program
from queuesafe.change.scope import FIXTURE_SUFFIX
from queuesafe.judging.registry import rule_named, rule_names
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import ChangeRule, Rule
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.php.index.sifting import has_any_of, has_word
from queuesafe.queues.queue_edits import queue_edits

_SIGNS_OF_A_COMMAND = (b"console\\", b"$signature", b"commandsignature", b"artisan", b"command(")


def _edits(*endings: str) -> Callable[[Program], bool]:
    return lambda program: any(path.endswith(endings) for path in program.paths)


def _may_edit_a_command(program: Program) -> bool:
    files = ((side.codebase, path) for side in program[:2] for path in program.code_paths)
    return any(
        has_any_of(codebase.lowered(path), _SIGNS_OF_A_COMMAND)
        or any(word.endswith(b"command") for word in codebase.supertype_words(path))
        for codebase, path in files
    )


def _may_edit_the_morph_map(program: Program) -> bool:
    """The map itself may be in a file of settings or of constants."""
    sides = program.base.codebase, program.head.codebase
    named = (
        p
        for p in program.code_paths
        if "morph" in p.lower() or any(has_word(s.lowered(p), "morph") for s in sides)
    )
    files = filter(None, (side.file(path) for path in named for side in sides))
    return bool(edited_constants(*sides, program.code_paths)) or any(
        "morph" in source.path.lower()
        or has_word(source.lowered, "morphmap")
        or (has_word(source.lowered, "::class") and not any(declared.parent for declared in classes))
        for source, classes in files
    )


# Each ChangeRule, in the order in which they run. A later one leaves out what an earlier one has reported.
_FOR_A_CHANGE: dict[str, Callable[[Program], object]] = {
    "column-renamed": lambda program: True,
    "command-changed": _may_edit_a_command,
    "connection-removed": _edits("config/queue.php"),
    "fixture-changed": _edits(FIXTURE_SUFFIX),
    "model-connection-removed": _edits("config/database.php"),
    "package-removed": lambda program: program.changes_dependencies,
    "queue-abandoned": lambda program: (edits := queue_edits(program)) and edits.is_project_wide,
    "queue-unserved": queue_edits,
    "upgrade-breaks": lambda program: program.changes_dependencies,
    "view-removed": lambda program: program.deleted_views,
    "closure-broken": lambda program: True,
    "fixture-broken": lambda program: any(
        p.endswith(FIXTURE_SUFFIX) for p in program.head.codebase.snapshot.blobs
    ),
    "morph-alias-removed": _may_edit_the_morph_map,
}
# A Rule that is not listed judges every class.
_FOR_A_CLASS: dict[str, Callable[[Restoration], object]] = {
    "class-removed": lambda each: not each.new,
    "enum-case-removed": lambda each: kind(each.old) == "enum",
    "key-mapping-removed": lambda each: "__unserialize" in each.old.methods,
    "model-key-changed": lambda each: kind(each.old) == "model",
    "relation-removed": lambda each: kind(each.old) == "model",
    "view-data-missing": lambda each: each.old.is_a(names.MAILABLE),
}


def change_rules(program: Program) -> Iterator[ChangeRule]:
    settings = program.base.settings
    for name, applies in _FOR_A_CHANGE.items():
        if name not in settings.disable and (settings.exhaustive or applies(program)):
            yield cast("ChangeRule", rule_named(name))


def class_rules(restoration: Restoration, skipped: tuple[str, ...]) -> Iterator[Rule]:
    off = {*skipped, *restoration.reader.settings.disable, *_FOR_A_CHANGE}
    for name in rule_names():
        if name not in off and _FOR_A_CLASS.get(name, bool)(restoration):
            yield cast("Rule", rule_named(name))
