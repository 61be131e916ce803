"""Importing orders: check the whole file, then store it in chunks that refunds can slip between."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from uuid import UUID

from ledger.imports import line_sums, plain, shopify, woocommerce
from ledger.imports.caveats import count_as_skipped
from ledger.imports.delivery import DeliveryReader, merged
from ledger.imports.layout import Layout
from ledger.imports.summary import BEHIND, IMPORTED_BEFORE, LINES_ABOVE_TOTAL, OLDER, REPEATED, OrdersSummary
from ledger.models import Order, OrderLine
from ledger.models.orders import order_key
from ledger.orders.drafts import Change, LineDraft, OrderDraft
from ledger.orders.imported_rows import digest_of, without_delivery
from ledger.orders.pricing import is_far_above
from ledger.orders.sync import passed_over, put_orders, require_same_currency
from ledger.providers.shopify.identity import OtherOrder, require_same_order
from recall_site.customers.identifiers import is_like_a_name
from recall_site.errors import InvalidFile, Refused
from recall_site.imports.notes import address_notes, reading_notes, unused_address_columns
from recall_site.imports.preview import FIRST_ROWS, Preview, collecting_errors, open_previewed, shown_time
from recall_site.imports.rows import Conventions
from recall_site.imports.staging import Staged, Staging
from recall_site.imports.statistics import StatisticsKeeper
from recall_site.limits import IMPORT_CHUNK_ROWS, MAX_ORDER_LINES
from recall_site.models import Customer, Identifier
from recall_site.monitoring.progress import Progress, unwatched
from recall_site.spreadsheets import Column, Row, Table, has_headers
from recall_site.spreadsheets.messages import listed, shown
from recall_site.values.money import display

HEAD = ""  # The part of a staged order that is not one of its lines.
LINES_PREFIX = "lines."
EXPORTS = (shopify.LAYOUT, woocommerce.LAYOUT)
CUSTOMER_COLUMNS = {"customer", "billing_email", *(f"customer_{name}" for name in ("id", "email", "phone", "handle"))}


class _NoSuchOrder(InvalidFile):
    """A row gives lines of an order that has not been staged."""


@dataclass
class _Check:
    progress: Progress
    preview: Preview | None
    refused: set[str] = field(default_factory=set)

    def each_row(self, table: Table, ref_field: str, stage: Callable[[Row], None]) -> None:
        advance = self.progress(f"Checking {table.name}", table.row_count)
        for row in table:
            advance(1)
            with collecting_errors(self.preview):
                try:
                    stage(row)
                except _NoSuchOrder:
                    if order_key(row.text(ref_field)) not in self.refused:  # Or its order's error says it all.
                        raise
                except InvalidFile:
                    with suppress(InvalidFile):
                        self.refused.add(order_key(row.text(ref_field)))
                    raise


def import_orders(
    *,
    tenant_id: UUID,
    path: Path,
    lines_path: Path | None = None,
    conventions: Conventions,
    dry_run: bool = False,
    overwrite: bool = False,
    progress: Progress = unwatched,
    preview: Preview | None = None,
) -> OrdersSummary:
    """A bad file changes nothing. An interrupted import finishes when it is run again."""
    with closing(Staging()) as staging, closing(Staging()) as sums:
        layout = next((one for one in EXPORTS if has_headers(path, one.signature, conventions.spelling)), plain.LAYOUT)
        is_plain, is_one_file = layout is plain.LAYOUT, lines_path == path
        columns = line_sums.COLUMNS if is_plain and lines_path else layout.columns
        table = _open_orders(path, columns, conventions, preview, has_lines_file=bool(lines_path))
        lines = _open_lines(lines_path, conventions, preview, is_orders_file=is_one_file) if lines_path else None
        summary = OrdersSummary(layout="" if is_plain else layout.name)
        summary.notes += reading_notes(table, lines) if lines and is_one_file else reading_notes(table)
        summary.notes += reading_notes(lines) if lines and not is_one_file else []
        summary.notes += address_notes(table, "customer_email") if is_plain else []
        if is_plain and lines and not line_sums.gives_totals(table, lines, is_one_file=is_one_file):
            layout = line_sums.summing_layout(table, lines, sums, is_one_file=is_one_file)
            summary.notes.append(f"{table.name} gives no order's total, so each is the sum of its lines and shipping.")
        check = _Check(progress, preview)
        stage = partial(_stage_row, staging, layout, conventions, summary, expects_repeats=bool(lines))
        check.each_row(table, layout.columns[0].field, stage)
        if lines:
            check.each_row(lines, "order_id", lambda row: _stage_lines_row(staging, row, conventions))
        may_total_lines = is_one_file and layout is plain.LAYOUT and "total" not in conventions.mapping
        for chunk in _chunks(staging, layout, overwrite=overwrite):
            _check_against_ledger(tenant_id, chunk, table, summary, preview)
            _require_shipped_lines(chunk, table, preview)
            if may_total_lines:
                _require_order_totals(chunk, table, preview)
        if not dry_run and preview is None:
            _store(tenant_id, staging, layout, summary, progress, overwrite=overwrite)
        return summary


def _is_for_lines(name: str) -> bool:
    fields = {column.field for column in plain.LINE_COLUMNS} - {column.field for column in plain.ORDER_COLUMNS}
    return name.startswith(LINES_PREFIX) or name in fields


def _open_orders(
    path: Path, columns: Sequence[Column], conventions: Conventions, preview: Preview | None, *, has_lines_file: bool
) -> Table:
    mapping = {
        name: header for name, header in conventions.mapping.items() if not (has_lines_file and _is_for_lines(name))
    }
    table = open_previewed(path, columns, mapping, conventions.spelling, preview)
    if table.row_count and not table.fields & CUSTOMER_COLUMNS:
        where = f"{table.name}, sheet {shown(table.sheet)}," if len(table.visible_sheets) > 1 else table.name
        raise InvalidFile(f"{where} has no column for the customer; name one with --map customer_email=Column")
    if table.fields & CUSTOMER_COLUMNS == {"customer"} and "customer" not in mapping:
        _require_no_better_column(table)
    return table


def _require_no_better_column(table: Table) -> None:
    """Known only by their names, customers could not claim from their addresses, and namesakes would be one."""
    first = next(iter(table), None)
    named = first.nested("customer") if first else None
    if isinstance(named, str) and is_like_a_name(named) and (columns := unused_address_columns(table)):
        raise InvalidFile(
            f"{table.name} gives customers by name, and has e-mail addresses in {listed(columns)}, which is not "
            "read; name the customer's column with --map customer_email=Column"
        )


def _open_lines(path: Path, conventions: Conventions, preview: Preview | None, *, is_orders_file: bool) -> Table:
    mapping = {
        name.removeprefix(LINES_PREFIX): header for name, header in conventions.mapping.items() if _is_for_lines(name)
    }
    order_id, *others = plain.LINE_COLUMNS
    if is_orders_file:  # One row a line, each repeating its order: "total" is then the order's.
        others = [replace(column, aliases=()) if column.field == "line_total" else column for column in others]
    if shared := conventions.mapping.get("order_id"):  # Usually both files call it the same.
        order_id = replace(order_id, aliases=(shared, *order_id.aliases))
    return open_previewed(path, [order_id, *others], mapping, conventions.spelling, preview, LINES_PREFIX)


def _stage_row(
    staging: Staging,
    layout: Layout,
    conventions: Conventions,
    summary: OrdersSummary,
    row: Row,
    *,
    expects_repeats: bool,
) -> None:
    if draft := layout.read_order(row, conventions):
        delivery = DeliveryReader(row)
        draft = delivery.read(draft)
        summary.flag_unread(draft.ref, delivery.problems)
        earlier = staging.add(order_key(draft.ref), HEAD, Staged(row.line, draft))
        if earlier and without_delivery(earlier.value) != without_delivery(draft):
            raise row.error(layout.columns[0].field, f"line {earlier.line} has the same order with other values")
        if earlier and layout.read_lines:
            raise row.error(
                layout.columns[0].field, f"line {earlier.line} has the same order, whose lines would count twice"
            )
        if earlier and earlier.value != draft:
            _require_one_address(row, earlier, draft)
            staging.replace(order_key(draft.ref), HEAD, merged(earlier.value, draft))
        elif earlier and not expects_repeats:
            summary.flag(REPEATED, draft.ref)
    if layout.read_lines:
        key, head = _head_of(staging, row, "no earlier row gives this order's total")
        for line in layout.read_lines(row, conventions, head.currency, staging.size(key)):
            _stage_line(staging, row, key, line)


def _require_one_address(row: Row, earlier: Staged, draft: OrderDraft) -> None:
    if len({earlier.value.shipping_address, draft.shipping_address} - {None}) > 1:
        raise row.error("shipping_line1", f"line {earlier.line} has the same order with another address")


def _head_of(staging: Staging, row: Row, problem: str) -> tuple[str, OrderDraft]:
    key = order_key(row.text("order_id"))
    if (head := staging.get(key, HEAD)) is None:
        raise _NoSuchOrder(str(row.error("order_id", problem)))
    return key, head.value


def _stage_lines_row(staging: Staging, row: Row, conventions: Conventions) -> None:
    key, head = _head_of(staging, row, "the orders file has no such order")
    if head.lines:
        raise row.error("order_id", "the orders file already gives this order's lines")
    data = plain.line_data(row, conventions, currency=head.currency, number=staging.size(key))
    _stage_line(staging, row, key, plain.line_of(row, data, head.currency))


def _stage_line(staging: Staging, row: Row, key: str, line: LineDraft) -> None:
    earlier = staging.add(key, line.ref, Staged(row.line, line))
    if earlier and earlier.value != line:
        raise row.error("line_no", f"line {earlier.line} has the same order and line number with other values")
    if staging.size(key) - 1 > MAX_ORDER_LINES:
        raise row.error("order_id", f"the order has more than {MAX_ORDER_LINES:,} lines")


def _chunks(staging: Staging, layout: Layout, *, overwrite: bool) -> Iterator[list[Staged]]:
    """Orders with their lines put in, and with the digest by which the ledger knows a row that it has seen."""
    for groups in staging.chunks(IMPORT_CHUNK_ROWS):
        chunk = []
        for (line, draft), *lines in groups:
            whole = replace(draft, lines=tuple(one.value for one in lines)) if lines else draft
            whole = layout.finish(whole) if layout.finish else whole
            chunk.append(Staged(line, whole if overwrite else replace(whole, import_digest=digest_of(whole))))
        yield chunk


def _check_against_ledger(
    tenant_id: UUID, chunk: list[Staged], table: Table, summary: OrdersSummary, preview: Preview | None
) -> None:
    by_key = {order_key(staged.value.ref): staged for staged in chunk}
    stored = list(Order.objects.filter(tenant_id=tenant_id, key__in=by_key).order_by("key"))
    for order in stored:
        line, draft = by_key[order.key]
        with collecting_errors(preview):
            try:
                require_same_order(order, draft)
                require_same_currency(order, draft.currency)
            except OtherOrder as error:
                raise InvalidFile(f"{table.name}, line {line}: {error}") from None
            except Refused as error:
                raise InvalidFile(
                    f"{table.name}, line {line}, column 'currency', value {draft.currency!r}: {error}"
                ) from None
    passed = passed_over(tenant_id, [(order, by_key[order.key].value) for order in stored])
    summary.flag(IMPORTED_BEFORE, *passed.imported_before)
    summary.flag(OLDER, *passed.older)
    summary.flag(BEHIND, *passed.behind)
    summary.flag(LINES_ABOVE_TOTAL, *(draft.ref for _, draft in chunk if _has_lines_far_above_total(draft)))
    if preview and not preview.first_rows:
        preview.first_rows = [_as_read(draft) for _, draft in chunk[:FIRST_ROWS]]
    summary.orders += len(chunk)
    summary.lines += sum(len(draft.lines or ()) for _, draft in chunk)
    summary.without_customer += sum(not draft.customer.is_identified for _, draft in chunk)


def _has_lines_far_above_total(draft: OrderDraft) -> bool:
    listed_minor = sum(line.listed_minor for line in draft.lines or ())
    charged_minor = max(draft.total_minor - (draft.shipping_minor or 0), 0)
    return bool(draft.total_minor) and is_far_above(listed=listed_minor, charged=charged_minor)


def _require_order_totals(chunk: list[Staged], table: Table, preview: Preview | None) -> None:
    """In a file with one row a line, "total" may be the line's. Unequal lines show that, but equal ones do not."""
    for line, draft in chunk:
        with collecting_errors(preview):
            prices = [one.listed_minor for one in draft.lines or ()]
            if len(prices) > 1 and draft.total_minor and set(prices) == {draft.total_minor}:
                raise InvalidFile(
                    f"{table.name}, line {line}: each of this order's {len(prices)} rows costs its whole total; name "
                    "the column with --map lines.line_total=Column if it is each line's, or with --map total=Column "
                    "if it is the order's"
                )


def _require_shipped_lines(chunk: list[Staged], table: Table, preview: Preview | None) -> None:
    """A mistyped ref would make goods that have gone look unsent."""
    for line, draft in chunk:
        shipped = {one.ref for shipment in draft.shipments or () for one in shipment.lines}
        if shipped and draft.lines and (unknown := sorted(shipped - {one.ref for one in draft.lines})):
            with collecting_errors(preview):
                problem = f"the order has no line {listed(unknown)}"
                raise InvalidFile(f"{table.name}, line {line}, column 'shipments': {problem}")


def _as_read(draft: OrderDraft) -> dict[str, str]:
    customer = draft.customer
    return {
        "Order": draft.ref,
        "Customer": customer.email or customer.id or customer.phone or customer.handle,
        "Placed": shown_time(draft.placed_at),
        "Total": display(draft.total_minor, draft.currency),
        "Paid": display(draft.paid_minor, draft.currency),
        "Lines": str(len(draft.lines or ())),
        "State": (draft.state or "unknown").capitalize(),
    }


def _store(
    tenant_id: UUID, staging: Staging, layout: Layout, summary: OrdersSummary, progress: Progress, *, overwrite: bool
) -> None:
    advance = progress("Storing orders", summary.orders)
    statistics = StatisticsKeeper(Order, OrderLine, Customer, Identifier)
    for chunk in _chunks(staging, layout, overwrite=overwrite):
        for order, change in put_orders(tenant_id=tenant_id, drafts=[draft for _, draft in chunk]):
            summary.changes[change] += 1
            summary.frozen += order.frozen
        statistics.note(summary.changes[Change.ADDED])
        advance(len(chunk))
    count_as_skipped(summary.changes, summary.flagged[IMPORTED_BEFORE] + summary.flagged[OLDER])
