"""Which of a change's files a job can get to, going by the names in the code."""

from collections.abc import Collection, Iterator

from queuesafe.change.class_renames import has_name
from queuesafe.laravel.framework.lifecycle import is_provider
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.index.search import stem
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import descendants, field

# What this many files lead to counts as reached, which can only add a question.
_MOST_FILES = 25


@remembered
def edited_files(writer: Revision, reader: Revision) -> list[str]:
    """The old code's PHP files and views that are edited or gone."""
    codebase, now = writer.codebase, reader.codebase.snapshot.blobs
    edited = (path for path, blob in codebase.snapshot.blobs.items() if now.get(path) != blob)
    php = (path for path in edited if path.endswith(".php"))
    return [path for path in php if codebase.library.search.is_own(path) and not codebase.hides(path)]


def is_reached(revision: Revision, path: str, starts: Collection[str], stored: Shape) -> bool:
    """Searches backwards from the file, since few files name a controller, and every job names a model."""
    file = None if path.endswith(".blade.php") else revision.codebase.file(path)
    if file and _runs_unnamed(file):
        return True
    # A view and a configuration file go by the name of the file.
    names = [(stem(path), False)] if not file or _is_config(path) else [*_declared_names(file, stored)]
    seen = {path}
    for name in names:
        for other in _naming(revision, *name):
            if other not in seen:
                seen.add(other)
                naming = revision.codebase.file(other)
                if other in starts or len(seen) > _MOST_FILES or not naming or _runs_unnamed(naming):
                    return True
                names += [(stem(other), False)] if _is_config(other) else _declared_names(naming, stored)
    return False


def _is_config(path: str) -> bool:
    return "/config/" in f"/{path}"


def _runs_unnamed(file: File) -> bool:
    """A provider's bindings and a discovered listener take effect though no code names them."""
    has_provider = any(map(is_provider, file.classes))
    return has_provider or "/Listeners/" in file.source.path


def _declared_names(file: File, stored: Shape) -> Iterator[tuple[str, bool]]:
    """The names by which other code gets to a file, and whether each is that of a class."""
    for declared in file.classes:
        yield declared.name, True
        # Code that names an interface or a parent may be given this class.
        above = filter(None, [declared.parent, *declared.interfaces])
        yield from (
            (name, True) for name in above if not (stored.is_a(name) or name.startswith("Illuminate\\"))
        )
    for function in () if file.classes else descendants(file.source.root, "function_definition"):
        yield file.source.text(field(function, "name")), False


def _naming(revision: Revision, name: str, is_class: bool) -> Iterator[str]:
    codebase = revision.codebase
    files = codebase.files_naming(name) if is_class else codebase.files_with(name)
    return (file.source.path for file in files if has_name(file.source, name))
