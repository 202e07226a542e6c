from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.judging.state import about_loss, losses
from queuesafe.judging.wording import already_queued


def check(restoration: Restoration) -> Iterator[Problem]:
    for loss in losses(restoration):
        if loss.cause == "name":
            was, now = loss.slot.name, loss.arrival.prop.name
            yield about_loss(
                restoration,
                loss,
                f"{already_queued(restoration)} store ${was}, and the worker now reads ${now}.",
                f"if ${now} is the same value as ${was}, keep the name ${was}",
                f"New payloads store {restoration.old.declared.short}::${was}, "
                f"and an old worker reads ${now}.",
            )


RULE = Rule(
    "property-renamed",
    "A stored property was renamed",
    """Payloads are keyed by property name, letter case included. After a rename the old key finds
nothing, and the new property comes back as its default, as null, or not set at all.""",
    check,
)
