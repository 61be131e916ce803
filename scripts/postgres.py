"""A throwaway PostgreSQL with pgvector, installed from conda-forge. Run this file to keep one up until Ctrl-C."""

import asyncio
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PACKAGES = ["postgresql >=17", "pgvector >=0.8"]


@contextmanager
def throwaway_postgres(*, durable: bool = True) -> Iterator[str]:
    """Yields the URL of an empty database. `durable=False` turns fsync off, which only tests may do."""
    with tempfile.TemporaryDirectory(prefix="recall-postgres-") as name:
        folder = Path(name)
        # In a process of its own: the installer's threads would not survive a later fork.
        subprocess.run([sys.executable, __file__, "--install", str(folder / "programs")], check=True)
        password, port = secrets.token_hex(16), free_port()
        (folder / "password").write_text(password)
        owner = _owner(folder)

        def run(program: str, *arguments: str) -> None:
            command = [str(folder / "programs" / "bin" / program), "-D", "data", *arguments]
            subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL, **owner)

        run(
            "initdb",
            "--no-sync",
            "-U",
            "recall",
            "-E",
            "UTF8",
            "--locale=C",
            "-A",
            "scram-sha-256",
            "--pwfile=password",
        )
        options = f"-h 127.0.0.1 -p {port} -k '' -c fsync={'on' if durable else 'off'} -c max_connections=200"
        options += " -c max_pred_locks_per_page=31"  # As docs/operating.md advises.
        run("pg_ctl", "start", "--wait", "--log", "server.log", "-o", options)
        try:
            yield f"postgres://recall:{password}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode", "immediate")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def _owner(folder: Path) -> dict[str, Any]:
    """PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    for path in (folder, folder / "password"):
        shutil.chown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


async def _install(prefix: str) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], PACKAGES, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--install"]:
        asyncio.run(_install(sys.argv[2]))
        os._exit(0)  # The installer's threads can crash an orderly shutdown, after the work is done.
    with throwaway_postgres() as url:
        print(url, flush=True)
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
        signal.sigwait({signal.SIGINT, signal.SIGTERM})
