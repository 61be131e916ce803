"""Shopify's order export: one row a line, with the order's own figures on its first row alone."""

from datetime import UTC, datetime

from ledger.drafts import LineDraft, OrderDraft
from ledger.importing import plain
from ledger.importing.layout import Layout
from recall_site.importing.rows import Reading, amount_in
from recall_site.tables import Column, Kind, Row

# An export does not say when it was made, so any webhook outranks it.
UNDATED = datetime(1970, 1, 1, tzinfo=UTC)
SIGNATURE = ("Name", "Total", "Lineitem name")
COLUMNS = (
    Column("order_id", required=True, aliases=("Name",)),
    Column("customer_email", aliases=("Email",)),
    Column("customer_phone", aliases=("Phone",)),
    Column("customer_name", aliases=("Billing Name",)),
    Column("currency"),
    Column("total", Kind.AMOUNT, required=True),
    Column("paid", Kind.AMOUNT),
    Column("shipping", Kind.AMOUNT),
    Column("outstanding", Kind.AMOUNT, aliases=("Outstanding Balance",)),
    Column("already_refunded", Kind.AMOUNT, aliases=("Refunded Amount",)),
    Column("placed_at", Kind.TIME, aliases=("Created at",)),
    Column("status", aliases=("Fulfillment Status",)),
    Column("payment_status", aliases=("Financial Status",)),
    Column("shopify_id", aliases=("Id",)),
    Column("item_id", aliases=("Lineitem sku",)),
    Column("item_name", aliases=("Lineitem name",)),
    Column("quantity", Kind.INTEGER, aliases=("Lineitem quantity",)),
    Column("unit_price", Kind.AMOUNT, aliases=("Lineitem price",)),
    Column("discount", Kind.AMOUNT, aliases=("Lineitem discount",)),
)


def read_order(row: Row, reading: Reading) -> OrderDraft | None:
    if not row.text("total") and not row.text("payment_status") and not row.text("currency"):
        return None
    data = plain.order_data(row, reading)
    is_part_paid = row.text("payment_status").lower().replace(" ", "_") == "partially_paid"
    outstanding = amount_in(row, "outstanding", data["currency"], reading)
    if is_part_paid and outstanding and data["total"] and data["paid"] is None:
        data["paid"] = data["total"] - outstanding
    # A spreadsheet may have turned the id into 5.5E+12. The order is then matched by its name alone.
    shopify_id = row.text("shopify_id").removesuffix(".0")  # As pandas writes a column that has gaps.
    data["payment"] = {"provider": "shopify", "id": shopify_id if shopify_id.isdigit() else ""}
    data["updated_at"] = UNDATED
    return plain.draft_of(row, reading, data)


def read_lines(row: Row, reading: Reading, currency: str, number: int) -> list[LineDraft]:
    """None in an export without prices, whose orders can then be claimed by amount only."""
    if not row.text("unit_price") or row.integer("quantity") == 0:
        return []
    data = plain.line_data(row, reading, currency=currency, number=number)
    data["name"] = row.text("item_name")
    if (discount := amount_in(row, "discount", currency, reading)) and data["quantity"] and data["unit_price"]:
        data["total"] = data["unit_price"] * data["quantity"] - discount
    return [plain.line_of(row, data, currency, cells={"name": "item_name", "total": "discount"})]


LAYOUT = Layout("Shopify's order export", SIGNATURE, COLUMNS, read_order, read_lines)
