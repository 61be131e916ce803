"""A running `recall serve`, and a client for it."""

import json
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import psutil

from benchmarks.harness.install import RECALL, Install
from benchmarks.harness.peak_memory import resident_bytes
from scripts.postgres import free_port

TIMEOUT_SECONDS = 90
IDLE_SECONDS = 2  # The server closes a connection that has been idle for five.


class Server:
    """Each thread keeps one connection. It uses http.client, because the client shares the server's cores."""

    def __init__(self, pid: int, port: int) -> None:
        self.pid, self.port = pid, port
        self._mine = threading.local()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def pids(self) -> list[int]:
        return [self.pid, *(child.pid for child in psutil.Process(self.pid).children(recursive=True))]

    def peak_megabytes(self) -> dict[int, float]:
        """Of each of its processes so far. The job worker's may start well after the server is up."""
        return {pid: resident_bytes(pid) / 1e6 for pid in self.pids}

    def call(self, key: str, method: str, path: str, body: object = None) -> Any:
        return json.loads(self.send(key, method, f"v1/{path}", None if body is None else json.dumps(body).encode()))

    def send(self, key: str, method: str, path: str, body: bytes | None) -> bytes:
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        connection = self._connection()
        connection.request(method, f"/api/{path}", body, headers)
        response = connection.getresponse()
        content = response.read()
        if response.status != 200:
            raise RuntimeError(f"{method} {path} answered {response.status}: {content[:500]!r}")
        return content

    def every(self, key: str, path: str, **filters: str) -> Iterator[Any]:
        """The rows of a list, from all its pages."""
        query = urlencode({"limit": 200, **filters})
        while query:
            page = self.call(key, "GET", f"{path}?{query}")
            yield from page["results"]
            query = urlsplit(page["next"] or "").query

    def _connection(self) -> HTTPConnection:
        if not hasattr(self._mine, "connection"):
            self._mine.connection = HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_SECONDS)
        elif time.monotonic() - self._mine.used_at > IDLE_SECONDS:
            self._mine.connection.close()  # The next request opens it again.
        self._mine.used_at = time.monotonic()
        connection: HTTPConnection = self._mine.connection
        return connection


@contextmanager
def serving(install: Install, *, workers: int = 1, environment: Mapping[str, str] | None = None) -> Iterator[Server]:
    port = free_port()
    command = [*RECALL, "serve", "--port", str(port), "--workers", str(workers)]
    log = install.home / "server.log"  # The access log stays on, as JSON, as it would in production.
    variables = {**install.environment, **(environment or {})}
    with log.open("w") as file, subprocess.Popen(command, env=variables, stdout=file, stderr=file) as process:
        try:
            _wait_until_up(process, port, log)
            yield Server(process.pid, port)
        finally:
            process.terminate()


def _wait_until_up(process: subprocess.Popen[bytes], port: int, log: Path) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline and process.poll() is None:
        connection = HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_SECONDS)
        try:
            connection.request("GET", "/api/health")
            connection.getresponse().read()
        except OSError:
            time.sleep(0.1)
        else:
            return
        finally:
            connection.close()
    raise RuntimeError(f"The server did not start: {log.read_text()[-1000:]}")
