"""The remedy for a renamed class: a file at its old path that keeps the old name alive."""

from queuesafe.fix.classes import words_in
from queuesafe.fix.layout import laid_out, when
from queuesafe.fix.patch import LeftAlone, Patch
from queuesafe.fix.proof import unless_proved
from queuesafe.fix.restoring import can_assign_all
from queuesafe.fix.sameness import Comparison
from queuesafe.judging.advice import is_listener
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.serialization.autoloading import aliases
from queuesafe.laravel.serialization.mechanism import mechanism
from queuesafe.laravel.worker.handoffs import named_handoffs
from queuesafe.php.model.imports import imported, is_strict, php_file
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import encode, fold

_ASK_FOR_A_NAME = {
    "get_class",
    "class_basename",
    "get_debug_type",
    "reflectionclass",
    "getmorphclass",
    "::class",
}


def keep_name(restoration: Restoration, new: Shape) -> Patch:
    """`restoration` is as it will be once the old name leads to the new class."""
    reader, old = restoration.reader, restoration.old.declared
    if reader.codebase.find(old.name) or old.key in aliases(reader):
        raise LeftAlone("the name is still declared, but where the autoloader does not look")
    path, source = _path(reader, old.name, old.source.path), new.declared.source
    if is_listener(restoration):
        raise LeftAlone("event discovery would find an alias too, and handle every new event twice")

    is_subclass = needs_subclass(reader, new)
    lines = ["// Queued, delayed and failed jobs may still hold this name."]
    if is_subclass:
        lines.append(f"class {old.short} extends {imported(new.name)} {{}}")
    else:
        lines += [f"class_alias({imported(new.name)}::class, {old.short}::class);", ""]
        lines.append("// Never runs. It puts the name in Composer's class map.")
        # PHPStan would report `if (false)`.
        lines += when(f"! class_exists({old.short}::class, false)", [f"{old.kind} {old.short} {{}}"])
    code = php_file(old.name.rpartition("\\")[0], "\n".join(lines), is_strict(source.content), old.short)
    return Patch(
        {path: encode(laid_out(source, code.split("\n")))},
        f"kept {old.name} as {'a subclass' if is_subclass else 'an alias'} of {new.name}",
        question=_question(restoration, new),
    )


def _question(restoration: Restoration, new: Shape) -> str:
    writer, old = restoration.writer, restoration.old
    question = f"Is {new.name} the class that {old.name} was, and right for all that is already queued?"
    if effect := _effect_of_name(restoration, new):
        return f"{question} (Its name {effect}.)"
    comparison = Comparison(restoration, {})
    # Its constructor and properties say what it is given.
    if not all(comparison.is_same_class(c) for c in old.lineage if writer.codebase.owns(c)):
        return f"{question} (Their code differs.)"
    return unless_proved(question, restoration, new)


def _effect_of_name(restoration: Restoration, new: Shape) -> str | None:
    """Under an alias an object goes by its new name, which Laravel and other classes may make use of."""
    sort, is_renamed = kind(new), new.declared.short != restoration.old.declared.short
    if new.is_a(names.SHOULD_BE_UNIQUE):
        return "is the key of its unique lock, so the lock of an old job is never released"
    if sort == "broadcast" and "broadcastas" not in new.methods:
        return "is the name of the event that is broadcast"
    if sort == "notification" and new.methods.keys() & {"toarray", "todatabase", "tobroadcast"}:
        return "is the notification's `type`"
    if sort == "model":
        return "may decide its table, its foreign keys and its morph type"
    if sort in ("mailable", "notification") and is_renamed:
        return "is the subject of a mail that sets none"
    foreign = [name for name in new.unknown if not name.startswith("Illuminate\\")]
    if foreign and is_renamed:
        return f"may matter to {foreign[0]}"
    holders = {link.holder for trail in restoration.trails for link in trail.links} - {restoration.old}
    takers = (handoff.context.host for handoff in named_handoffs(restoration.reader, new))
    holders.update(restoration.reader.codebase.shapes_of(filter(None, takers)))
    asking = sorted(holder.declared.short for holder in holders if words_in(holder) & _ASK_FOR_A_NAME)
    return f"may matter to {asking[0]}" if asking else None


def _path(reader: Revision, name: str, earlier: str) -> str:
    paths = [path for package in reader.codebase.packages for path in package.autoload.paths_for(name)]
    if not paths:
        raise LeftAlone(
            "no PSR-4 rule in composer.json covers the old name, so an alias needs `autoload.files`"
        )
    path = earlier if earlier in paths else paths[0]
    if path.startswith(("../", "/")):
        raise LeftAlone(f"the alias belongs in {path}, outside the repository")
    if fold(path) in _folded_paths(reader):
        raise LeftAlone(f"the alias belongs in {path}, which is taken")
    return path


@remembered
def _folded_paths(reader: Revision) -> set[str]:
    return set(map(fold, reader.codebase.snapshot.blobs))


def needs_subclass(reader: Revision, new: Shape) -> bool:
    """Where no `__unserialize` could be written, PHP still restores private state into a subclass."""
    return (
        mechanism(new, "__unserialize", unknown_uses_models=True) == "native"
        and not new.is_a(names.MODEL)
        and any(prop.visibility == "private" and prop.host == new.declared for prop in new.properties)
        and new.declared.modifiers.isdisjoint(("final", "readonly"))
        and not can_assign_all(reader, new)
    )
