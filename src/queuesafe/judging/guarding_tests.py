"""The tests of the payload that stand before a read, and how an edit changes them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.php.body.behaviour import Behaviour
from queuesafe.php.body.context import Context
from queuesafe.php.body.control import deciding_tests
from queuesafe.php.body.flow import Read
from queuesafe.php.body.locals import drawn_from, local
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import descendants
from queuesafe.php.model.values import Value


class _Test(NamedTuple):
    node: Node
    # What it looks at. The two differ only for a `case` or an arm of a `match`.
    subject: Node
    method: Method

    @property
    def names(self) -> set[str]:
        """The properties, methods and variables that it goes by, perhaps by way of locals or a helper."""
        source = self.method.source
        nodes = (name for part in drawn_from(self.subject, source) for name in descendants(part, "name"))
        names = {*map(source.text, nodes)} - {"this"}
        helpers = filter(None, (self.method.owner.methods.get(name.lower()) for name in names))
        return names.union(*map(Behaviour.fetched, helpers))


def is_behind_new_test(restoration: Restoration, read: Read, value: Value) -> bool:
    """Whether each way to a read has a new test of what is stored, which this value leaves open.

    If some new jobs hold the value too, the test is there to keep them away. Else nothing says that it does.
    """

    def is_new(test: _Test) -> bool:
        was = restoration.writer.codebase.find(test.method.owner.name)
        methods = [
            *behaviour(restoration.writer, restoration.old).methods,
            *(was.methods.values() if was else ()),
        ]
        nodes = (old.source.code(node) for old in methods for node in descendants(old.node, test.node.type))
        return test.method.source.code(test.node) not in nodes

    return _is_behind(restoration.reader, restoration.restorable, read, value, is_new, restoration.known)


def was_reached_before(restoration: Restoration, earlier: Read, read: Read, value: Value) -> bool:
    """False where a test of the payload stood before the old worker's read, and none like it does now."""
    was_behind = partial(_is_behind, restoration.writer, restoration.old, earlier, value)

    def is_like_an_old_one(test: _Test) -> bool:
        return was_behind(lambda old: not old.names.isdisjoint(test.names))

    new = restoration.reader, restoration.restorable
    return not was_behind() or _is_behind(*new, read, value, is_like_an_old_one)


def _is_behind(
    revision: Revision,
    shape: Shape | None,
    read: Read,
    value: Value,
    counts: Callable[[_Test], bool] = lambda _: True,
    stored: Mapping[str, Value] | None = None,
) -> bool:
    """Whether each way to a read has a test that `counts`, of those that the stored values leave open."""
    if not read.method or not shape:
        return False
    code = behaviour(revision, shape)
    if read.is_in_view:  # Its methods are the views that it includes.
        code = Behaviour(Shape(read.method.owner, lambda _: None), revision.codebase)
    known = {**(stored or {}), read.source.code(read.access.node): value}

    def is_open(subject: Node, method: Method) -> bool:
        outcome = revision.evaluator.value(subject, Context(method.source, method.host, known=known))
        return not outcome.exact and (read.is_in_view or _rests_on_payload(subject, method.source))

    def is_behind_one(node: Node, method: Method, callers: tuple[Method, ...]) -> bool:
        tests = deciding_tests(node, method.source)
        if any(is_open(subject, method) and counts(_Test(test, subject, method)) for test, subject in tests):
            return True
        others = (caller for caller in code.methods if caller not in callers)
        calls = [(name, m) for m in others for name, callee in code.calls(m).items() if callee == method]
        return bool(calls) and all(is_behind_one(name, caller, (*callers, caller)) for name, caller in calls)

    return is_behind_one(read.access.node, read.method, (read.method,))


def _rests_on_payload(node: Node, source: Source) -> bool:
    """Whether it uses `$this` or a parameter, perhaps by way of locals."""
    variables = (each for part in drawn_from(node, source) for each in descendants(part, "variable_name"))
    return any(source.is_this(each) or local(each, source).parameter for each in variables)
