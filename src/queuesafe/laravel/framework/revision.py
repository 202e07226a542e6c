"""One side of a change, as one Laravel program."""

from collections.abc import Callable, Hashable, Iterable
from functools import wraps
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

from queuesafe.laravel.framework.helpers import helper_value
from queuesafe.laravel.framework.return_types import behind_facade, helper_result
from queuesafe.php.body.behaviour import Behaviour
from queuesafe.php.body.evaluator import Evaluator
from queuesafe.php.body.inference import Inference
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.shape import Shape
from queuesafe.settings import Settings

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Searches(NamedTuple):
    """What the rules looked for in the whole project. In an older release, each may have another answer."""

    # How a class gets into a payload, and which of its methods a payload names.
    stored: set[Shape]
    called: set[Shape]
    # What each place that builds a class gives it, and whether that is in a batch or a chain.
    built: set[Shape]
    # The code that loads a relation of a model through one word.
    loaded: set[tuple[Shape, str]]

    @staticmethod
    def none() -> "Searches":
        return Searches(set(), set(), set(), set())


class Revision:
    def __init__(self, codebase: Codebase, settings: Settings) -> None:
        self.codebase = codebase
        self.settings = settings
        self.evaluator = Evaluator(codebase, helper_value)
        # A docblock may tell what is stored, but never what the code demands.
        self.documented = Inference(codebase, self.evaluator, helper_result, behind_facade, hints=True)
        self.declared = Inference(codebase, self.evaluator, helper_result, behind_facade, hints=False)
        self.remembered: dict[Hashable, object] = {}
        self.searches = Searches.none()

    def with_searches(self, judge: Callable[[], Iterable[Result]]) -> tuple[list[Result], Searches]:
        """What some rules find, and what they searched this revision for."""
        for earlier in self.searches:
            earlier.clear()
        found = list(judge())
        stored, called, built, loaded = self.searches
        return found, Searches({*stored}, {*called}, {*built}, {*loaded})


def remembered(
    question: Callable[Concatenate[Revision, Arguments], Result],
) -> Callable[Concatenate[Revision, Arguments], Result]:
    """Answers a question once for each revision."""

    @wraps(question)
    def ask(revision: Revision, /, *args: Arguments.args, **options: Arguments.kwargs) -> Result:
        key = (question, args, *options.items()) if options else (question, args)
        answer = revision.remembered.get(key, key)
        if answer is key:
            answer = revision.remembered[key] = question(revision, *args, **options)
        return answer  # type: ignore[return-value]

    return ask


@remembered
def behaviour(revision: Revision, shape: Shape) -> Behaviour:
    return Behaviour(shape, revision.codebase)
