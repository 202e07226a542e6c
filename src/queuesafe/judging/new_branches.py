"""Code that an edit puts behind a test of the payload, which old payloads may never pass."""

from tree_sitter import Node

from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.revision import behaviour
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


def is_behind_new_test(restoration: Restoration, read: Read, value: Value) -> bool:
    """Whether each way to a read has a new test of what is stored, which this value leaves open.

    If some new jobs hold the value too, the test is there to keep them away. Else nothing says that it does.
    """
    if not read.method or not restoration.restorable:
        return False
    reader, code = restoration.reader, behaviour(restoration.reader, restoration.restorable)
    if read.is_in_view:  # Its methods are the views that it includes.
        code = Behaviour(Shape(read.method.owner, lambda _: None), reader.codebase)
    known = restoration.known | {read.source.code(read.access.node): value}

    def is_new(test: Node, subject: Node, method: Method) -> bool:
        source = method.source
        outcome = reader.evaluator.value(subject, Context(source, method.host, known=known))
        if outcome.exact or not (read.is_in_view or _rests_on_payload(subject, source)):
            return False
        was = restoration.writer.codebase.find(method.owner.name)
        methods = [
            *behaviour(restoration.writer, restoration.old).methods,
            *(was.methods.values() if was else ()),
        ]
        nodes = (old.source.code(node) for old in methods for node in descendants(old.node, test.type))
        return source.code(test) not in nodes

    def is_behind_one(node: Node, method: Method, callers: tuple[Method, ...]) -> bool:
        if any(is_new(test, subject, method) for test, subject in deciding_tests(node, method.source)):
            return True
        others = (caller for caller in code.methods if caller not in callers)
        calls = [(name, m) for m in others for name, callee in code.calls(m).items() if callee == method]
        return bool(calls) and all(is_behind_one(name, caller, (*callers, caller)) for name, caller in calls)

    return is_behind_one(read.access.node, read.method, (read.method,))


def _rests_on_payload(node: Node, source: Source) -> bool:
    """Whether it uses `$this` or a parameter, perhaps by way of locals."""
    variables = (each for part in drawn_from(node, source) for each in descendants(part, "variable_name"))
    return any(source.is_this(each) or local(each, source).parameter for each in variables)
