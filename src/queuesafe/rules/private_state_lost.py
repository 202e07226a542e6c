from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.judging.state import about, about_loss, losses
from queuesafe.judging.wording import already_queued, outcome
from queuesafe.php.model.source import short


def check(restoration: Restoration) -> Iterator[Problem]:
    for loss in (loss for loss in losses(restoration) if loss.cause == "owner"):
        prop, was = loss.arrival.prop, short(loss.slot.key.split("\0")[1])
        message = (
            f"{already_queued(restoration)} store ${prop.name} as private to {was}, "
            f"and it is now private to {prop.host.name}."
        )
        rollout = f"New payloads store ${prop.name} as private to {was}, which an old worker drops."
        if loss.arrival.origin.keys == ("",):
            remedy = (
                "make it protected and map the old key in `__unserialize`, "
                "since SerializesModels never restores a parent's private property"
            )
            yield about(
                restoration,
                loss.arrival,
                message,
                outcome(prop, loss.arrival.fallback),
                remedy,
                rollout,
                loss.read,
            )
        else:
            yield about_loss(restoration, loss, message, f"keep it in {was}", rollout)


RULE = Rule(
    "private-state-lost",
    "A private property now belongs to another class",
    """The key of a private property holds the name of its class. Behind an alias, in a shim that extends the
renamed class, or moved to a parent, the property has another key, and the stored value is dropped.
SerializesModels does not store or restore a parent's private properties at all.""",
    check,
)
