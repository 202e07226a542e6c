"""Runs read_queues.php through the user's command, and reads what the deployed app answers."""

import json
import os
import subprocess
import time
from base64 import b64encode
from binascii import a2b_base64
from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from tempfile import TemporaryFile
from threading import Thread
from typing import IO, Any, NamedTuple

from queuesafe import limits
from queuesafe.errors import CannotCheck
from queuesafe.payloads.json_stream import TOO_LARGE
from queuesafe.payloads.live.failures import CAUSES, Unread
from queuesafe.payloads.record import Record, Table, row_record

SILENCE_SECONDS = 60
_MARK = b"queuesafe:"
_EXAMPLE = "as in `--via 'ssh shop \"cd current && php\"'`"


class App(NamedTuple):
    environment: str
    commit: str | None
    # Whether it surely does without Laravel's default prefix.
    sets_redis_prefix: bool
    # The queue connections and the queues that its config files name, with production's variables filled in.
    connections: list[str]
    queues: list[str]


class DeployedApp:
    """One run of the command."""

    def __init__(self, command: str) -> None:
        self._messages = _messages(command)
        self.app = App(**next(content for kind, content in self._messages if kind == "app"))
        self.stores: dict[str, None] = {}
        self.unread: list[Unread] = []

    def close(self) -> None:
        self._messages.close()

    def records(self) -> Iterator[Record]:
        for number, (kind, content) in enumerate(self._messages):
            if kind == "source":
                source = Table(*content)
                self.stores[source.store] = None
            elif kind == "job":
                content["payload"] = a2b_base64(content["payload"])
                yield row_record(source, content, "job", number, a2b_base64(content["decrypted"]))
            elif kind == "unread":
                self.unread.append(Unread(**content))


def php_script() -> bytes:
    causes = b64encode(json.dumps(CAUSES).encode())
    call = b"\nmain(json_decode(base64_decode('%s'), true));\n" % causes
    return Path(__file__).with_name("read_queues.php").read_bytes() + call


def _messages(command: str) -> Generator[tuple[str, Any], None, None]:
    """Up to the last. Whatever else happens raises, so that half an answer never passes for a whole one."""
    with TemporaryFile() as script, TemporaryFile() as errors:
        script.write(php_script())
        script.seek(0)
        process = subprocess.Popen(command, shell=True, stdin=script, stdout=subprocess.PIPE, stderr=errors)
        assert process.stdout
        kind, ending = "", ""
        try:
            for expected, line in enumerate(_marked_lines(process.stdout)):
                number, kind, content = json.loads(line)
                if number != expected:
                    raise ValueError
                if kind == "no app":
                    raise CannotCheck(
                        f"--via started PHP in a folder that has no Laravel app; go there first, {_EXAMPLE}."
                    )
                if kind == "crashed":
                    raise CannotCheck(
                        f"the app that --via reached did not start: {content}; try `php artisan` there."
                    )
                if kind == "end":
                    break
                yield kind, content
            with suppress(subprocess.TimeoutExpired):
                ending = f"ended with status {process.wait(5)}"
        except ValueError:
            raise CannotCheck("the answer of --via arrived damaged; keep other output out of it.") from None
        except Empty:
            ending = f"was silent for {SILENCE_SECONDS} seconds"
        finally:
            process.kill()
            process.wait()
        if kind != "end":
            raise CannotCheck(_why_unfinished(kind, ending or "closed its output", errors))


def _why_unfinished(last_kind: str, ending: str, errors: IO[bytes]) -> str:
    """Once the app boots, what it prints may hold a password, so only what came before is repeated."""
    if last_kind == "started":
        return f"the app that --via reached did not start, and the command {ending}; try `php artisan` there."
    if last_kind:
        return f"the answer of --via was cut short: the command {ending}."
    errors.seek(max(0, errors.seek(0, os.SEEK_END) - 300))
    said = "".join(f" ({line})" for line in errors.read().decode(errors="replace").strip().splitlines()[-1:])
    return f"--via reached no PHP: the command {ending}{said}. It has to pass its input to `php`, {_EXAMPLE}."


def _marked_lines(output: IO[bytes]) -> Iterator[str]:
    """Leaves out login banners and notices. Raises Empty if no message comes for a long time."""
    chunks: Queue[bytes] = Queue(maxsize=16)
    Thread(target=_pump, args=(output, chunks), daemon=True).start()
    held, deadline = bytearray(), time.monotonic() + SILENCE_SECONDS
    while (left := deadline - time.monotonic()) > 0:
        if not (chunk := chunks.get(timeout=left)):
            return
        held += chunk
        if b"\n" in chunk:
            *lines, held = held.split(b"\n")
            for line in lines:
                if line.startswith(_MARK):
                    yield line[len(_MARK) :].decode()
                    deadline = time.monotonic() + SILENCE_SECONDS
        elif len(held) > 3 * limits.PAYLOAD_BYTES:
            raise CannotCheck(f"a payload that --via sent {TOO_LARGE}.")
    raise Empty


def _pump(output: IO[bytes], chunks: Queue[bytes]) -> None:
    """A thread, since a pipe cannot be read with a time limit on every system."""
    with output:
        while chunk := os.read(output.fileno(), 1 << 16):
            chunks.put(chunk)
    chunks.put(b"")
