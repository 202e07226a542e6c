from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.laravel.framework.lifecycle import kind


def check(restoration: Restoration) -> Iterator[Problem]:
    new = restoration.new
    if new and kind(restoration.old) == "model" and not any(declared.damaged for declared in new.lineage):
        from queuesafe.judging.model_keys import changed_key

        yield from changed_key(restoration, new)


RULE = Rule(
    "model-key-changed",
    "A stored model has another primary key",
    """SerializesModels stores the value of a model's key, and the worker looks for it in the column that
is the key now. A key that a migration only renames keeps its values, and is safe.""",
    check,
)
