"""Which model embeds a tenant's text, and loading it once per process."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, wraps
from typing import ParamSpec, Protocol, TypeVar

from django.conf import settings

from memory.embedding import cache
from memory.embedding.loaded_models import LoadedModels
from memory.embedding.local import LocalEmbedder
from memory.embedding.remote import RemoteEmbedder
from memory.embedding.unavailable import EmbedderUnavailable as EmbedderUnavailable
from memory.models import LogHead
from memory.vectors import Vector
from recall_site.llm.addresses import embedding_address, is_remote

P = ParamSpec("P")
R = TypeVar("R")


class Embedder(Protocol):
    name: str
    source: str
    scripts: tuple[str, ...] | None  # The writing systems that it reads, if they are known.

    def embed(self, text: str) -> Vector: ...

    def start(self, text: str) -> Callable[[], Vector]:
        """Returns a function that waits for the vector. Meanwhile a local model works in the background."""

    def unknown_words(self, text: str) -> list[str]:
        """The words of `text` that the model is known to be unable to read."""


_local = LoadedModels("embedding model", LocalEmbedder, "RECALL_EMBEDDING_MODEL", EmbedderUnavailable)
_remote = lru_cache(maxsize=8)(RemoteEmbedder)


def load(source: str) -> Embedder:
    return _remote(embedding_address(source)) if is_remote(source) else _local.get(source)


def configured_embedder() -> Embedder:
    return load(settings.RECALL_EMBEDDING_MODEL)


def local_embedder() -> Embedder | None:
    """The configured embedder, if it runs in this process and can be loaded."""
    if is_remote(settings.RECALL_EMBEDDING_MODEL):
        return None
    try:
        return configured_embedder()
    except EmbedderUnavailable:
        return None


def embedder_for(head: LogHead) -> Embedder:
    """The model that the tenant's vectors were made with, until `recall reembed` has moved them to a new one."""
    configured = configured_embedder()
    if head.accepts(configured.name):
        return configured
    with suppress(EmbedderUnavailable):
        if (former := load(head.model_source)).name == head.model:
            return former
    message = f"{model_notice(head)} The former model cannot be loaded, and two models' vectors are never compared."
    raise EmbedderUnavailable(message, code="embedding_model_changed")


def model_notice(head: LogHead) -> str | None:
    wanted = configured_embedder().name
    if head.accepts(wanted):
        return None
    return f"This memory is embedded with {head.model}, but RECALL_EMBEDDING_MODEL gives {wanted}. Run: recall reembed."


class ModelChanged(EmbedderUnavailable):
    """A re-embedding finished between embedding a text and using its vector."""

    def __init__(self) -> None:
        super().__init__("The embedding model has just changed. Send the same request again.")


def across_model_change(work: Callable[P, R]) -> Callable[P, R]:
    @wraps(work)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return work(*args, **kwargs)
        except ModelChanged:
            return work(*args, **kwargs)

    return run


def embed(embedder: Embedder, text: str) -> Vector:
    return PendingVector(embedder, text).result()


class PendingVector:
    """A text's vector, from the cache or else from the model, which works on it until it is asked for."""

    def __init__(self, embedder: Embedder, text: str) -> None:
        self._model, self._text = embedder.name, text
        self._vector = cache.get(embedder.name, text)
        if self._vector is None:
            self._wait = embedder.start(text)

    def result(self, *, is_kept: bool = True) -> Vector:
        """It is cached only if `is_kept`, which must be false for a text that erasure could not find later."""
        if self._vector is None:
            self._vector = self._wait()
            if is_kept:
                cache.put(self._model, self._text, self._vector)
        return self._vector
