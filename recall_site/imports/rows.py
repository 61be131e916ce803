"""Checks a file's rows by the API's own rules, and blames the cell that broke one."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal

from babel.numbers import get_currency_symbol

from recall_site.customers.identifiers import is_address, is_placeholder
from recall_site.errors import InvalidField
from recall_site.spreadsheets import Row, Spelling
from recall_site.values import money

# Signs that only one currency uses in practice, so that a file which shows them needs no currency column.
TELLING_SIGNS = {"£": "GBP", "€": "EUR", "₹": "INR"}
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d", re.IGNORECASE)
EMAIL_HEADERS = (
    *("email", "email_address", "customer_email_address", "buyer_email", "billing_email", "billing_email_address"),
    *("contact_email", "client_email"),
)
SHARED_SIGNS = {
    "$": re.compile(r"..D|MXN|BRL|ARS|CLP|COP|UYU|DOP"),
    "£": re.compile(r"GBP|GIP|FKP|SHP|EGP"),
    "¥": re.compile(r"JPY|CNY"),
}


@dataclass(frozen=True)
class Conventions:
    """What the operator has said about a file."""

    mapping: Mapping[str, str] = field(default_factory=dict)
    spelling: Spelling = field(default_factory=Spelling)
    currency: str = ""  # For rows that name none.


@contextmanager
def blaming_cells(row: Row, columns: Mapping[str, str]) -> Iterator[None]:
    """`columns` gives the column behind each API field that is not called the same."""
    try:
        yield
    except InvalidField as error:
        name = error.field.split("[")[0]
        place = "" if name == error.field else f"{error.field} "
        raise row.error(columns.get(name, name), place + error.problem) from None


def text_in(row: Row, column: str) -> str:
    """For an optional column, in which a database's way of writing "nothing" is not a value."""
    text = row.text(column)
    return "" if text.upper() in ("NULL", "\\N", "N/A", "-") else text


def identifier_in(row: Row, column: str) -> str:
    """A customer's. What exports write where they have none would make strangers one customer."""
    return "" if is_placeholder(text := row.text(column)) else text


def id_in(row: Row, column: str) -> str:
    """An id that has been through a spreadsheet, which may have taken it for a number."""
    text = text_in(row, column)
    if _ROUNDED.fullmatch(text):
        raise row.error(column, "a spreadsheet has rounded this id, so others may have it too; export it as text")
    return text.removesuffix(".0") if text[:-2].isdecimal() else text


def require_address(row: Row, column: str, text: str) -> None:
    """Anything else would be stored as an identifier that the customer never writes from, or that strangers share."""
    if not is_placeholder(text) and not is_address(text):
        raise row.error(column, "not an e-mail address; mend it, or leave it empty")


def currency_of(row: Row, conventions: Conventions, *, amount: str) -> str:
    mark = row.currency_mark(amount)
    stated = row.text("currency") or conventions.currency or TELLING_SIGNS.get(mark, mark if len(mark) == 3 else "")
    if not stated:
        raise row.error("currency", "the row has no currency; add the column, or pass --currency")
    try:
        return money.parse_currency(TELLING_SIGNS.get(stated, stated))
    except ValueError as error:
        raise row.error("currency", str(error)) from None


def amount_in(row: Row, column: str, currency: str, conventions: Conventions) -> Decimal | None:
    amount = row.amount(column)
    if amount is None:
        return None
    if not _mark_fits(row.currency_mark(column), currency):
        raise row.error(column, f"the amount is marked as another currency than {currency}")
    may_be_thousands = amount.as_tuple().exponent == -3 and 1 <= amount < 1000 and money.decimals(currency) < 3
    if may_be_thousands and row.is_text(column) and not conventions.spelling.decimal_mark:
        problem = f"{currency} does not have three decimal places; if the mark groups thousands, pass --decimal-mark"
        raise row.error(column, problem)
    return amount


def _mark_fits(mark: str, currency: str) -> bool:
    if not mark or mark == currency or get_currency_symbol(currency, "en").endswith(mark):
        return True
    if users := SHARED_SIGNS.get(mark[-1]):
        return bool(users.fullmatch(currency)) and (len(mark) == 1 or currency.startswith(mark[0]) or mark == "R$")
    # Words such as "kr" belong to several currencies, and cannot be checked.
    return mark not in TELLING_SIGNS and not re.fullmatch("[A-Z]{3}", mark)
