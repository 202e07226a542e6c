"""stancl/jobpipeline, which stores the names of its steps and builds each on the worker."""

from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.body.destinations import destinations
from queuesafe.php.body.references import Reference, references
from queuesafe.php.model.source import fold
from queuesafe.php.model.syntax import METHOD_CALLS, arguments

_PIPELINE = "Stancl\\JobPipeline\\JobPipeline"
_PACKAGES = ("stancl/jobpipeline", "stancl/tenancy")


@remembered
def pipeline_steps(revision: Revision) -> dict[str, str]:
    """The classes in the pipelines that may be queued, by folded name."""
    codebase = revision.codebase
    if not any(name in package.required for package in codebase.packages for name in _PACKAGES):
        return {}
    found = (each for file in codebase.files_naming(_PIPELINE) for each in references(file, _PIPELINE))
    queued = (built for built in found if built.kind in ("new", "call") and _may_be_queued(revision, built))
    lists = (revision.evaluator.value(jobs, b.context) for b in queued for jobs in arguments(b.node)[:1])
    names = (step.string for jobs in lists if jobs.kind == "array" and jobs.exact for _, step in jobs.items)
    return {fold(name): name for name in names if name}


def _may_be_queued(revision: Revision, built: Reference) -> bool:
    source = built.file.source
    calls = (
        d.node for d in destinations(built.node, source) if d.argument is None and d.node.type in METHOD_CALLS
    )
    for call in (call for call in calls if source.called(call) == "shouldbequeued"):
        return all(
            revision.evaluator.value(flag, built.context).truth is not False for flag in arguments(call)[:1]
        )
    return False
