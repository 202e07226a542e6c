"""The code that may load a relation: the models that do so by themselves, and the functions that name it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.relations import always_loaded, relation
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.serialization.loaded_relations.loaded import Loaded, stored_paths
from queuesafe.php.index.mentions import Mention, alongside, has_any
from queuesafe.php.index.search import stem
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import decode, encode
from queuesafe.php.model.syntax import FUNCTIONS, ancestors

# A function has one of these if it queues something, or is the constructor of what is queued.
_QUEUEING = (
    b"event",
    b"broadcast",
    b"notify",
    b"queue",
    b"later",
    b"send",
    b"push",
    b"chain",
    b"batch",
    b"job",
)
_MAY_QUEUE = (b"dispatch", b"__construct", *(rb"%s(?<!\w%s)\s*\(" % (word, word) for word in _QUEUEING))
_BUILT = rb"new\s+(?:\\?\w++\\)*+\\?(\w+)"
# Read backwards, it starts with a literal, which makes it quick.
_DISPATCHED_BACKWARDS = rb"hctapsid\s*::\s*(\w+)"
_PLAIN_RELATION = rb"^[^{]*\{\s*return \$this->(?:has|belongsto|morph)\w*\((?!self|static)(\w+)::class"
_DECLARES_RELATIONS = alongside(rb"->\s*(?:has(?:one|many)|belongsto|morph)")
_READS = rb"""\$this\s*->\s*%s\b\s*+(?!\()|load\w*\s*\((?s:.*)['"]%s['".:]"""
_LOADS_WITH_IT = rb"""with\s*\((?s:.*)['".]%s['".:]"""


class Ways(NamedTuple):
    # The relations and methods through which code can load a relation.
    words: list[str]
    # The models that always load it.
    eager: list[Shape]


def ways_to_load(revision: Revision, model: Shape, name: str) -> Ways:
    words, eager = [name], []
    for word in words:
        for shape in dict.fromkeys([model, *_models_listing(revision, word)]):
            is_listed = shape not in eager and any(word in path for path in always_loaded(revision, shape))
            paths = stored_paths(revision, Loaded(shape), shape) if is_listed else ()
            if any(path[-1].is_on(model, name) for path in paths):
                eager.append(shape)
                words += sorted(_relations_to(revision, shape) - {*words})
            quoting = _methods_with(shape, word, _LOADS_WITH_IT)
            words += [
                method for method in quoting if method not in words and relation(revision, shape, method)
            ]
    readers = _methods_with(model, name, _READS)
    accessors = (re.sub(r"^get(\w+)Attribute$", r"\1", method) for method in readers)
    attributes = (re.sub(r"(?<=.)(?=[A-Z])", "_", accessor).lower() for accessor in accessors)
    return Ways(list(dict.fromkeys([*words, *readers, *attributes])), eager)


def functions_that_may_load(revision: Revision, model: Shape, ways: Ways) -> Iterator[tuple[File, Node]]:
    """Those that have one of the words and may queue something, themselves or through a method they call."""
    has_model = _may_have(revision, [model, *ways.eager])
    for word in ways.words:
        for file in revision.codebase.files_with(
            word, lambda m: _may_load_and_queue(m) and has_model(m.text)
        ):
            source = file.source
            methods = [method for declared in file.classes for method in declared.methods.values()]
            if not methods:
                functions = (outermost_function(node) for node in source.nodes_named(word))
                yield from ((file, function) for function in functions if function)
            naming = [method for method in methods if any(source.offsets(word, method.declaration))]
            queuing = [method for method in methods if may_queue(method)]
            is_model = any(declared.key in model.keys for declared in file.classes)
            for method in dict.fromkeys(naming + queuing):
                called = [
                    m
                    for m in naming + queuing
                    if m == method or any(source.offsets(m.name, method.declaration))
                ]
                is_near = is_model or has_model(
                    _text([*called, *(m for m in methods if m.name == "__construct")])
                )
                if is_near and {*called} & {*naming} and {*called} & {*queuing}:
                    yield file, method.node


def may_queue(method: Method) -> bool:
    return has_any(_text([method]), _MAY_QUEUE)


def _text(methods: list[Method]) -> bytes:
    return b" ".join(m.source.lowered[m.declaration.start_byte : m.declaration.end_byte] for m in methods)


def _may_have(revision: Revision, models: list[Shape]) -> Callable[[bytes], bool]:
    """Whether code names one of the models or a relation to it, or builds a class whose file names it."""
    codebase = revision.codebase
    if codebase.library.exhaustive:
        return lambda text: True
    plain = {model.declared.short for model in models} | {
        name for model in models for name in _relations_to(revision, model)
    }
    words = {encode(word).lower() for word in plain}
    users = {encode(stem(mention.path)) for model in models for mention in codebase.mentions(model.name)}
    return lambda text: (
        any(word in text for word in words)
        or not users.isdisjoint(re.findall(_BUILT, text))
        or any(name[::-1] in users for name in re.findall(_DISPATCHED_BACKWARDS, text[::-1]))
    )


def outermost_function(node: Node) -> Node | None:
    functions = [around for around in ancestors(node) if around.type in FUNCTIONS]
    return functions[-1] if functions else None


def _may_load_and_queue(mention: Mention) -> bool:
    text = mention.text
    is_member = (
        text[max(0, start - 40) : start].rstrip().endswith((b"->", b"'", b'"', b"."))
        for start, _ in mention.spans
    )
    return any(is_member) and has_any(text, _MAY_QUEUE)


def _is_quoted(mention: Mention) -> bool:
    return any(mention.text[start - 1] in b"'\"." for start, _ in mention.spans)


def _methods_with(shape: Shape, word: str, pattern: bytes) -> list[str]:
    wanted = re.compile(pattern.replace(b"%s", re.escape(encode(word))))
    methods = shape.methods.values()
    return [m.name for m in methods if wanted.search(m.source.content, *m.declaration.byte_range)]


def _models_listing(revision: Revision, word: str) -> Iterator[Shape]:
    """In their `$with`, or in the `with()` of one of their relations."""
    has_list, has_with = alongside(rb"\$with\b"), alongside(rb"->\s*with\s*\(")
    for file in revision.codebase.files_with(
        word, lambda m: _is_quoted(m) and (has_list(m) or (has_with(m) and _DECLARES_RELATIONS(m)))
    ):
        heirs = (heir for declared in file.classes for heir in revision.codebase.descendants(declared))
        shapes = (revision.codebase.shape_of(heir) for heir in heirs if heir.concrete)
        yield from (shape for shape in shapes if shape and kind(shape) == "model")


@remembered
def _relations_to(revision: Revision, model: Shape) -> set[str]:
    names = set()
    for file in revision.codebase.files_naming(model.name, _DECLARES_RELATIONS):
        for shape in filter(None, map(revision.codebase.shape_of, file.classes)):
            for method in (method for method in shape.declared.methods.values() if not method.parameters):
                other = re.search(_PLAIN_RELATION, _text([method]))
                is_to_other = other and decode(other[1]) not in file.source.spellings(model.name)
                found = None if is_to_other else relation(revision, shape, method.name)
                if found and found.target == model.name:
                    names.add(method.name)
    return names
