"""Importing workbooks as shops keep them."""

import pytest
from django.core.management import CommandError
from openpyxl import Workbook

from tests.harness.shop import ANN

HEADER = ["Order", "Email", "Currency", "Total"]
ORDERS = [HEADER, ["A1", ANN, "GBP", 24]]
ITEMS = [["Order", "Name", "Qty", "Unit price"], ["A1", "Mug", 2, 12]]


@pytest.fixture
def saved(tmp_path):
    def save(**sheets):
        book = Workbook(write_only=True)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(path := tmp_path / "sales.xlsx")
        return path

    return save


def test_the_summary_names_the_sheets_that_were_not_read(shop, saved):
    path = saved(Cover=[["Our sales"]], May=ORDERS, June=[HEADER, ["B1", ANN, "GBP", 5]])
    assert "this reads 'May' and not 'Cover', 'June'" in shop.command("import_orders", path)


def test_nothing_is_said_of_sheets_when_all_were_read(shop, saved):
    assert "sheet" not in shop.command("import_orders", saved(May=ORDERS))

    path = saved(Orders=ORDERS, Items=ITEMS)
    summary = shop.command("import_orders", path, "--lines", path)
    assert ("1 order with 1 line" in summary, "sheet" in summary) == (True, False)


def test_a_sheet_without_customers_is_named(shop, saved):
    path = saved(Items=ITEMS, Orders=ORDERS)
    with pytest.raises(CommandError, match="sheet 'Items', has no column for the customer"):
        shop.command("import_orders", path, "--lines", path)


def test_a_number_with_a_fraction_of_a_penny_is_not_taken_for_thousands(shop, saved):
    with pytest.raises(CommandError, match=r"'14\.388': has too many decimal places"):
        shop.command("import_orders", saved(May=[HEADER, ["A1", ANN, "GBP", 14.388]]))
