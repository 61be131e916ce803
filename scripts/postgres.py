"""A throwaway PostgreSQL with pgvector, from conda-forge. `python -m scripts.postgres` keeps one up until Ctrl-C."""

import fcntl
import os
import pwd
import secrets
import signal
import socket
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psycopg2

from scripts.conda_forge import programs

PACKAGES = ("postgresql >=17", "pgvector >=0.8")
SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "max_connections": "200",
    "max_pred_locks_per_page": "31",  # As docs/reference/databases.md advises.
    "wal_keep_size": "256MB",  # What a standby has yet to receive must outlast a restart.
    "wal_retrieve_retry_interval": "100ms",
}


class Certificate(NamedTuple):
    """PEM files."""

    chain: Path
    key: Path


class Cluster:
    """One PostgreSQL server and its files."""

    def __init__(self, folder: Path, password: str) -> None:
        self.folder, self.password, self.port = folder, password, free_port()
        self.url = url_of(self)
        self._programs = programs(*PACKAGES)
        self._is_running = False

    def create(self, *, durable: bool, tls: Certificate | None) -> None:
        self._give("password", self.password.encode())
        self._run(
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
        settings = SETTINGS | {"fsync": "on" if durable else "off", "ssl": "on" if tls else "off"}
        with (self.folder / "data" / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())
        if tls:
            self._give("data/server.crt", tls.chain.read_bytes())
            self._give("data/server.key", tls.key.read_bytes())

    def start(self) -> None:
        """Returns once it takes connections. It keeps its port from one start to the next."""
        self._is_running = True
        self._run("pg_ctl", "start", "--wait", "--log", "server.log", "-o", f"-p {self.port}")

    def crash(self) -> None:
        """Every process quits at once, with no checkpoint, so the next start has to recover from the log."""
        if self._is_running:
            self._is_running = False
            self._run("pg_ctl", "stop", "--mode", "immediate")

    def promote(self) -> None:
        self._run("pg_ctl", "promote", "--wait")

    @contextmanager
    def standby(self) -> Iterator["Cluster"]:
        """A running copy. From now on, each commit here waits until the standby has it."""
        with _scratch_cluster(self.password) as standby:
            standby._run("pg_basebackup", "-d", self.url, "--checkpoint=fast", "--no-sync", "--write-recovery-conf")
            standby.start()
            # After the copy, or the standby would wait for one of its own once promoted.
            self.query("ALTER SYSTEM SET synchronous_standby_names = '*'")
            self.query("SELECT pg_reload_conf()")
            yield standby

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        with closing(psycopg2.connect(self.url)) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def _give(self, name: str, content: bytes) -> None:
        path = self.folder / name
        path.touch(mode=0o600)
        path.write_bytes(content)
        _hand_over(path)

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(self._programs / program), "-D", "data", *arguments]
        subprocess.run(command, check=True, cwd=self.folder, stdout=subprocess.DEVNULL, **_owner())


def url_of(*clusters: Cluster) -> str:
    """Given several, a client uses whichever of them takes writes."""
    hosts = ",".join(f"127.0.0.1:{cluster.port}" for cluster in clusters)
    choice = "?target_session_attrs=read-write" if len(clusters) > 1 else ""
    return f"postgres://recall:{clusters[0].password}@{hosts}/postgres{choice}"


@contextmanager
def throwaway_cluster(*, durable: bool = True, tls: Certificate | None = None) -> Iterator[Cluster]:
    """Running, with an empty database. `durable=False` turns fsync off, which only tests may do."""
    with _scratch_cluster(secrets.token_hex(16)) as cluster:
        cluster.create(durable=durable, tls=tls)
        cluster.start()
        yield cluster


@contextmanager
def throwaway_postgres(*, durable: bool = True) -> Iterator[str]:
    """Yields the URL of an empty database."""
    with throwaway_cluster(durable=durable) as cluster:
        yield cluster.url


@contextmanager
def kept_cluster(folder: Path) -> Iterator[Cluster]:
    """Running, with whatever its last use left in it. Only one process at a time may use a folder."""
    folder.mkdir(mode=0o700, exist_ok=True)
    _hand_over(folder)
    with _interrupted_by_sigterm(), (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BlockingIOError(f"Another run is using {folder}.") from None
        is_new = not (folder / "data").exists()
        cluster = Cluster(folder, secrets.token_hex(16) if is_new else (folder / "password").read_text())
        if is_new:
            cluster.create(durable=True, tls=None)
        cluster.start()
        try:
            yield cluster
            cluster.query("CHECKPOINT")  # So that the next start has nothing to recover.
        finally:
            cluster.crash()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


@contextmanager
def _scratch_cluster(password: str) -> Iterator[Cluster]:
    with _interrupted_by_sigterm(), tempfile.TemporaryDirectory(prefix="recall-postgres-") as name:
        _hand_over(Path(name))
        cluster = Cluster(Path(name), password)
        try:
            yield cluster
        finally:
            cluster.crash()


@contextmanager
def _interrupted_by_sigterm() -> Iterator[None]:
    """SIGTERM would otherwise skip every `finally`, and leave the server running."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _owner() -> dict[str, Any]:
    """PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _hand_over(path: Path) -> None:
    if owner := _owner():
        os.chown(path, owner["user"], owner["group"])


if __name__ == "__main__":
    with suppress(KeyboardInterrupt), throwaway_postgres() as url:
        print(url, flush=True)
        threading.Event().wait()
