from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule, place_of


def check(restoration: Restoration) -> Iterator[Problem]:
    if restoration.new is None:
        return
    old, new = restoration.old.declared, restoration.new.declared
    if new.concrete and new.kind == old.kind:
        return
    now = (
        "an abstract class"
        if "abstract" in new.modifiers
        else f"{'an' if new.kind[0] in 'ei' else 'a'} {new.kind}"
    )
    yield Problem(
        restoration.name,
        None,
        f"Payloads already in the queue hold {old.short} as a plain {old.kind}, and it is now {now}.",
        f"Cannot instantiate {now.partition(' ')[2]} {new.name}",
        f"keep {old.short} as it was, and give the new {new.kind} another name",
        f"To an old worker {old.short} is {now}, so it cannot restore one.",
        place_of(old),
        place_of(new),
        fatal=True,
        # The class around a queued closure only has to exist.
        trails=[trail for trail in restoration.trails if trail.first.role != "closure" or trail.first.state],
    )


RULE = Rule(
    "class-not-instantiable",
    "A stored class became abstract, an interface, a trait or an enum",
    """Restoring makes an object of exactly the class that the payload names. PHP refuses once that class is
abstract, or has become another kind of declaration.""",
    check,
)
