"""Makes a ledger many times as large, far sooner than an import could. Import it only where Django is set up."""

from django.db import connection, models

from ledger.models import Decision, Order, OrderLine, Refund
from recall_site.db.dialects import dialect
from recall_site.db.transactions import row_locked
from recall_site.models import Customer, Identifier

COPIED: dict[type[models.Model], tuple[str, ...]] = {  # With the columns that must differ between copies.
    Customer: (),
    Identifier: ("digest",),
    Order: ("ref", "key"),
    OrderLine: (),
    Decision: ("key_digest",),
    Refund: (),
}


def multiply_ledger(times: int) -> None:
    """Up to 100 times. Only the original orders can be claimed on."""
    if times > 1:
        for model, unique in COPIED.items():
            row_locked(_copy)(model, unique, times - 1)
            dialect().refresh_statistics([model._meta.db_table])


def _copy(model: type[models.Model], unique: tuple[str, ...], copies: int) -> None:
    """A copy's ids, and its references to other copied rows, are the original's with the copy's number in front."""
    quote, values = connection.ops.quote_name, []
    for field in model._meta.concrete_fields:
        column = quote(str(field.column))
        if field.primary_key or field.related_model in COPIED:
            column = f"CAST(copies.mark || SUBSTR(CAST({column} AS text), 4) AS {field.db_type(connection)})"
        elif field.name in unique:
            column = f"copies.mark || '-' || SUBSTR({column}, 1, 60)"
        values.append(column)
    table, columns = quote(model._meta.db_table), [quote(str(one.column)) for one in model._meta.concrete_fields]
    numbers = " UNION ALL ".join(f"SELECT '{number:03}' AS mark" for number in range(900, 900 + copies))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({', '.join(columns)}) SELECT {', '.join(values)} FROM ({numbers}) copies, {table}"
        )
