"""Whether an expression of the constructor gives the same on a worker, and changes nothing."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.body.constants import Context
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import encode
from queuesafe.php.model.syntax import CALLS, METHOD_CALLS, NAMES, descendants, field, part

_NEW = "object_creation_expression"
_HAS_EFFECTS = (
    *("assignment_expression", "augmented_assignment_expression", "reference_assignment_expression"),
    *("update_expression", "anonymous_function", "anonymous_class", "throw_expression"),
    *("scoped_property_access_expression", "shell_command_expression", "include_expression"),
    *("dynamic_variable_name", "static_modifier"),
)
# What only the request knows, the time, chance, a model's unsaved state, and calls that write.
_UNREPEATABLE = (
    r"auth|request|session|cookie|context|tenan(?:t|cy)|(?:get|current)locale|__|trans|url|route|cache"
    r"|now|today|tomorrow|yesterday|(?:micro|hr|strto)?time|date|diffforhumans|is(?:past|future|today)"
    r"|\w*rand(?:om\w*)?|\w*uuid\w*|ulid|uniqid|\w*shuffle|password|bcrypt|fake|debug_backtrace|func_get_args"
    r"|get(?:raw)?original|get(?:changes|dirty|previous)|is(?:dirty|clean)|waschanged|relationloaded"
    r"|(?:force|firstor|updateor)?(?:create|save|update|delete|insert)\w*|upsert|destroy|restore|touch"
    r"|(?:in|de)crement|attach|detach|sync\w*|dispatch\w*|event|notify\w*|send\w*|put|push|pull|pop|shift"
)
_AMBIENT = r"(?i)\$_(?:GET|POST|SERVER|COOKIE|SESSION|REQUEST)|wasRecentlyCreated|app\.locale"
_AMBIENT += r"|\b(?:Auth|Request|Session|Cookie|Context|Cache|Http|Hash|Filament)::"
_PURE_FUNCTIONS = (
    r"collect|config|str|data_get|filled|blank|class_basename|count|implode|explode|[lr]?trim|sprintf|min|max"
    r"|abs|round|ceil|floor|intdiv|md5|sha1|hash|basename|dirname|pathinfo|parse_url|number_format|isset|empty"
    r"|(?:mb_)?(?:str(?!eam|ftime)\w+|substr)|[ul]c(?:first|words)|is_\w+|in_array|json_(?:en|de)code|(?:int|float|bool)val"
    r"|array_(?:keys|values|merge|map|filter|column|sum|unique|slice|flip|key_\w+)|preg_(?:replace|split)"
)
_PURE_CLASSES = (
    *(names.COLLECTION, names.MODEL_COLLECTION, "Illuminate\\Support\\Str", "Illuminate\\Support\\Arr"),
    *("Illuminate\\Support\\Fluent", "Illuminate\\Support\\MessageBag", "ArrayObject", "stdClass"),
)
_DEEPEST = 4


def obstacle(revision: Revision, node: Node, method: Method) -> str | None:
    """The first piece of code that may give another result on a worker, or have an effect."""
    source = method.source
    found = [source.text(inner) for inner in descendants(node, *_HAS_EFFECTS)]
    found += (source.text(c) for c in descendants(node, *CALLS, _NEW) if not _is_known(revision, c, method))
    return next(iter(found), None) or next(_unrepeatable(revision, node, method, _DEEPEST), None)


def is_unsaved(revision: Revision, job: Shape, model: Shape | None, attribute: str) -> bool:
    """Whether a model may have had an attribute only in memory, which fetching it again loses."""
    if re.fullmatch(r"pivot|\w+_(?:count|exists|(?:sum|avg|min|max)_\w+)", attribute):
        return True
    if model and any(prop.name == attribute for prop in model.properties):
        return True
    assignment = rb"(?<!\$this)->\s*%s\s*=[^=>]" % re.escape(encode(attribute).lower())
    return any(re.search(assignment, mention.text) for mention in revision.codebase.mentions(job.name))


def _is_known(revision: Revision, call: Node, method: Method) -> bool:
    """A dependency's class or function may do anything. A method of a stored value goes by its name."""
    source = method.source
    if call.type in METHOD_CALLS:
        return field(call, "name").type == "name"
    if call.type == "function_call_expression":
        return re.fullmatch(_PURE_FUNCTIONS, source.called(call)) is not None
    name = _class_of(call, method)
    declared = revision.codebase.find(name) if name else None
    return name in _PURE_CLASSES or (declared is not None and revision.codebase.owns(declared))


def _class_of(call: Node, method: Method) -> str:
    name = part(call, *NAMES, "relative_scope") if call.type == _NEW else field(call, "scope")
    is_named = name is not None and name.type in (*NAMES, "relative_scope")
    return Context(method.source, method.host).class_named(name) if name and is_named else ""


def _unrepeatable(revision: Revision, node: Node, method: Method, depth: int) -> Iterator[str]:
    """Follows the calls into the project's own methods."""
    source, context = method.source, Context(method.source, method.host)
    yield from re.findall(_AMBIENT, source.code(node))
    for call in descendants(node, *CALLS, _NEW):
        if call.type == _NEW:
            name = _class_of(call, method)
            shape = revision.codebase.shape(name) if name else None
            callees = [shape.methods["__construct"]] if shape and "__construct" in shape.methods else []
            is_suspect = bool(re.search(r"(?i)date|carbon|uu?id|ulid|random", name))
        else:
            callees = revision.documented.callees(call, context)
            is_suspect = bool(re.fullmatch(_UNREPEATABLE, source.called(call)))
        own = [callee for callee in callees if callee.body and not callee.source.is_stub]
        if (is_suspect and not own) or (own and not depth):
            yield source.text(call)
        for callee in own if depth else ():
            if _writes_state(callee) or any(_unrepeatable(revision, callee.node, callee, depth - 1)):
                yield source.text(call)


def _writes_state(method: Method) -> bool:
    code = method.source.code(method.node)
    writes = r"\$this->\w+(?:\[[^\]]*\])*(?:[-+.*]?=(?![=>])|\+\+|--)|(?:\+\+|--)\$this"
    return bool(re.search(r"::\$\w", code) or (method.name != "__construct" and re.search(writes, code)))
