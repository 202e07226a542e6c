"""The code that may load a relation: the models that do so by themselves, and the functions that name it."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.model_settings import attribute_of
from queuesafe.laravel.framework.relations import RELATION_MAKERS, always_loaded, listed_paths, relation
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.serialization.model_uses import has_word
from queuesafe.php.index.mentions import Test
from queuesafe.php.index.search import stem
from queuesafe.php.index.signs import as_member, as_string, built_words, calling, with_variable
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import encode
from queuesafe.php.model.syntax import FUNCTIONS, ancestors

# A function has one of these if it queues something, or is the constructor of what is queued.
QUEUEING_WORDS = (
    *("dispatch", "dispatchif", "dispatchunless", "event", "broadcast", "notify", "queue", "later", "send"),
    *("push", "chain", "batch", "job", "__construct"),
)
_MAY_QUEUE = calling(*QUEUEING_WORDS)
_DECLARES_RELATIONS = calling(*RELATION_MAKERS)


class Loaders(NamedTuple):
    # The relations, attributes and methods through which code can load a relation.
    words: list[str]
    # The models that always load it.
    eager: list[Shape]


@remembered
def ways_to_load(revision: Revision, model: Shape, name: str) -> Loaders:
    words, eager = [name], []
    for word in words:
        for shape in dict.fromkeys([model, *_models_quoting(revision, word)]):
            listed = always_loaded(revision, shape)
            paths = listed_paths(revision, shape, listed) if any(word in path for path in listed) else ()
            if shape not in eager and any(path[-1].is_on(model, name) for path in paths):
                eager.append(shape)
                words += sorted(_relations_to(revision, shape) - {*words})
            naming = (m.name for m in shape.methods.values() if m.name not in words and has_word(m, [word]))
            found = {method: relation(revision, shape, method) for method in naming}
            words += [method for method, own in found.items() if own and any(word in p for p in own.loads)]
    readers = [method.name for method in model.methods.values() if has_word(method, [name])]
    attributes = map(attribute_of, readers)
    return Loaders(list(dict.fromkeys([*words, *readers, *attributes])), eager)


def functions_naming(revision: Revision, model: Shape, ways: Loaders) -> Iterator[tuple[File, Node]]:
    """Those that have one of the words, and the methods of the same file that call one of those."""
    has_model = _may_have(revision, [model, *ways.eager])
    for word in ways.words:
        files = revision.codebase.files_with(word, lambda m: as_member(m) and _MAY_QUEUE(m) and has_model(m))
        for file in files:
            naming = _functions_with(file, word)
            names = filter(None, (function.child_by_field_name("name") for function in naming))
            callers = [found for name in names for found in _functions_with(file, file.source.text(name))]
            yield from ((file, function) for function in dict.fromkeys([*naming, *callers]))


def _may_have(revision: Revision, models: list[Shape]) -> Test:
    """Whether a file names one of the models or a relation to it, or builds a class whose file names it."""
    codebase = revision.codebase
    words = (word for model in models for word in (model.declared.short, *_relations_to(revision, model)))
    naming = {path for word in words for path in codebase.paths_with(word)}
    users = {encode(stem(mention.path)) for model in models for mention in codebase.mentions(model.name)}
    return lambda mention: (
        mention.path in naming
        or not users.isdisjoint(
            codebase.fact_about(mention.path, built_words, lambda: built_words(mention.text))
        )
    )


def outermost_function(node: Node) -> Node | None:
    functions = [around for around in ancestors(node) if around.type in FUNCTIONS]
    return functions[-1] if functions else None


def _functions_with(file: File, word: str) -> list[Node]:
    nodes = (node for node in file.source.nodes_named(word) if node.type != "comment")
    used = (node for node in nodes if node.parent and node.parent.type not in FUNCTIONS)
    return list(dict.fromkeys(filter(None, map(outermost_function, used))))


def _models_quoting(revision: Revision, word: str) -> Iterator[Shape]:
    """In their `$with`, or in the `with()` of one of their relations."""
    has_list, has_with = with_variable("$with"), calling("with")
    for file in revision.codebase.files_with(
        word, lambda m: as_string(m) and (has_list(m) or (has_with(m) and _DECLARES_RELATIONS(m)))
    ):
        heirs = (heir for declared in file.classes for heir in revision.codebase.descendants(declared))
        shapes = revision.codebase.shapes_of(heir for heir in heirs if heir.concrete)
        yield from (shape for shape in shapes if kind(shape) == "model")


@remembered
def _relations_to(revision: Revision, model: Shape) -> set[str]:
    """Their names, on whichever model."""
    names = set()
    for file in revision.codebase.files_naming(model.name, _DECLARES_RELATIONS):
        for shape in revision.codebase.shapes_of(file.classes):
            for method in (method for method in shape.declared.methods.values() if not method.parameters):
                found = relation(revision, shape, method.name)
                if found and found.target == model.name:
                    names.add(method.name)
    return names
