"""Searches from whichever end is smaller: from the class, until a survey from the queue would cost less."""

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from queuesafe.git.snapshot import Snapshot
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.model.declarations import Class
from queuesafe.php.model.library import File
from queuesafe.php.model.parser import Span
from queuesafe.php.model.shape import Shape

if TYPE_CHECKING:
    from queuesafe.laravel.reachability.sightings import Survey

# About as many files as can be opened in the time that the least survey takes.
FILES_BEFORE_SURVEY = 25
_FILES_PER_SEARCH = 3


class Naming(NamedTuple):
    """The files that name a class."""

    # Those whose own classes may be stored.
    classes: list[File]
    # Those that may hand it to a stored class, each with the members that may.
    sites: list[tuple[File, Sequence[Span] | None]]


def survey(revision: Revision) -> "Survey":
    done, snapshot = _surveys(revision), revision.codebase.snapshot
    if snapshot not in done:
        from queuesafe.laravel.reachability.survey import make_survey

        done[snapshot] = make_survey(revision, next(reversed(done.values()), None))
    return done[snapshot]


def _surveys(revision: Revision) -> "dict[Snapshot, Survey]":
    """Those that have been made of any revision of this program."""
    return revision.codebase.library.fact((survey, revision.codebase.hidden), dict)


def surveyed(revision: Revision, paths: Sequence[str], weight: int = 1) -> "Survey | None":
    """The survey, if it is worth having before these files are opened, each at the cost of `weight` files."""
    codebase, library = revision.codebase, revision.codebase.library
    if library.exhaustive:
        return None
    opened = library.fact((surveyed, codebase.snapshot), set[tuple[str, int]])
    opened.update(product(paths, range(weight)))
    if codebase.snapshot in _surveys(revision) or len(opened) > _cost(revision, len(opened)):
        return survey(revision)
    return None


def _cost(revision: Revision, opened: int) -> int:
    """Of a survey, in files that could be opened instead."""
    codebase = revision.codebase
    if last := next(reversed(_surveys(revision).values()), None):
        return codebase.library.fact((_cost, codebase.snapshot), lambda: len(last.differing(codebase)) // 4)
    if opened <= FILES_BEFORE_SURVEY:
        return FILES_BEFORE_SURVEY
    queued = codebase.library.fact(_cost, lambda: len(codebase.paths_with("ShouldQueue")))
    return FILES_BEFORE_SURVEY + 3 * queued + len(codebase.library.search.paths) // 4


def _heir_paths(revision: Revision, parent: Class) -> list[str]:
    """The files that may hold a class's direct heirs, as far as those or their own heirs may be stored."""
    return may_be_stored_in(revision, revision.codebase.heir_paths(parent))


def may_be_stored_in(revision: Revision, paths: list[str], expensive_paths: Sequence[str] = ()) -> list[str]:
    """Of these files, all that declare a stored class or one of its parents, interfaces and traits.

    The `expensive_paths` would each need a search of their own.
    """
    known = surveyed(revision, expensive_paths, _FILES_PER_SEARCH) or surveyed(revision, paths)
    return [path for path in paths if path in known.class_paths] if known else paths


@remembered
def stored_heirs(revision: Revision, declared: Class) -> list[Shape]:
    """The classes whose stored objects may have a class's members. A model's are never stored."""
    codebase, found = revision.codebase, {declared: None}
    if (own := codebase.shape_of(declared)) and kind(own) == "model":
        return []
    waiting = [declared]
    for parent in waiting:
        heirs = [
            heir for heir in codebase.heirs_in(_heir_paths(revision, parent), parent) if heir not in found
        ]
        found |= dict.fromkeys(heirs)
        waiting += heirs
    shapes = (codebase.shape_of(heir) for heir in found if heir.concrete)
    return [shape for shape in shapes if shape and kind(shape) != "model"]


@remembered
def naming_files(revision: Revision, declared: Class) -> Naming:
    codebase = revision.codebase
    is_surveyed = surveyed(revision, ())
    paths = (
        codebase.paths_with(declared.short)
        if is_surveyed
        else [m.path for m in codebase.mentions(declared.name)]
    )
    known = surveyed(revision, paths)
    among = {path for path in paths if not known or path in known.class_paths or path in known.sites}
    files = [
        file for mention in codebase.mentions(declared.name, among) if (file := codebase.file(mention.path))
    ]
    if known is None:
        return Naming(files, [(file, None) for file in files])
    return Naming(
        [file for file in files if file.source.path in known.class_paths],
        [(file, sorted(known.sites[file.source.path])) for file in files if file.source.path in known.sites],
    )
