from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.judging.state import about, gaps
from queuesafe.judging.wording import already_queued, outcome


def check(restoration: Restoration) -> Iterator[Problem]:
    for arrival, state, read in gaps(restoration):
        if state.usual is None:
            continue
        from queuesafe.judging.advice import for_missing, spelling

        prop = arrival.prop
        usual = spelling(arrival, state, state.usual)
        yield about(
            restoration,
            arrival,
            f"{already_queued(restoration, prop.owner)} have no ${prop.name}, "
            "and workers never run the constructor.",
            outcome(prop, arrival.fallback, read)
            + (f" instead of `{usual}`" if arrival.fallback and usual else ""),
            for_missing(restoration, arrival, state, read),
            f"New payloads have no {prop.owner.short}::${prop.name}, which an old worker reads.",
            read,
        )


RULE = Rule(
    "constructor-only-default",
    "A new property gets its default only from the constructor",
    """The default of a promoted parameter belongs to the parameter, not to the property, and a worker
never runs the constructor. In a job queued before the deploy the property is not set if it has a type,
even a nullable one, and is null if it has none.

A default declared on the class does apply. A read behind `??` or `isset()` is safe too, but `?->` is not.""",
    check,
)
