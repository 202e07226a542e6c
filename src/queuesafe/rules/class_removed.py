from collections.abc import Iterator

from queuesafe.change.class_renames import successor
from queuesafe.judging.advice import is_listener
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Place, Problem, Rule, place_of
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.serialization.autoloading import aliases
from queuesafe.php.model.source import fold, short
from queuesafe.php.model.spelling import spell_string


def check(restoration: Restoration) -> Iterator[Problem]:
    if not restoration.trails:
        return
    name, old, reader = restoration.name, restoration.old.declared, restoration.reader
    if (file := reader.codebase.file(old.source.path)) and file.source.unreadable:
        return
    accepted = aliases(restoration.writer).get(fold(name)) if fold(name) != old.key else None
    misplaced, alias = reader.codebase.find(name), aliases(reader).get(fold(name))
    renamed = None
    if restoration.seeks_successor and not (accepted or restoration.rollback):
        renamed = successor(restoration.writer, reader, old)
    home = next(
        (p for package in reader.codebase.packages for p in package.autoload.paths_for(name)),
        "a file that Composer's `autoload.files` lists",
    )
    keep = "keep the class until no queued, delayed or failed job holds it"
    found = misplaced or renamed
    place = place_of(found) if found else None
    if alias:
        what, remedy = "its alias is where the autoloader does not look", f"move the alias to {home}"
        place = Place(alias.source, alias.node)
    elif misplaced:
        what, remedy = f"the autoloader does not find it in {misplaced.source.path}", f"declare it in {home}"
    elif renamed:
        what = f"it is gone; {renamed.name} may be its new name"
        way = f"put `class_alias(\\{renamed.name}::class, \\{name}::class);` in {home}"
        if is_listener(restoration):
            way = (
                f"add `$this->app->bind({spell_string(name)}, \\{renamed.name}::class);` to a provider's "
                "`register()` (event discovery would find an alias, and run it twice)"
            )
        remedy = f"if {renamed.short} does the same work, {way}; otherwise {keep}"
    elif accepted:
        what, remedy = (
            f"its alias for {old.short} is gone",
            "keep the alias until no queued, delayed or failed job holds the name",
        )
    else:
        what, remedy = "it is gone", keep
    yield Problem(
        name,
        None,
        f"Payloads already in the queue name {name}, and {what}.",
        f'Class "{name}" not found',
        remedy,
        f"{short(name)} is new, so an old worker cannot restore it.",
        Place(accepted.source, accepted.node) if accepted else place_of(old),
        place,
        fatal=kind(restoration.old) == "enum",
        successor=(renamed.name, None) if renamed else None,
    )


RULE = Rule(
    "class-removed",
    "A class that payloads name was deleted, renamed or moved",
    """A payload names its job, and every object, enum and model inside it, by the full class name. If the
worker cannot load that name, the job fails, and so does its `failed()` hook.

An alias keeps an old name alive if the worker runs it in time: in the file where PSR-4 looks for the old
name, in Composer's `autoload.files`, or in a service provider. One at the foot of the new class's file never
runs. An alias or a shim counts as still stored, so deleting it later is a finding too.

Never keep a listener's old name as an alias or a subclass: event discovery finds that too, and each new event
is handled twice. Bind the old name to the new class in a service provider.""",
    check,
)
