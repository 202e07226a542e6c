"""Opens what Laravel's encrypter wrote, with `APP_KEY` or one of `APP_PREVIOUS_KEYS`."""

import hmac
import json
from base64 import b64decode
from collections.abc import Mapping, Sequence
from contextlib import suppress

from queuesafe.errors import CannotCheck
from queuesafe.payloads.json_stream import DAMAGED
from queuesafe.real_payloads.serialized import Unreadable, unserialize

ENCRYPTED = "is encrypted"
WRONG_KEY = "is encrypted with neither APP_KEY nor one of APP_PREVIOUS_KEYS"


def app_keys(env: Mapping[str, str]) -> list[bytes]:
    """A key that is not valid is empty. That matters only if a job is encrypted."""
    given = (env.get("APP_KEY", ""), *env.get("APP_PREVIOUS_KEYS", "").split(","))
    return [_key(text.strip()) for text in given if text.strip()]


def _key(text: str) -> bytes:
    with suppress(ValueError):
        key = b64decode(text.removeprefix("base64:")) if text.startswith("base64:") else text.encode()
        return key if len(key) in (16, 32) else b""
    return b""


def opened_job(decrypted: bytes | None, keys: Sequence[bytes], command: str) -> bytes:
    """With `--via`, the app has already decrypted it, or failed to."""
    opened = _decrypt(command, keys) if decrypted is None else decrypted
    if not opened:
        raise Unreadable(WRONG_KEY)
    # The encrypter serializes the job's serialized form once more.
    if type(job := unserialize(opened)) is not bytes:
        raise Unreadable(DAMAGED)
    return job


def _decrypt(command: str, keys: Sequence[bytes]) -> bytes | None:
    if not keys:
        raise Unreadable(ENCRYPTED)
    try:
        sealed = json.loads(b64decode(command))
        opened = next(filter(None, (_open(sealed, key) for key in keys if key)), None)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise Unreadable(DAMAGED) from None
    if opened is None and not all(keys):
        raise CannotCheck(
            "APP_KEY or one of APP_PREVIOUS_KEYS is not a key of 16 or 32 bytes; copy it again."
        )
    return opened


def _open(sealed: dict[str, str], key: bytes) -> bytes | None:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    iv, tag = b64decode(sealed["iv"]), b64decode(sealed.get("tag") or "")
    signed = (sealed["iv"] + sealed["value"]).encode()
    if not tag and hmac.new(key, signed, "sha256").hexdigest() != sealed["mac"]:
        return None
    cipher = Cipher(algorithms.AES(key), modes.GCM(iv, tag) if tag else modes.CBC(iv)).decryptor()
    try:
        opened: bytes = cipher.update(b64decode(sealed["value"])) + cipher.finalize()
    except InvalidTag:
        return None
    return opened if tag or not opened else opened[: -opened[-1]]
