from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.judging.state import about_loss, losses
from queuesafe.judging.wording import already_queued
from queuesafe.laravel.serialization.mechanism import key_visibility


def check(restoration: Restoration) -> Iterator[Problem]:
    for loss in losses(restoration):
        if loss.cause == "visibility":
            name, was, now = loss.slot.name, key_visibility(loss.slot.key), loss.arrival.prop.visibility
            yield about_loss(
                restoration,
                loss,
                f"{already_queued(restoration)} store ${name} as {was}, "
                f"and that key does not fill a {now} property.",
                f"keep it {was}",
                f"New payloads store {restoration.old.declared.short}::${name} as {was}, "
                "which an old worker drops.",
            )


RULE = Rule(
    "visibility-changed",
    "A stored property changed visibility, and so its key",
    """A payload's keys carry the visibility: `name` if public, `\\0*\\0name` if protected,
`\\0Class\\0name` if private. SerializesModels takes exact matches only, so any change of visibility drops
the stored value without a word. PHP's own serialization finds the property anyway, unless it was private
to a parent.""",
    check,
)
