"""Which classes a change edits, and whether that can concern their heirs."""

from itertools import pairwise

from tree_sitter import Node

from queuesafe.change.twins import Twins, twin_in
from queuesafe.laravel.framework.lifecycle import is_hook
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.closures import has_queued_closure
from queuesafe.php.index.layout import is_same_code
from queuesafe.php.index.members import may_name_method, may_touch_object
from queuesafe.php.model.declarations import Class, Method, docblock
from queuesafe.php.model.syntax import field, parts


def is_edited(declared: Class, other: Revision) -> bool:
    """Any method may take part in what is stored or read, so only an untouched class needs no look."""
    twins = _twins(declared, other)
    if twins is None:
        return True
    was, now = _pieces(declared), _pieces(twins.now)
    if other.settings.exhaustive:
        return was != now or bool(twins.rebound)
    is_same = len(was) == len(now) and all(map(is_same_code, was, now))
    return not is_same or twins.has_rebound_word(twins.now, twins.now.node.byte_range)


def _pieces(declared: Class) -> list[bytes]:
    """Its text, cut after each member."""
    ends = (member.end_byte for member in parts(field(declared.node, "body")))
    cuts = pairwise([declared.node.start_byte, *ends, declared.node.end_byte])
    return [declared.source.content[start:end] for start, end in cuts]


def is_reshaped(declared: Class, other: Revision) -> bool:
    """Whether more than its methods is edited."""
    twins = _twins(declared, other)
    return twins is None or not twins.are_alike(_declarations(declared), _declarations(twins.now))


def may_concern_heirs(declared: Class, other: Revision) -> bool:
    """Not where the edit is only to methods that never touch the object, and that no payload can name."""
    twins = _twins(declared, other)
    if twins is None or is_reshaped(declared, other) or other.settings.exhaustive:
        return True
    for name in sorted(declared.methods.keys() | twins.now.methods.keys()):
        was, now = declared.methods.get(name), twins.now.methods.get(name)
        if twins.is_kept(was, now):
            continue
        versions = [method for method in (was, now) if method]
        if name.startswith("__") or any(may_touch_object(m.text) for m in versions):
            return True
        if was and now:
            if _signature(twins, was) != _signature(twins, now):
                return True
        elif _may_be_called_by_worker(other, versions[0]):
            return True
    return False


def _may_be_called_by_worker(revision: Revision, method: Method) -> bool:
    """As the framework's own hook, as a listener's method or from a queued closure."""
    name, codebase = method.name, revision.codebase
    if is_hook(name.lower()):
        return True
    others = (path for path in codebase.paths_with(name) if path != method.source.path)
    return any(
        may_name_method(codebase.lowered(path), name) or has_queued_closure(revision, path) for path in others
    )


def _twins(declared: Class, other: Revision) -> Twins | None:
    twin = twin_in(other, declared)
    is_comparable = twin and not twin.damaged and not declared.damaged and twin.name == declared.name
    return (
        Twins(declared, twin) if twin and is_comparable and twin.conditions == declared.conditions else None
    )


def _declarations(declared: Class) -> list[Node]:
    """All but the methods."""
    members = field(declared.node, "body").named_children
    return [node for node in members if node.type != "method_declaration" and not _is_doc_of_method(node)]


def _is_doc_of_method(node: Node) -> bool:
    following = node.next_named_sibling
    return node.type == "comment" and following is not None and following.type == "method_declaration"


def _signature(twins: Twins, method: Method) -> object:
    start = method.declaration.start_byte
    tags = [
        line.partition("@param")[2]
        for line in docblock(method.declaration, method.source).splitlines()
        if "@param" in line
    ]
    return (
        method.head.split(),
        twins.names_in(method.owner, (start, start + len(method.head))),
        tags if is_hook(method.name.lower()) else [],
    )
