"""What is known of classes in vendor/, as PHP stubs.

`illuminate.php` has what nearly every job needs. The rest of a vendor is in files such as
`illuminate.auth.php`, named after the second part of the namespace, which are parsed only when asked for.
Properties are in the order in which the real class declares them.

A tag in a class's docblock holds for every class that extends, implements or uses it:

    @queued                 it is queued, even with no dispatch in this repository
    @queues-itself          it is stored where `queue()` is called on it
    @action A B             its name and arguments are stored; the first of these methods receives them
    @hooks A B              each of these gets the arguments too, on the worker
    @state-with M           an action's properties are stored too, if it has this method
    @stores public          only its public properties are stored
    @stores name            its name is stored, by a job of the package
    @queued-by-setting F K  but only if key K in config/F.php is on
    @off-with M             and not if a provider always calls this static method on the class
    @methods A B            methods that it has besides those in the stub, which an app may override

`@complete` is not inherited. It says that the stub has every property of the real class, in every version.

A tag in a property's docblock tells of older versions of Laravel:

    @since V                it was added in version V
    @before P V             until version V it was declared before property P
"""

import os
from functools import cache

from tree_sitter import Node

from queuesafe.php.index.headings import declared_words
from queuesafe.php.model.declarations import Class, Method, Property, docblock, read_classes
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source, fold
from queuesafe.php.model.syntax import descendants, field

_FOLDER = os.path.dirname(__file__)
_FILES = os.listdir(_FOLDER)


def stub(name: str) -> Class | None:
    *namespace, _ = fold(name).split("\\")
    for stem in (namespace[0], ".".join(namespace[:2])) if namespace else ("php",):
        if f"{stem}.php" in _FILES and (declared := _classes(f"{stem}.php").get(fold(name))):
            return declared
    return None


def every_stub() -> list[Class]:
    return [declared for name in _FILES if name.endswith(".php") for declared in _classes(name).values()]


@cache
def stub_words() -> frozenset[bytes]:
    """The short names of the framework's and the packages' classes, in lower case, but for PHP's own."""
    files = (name for name in _FILES if name.endswith(".php") and name != "php.php")
    return declared_words(b"".join(map(_read, files)).lower()) - declared_words(_read("php.php").lower())


def tag(shape: Shape, name: str) -> list[str] | None:
    """The words after a tag, from the nearest supertype that has it."""
    return _nearest_tags(shape.stubs).get(name)


def name_is_always_stored(shape: Shape) -> bool:
    """Whether some supertype stores its name, whatever the settings are."""
    return any(t.get("stores") == ["name"] and "queued-by-setting" not in t for t in _inherited_tags(shape))


def inherits_method(shape: Shape, name: str) -> bool:
    """Whether a parent or trait in vendor/ has a method that its stub leaves out."""
    return any(fold(name) in tags.get("methods", ()) for tags in _inherited_tags(shape))


def still_inherits(shape: Shape, name: str, gone: Method) -> bool:
    """The same for a method that the class had itself. If that called `parent::`, vendor/ has one too."""
    source, calls = gone.source, descendants(gone.node, "scoped_call_expression")
    overrode = any(c.source.is_stub and c.kind == "class" for c in shape.lineage) and any(
        source.word(field(call, "scope")) == "parent" and source.called(call) == fold(name) for call in calls
    )
    return overrode or inherits_method(shape, name)


def is_complete(declared: Class) -> bool:
    return "complete" in _tags(declared.node, declared.source)


def properties_in(declared: Class, laravel: tuple[int, ...]) -> list[Property]:
    """The properties that a stub's class has in one version of Laravel, in their order there."""
    found: list[Property] = []
    for prop in sorted(declared.properties.values(), key=lambda prop: prop.node.start_byte):
        tags = _tags(prop.declaration, declared.source)
        following, until = tags.get("before", ("", "0"))
        at = [other.name.lower() for other in found].index(following) if laravel < _version(until) else None
        if laravel >= _version(tags.get("since", "0")[0]):
            found.insert(len(found) if at is None else at, prop)
    return found


def foreign(shape: Shape) -> list[str]:
    """Parents and traits of packages that have no stub. The framework's that matter all have one."""
    return [name for name in shape.unknown if "\\" in name and not name.startswith("Illuminate\\")]


def foreign_parents(shape: Shape) -> list[str]:
    return [name for name in foreign(shape) if any(c.parent == name for c in shape.lineage)]


def _inherited_tags(shape: Shape) -> list[dict[str, list[str]]]:
    return [_tags(declared.node, declared.source) for declared in shape.stubs]


@cache
def _nearest_tags(stubs: tuple[Class, ...]) -> dict[str, list[str]]:
    return {name: words for c in reversed(stubs) for name, words in _tags(c.node, c.source).items()}


def _version(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(".")))


@cache
def _classes(file_name: str) -> dict[str, Class]:
    return {declared.key: declared for declared in read_classes(Source(f"<{file_name}>", _read(file_name)))}


def _read(file_name: str) -> bytes:
    with open(os.path.join(_FOLDER, file_name), "rb") as file:
        return file.read()


@cache
def _tags(node: Node, source: Source) -> dict[str, list[str]]:
    tags = docblock(node, source).lower().removesuffix("*/").replace("*", " ").split("@")[1:]
    return {name: words for name, *words in map(str.split, tags)}
