"""The remedy for a queue that lost its worker: it stays at the end of Horizon's list."""

from tree_sitter import Node

from queuesafe.finding import Finding
from queuesafe.fix.layout import margin
from queuesafe.fix.patch import Edit, LeftAlone, Patch, applied, newline, replace
from queuesafe.php.model.literals import literal
from queuesafe.php.model.source import Source, decode
from queuesafe.php.model.spelling import spell_string
from queuesafe.php.model.syntax import arguments, descendants, parts


def keep_queue(finding: Finding, content: bytes) -> Patch:
    """The finding's line holds the last entry of the list."""
    source, queue = Source(finding.path, content), finding.member or ""
    elements = (parts(element) for element in descendants(source.root, "array_element_initializer"))
    lists = [pair[1] for pair in elements if len(pair) == 2 and source.text(pair[0])[1:-1] == "queue"]
    found = [node for node in lists if node.start_point.row < finding.line <= node.end_point.row + 1]
    if len(found) != 1 or "," in queue:
        raise LeftAlone("it is not clear which of Horizon's lists should keep it")
    listed, caveats = found[0], []
    if listed.type == "function_call_expression":
        # As in `explode(',', env('QUEUES', 'high,default'))`.
        calls = [call for call in descendants(listed, listed.type) if source.called(call) == "env"]
        if len(calls) == 1 and len(given := arguments(calls[0])) == 2:
            listed, caveats = given[1], [f"Where {source.text(given[0])} is set, it must name the queue too."]
    summary = f"kept `{queue}` at the end of Horizon's list, until it is empty"
    return Patch(applied([_appended(source, listed, queue)]), summary, tuple(caveats))


def _appended(source: Source, node: Node, queue: str) -> Edit:
    if (text := literal(node, source)) and text.kind == "string":
        return replace(source, node, spell_string(f"{decode(text.text)},{queue}"))
    if node.type != "array_creation_expression" or not parts(node):
        raise LeftAlone("Horizon's list is worked out by code")
    last = parts(node)[-1]
    if last.end_point.row == node.end_point.row or last.start_point.row == node.start_point.row:
        return Edit(source, last.end_byte, last.end_byte, f", {spell_string(queue)}")
    # A comment after the last entry stays with it.
    end = source.content.find(newline(source).encode(), last.end_byte)
    rest = decode(source.content[last.end_byte : end])
    line = f"{newline(source)}{margin(source, last)}{spell_string(queue)},"
    return Edit(source, last.end_byte, end, ("" if rest.lstrip().startswith(",") else ",") + rest + line)
