"""Which model embeds a tenant's text, and loading it once per process."""

import threading
import time
from typing import Protocol

from django.conf import settings

from memory.embedding import cache
from memory.embedding.local import LocalEmbedder
from memory.models import LogHead
from memory.vectors import Vector
from recall_site.errors import Unavailable
from recall_site.text import one_line

RELOAD_AFTER_SECONDS = 30
# A request waits this long for another one's download, then frees its thread for refunds.
LOAD_WAIT_SECONDS = 10


class Embedder(Protocol):
    name: str
    source: str

    def embed(self, text: str) -> Vector: ...


class EmbedderUnavailable(Unavailable):
    code = "embedder_unavailable"
    retry_after_seconds = RELOAD_AFTER_SECONDS


_loading = threading.Lock()
_loaded: dict[str, Embedder] = {}
_failed: dict[str, tuple[float, str]] = {}


def load(source: str) -> Embedder:
    if source in _loaded:
        return _loaded[source]
    if not _loading.acquire(timeout=LOAD_WAIT_SECONDS):
        raise EmbedderUnavailable(f"The embedding model {source} is still being downloaded.")
    try:
        if source not in _loaded:
            _loaded[source] = _load(source)
        return _loaded[source]
    finally:
        _loading.release()


def _load(source: str) -> Embedder:
    failed_at, message = _failed.get(source, (-float("inf"), ""))
    if time.monotonic() - failed_at > RELOAD_AFTER_SECONDS:
        try:
            return LocalEmbedder(source)
        except Exception as error:  # The hub, the tokenizer and the runtime share no narrower base class.
            message = (
                f"The embedding model {source} cannot be loaded: {one_line(str(error))}. "
                "Let this machine reach huggingface.co once, or set RECALL_EMBEDDING_MODEL to a folder that holds it."
            )
            _failed[source] = time.monotonic(), message
    raise EmbedderUnavailable(message)


def configured_embedder() -> Embedder:
    return load(settings.RECALL_EMBEDDING_MODEL)


def embedder_for(head: LogHead) -> Embedder:
    """The model that the tenant's vectors were made with. Vectors of two models are never compared."""
    embedder = configured_embedder()
    if head.model and head.model != embedder.name:
        raise EmbedderUnavailable(
            f"This memory was embedded with {head.model}, but RECALL_EMBEDDING_MODEL gives {embedder.name}.",
            code="embedding_model_changed",
        )
    return embedder


def embed(embedder: Embedder, text: str) -> Vector:
    vector = cache.get(embedder.name, text)
    if vector is None:
        vector = embedder.embed(text)
        cache.put(embedder.name, text, vector)
    return vector
