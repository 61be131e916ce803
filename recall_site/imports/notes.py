"""What someone should know about how their file was read, although it has no error."""

from contextlib import suppress
from itertools import islice

from recall_site.customers.identifiers import is_address
from recall_site.errors import InvalidFile
from recall_site.spreadsheets import Table
from recall_site.spreadsheets.messages import listed

SAMPLED_ROWS = 200


def reading_notes(table: Table, *of_same_file: Table) -> list[str]:
    return [*_encoding_notes(table), *_sheet_notes(table, *of_same_file)]


def _sheet_notes(table: Table, *of_same_file: Table) -> list[str]:
    read = list(dict.fromkeys(one.sheet for one in (table, *of_same_file)))
    unread = [sheet for sheet in table.visible_sheets if sheet not in read]
    advice = "To import another sheet, save it as a file of its own."
    return (
        [f"Of the sheets in {table.name}, this reads {listed(read)} and not {listed(unread)}. {advice}"]
        if unread
        else []
    )


def _encoding_notes(table: Table) -> list[str]:
    advice = "If that looks wrong, name the encoding with --encoding."
    return [f"{table.name} was read {letters}. {advice}"] if (letters := table.letters()) else []


def unused_address_columns(table: Table) -> list[str]:
    # A column called "Address" is read as a postal one, but may hold e-mail addresses.
    unused = list(dict.fromkeys([*table.unused_headers, *(one for one in table.headers if one.lower() == "address")]))
    found = set()
    for row in islice(table, SAMPLED_ROWS if unused else 0):
        for header in unused:
            with suppress(InvalidFile):  # A column that nobody reads cannot fail an import.
                if is_address(row.other(header)):
                    found.add(header)
    return [header for header in unused if header in found]


def address_notes(table: Table, field: str) -> list[str]:
    """`field` is the one that takes the customer's address."""
    advice = f"If one is the customer's, name it with --map {field}=Column."
    columns = unused_address_columns(table)
    return (
        [f"{table.name} has e-mail addresses in columns that are not read: {listed(columns)}. {advice}"]
        if columns
        else []
    )
