"""Lets git reach the repository, also after a checkout with `persist-credentials: false`."""

import base64
import os

from queuesafe.errors import CannotCheck
from queuesafe.git.run import FATAL, ask
from queuesafe.github.event import server_url, token


def prepare_git() -> None:
    """Configures the git processes of this run alone, through the environment: nothing reaches the disk.

    It covers every git call and not just our fetches, since a partial clone fetches as it is read.
    """
    os.environ["GIT_TERMINAL_PROMPT"] = "0"
    _configure("http.lowSpeedLimit", "1")
    _configure("http.lowSpeedTime", "60")
    if not _finds_repository():
        # In a container job the checkout belongs to another user, and git refuses it unless it is named.
        # `safe.directory` would do, but before 2.38 git reads that only from files.
        os.environ |= {"GIT_DIR": os.path.abspath(".git"), "GIT_WORK_TREE": os.getcwd()}
    if not _finds_repository():
        raise CannotCheck(
            "there is no git repository here; run `actions/checkout` first, with git 2.31 or newer "
            "installed, and give queuesafe the same `path`."
        )
    server = f"{server_url()}/"
    persisted = ask("config", "--get-urlmatch", "http.extraheader", server, no=FATAL) or ""
    # GitHub refuses a request with two Authorization headers.
    if token() and not persisted.lower().startswith("authorization:"):
        basic = base64.b64encode(f"x-access-token:{token()}".encode()).decode()
        _configure(f"http.{server}.extraheader", f"Authorization: basic {basic}")


def _finds_repository() -> bool:
    return ask("rev-parse", "--git-dir", no=FATAL) is not None


def _configure(key: str, value: str) -> None:
    index = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    os.environ[f"GIT_CONFIG_KEY_{index}"] = key
    os.environ[f"GIT_CONFIG_VALUE_{index}"] = value
    os.environ["GIT_CONFIG_COUNT"] = str(index + 1)
