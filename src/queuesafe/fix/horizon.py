"""The remedy for a queue that lost its worker: it stays at the end of Horizon's list."""

from tree_sitter import Node

from queuesafe.finding import Finding
from queuesafe.fix.layout import margin
from queuesafe.fix.patch import Edit, LeftAlone, Patch, applied, newline, replace
from queuesafe.git.snapshot import Change
from queuesafe.php.model.literals import literal
from queuesafe.php.model.source import Source, decode
from queuesafe.php.model.spelling import spell_string
from queuesafe.php.model.syntax import arguments, contains, descendants, parts, tokens


def keep_queue(finding: Finding, change: Change) -> Patch | str:
    """The patch, or why there is none. The finding's line holds the last entry of the list."""
    was, now = (Source(finding.path, side.read(finding.path) or b"") for side in (change.base, change.head))
    queue, lists = finding.member or "", _queue_lists(now)
    found = [node for node in lists if node.start_point.row < finding.line <= node.end_point.row + 1]
    if len(found) != 1 or "," in queue:
        return "it is not clear which of Horizon's lists should keep it"
    listed, question = found[0], ""
    if not _was_listed_so(was, now, lists.index(listed), queue):
        question = f"Do the timeout, tries and memory of this supervisor suit the jobs on `{queue}`?"
    # As in `explode(',', env('QUEUES', 'high,default'))`.
    calls = [call for call in descendants(listed, "function_call_expression") if now.called(call) == "env"]
    given = arguments(calls[0]) if listed.type == "function_call_expression" and len(calls) == 1 else []
    if len(given) == 2:
        listed, question = given[1], f"Is {now.text(given[0])} unset in production? {question}".rstrip()
    summary = f"kept `{queue}` at the end of Horizon's list, until it is empty"
    try:
        return Patch(applied([_appended(now, listed, queue)]), summary, question=question)
    except LeftAlone as reason:
        return str(reason)


def _queue_lists(source: Source) -> list[Node]:
    elements = (parts(element) for element in descendants(source.root, "array_element_initializer"))
    return [pair[1] for pair in elements if len(pair) == 2 and source.text(pair[0])[1:-1] == "queue"]


def _was_listed_so(was: Source, now: Source, position: int, queue: str) -> bool:
    """Whether the same supervisor read the queue, and only lists of queues are edited."""
    if _without_lists(was) != _without_lists(now):
        return False
    strings = descendants(_queue_lists(was)[position], "string_content")
    return any(queue in was.text(text).split(",") for text in strings)


def _without_lists(source: Source) -> list[bytes]:
    lists = _queue_lists(source)

    def rest(node: Node) -> list[bytes]:
        if node in lists or not any(contains(node, each) for each in lists):
            return [b""] if node in lists else tokens(node, source.content)
        return [token for child in node.children for token in rest(child)]

    return rest(source.root)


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
