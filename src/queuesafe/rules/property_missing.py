from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.judging.state import about, gaps, losses
from queuesafe.judging.wording import already_queued, outcome


def check(restoration: Restoration) -> Iterator[Problem]:
    for arrival, state, read in gaps(restoration):
        if state.usual is None:
            from queuesafe.judging.advice import for_missing

            prop = arrival.prop
            yield about(
                restoration,
                arrival,
                f"{already_queued(restoration, prop.owner)} have no ${prop.name}, and the worker reads it.",
                outcome(prop, arrival.fallback, read),
                for_missing(restoration, arrival, state, read),
                f"New payloads have no {prop.owner.short}::${prop.name}, which an old worker reads.",
                read,
            )
    for arrival, slot, read, _ in (loss for loss in losses(restoration) if loss.cause == "declaration"):
        yield about(
            restoration,
            arrival,
            f"{already_queued(restoration)} store ${slot.name}, "
            "which the worker reads but no longer declares.",
            outcome(arrival.prop, None),
            f"declare ${slot.name} again",
            f"New payloads store {restoration.old.declared.short}::${slot.name}, "
            "which an old worker does not declare.",
            read,
        )


RULE = Rule(
    "property-missing",
    "The worker reads a property that old payloads lack",
    """A property that is filled before dispatch, by the constructor or a setter, is absent from every payload
written before it was. The same goes for one that the worker used to fill and the constructor now does.

The object is followed through helpers, collaborators, middleware and views. It is no finding if nothing there
reads the property, if the worker assigns it before any read, or if every read is guarded. Once the whole
object goes to code that cannot be read, such as a package's, all but its private properties count as read.

A declared default prevents this failure. Whether that value suits old jobs is for `wrong-default` to say.""",
    check,
)
