"""Who calls one of the project's functions or methods."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.php.body.inference import Inference
from queuesafe.php.body.references import context_at
from queuesafe.php.model.library import File
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import CALLS, field


def calls_of(inference: Inference, function: Node, source: Source) -> Iterator[tuple[Node, File]]:
    """Each call of that name, unless it is known to go to a method in another file."""
    name = source.text(field(function, "name"))
    for file in inference.codebase.files_with(name):
        for call in (word.parent for word in file.source.names_before(name, b"(")):
            if call and call.type in CALLS:
                callees = inference.callees(call, context_at(file, call))
                if not callees or any(
                    each.source.path == source.path or each.is_abstract for each in callees
                ):
                    yield call, file
