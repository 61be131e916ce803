"""Running the model on onnxruntime, from a cache that is filled on first use."""

import ctypes
import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memory.embedding.local import MODEL_THREADS, session_for
from memory.pair_model import preparation

MAX_TOKENS = 128  # Of both texts together. The graph has no positions beyond these.
PREPARE_SECONDS = 1_800


class Scores(NamedTuple):
    """The probabilities that a second text cannot hold beside a first, and that it follows from it."""

    contradiction: float
    entailment: float
    is_cut: bool  # The texts were too long to be read to the end.


class PairModel:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / preparation.TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._session = session_for(folder / preparation.GRAPH.name)
        if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            malloc_trim(0)  # Loading frees about 50 MB, which glibc would otherwise keep.
        self._threads = ThreadPoolExecutor(MODEL_THREADS, "classifier")

    def score(self, first: str, second: str) -> Scores:
        if len(currencies := set("£$€") & set(first + second)) == 1:
            # The model overlooks some changes of price unless they are in dollars.
            first, second = (text.replace(min(currencies), "$") for text in (first, second))
        # One pair at a time: int8 models scale by the whole batch, so a score would depend on the other pairs.
        ids = self._tokenizer.encode(self._start_of(first), self._start_of(second)).ids
        (logits,) = self._threads.submit(self._session.run, None, {"ids": np.array([ids], dtype=np.int64)}).result()
        odds = np.exp(logits[0] - logits.max())
        contradiction, entailment, _ = map(float, odds / odds.sum())
        return Scores(contradiction, entailment, is_cut=len(ids) == MAX_TOKENS)

    def _start_of(self, text: str) -> str:
        """Given two long texts, the tokeniser would pair every piece that it cuts off one with each of the other's."""
        tokens = self._tokenizer.encode(text, add_special_tokens=False)
        return text[: tokens.offsets[-1][1]] if tokens.overflowing else text


def prepared(source: str, *other_caches: Path) -> Path:
    """The model's folder, in Hugging Face's cache for derived files, or in another if that cannot be written to."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    inputs = (preparation.ADAPTER, preparation.GRAPH, Path(preparation.__file__))
    digest = hashlib.sha256(source.encode() + b"".join(path.read_bytes() for path in inputs))
    name = f"classifier-{digest.hexdigest()[:16]}"
    places = [cache / name for cache in (Path(HF_ASSETS_CACHE, "recall"), *other_caches)]
    if found := next(filter(os.path.isdir, places), None):
        return found
    target = next(filter(_can_be_made, places), None)
    if target is None:
        raise PermissionError(f"{places[0].parent} cannot be written to")
    command = [sys.executable, "-P", preparation.__file__, source, str(target)]
    child = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=PREPARE_SECONDS)
    if child.returncode:
        raise RuntimeError(child.stderr.strip().rpartition("\n")[2] or f"preparing it ended with {child.returncode}")
    return target


def _can_be_made(folder: Path) -> bool:
    with suppress(OSError):
        folder.parent.mkdir(parents=True, exist_ok=True)
    return os.access(folder.parent, os.W_OK)
