"""Programs from conda-forge for the tests, installed once and kept in the temporary folder."""

import asyncio
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def programs(*packages: str) -> Path:
    """The `bin` folder of these packages, such as "postgresql >=17". Any user may run what is in it."""
    prefix = _cache() / hashlib.sha256("\n".join(sorted(packages)).encode()).hexdigest()[:16]
    with prefix.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _is_whole(prefix):
            shutil.rmtree(prefix, ignore_errors=True)
            # In a process of its own: the installer's threads would not survive a later fork.
            subprocess.run([sys.executable, __file__, str(prefix), *packages], check=True, umask=0o022)
            (prefix / "installed").write_text("\0".join(str(path) for path in prefix.rglob("*") if path.is_file()))
    return prefix / "bin"


def _cache() -> Path:
    """Not under the home folder, which is closed to the user that PostgreSQL runs as when the tests run as root."""
    folder = Path(tempfile.gettempdir()) / f"recall-conda-forge-{os.geteuid()}"
    folder.mkdir(mode=0o755, exist_ok=True)
    if folder.lstat().st_uid != os.geteuid():
        raise PermissionError(f"{folder} belongs to another user. Remove it, or set TMPDIR.")
    folder.chmod(0o755)
    return folder


def _is_whole(prefix: Path) -> bool:
    """An installation may have been interrupted, and systems prune their temporary folder file by file."""
    listing = prefix / "installed"
    return listing.exists() and all(Path(path).exists() for path in listing.read_text().split("\0"))


async def _install(prefix: str, packages: list[str]) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(_install(sys.argv[1], sys.argv[2:]))
    os._exit(0)  # The installer's threads can crash an orderly shutdown, after the work is done.
