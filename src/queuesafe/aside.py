"""Does part of a large check in a second process, which starts with all that the first has read."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import TypeVar

from queuesafe.errors import CannotCheck

# A change of so many files takes half a second or more.
FILES_BEFORE_SECOND_PROCESS = 50
Result = TypeVar("Result")


def pays(files: int) -> bool:
    return files >= FILES_BEFORE_SECOND_PROCESS and hasattr(os, "fork")


def aside(work: Callable[[], Result], at_once: bool) -> AbstractContextManager[Callable[[], Result]]:
    """Gives a function for the result, which raises what the work raised. Unless `at_once`, that does it."""
    return _forked(work) if at_once else nullcontext(work)


@contextmanager
def _forked(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    import multiprocessing
    import traceback

    context = multiprocessing.get_context("fork")
    receiving, sending = context.Pipe(duplex=False)

    def answer() -> None:
        receiving.close()
        outcome: Result | BaseException
        try:
            outcome = work()
        except BaseException as error:
            error.add_note(traceback.format_exc())
            outcome = error
        with suppress(BrokenPipeError):
            sending.send(outcome)

    def result() -> Result:
        try:
            outcome: Result | BaseException = receiving.recv()
        except EOFError:
            raise CannotCheck(
                "a second process, which a change of this size gets, was killed; allow it 200 MB or more."
            ) from None
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    process = context.Process(target=answer)
    with receiving:
        with sending:
            process.start()
        try:
            yield result
        finally:
            process.kill()
            process.join()
