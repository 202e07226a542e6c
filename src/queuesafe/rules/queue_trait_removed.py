from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.judging.wording import LEFT_OUT_OF
from queuesafe.laravel.framework import names
from queuesafe.php.model.source import short

_TRAITS = {names.BATCHABLE: "batch", names.INTERACTS_WITH_QUEUE: "batch", names.QUEUEABLE: "chain"}


def check(restoration: Restoration) -> Iterator[Problem]:
    old, new = restoration.old, restoration.restorable
    for trait, group in _TRAITS.items():
        if new and not new.is_a(trait) and restoration.travels_in(group, trait):
            yield Problem(
                restoration.name,
                None,
                f"{old.declared.short} jobs already in a {group} keep their place in it through "
                f"{short(trait)}, which is gone.",
                LEFT_OUT_OF[group],
                f"keep the {short(trait)} trait until every such {group} has ended",
                f"An old worker's {old.declared.short} lacks {short(trait)}, so it drops out of its {group}.",
                None,
                None,
            )


RULE = Rule(
    "queue-trait-removed",
    "A job in a batch or a chain lost the trait that keeps it there",
    """A job's batch and the rest of its chain are properties that `Batchable` and `Queueable` declare.
Without the trait the worker drops them: the batch never finishes, or the chain silently ends. A job
also needs `InteractsWithQueue` to report to its batch.""",
    check,
)
