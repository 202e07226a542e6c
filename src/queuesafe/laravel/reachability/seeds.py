"""The classes that may be stored with no holder to show it, found from their names, parents and traits."""

from collections.abc import Iterable, Iterator

from queuesafe.laravel.framework.lifecycle import MODEL_SETTINGS, kind
from queuesafe.laravel.framework.queue_calls import BUILDERS
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.stubs import foreign, tag
from queuesafe.laravel.reachability.pipelines import pipeline_steps
from queuesafe.laravel.reachability.queued_classes import is_made_for_a_queue
from queuesafe.php.index.calls import classes_called
from queuesafe.php.index.headings import full_name, may_declare_enum, may_declare_property, namespaces
from queuesafe.php.index.search import stem
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import decode, encode, short


def seeds(revision: Revision, paths: list[str]) -> Iterator[str]:
    """The topmost of each family, at least. Models and enums hold nothing, so all of them are taken."""
    codebase = revision.codebase
    yield from pipeline_steps(revision).values()
    by_setting = {encode(short(name)).lower() for name in revision.settings.queued}
    own = tuple(
        encode(prefix).lower()
        for package in codebase.packages
        for prefix in package.autoload.prefixes
        if prefix
    )
    with_enum, dispatched = set(codebase.paths_with("enum")), _dispatched_by_name(revision, paths)
    # Files that import a supertype alike have the same one, so the first answers for all.
    answers: dict[bytes, bool | None] = {}
    for path in [*dict.fromkeys([*paths, *dispatched])]:
        text, words = codebase.lowered(path), codebase.supertype_words(path)
        imports = {full_name(text, word) or b"%s %s" % (encode(path), word): word for word in words}
        foreign_ones = {name: word for name, word in imports.items() if not name.startswith(own)}
        answers |= {
            name: _brings(revision, path, word) for name, word in foreign_ones.items() if name not in answers
        }
        found = [answers[name] for name in foreign_ones]
        is_likely = (
            any(found)
            or (None in found and _looks_queued(text, list(foreign_ones)))
            or (
                bool(words)
                and (
                    path in dispatched
                    or stem(path).endswith("job")
                    or _is_in("jobs", codebase.namespaces(path))
                )
            )
            or by_setting & words
            or (path in with_enum and may_declare_enum(text))
        )
        file = codebase.file(path) if is_likely else None
        for declared in file.classes if file else ():
            if (shape := codebase.shape_of(declared)) and (_is_seed(revision, shape) or foreign(shape)):
                yield declared.name


def _dispatched_by_name(revision: Revision, paths: list[str]) -> dict[str, None]:
    """The files of the classes in `X::dispatch()`, which a parent in another repository may queue."""
    codebase, found = revision.codebase, set()
    for word in BUILDERS:
        for text in map(codebase.lowered, set(codebase.paths_with(word)).intersection(paths)):
            found |= classes_called(text, word)
    stems = codebase.library.search.paths_by_stem
    return {path: None for name in sorted(found) for path in stems.get(decode(name), ())}


def _brings(revision: Revision, path: str, word: bytes) -> bool | None:
    """Whether the supertype that a file names by a word makes its heirs seeds. None if it cannot be read."""
    file = revision.codebase.file(path)
    named = (name for declared in (file.classes if file else ()) for name in declared.supertypes)
    for name in (name for name in named if encode(short(name)).lower() == word):
        if shape := revision.codebase.shape(name):
            return _is_seed(revision, shape) or (None if foreign(shape) else False)
        return name.startswith("Maatwebsite\\") or (False if name.startswith("Illuminate\\") else None)
    return False


def _is_in(segment: str, names: Iterable[bytes]) -> bool:
    return any(segment in decode(name).split("\\") for name in names)


def _looks_queued(text: bytes, supertypes: list[bytes]) -> bool:
    """For a class whose parent cannot be read: whether it may be taken for a job or a model."""
    is_job = _is_in("jobs", supertypes) or any(decode(name).endswith("job") for name in supertypes)
    has_settings = any(may_declare_property(text, name) for name in MODEL_SETTINGS)
    return is_job or has_settings or _is_in("models", [*supertypes, *namespaces(text)])


def _is_seed(revision: Revision, shape: Shape) -> bool:
    is_stored_by_name = kind(shape) in ("model", "enum") or tag(shape, "stores") == ["name"]
    return is_stored_by_name or is_made_for_a_queue(revision, shape)
