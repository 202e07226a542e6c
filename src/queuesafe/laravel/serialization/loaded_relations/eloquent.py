"""What Eloquent's own methods do to the relations that a model has loaded."""

from collections.abc import Iterable

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.relations import Path, related, relation
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.serialization.loaded_relations.loaded import Loaded, Ref
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import short
from queuesafe.php.model.values import Values, values_of

_LOADS = ("load", "loadmissing", "with", "withwherehas", "withonly", "setrelation")
_WITHOUT_ANY = ("withoutrelations", "withouteagerloads", "seteagerloads", "withonly", "fresh")
_NEW_MODEL = ("create", "forcecreate", "createquietly", "make", "newinstance")
_ONE = ("first", "find", "sole", "last", "random", "pop", "shift", "updateorcreate", "createorfirst")
_MANY = ("get", "all", "findmany", "getcollection")
_ONE_BY_ONE = ("each", "eachbyid", "map", "filter", "reject", "flatmap", "transform")
_SAME_MODEL = (
    *_LOADS,
    "refresh",
    "loadcount",
    "fill",
    "forcefill",
    "makehidden",
    "makevisible",
    "append",
    "replicate",
)
_SAME_COLLECTION = (
    *_SAME_MODEL,
    "each",
    "filter",
    "reject",
    "values",
    "unique",
    "take",
    "keyby",
    "sortby",
    "where",
    "chunk",
)
_NO_MODELS = ("pluck", "value", "count", "exists", "sum", "max", "min", "toarray", "tobase", "map", "flatmap")
_UNLOADS = ("without", "unsetrelation")
NAME_RELATIONS = (*_LOADS, *_UNLOADS, "fresh")


class Models:
    """Keeps a record of every change, so that those of a branch can be taken back."""

    def __init__(self, revision: Revision) -> None:
        self._revision = revision
        self.changes: list[tuple[Loaded, dict[str, Ref | None]]] = []

    def of_type(self, values: Values) -> Ref:
        many = any(
            value.kind == "inner" or (value.class_name or "").endswith("Collection") for value in values
        )
        classes = {v.class_name for v in values if v.class_name and (v.kind == "inner") == many}
        shape = self.own_class(classes.pop()) if len(classes) == 1 else None
        return Ref(Loaded(shape), many)

    def own_class(self, name: str) -> Shape | None:
        """Or an event of the framework. No other class is searched for unless a file is named after it."""
        codebase = self._revision.codebase
        has_file = short(name).lower() in codebase.library.search.paths_by_stem or codebase.library.exhaustive
        shape = codebase.shape(name) if has_file or "\\Events\\" in name else None
        return (
            shape
            if shape and (codebase.owns(shape.declared) or shape.is_a(names.SERIALIZES_MODELS))
            else None
        )

    def member(self, owner: Loaded, name: str) -> Ref:
        if found := owner.members.get(name):
            return found
        shape, member = owner.shape, Ref(Loaded(None))
        if shape and kind(shape) == "model" and (declared := relation(self._revision, shape, name)):
            member = Ref(Loaded(related(self._revision, shape, name)), declared.many)
        elif prop := shape and next((p for p in shape.properties if p.name == name), None):
            member = self.of_type(values_of(prop.type))
        self.set(owner, {name: member})
        return member

    def set(self, owner: Loaded, members: dict[str, Ref | None]) -> None:
        self.changes.append((owner, owner.members))
        owner.members = owner.members | members

    def load(self, owner: Loaded, paths: Iterable[Path]) -> None:
        for path in paths:
            current = owner
            for name in path:
                current = self.member(current, name).to

    def undo(self, since: int) -> None:
        while len(self.changes) > since:
            owner, members = self.changes.pop()
            owner.members = members

    def call(self, owner: Ref, name: str, paths: list[Path]) -> Ref | None:
        """What a method returns. `paths` are the relations among its arguments."""
        if name == "unsetrelations":
            self.set(owner.to, dict.fromkeys(owner.to.members))
            owner.to.fetched = False
        elif name in _WITHOUT_ANY:
            owner = owner._replace(to=Loaded(owner.to.shape, fetched=name == "fresh"))
        if name in _UNLOADS:
            self.set(owner.to, {path[0]: None for path in paths})
        else:
            self.load(owner.to, paths)
        if name in _NO_MODELS or (name == "all" and owner.many):
            return None
        if name in _NEW_MODEL:
            return Ref(Loaded(owner.to.shape, fetched=False))
        if name in _MANY or name.startswith(_ONE):
            return Ref(owner.to, many=name in _MANY and not owner.many)
        same = (*_WITHOUT_ANY, *_UNLOADS, *(_SAME_COLLECTION if owner.many else _SAME_MODEL))
        return owner if owner.is_query or name in same else Ref(Loaded(None))


def given_to_callback(owner: Ref, name: str) -> Ref:
    """What a method such as `each()` or `chunk()` calls its closure with."""
    is_chunk = name.startswith("chunk")
    return Ref(owner.to, many=is_chunk) if is_chunk or name in _ONE_BY_ONE else owner
