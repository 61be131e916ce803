"""Mem0, the peer: its environment, which is installed once and kept, and a handle on its process."""

import fcntl
import hashlib
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from benchmarks.harness.install import CHECKOUT
from benchmarks.harness.kept_vectors import CACHE

MEM0_VERSION = "2.2.1"
# What Recall's embedder imports, and the driver. Mem0 gets the very releases that Recall runs on.
SHARED = ("Django", "huggingface-hub", "numpy", "onnxruntime", "platformdirs", "psycopg2-binary", "tokenizers")


class Peer:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def call(self, method: str, *arguments: object, **options: object) -> Any:
        """A method of `mem0_process.Mem0`."""
        self.send([method, arguments, options])
        assert self._process.stdout
        if not (answer := self._process.stdout.readline()):
            raise RuntimeError(f"Mem0's process ended in {method}. Its own error is printed above.")
        return json.loads(answer)

    def send(self, message: object) -> None:
        print(json.dumps(message), file=self._process.stdin, flush=True)


@contextmanager
def running_peer(database_url: str) -> Iterator[Peer]:
    command = [str(_python()), "-E", "-m", "benchmarks.harness.mem0_process"]
    with subprocess.Popen(command, cwd=CHECKOUT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        peer = Peer(process)
        peer.send(database_url)  # It holds a password, so it is not an argument.
        yield peer


def _python() -> Path:
    requirements = [f"mem0ai=={MEM0_VERSION}", *(f"{name}=={version(name)}" for name in SHARED)]
    folder = CACHE / f"mem0-{hashlib.sha256(ascii([sys.version, requirements]).encode()).hexdigest()[:16]}"
    python = folder / "bin" / "python"
    CACHE.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not ((folder / "installed").exists() and python.exists()):
            print(f"Installing Mem0 {MEM0_VERSION} into {folder} ...", flush=True)
            shutil.rmtree(folder, ignore_errors=True)
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            subprocess.run([python, "-E", "-m", "pip", "install", "--quiet", "--no-compile", *requirements], check=True)
            (folder / "installed").touch()
    return python
