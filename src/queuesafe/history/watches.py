"""Which files, and which words in them, decide whether a release's payloads meet a case."""

from collections.abc import Iterator

from queuesafe.history.blame import MAPPING_RULE
from queuesafe.history.sieve import deciding_paths
from queuesafe.history.tolerance import Weakened
from queuesafe.history.versions import Watch
from queuesafe.judging.findings import Case
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.call_sites import sites
from queuesafe.laravel.serialization.autoloading import aliases
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold


def watch_of(case: Case) -> Watch:
    base, name, problem = case.restoration.writer, case.restoration.name, case.problem
    paths = (*deciding_paths(case), *_homes(base, name))
    if not (problem.arrival and problem.member) or case.rule == MAPPING_RULE or base.settings.exhaustive:
        return _watch(base, Watch(name, paths, None), case.restoration.old, None)
    holding = (link.prop.name for trail in case.trails for link in trail.links if link.prop)
    words = frozenset([problem.member, problem.arrival.prop.name, *holding])
    return _watch(base, Watch(name, paths, words), case.restoration.old, problem.arrival.prop)


def watches_of(base: Revision, stricter: Weakened) -> Iterator[Watch]:
    """The class under its own name, and under each that it had before."""
    shape, prop = stricter.on(base)
    paths = tuple(c.source.path for c in shape.lineage if not c.source.is_stub)
    words = frozenset([prop.name]) if prop else None
    yield _watch(base, Watch(shape.name, paths, words), shape, prop)
    for alias in aliases(base).values():
        if alias.works and fold(alias.target) == shape.declared.key:
            yield Watch(alias.name, (*paths, *_homes(base, alias.name)), words)


def _watch(base: Revision, watch: Watch, shape: Shape, prop: Property | None) -> Watch:
    """Where a property's type says little, the calls decide what is stored."""
    paths, words = watch.paths, watch.words
    kinds = prop.type - {"null"} if prop and prop.type else frozenset()
    if prop and words and (len(kinds) != 1 or kinds & {"array", "mixed"}):
        paths += tuple(site.reference.file.source.path for site in sites(base, shape))
        words |= {shape.declared.short}
    return Watch(watch.name, tuple(dict.fromkeys(paths)), words)


def _homes(revision: Revision, name: str) -> list[str]:
    return [path for package in revision.codebase.packages for path in package.autoload.paths_for(name)]
