from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule, place_of
from queuesafe.laravel.framework.relations import can_load, missing_step, related, relation
from queuesafe.laravel.framework.stubs import foreign
from queuesafe.laravel.serialization.loaded_relations.search import Listing, listings
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape

_UNDEFINED = "Call to undefined relationship [{}] on model [{}]"


def check(restoration: Restoration) -> Iterator[Problem]:
    old, new = restoration.old, restoration.new
    if not new or restoration.rollback or new.damaged:
        return
    for name, method in restoration.old_methods.items():
        kept = new.methods.get(name)
        if kept and kept.text == method.text:
            continue
        # A method of a real payload's model stands for a relation that the payload lists.
        if method.source.is_stub or relation(restoration.writer, old, name):
            is_gone = not can_load(restoration.reader, new, method.name)
            yield from (
                _gone(restoration, new, method) if is_gone else _leads_elsewhere(restoration, new, method)
            )


def _gone(restoration: Restoration, new: Shape, method: Method) -> Iterator[Problem]:
    old, name, kept = restoration.old, method.name, new.methods.get(method.name.lower())
    if method.source.is_stub:
        listed, subject = name, old.declared.short
        trails = [trail for trail in restoration.calls if trail.first.role == "relation"]
    elif found := listings(restoration.writer, restoration.reader, old, name, lambda _: True):
        listed, subject = ".".join(found[0].names[: found[0].at + 1]), found[0].subject
        trails = list(dict.fromkeys(listing.trail for listing in found))
    else:
        return
    yield Problem(
        method.owner.name,
        name,
        f"Payloads already in the queue list {listed} among the loaded relations of {subject}, "
        f"and {old.declared.short}::{name}() is {'no longer a public relation' if kept else 'gone'}.",
        f"it fails to load [{name}]" if kept else _UNDEFINED.format(name, old.name),
        f"keep a public `{name}()` that returns a relation, such as the one that replaces it",
        written_at=place_of(method),
        read_at=place_of(kept) if kept else None,
        member_kind="method",
        # A parent or a trait that has just come from a package may have the relation.
        certain=bool(kept) or set(foreign(new)) <= set(foreign(old)),
        trails=trails,
    )


def _leads_elsewhere(restoration: Restoration, new: Shape, method: Method) -> Iterator[Problem]:
    """The relation stays, but its new model lacks what payloads list below it."""
    old, writer, reader, name = restoration.old, restoration.writer, restoration.reader, method.name
    was, target = related(writer, old, name), related(reader, new, name)
    if not was or not target or target.is_a(was.name):
        return

    def lacking(listing: Listing) -> tuple[Shape, str] | None:
        return missing_step(reader, target, listing.names[listing.at + 1 :])

    found, kept = (
        listings(writer, reader, old, name, lambda each: bool(lacking(each))),
        new.methods[name.lower()],
    )
    if found and (missing := lacking(found[0])):
        yield Problem(
            method.owner.name,
            name,
            f"Payloads already in the queue list {'.'.join(found[0].names)} among the loaded relations of "
            f"{found[0].subject}, and {name} now leads to {target.declared.short}.",
            _UNDEFINED.format(missing[1], missing[0].name),
            f"keep `{name}()` as it was, and give the new relation another name",
            read_at=place_of(kept),
            member_kind="method",
            trails=list(dict.fromkeys(listing.trail for listing in found)),
        )


RULE = Rule(
    "relation-removed",
    "A relation that is loaded at dispatch was deleted or renamed",
    """SerializesModels stores a model with the names of its loaded relations, nested ones included, and the
worker loads them again. A relation counts as loaded where the job's constructor or the function that
dispatches it reads or loads it, or where a model's `$with` lists it.""",
    check,
)
