"""The calls that queue what they are given, or run it at once. One table serves the tree and the text."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from queuesafe.php.body.destinations import Destination, receiver_text
from queuesafe.php.index.calls import PossibleCall, possible_calls
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import CALLS, field

Sink = Literal[
    "queue", "chain", "batch", "middleware", "context", "callback", "event", "dispatch", "send", "now"
]


class _Call(NamedTuple):
    sink: Sink
    names: tuple[str, ...]
    # A pattern for its receiver, or for a call before it in the same chain.
    after: str = ""


_CALLS = (
    _Call("queue", ("push", "pushon", "bulk"), r"queue\b|queuemanager"),
    _Call("queue", ("queue", "queueon", "later", "lateron", "queueimport", "dispatchtoqueue", "queueable")),
    _Call("chain", ("chain", "withchain", "prependtochain", "appendtochain")),
    _Call("batch", ("batch",), r"bus\b"),
    _Call("batch", ("add",), r"batch"),
    _Call("middleware", ("through",), r"dispatch|job|new\b|\$this"),
    _Call(
        "context", ("add", "addif", "addhidden", "addhiddenif", "push", "pushhidden"), r"(?<![\w$>])context\b"
    ),
    _Call(
        "callback",
        ("then", "catch", "finally", "progress", "before"),
        r"batch\b|chain\b|dispatch\b|queueable\b",
    ),
    _Call("dispatch", ("dispatch",)),
    _Call("event", ("event", "broadcast")),
    _Call("send", ("send", "notify")),
    _Call("now", ("dispatch_sync", "dispatch_now", "dispatchsync", "dispatchnow", "dispatchafterresponse")),
    _Call("now", ("notifynow", "sendnow")),
)
# Those that store what they are given, whether or not it is ShouldQueue. `dispatch` does for a closure.
_STORING = [call for call in _CALLS if call.sink not in ("event", "send", "now")]
STORING = frozenset(call.sink for call in _STORING)
_STORING_WORDS = dict.fromkeys(name for call in _STORING for name in call.names)
CALL_NAMES = [name for call in _CALLS for name in call.names]
# Words such as `add` and `catch`, which queue something only on the right receiver.
COMMON_NAMES = {*CALL_NAMES} - {name for call in _CALLS if not call.after for name in call.names}
# Those that queue a job or a mailable even if it is not ShouldQueue.
PUSHING: frozenset[Sink] = frozenset(("queue", "chain", "batch"))
TAKING_CLOSURES: frozenset[Sink] = PUSHING | {"dispatch", "callback"}
# Static calls that build the class, with the number of leading arguments that they keep to themselves.
BUILDERS = {"dispatch": 0, "dispatchif": 1, "dispatchunless": 1, "broadcast": 0, "makejob": 0}
# Those with no condition, and those that run it in the same process.
SURE_BUILDERS = {name: 0 for name in (*BUILDERS, "dispatchsync", "dispatchnow") if not BUILDERS.get(name)}
_ON_OBJECT: dict[str, Sink] = {
    "queue": "queue",
    "broadcastonqueue": "queue",
    "chain": "chain",
    "handle": "now",
    # Laravel Excel queues an export or an import that is ShouldQueue.
    "store": "send",
    "import": "send",
}
# Those that queue the object on which they are called.
QUEUEING_METHODS = [name for name, to in _ON_OBJECT.items() if to in PUSHING]
_FACADES = ("bus", "event")


def sink(destination: Destination, source: Source) -> Sink | None:
    """What a call does with an argument, or with the object that it is called on."""
    call = destination.node
    name = source.called(call) if call.type in CALLS else ""
    if destination.argument is None:
        return None if destination.wrapped else _ON_OBJECT.get(name)
    # The arguments of `Report::dispatch()` are the constructor's.
    is_static = call.type == "scoped_call_expression" and destination.argument != call
    if is_static and name in BUILDERS and not source.word(field(call, "scope")).endswith(_FACADES):
        return None
    candidates = [known for known in _CALLS if name in known.names]
    before = receiver_text(call, source).rpartition(" ")[0] if candidates else ""
    return next((known.sink for known in candidates if re.search(known.after, before)), None)


def storing_calls(text: bytes) -> Iterator[tuple[int, Sink]]:
    """The places in lower-case text where `sink` may find a call that stores its argument."""
    for found in possible_calls(text, _STORING_WORDS):
        yield from (
            (found.at, call.sink) for call in _STORING if found.name in call.names and _may_be(call, found)
        )


def _may_be(call: _Call, found: PossibleCall) -> bool:
    if call.sink in ("dispatch", "callback") and found.first_argument == "none or text":
        return False
    if call.sink == "dispatch":
        # Only the function and the facade take a closure. Livewire's `$this->dispatch()` sends an event.
        builds = found.scope is not None and not found.scope.endswith(_FACADES)
        return not (found.is_on_variable or builds or found.first_argument == "new")
    return not call.after or found.may_follow(call.after)
