from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Place, Problem, Rule, place_of
from queuesafe.laravel.serialization.composition import mistakes_in
from queuesafe.php.model.shape import Shape


def check(restoration: Restoration) -> Iterator[Problem]:
    if restoration.new is None:
        return
    old, new = restoration.old.declared, restoration.new.declared
    if new.concrete and new.kind == old.kind:
        yield from _fatal_on_loading(restoration, restoration.new)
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


def _fatal_on_loading(restoration: Restoration, new: Shape) -> Iterator[Problem]:
    """No test loads a class that is kept only for old jobs."""
    mistake = next(mistakes_in(restoration.reader, new), None)
    if mistake and not any(mistakes_in(restoration.writer, restoration.old)):
        short = restoration.old.declared.short
        yield Problem(
            restoration.name,
            None,
            f"Payloads already in the queue hold {short}, and PHP can no longer load it.",
            mistake.error,
            mistake.remedy,
            f"An old worker cannot load {short}.",
            None,
            Place(mistake.source, mistake.node),
            fatal=True,
        )


RULE = Rule(
    "class-not-instantiable",
    "A stored class became abstract or another kind, or no longer loads",
    """Restoring makes an object of exactly the class that the payload names. PHP refuses once that class is
abstract, or has become another kind of declaration.

It cannot even load a class that extends a `final` one, or that declares a trait's property in another way,
as `public $queue = 'mail';` does beside `use Queueable;`.""",
    check,
)
