"""The folder that holds an install's state."""

import os
import secrets
import tempfile
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path


def find_home() -> Path:
    return Path(os.environ.get("RECALL_HOME") or user_data_path("recall")).expanduser().absolute()


def prepare_home(home: Path) -> str:
    """Make the folder and its secret key if they are missing, and return the key."""
    path = home / "secret_key"
    try:
        if not path.exists():
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            _write_once(path, secrets.token_urlsafe(50))
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"RECALL_HOME ({home}) cannot be used: {error.strerror}.") from error


def _write_once(path: Path, text: str) -> None:
    # Linking a finished file into place lets processes that start together agree on one key.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(text)
        draft.flush()
        os.fsync(draft.fileno())
        try:
            os.link(draft.name, path)
        except FileExistsError:
            return
