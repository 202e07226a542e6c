"""GitHub on loopback: a stateful stand-in for its API, and real git behind a token check."""

import base64
import json
import os
import re
import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from openapi_core import OpenAPI
from openapi_core.testing import MockRequest

TOKEN = "ghs_NotARealTokenOnlyForTheFake"
GIT_AUTHORIZATION = "basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
BOT = "github-actions[bot]"
# The API sits under a prefix, as on GitHub Enterprise Server.
PREFIX = "/api/v3"
DESCRIPTION = OpenAPI.from_file_path(str(Path(__file__).parent / "data/openapi.json"))


class Fault(NamedTuple):
    """Answers the next requests with this method in place of the API. Status 0 never answers."""

    method: str
    status: int
    message: str = "Server Error"
    headers: tuple = ()
    times: int = 1
    # The request takes effect all the same, as behind a gateway that gave up waiting.
    stored: bool = False


class FakeGitHub(ThreadingHTTPServer):
    def __init__(self, repositories):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repositories = repositories
        self.env = dict(os.environ)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.page_links = self.url + PREFIX
        self.login = BOT
        self.read_only = False
        self.pull = None
        self.comments, self.statuses, self.faults = [], [], []
        self.requests, self.invalid_requests, self.git_requests = [], [], []
        self.closing = Event()
        self._ids = count(1)
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def fail(self, *args, **options):
        fault = Fault(*args, **options)
        self.faults += [fault] * fault.times

    def add_comment(self, body, login):
        number = next(self._ids)
        url = f"{self.url}{PREFIX}/repos/acme/shop/issues/comments/{number}"
        self.comments.append({"id": number, "url": url, "body": body, "user": login and {"login": login}})
        return self.comments[-1]

    def answer(self, method, path, query, data):
        fault = next((fault for fault in self.faults if fault.method == method), None)
        if fault is None:
            return self._route(method, path, query, data)
        self.faults.remove(fault)
        if fault.stored:
            self._route(method, path, query, data)
        if not fault.status:
            self.closing.wait()
        return fault.status, {"message": fault.message}, fault.headers

    def _route(self, method, path, query, data):
        if method != "GET" and self.read_only:
            return 403, {"message": "Resource not accessible by integration"}, ()
        if len(data.get("body", "")) > 65_536 or not _fits_a_status(data.get("description", "")):
            return 422, {"message": "Validation Failed"}, ()
        match method, path.removeprefix("/repos/acme/shop/").split("/"):
            case "GET", ["issues", "7", "comments"]:
                return self._page(path, int(query.get("page", 1)), min(int(query.get("per_page", 30)), 100))
            case "POST", ["issues", "7", "comments"]:
                return 201, self.add_comment(data["body"], self.login), ()
            case "PATCH", ["issues", "comments", number]:
                self._comment(number).update(data)
                return 200, self._comment(number), ()
            case "DELETE", ["issues", "comments", number]:
                self.comments.remove(self._comment(number))
                return 204, None, ()
            case "GET", ["pulls", "7"]:
                return 200, self.pull, ()
            case "POST", ["statuses", commit]:
                self.statuses.append(data | {"sha": commit})
                return 201, data, ()
        return 404, {"message": "Not Found"}, ()

    def _comment(self, number):
        return next(comment for comment in self.comments if comment["id"] == int(number))

    def _page(self, path, page, size):
        link = f'<{self.page_links}{path}?per_page={size}&page={page + 1}>; rel="next"'
        headers = [("Link", link)] if page * size < len(self.comments) else []
        return 200, self.comments[(page - 1) * size : page * size], headers


def _fits_a_status(description):
    return len(description) <= 140 and all(ord(character) <= 0xFFFF for character in description)


class _Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if url.path.startswith(PREFIX):
            self._api(url.path.removeprefix(PREFIX), dict(parse_qsl(url.query)), body)
        else:
            self._git(url, body)

    do_GET = do_POST = do_PATCH = do_DELETE = handle_any

    def _api(self, path, query, body):
        self.server.requests.append(f"{self.command} {path.removeprefix('/repos/acme/shop/')}")
        request = MockRequest(self.server.url, self.command, path, args=query, data=body)
        self.server.invalid_requests += DESCRIPTION.unmarshal_request(request).errors
        if self.headers["Authorization"] == f"token {TOKEN}":
            status, reply, headers = self.server.answer(self.command, path, query, json.loads(body or "{}"))
        else:
            status, reply, headers = 401, {"message": "Bad credentials"}, ()
        if status:
            self._send(status, headers, b"" if reply is None else json.dumps(reply).encode())

    def _git(self, url, body):
        self.server.git_requests.append(body)
        if self.headers.get_all("Authorization") != [GIT_AUTHORIZATION]:
            return self._send(401, [("WWW-Authenticate", 'Basic realm="GitHub"')], b"")
        cgi = {
            "GIT_PROJECT_ROOT": str(self.server.repositories),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
        }
        reply = subprocess.run(
            ["git", "http-backend"], input=body, env=self.server.env | cgi, capture_output=True
        )
        head, _, content = reply.stdout.partition(b"\r\n\r\n")
        return self._send(200, re.findall(r"(.+?): ([^\r]*)", head.decode()), content)

    def _send(self, status, headers, content):
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", len(content))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
