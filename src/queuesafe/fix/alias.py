"""The remedy for a renamed class: a file at its old path that keeps the old name alive."""

from queuesafe.fix.layout import laid_out, when
from queuesafe.fix.patch import LeftAlone, Patch
from queuesafe.fix.restoring import can_assign_all
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.serialization.autoloading import aliases
from queuesafe.laravel.serialization.mechanism import mechanism
from queuesafe.php.model.imports import imported, is_strict, php_file
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import encode, fold


def keep_name(restoration: Restoration, problem: Problem) -> Patch:
    reader, old = restoration.reader, restoration.old.declared
    if reader.codebase.find(old.name) or old.key in aliases(reader):
        raise LeftAlone("the name is still declared, but where the autoloader does not look")
    new = reader.codebase.shape(problem.successor[0]) if problem.successor else None
    if new is None:
        raise LeftAlone("no one new class clearly carries on its code")
    path, source = _path(reader, old.name, old.source.path), new.declared.source

    is_subclass = _needs_subclass(reader, new)
    lines = ["// Queued, delayed and failed jobs may still hold this name."]
    if is_subclass:
        lines.append(f"class {old.short} extends {imported(new.name)} {{}}")
    else:
        lines += [f"class_alias({imported(new.name)}::class, {old.short}::class);", ""]
        lines.append("// Never runs. It puts the name in Composer's class map.")
        # PHPStan would report `if (false)`.
        lines += when(f"! class_exists({old.short}::class, false)", [f"{old.kind} {old.short} {{}}"])
    code = php_file(old.name.rpartition("\\")[0], "\n".join(lines), is_strict(source.content), old.short)
    caveat = f"The unique lock of an old {old.short} is not released, and holds back no job of the new name."
    return Patch(
        {path: encode(laid_out(source, code.split("\n")))},
        f"kept {old.name} as {'a subclass' if is_subclass else 'an alias'} of {new.name}",
        (caveat,) if new.is_a(names.SHOULD_BE_UNIQUE) and not is_subclass else (),
    )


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


def _needs_subclass(reader: Revision, new: Shape) -> bool:
    """Where no `__unserialize` could be written, PHP still restores private state into a subclass."""
    return (
        mechanism(new, "__unserialize", unknown_uses_models=True) == "native"
        and not new.is_a(names.MODEL)
        and any(prop.visibility == "private" and prop.host == new.declared for prop in new.properties)
        and new.declared.modifiers.isdisjoint(("final", "readonly"))
        and not can_assign_all(reader, new)
    )
