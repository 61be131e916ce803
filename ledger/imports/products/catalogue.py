"""Importing products: check the whole file, then store it in chunks that claims can slip between."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

import msgspec
from django.utils import timezone

from ledger.api.products import ProductRequest, product_draft
from ledger.catalogue.products import ProductDraft, is_outdated, put_products
from ledger.imports.caveats import Caveat, Caveats, count_as_skipped
from ledger.imports.products.layouts import EXPORTS, PLAIN, Parents, ProductLayout
from ledger.models.catalogue import ImportedCatalogue, Product, sku_key
from ledger.orders.drafts import Change
from recall_site.api.fields import shared, validated
from recall_site.imports.notes import reading_notes
from recall_site.imports.preview import FIRST_ROWS, Preview, collecting_errors, open_previewed
from recall_site.imports.rows import Conventions, blaming_cells
from recall_site.imports.staging import Staged, Staging
from recall_site.imports.statistics import StatisticsKeeper
from recall_site.limits import IMPORT_CHUNK_ROWS, MAX_REF_LENGTH
from recall_site.monitoring.progress import Progress, unwatched
from recall_site.spreadsheets import Row, has_headers
from recall_site.values.money import display
from recall_site.values.text import counted

OUTDATED = Caveat(
    "Changed since the file's figures were first imported or counted, and left so: {}. "
    "To take them as today's, import the file with --overwrite.",
    "product",
)
WITHOUT_SKU = Caveat("Left out, because orders could not name them without a SKU: {}.", "variant")
REPEATED = Caveat("Repeating an earlier row, and not counted again: {}.", "row")

NO_STOCK = "No stock figure was read, so new products never run out. If a column has them, map it to stock."


@dataclass
class ProductsSummary(Caveats):
    layout: str = ""  # The export that the file was recognised as.
    products: int = 0
    changes: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(Change, 0)))
    notes: list[str] = field(default_factory=list)

    @property
    def what(self) -> str:
        return counted(self.products, "product")


class _Digests(NamedTuple):
    """Stock has its own, so that an old file with a mended price is still known to hold old stock."""

    rows: UUID
    stock: UUID


def import_products(
    *,
    tenant_id: UUID,
    path: Path,
    conventions: Conventions,
    dry_run: bool = False,
    overwrite: bool = False,
    progress: Progress = unwatched,
    preview: Preview | None = None,
) -> ProductsSummary:
    """A bad file changes nothing. An interrupted import finishes when it is run again."""
    layout = _layout_of(path, conventions)
    table = open_previewed(path, layout.columns, conventions.mapping, conventions.spelling, preview)
    summary = ProductsSummary(layout=layout.name, notes=reading_notes(table))
    with closing(Staging()) as staging:
        advance, parents = progress(f"Checking {table.name}", table.row_count), Parents()
        for row in table:
            advance(1)
            with collecting_errors(preview):
                if data := layout.read(row, conventions, parents):
                    _stage(staging, row, data, summary)
        digests = _digests(staging)
        seen = ImportedCatalogue.objects.filter(tenant_id=tenant_id, digest__in=digests)
        read_at = {} if overwrite else dict(seen.values_list("digest", "first_read_at"))
        for drafts in _chunks(staging, read_at.get(digests.rows), read_at.get(digests.stock), overwrite=overwrite):
            _check_against_catalogue(tenant_id, drafts, summary, preview)
        if not digests.stock.int and summary.products:
            summary.notes.append(NO_STOCK)
        if dry_run or preview is not None:
            return summary
        now = timezone.now()
        remembered = [ImportedCatalogue(tenant_id=tenant_id, digest=one, first_read_at=now) for one in digests]
        ImportedCatalogue.objects.bulk_create(remembered, ignore_conflicts=True)
        chunks = _chunks(staging, read_at.get(digests.rows), read_at.get(digests.stock, now), overwrite=overwrite)
        _store(tenant_id, chunks, summary, progress)
    return summary


def _layout_of(path: Path, conventions: Conventions) -> ProductLayout:
    signed = ((layout, signature) for layout in EXPORTS for signature in layout.signatures)
    return next((layout for layout, signature in signed if has_headers(path, signature, conventions.spelling)), PLAIN)


def _stage(staging: Staging, row: Row, data: dict[str, Any], summary: ProductsSummary) -> None:
    if not data["sku"] and summary.layout:  # Shopify does not insist on one.
        summary.flag(WITHOUT_SKU, data["name"])
        return
    if not 0 < len(data["sku"]) <= MAX_REF_LENGTH:
        raise row.error("sku", f"must be 1 to {MAX_REF_LENGTH} characters")
    with blaming_cells(row, {}):
        draft = product_draft(data["sku"], validated(shared(ProductRequest), data))
    if earlier := staging.add(sku_key(draft.sku), "", Staged(row.line, draft)):
        if earlier.value != draft:
            raise row.error("sku", f"line {earlier.line} has the same SKU with other values")
        summary.flag(REPEATED, draft.sku)


def _digests(staging: Staging) -> _Digests:
    """Of the values as they were read, whatever the rows' order, so a file that is sorted or saved again is known."""
    rows = stock = 0
    for draft in (draft for drafts in _chunks(staging) for draft in drafts):
        rows ^= _hashed(draft)
        if draft.states_stock:
            stock ^= _hashed([sku_key(draft.sku), draft.stock, draft.stock_at])
    return _Digests(UUID(int=rows), UUID(int=stock))


def _hashed(value: object) -> int:
    return int.from_bytes(hashlib.sha256(msgspec.json.encode(value)).digest()[:16])


def _chunks(
    staging: Staging, stated_at: datetime | None = None, stock_at: datetime | None = None, *, overwrite: bool = False
) -> Iterator[list[ProductDraft]]:
    """Dated by when the file's rows, and its stock figures, were first read."""

    def dated(draft: ProductDraft) -> ProductDraft:
        times = filter(None, (stock_at, None if overwrite else draft.stock_at))
        return replace(draft, stated_at=stated_at, stock_at=min(times, default=None))

    for groups in staging.chunks(IMPORT_CHUNK_ROWS):
        yield [dated(group[0].value) if stated_at or stock_at or overwrite else group[0].value for group in groups]


def _check_against_catalogue(
    tenant_id: UUID, drafts: list[ProductDraft], summary: ProductsSummary, preview: Preview | None
) -> None:
    summary.products += len(drafts)
    if dated := {sku_key(draft.sku): draft for draft in drafts if draft.stated_at or draft.stock_at}:
        stored = Product.objects.filter(tenant_id=tenant_id, key__in=dated).order_by("key")
        summary.flag(OUTDATED, *(product.sku for product in stored if is_outdated(product, dated[product.key])))
    if preview and not preview.first_rows:
        preview.first_rows = [_as_read(draft) for draft in drafts[:FIRST_ROWS]]


def _as_read(draft: ProductDraft) -> dict[str, str]:
    return {
        "SKU": draft.sku,
        "Name": draft.name,
        "Options": ", ".join(f"{name}: {value}" for name, value in (draft.options or {}).items()),
        "Price": display(draft.price_minor, draft.currency),
        "Stock": "No figure" if draft.stock is None else f"{draft.stock:,}",
    }


def _store(tenant_id: UUID, chunks: Iterator[list[ProductDraft]], summary: ProductsSummary, progress: Progress) -> None:
    advance, statistics = progress("Storing products", summary.products), StatisticsKeeper(Product)
    for drafts in chunks:
        summary.changes.update(change for _, change in put_products(tenant_id=tenant_id, drafts=drafts))
        statistics.note(summary.changes[Change.ADDED])
        advance(len(drafts))
    count_as_skipped(summary.changes, summary.flagged[OUTDATED])
