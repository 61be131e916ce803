"""Vectors in a process's memory: whole, or as sketches that take less than a third of the room."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memory.search.shelf import SIMILARITY_DECIMALS, Neighbour, as_similarity, closest
from memory.vectors import Vector

NEVER = np.iinfo(np.int64).max
# How many of a block's sketches pass the first comparison: this many, or so many for each result if that is more.
SHORTLIST_ROWS, SHORTLIST_ROWS_PER_RESULT = 800, 8
SIGNED_AT_ONCE = 1_024

Rows = NDArray[np.intp]


class Block:
    """Vectors in the log's order, each with the span for which it is searchable. Growth never copies a block.

    One thread may add rows while others search, because `size` moves last.
    """

    def __init__(self, width: int, capacity: int) -> None:
        self.capacity, self.size = capacity, 0
        self.memory_ids = np.zeros(capacity, dtype="V16")
        self.positions = np.zeros(capacity, dtype=np.int64)
        self.retired = np.full(capacity, NEVER, dtype=np.int64)

    def add(self, rows: Sequence[tuple[UUID, int, Vector]]) -> None:
        memory_ids, positions, vectors = zip(*rows, strict=True)
        new = slice(self.size, self.size + len(rows))
        self.memory_ids[new], self.positions[new] = [id.bytes for id in memory_ids], positions
        self._store(new, np.stack(vectors))
        self.size = new.stop

    def row_of(self, position: int) -> int | None:
        row = int(np.searchsorted(self.positions[: self.size], position))
        return row if row < self.size and self.positions[row] == position else None

    def nearest(self, query: Vector, limit: int, position: int) -> Iterator[Neighbour]:
        """Closest first."""
        size = self.size
        is_searchable = (self.positions[:size] <= position) & (self.retired[:size] > position)
        rows, cosines = self._compare(query, is_searchable, limit)
        best = _highest(np.rint(cosines * 10**SIMILARITY_DECIMALS), limit)
        for row, cosine in zip(rows[best].tolist(), cosines[best].tolist(), strict=True):
            yield Neighbour(as_similarity(cosine), int(self.positions[row]), UUID(bytes=self.memory_ids[row].item()))

    def blank(self, rows: NDArray[np.bool]) -> None:
        raise NotImplementedError

    def _store(self, rows: slice, vectors: Vector) -> None:
        raise NotImplementedError

    def _compare(self, query: Vector, is_searchable: NDArray[np.bool], limit: int) -> tuple[Rows, Vector]:
        """The searchable rows that may be among the nearest, in the log's order, and their cosines."""
        raise NotImplementedError


def nearest_in(blocks: Iterable[Block], query: Vector, limit: int, position: int) -> list[Neighbour]:
    merged = heapq.merge(*(block.nearest(query, limit, position) for block in blocks), reverse=True)
    return closest(islice(merged, limit), limit)


class ExactBlock(Block):
    def __init__(self, width: int, capacity: int) -> None:
        super().__init__(width, capacity)
        self.vectors = np.zeros((capacity, width), dtype=np.float32)

    def blank(self, rows: NDArray[np.bool]) -> None:
        self.vectors[rows] = 0

    def _store(self, rows: slice, vectors: Vector) -> None:
        self.vectors[rows] = vectors

    def _compare(self, query: Vector, is_searchable: NDArray[np.bool], limit: int) -> tuple[Rows, Vector]:
        rows = np.flatnonzero(is_searchable)
        # Not `@`: BLAS would hand a full block to its threads, and wait for them whenever the cores are busy.
        return rows, np.vecdot(self.vectors[: len(is_searchable)], query)[rows]


class SketchBlock(Block):
    """Keeps each number of a vector as a byte, and as a bit that says whether it is above the block's mean.

    The bits make a shortlist, and the bytes rank it. Its cosines are out by about 0.001, so they only nominate.
    """

    def __init__(self, width: int, capacity: int) -> None:
        super().__init__(width, capacity)
        self.codes = np.zeros((capacity, width), dtype=np.int8)
        self.scales = np.zeros(capacity, dtype=np.float32)
        # A mean and the bits that were taken against it, replaced together. A row's bits are a column of words.
        self.signs = np.zeros(width, dtype=np.float32), np.zeros((width // 64, capacity), dtype=np.uint64)
        self._rows_in_mean = 0

    def blank(self, rows: NDArray[np.bool]) -> None:
        self.codes[rows] = self.signs[1][:, rows] = 0

    def _store(self, rows: slice, vectors: Vector) -> None:
        self.scales[rows] = np.abs(vectors).max(axis=1) / 127
        self.codes[rows] = np.rint(vectors / self.scales[rows, None])
        (mean, bits), first = self.signs, rows.start
        if rows.stop >= 2 * self._rows_in_mean:  # The first rows may all have been on one subject.
            mean = np.einsum("i,ij->j", self.scales[: rows.stop], self.codes[: rows.stop]) / rows.stop
            bits, first, self._rows_in_mean = np.zeros_like(bits), 0, rows.stop
        for start in range(first, rows.stop, SIGNED_AT_ONCE):
            some = slice(start, min(start + SIGNED_AT_ONCE, rows.stop))
            bits[:, some] = _words(self.codes[some] * self.scales[some, None] > mean).T
        self.signs = mean, bits

    def _compare(self, query: Vector, is_searchable: NDArray[np.bool], limit: int) -> tuple[Rows, Vector]:
        (mean, bits), size = self.signs, len(is_searchable)
        shared = np.bitwise_count(bits[:, :size] ^ _words(query <= mean)[:, None]).sum(axis=0, dtype=np.uint16)
        rows = _highest((shared + 1) * is_searchable, max(SHORTLIST_ROWS, SHORTLIST_ROWS_PER_RESULT * limit))
        rows = np.sort(rows[is_searchable[rows]])
        return rows, np.vecdot(self.codes.take(rows, axis=0).astype(np.float32), query) * self.scales[rows]


def _words(bits: NDArray[np.bool]) -> NDArray[np.uint64]:
    return np.packbits(bits, axis=-1).view(np.uint64)


def _highest(scores: NDArray[Any], count: int) -> Rows:
    """Where the highest whole-number scores are, best first. Among equals the last win, as the newest do elsewhere."""
    scores = scores.astype(np.int32)
    least = np.partition(scores, -count)[-count] if len(scores) > count else -np.inf
    places = np.flatnonzero(scores >= least)
    return places[np.argsort(scores[places].astype(np.int64) << 32 | places)[::-1][:count]]
