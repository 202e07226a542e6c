"""Does part of a very large check in a second process, which starts with all that the first has read."""

import multiprocessing
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from queuesafe.errors import CannotCheck

Result = TypeVar("Result")


@contextmanager
def aside(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Yields what waits for the result, and raises whatever the work raised."""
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
