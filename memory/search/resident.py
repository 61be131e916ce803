"""Copies of shelves in this process, each brought up to the log's position before it is searched."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from django.db.models import BinaryField, Func

from memory.models import Version
from memory.search.blocks import NEVER, Block, ExactBlock, SketchBlock, nearest_in
from memory.search.shelf import Neighbour, Shelf
from memory.vectors import Vector, column_for, from_pgvector

PAGE_ROWS = 500
SMALLEST_BLOCK_ROWS, LARGEST_BLOCK_ROWS = 2_048, 32_768
MAX_SHELVES = 64
# Rows times their width, in all of a process's copies: 120,000 rows of the default model, or 55 MB of sketches.
MAX_NUMBERS = 120_000 * 384
# A command or a new Lambda instance that searches only a few times should not pay for a copy.
SEARCHES_BEFORE_SKETCHING = 3
# A sketched shelf keeps its room until the process has made this many searches of others, or they would take turns.
IDLE_SEARCHES = 2_000


class ResidentShelf:
    """Whole vectors, for a database that cannot compare them."""

    block_type: type[Block] = ExactBlock

    def __init__(self, shelf: Shelf, like: Vector) -> None:
        self.shelf, self.column, self.width = shelf, column_for(like), len(like)
        self.lock = threading.Lock()
        self.shelf_size = 0
        self.last_search = 0
        self.blocks: list[Block] = []
        # It holds the rows added up to one position, knows of retirements up to another, and serves from a third.
        self.added_position = self.retired_position = self.first_position = self.retired_count = 0

    @property
    def size(self) -> int:
        return sum(block.size for block in self.blocks)

    @property
    def numbers(self) -> int:
        """The room that it takes, or will once it is filled."""
        return max(self.size, self.shelf_size) * self.width

    def nearest(self, query: Vector, limit: int, position: int) -> list[Neighbour] | None:
        """None unless the copy has every row that was searchable at `position`, which is the caller's snapshot's."""
        self.catch_up(position)
        with self.lock:
            if not self.first_position <= position <= self.added_position:
                return None
            blocks = list(self.blocks)
        found = nearest_in(blocks, query, limit, position)
        return found if self.first_position <= position else None  # Rows may have been blanked meanwhile.

    def catch_up(self, position: int) -> None:
        with self.lock:
            if position <= self.added_position or position < self.retired_position:
                return
            try:
                self._note_retirements(position)
                self._add_rows(position)
            except BaseException:
                self._clear()
                raise

    def _note_retirements(self, position: int) -> None:
        if self.retired_count > max(SMALLEST_BLOCK_ROWS, self.size // 2):
            self._clear()
        if not self.retired_position:
            self.first_position = position
        elif position > self.retired_position:
            retired = self.shelf.embeddings.filter(retired_position__gt=self.retired_position)
            for added_at, retired_at in retired.values_list("position", "retired_position"):
                self._retire(added_at, retired_at or position)
            written = Version.objects.filter(tenant_id=self.shelf.tenant_id, position__gt=self.retired_position)
            if self.retired_count and written.filter(redacted=True).exists():
                # An erasure clears a customer's earlier vectors too, so every retired row goes.
                self.first_position = position
                for block in self.blocks:
                    block.blank(block.retired != NEVER)
        self.retired_position = position

    def _retire(self, added_at: int, retired_at: int) -> None:
        for block in self.blocks:
            if (row := block.row_of(added_at)) is not None:
                block.retired[row] = retired_at
                self.retired_count += 1
                return
        # It went before it was copied, so the positions that saw it cannot be served from here.
        self.first_position = max(self.first_position, retired_at)

    def _add_rows(self, position: int) -> None:
        while self.added_position < position:
            self._add_page(position)

    def _add_page(self, position: int) -> None:
        added = self.shelf.embeddings.filter(retired_position=None, position__gt=self.added_position)
        # PostgreSQL reads the index in order only if the sort names this column too.
        added = added.exclude(**{self.column: None}).order_by("retired_position", "position")
        page = added.values_list("memory_id", "position", self._selected())[:PAGE_ROWS]
        rows = [(memory_id, added_at, self._vector(stored)) for memory_id, added_at, stored in page]
        self.added_position = rows[-1][1] if len(rows) == PAGE_ROWS else position
        while rows:
            block = self._block_with_room()
            room = block.capacity - block.size
            block.add(rows[:room])
            del rows[:room]

    def _block_with_room(self) -> Block:
        if not self.blocks or self.blocks[-1].size == self.blocks[-1].capacity:
            capacity = min(max(self.shelf_size - self.size, 0) + SMALLEST_BLOCK_ROWS, LARGEST_BLOCK_ROWS)
            self.blocks.append(self.block_type(self.width, capacity))
        return self.blocks[-1]

    def _selected(self) -> Any:
        return self.column

    def _vector(self, stored: Any) -> Vector:
        vector: Vector = stored
        return vector

    def _clear(self) -> None:
        self.blocks = []
        self.added_position = self.retired_position = self.retired_count = 0


class SketchedShelf(ResidentShelf):
    """Sketches, for PostgreSQL. It fills a page at a time while the index serves, so no search waits for it all."""

    block_type = SketchBlock

    def _add_rows(self, position: int) -> None:
        self._add_page(position)

    def _selected(self) -> Any:
        return Func(self.column, function="vector_send", output_field=BinaryField())  # Text is ten times slower.

    def _vector(self, stored: Any) -> Vector:
        return from_pgvector(stored)


_lock = threading.Lock()
_copies: OrderedDict[Shelf, ResidentShelf] = OrderedDict()  # The one that was searched longest ago is first.
_searches = 0


def catch_up(shelf: Shelf, position: int) -> None:
    """If the shelf has a copy. A search does this itself, but it needs no query vector and so can be done sooner."""
    if copy := _copies.get(shelf):
        copy.catch_up(position)


def exact_copy(shelf: Shelf, size: int, like: Vector) -> ResidentShelf:
    """There is no index to fall back on, so other tenants' copies make room whether or not they are idle."""
    with _lock:
        copy = _copies.pop(shelf, None) or ResidentShelf(shelf, like)
        copy.shelf_size = size
        _make_room(copy, lambda other: other.shelf.tenant_id != shelf.tenant_id)
        _copies[shelf] = copy
        return copy


def sketched_copy(shelf: Shelf, size: int, like: Vector) -> ResidentShelf | None:
    """None if the process has only just started, or has no room."""
    global _searches
    with _lock:
        _searches += 1
        copy = _copies.pop(shelf, None) or SketchedShelf(shelf, like)
        copy.shelf_size, copy.last_search = size, _searches
        if _searches <= SEARCHES_BEFORE_SKETCHING or copy.numbers > MAX_NUMBERS:
            return None
        has_room = _make_room(copy, lambda other: _searches - other.last_search > IDLE_SEARCHES)
        # The shared index serves a large shelf well and a small one badly, so a far larger one gives way.
        if not (has_room or _make_room(copy, lambda other: other.numbers > 2 * copy.numbers)):
            return None
        _copies[shelf] = copy
        return copy


def _make_room(copy: ResidentShelf, may_drop: Callable[[ResidentShelf], bool]) -> bool:
    while len(_copies) >= MAX_SHELVES or copy.numbers + sum(one.numbers for one in _copies.values()) > MAX_NUMBERS:
        if not (oldest := next(filter(may_drop, _copies.values()), None)):
            return False
        del _copies[oldest.shelf]
    return True
