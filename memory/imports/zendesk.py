"""Zendesk's tickets as cases: the export from its reports, or the tickets table that a data sync keeps."""

import re
from pathlib import Path
from typing import Any

from recall_site.imports.rows import identifier_in, text_in
from recall_site.spreadsheets import Column, Kind, Row, Spelling, has_headers

SIGNATURES = (("id", "subject", "status", "requester"), ("id", "subject", "status", "requester_id"))
COLUMNS = (
    Column("case_id", required=True, aliases=("id",)),
    Column("subject", required=True),
    Column("description"),
    Column("resolution"),
    Column("outcome"),
    Column("status"),
    Column("occurred_at", Kind.TIME, aliases=("created_at",)),
    Column("channel", aliases=("via", "via_channel")),
    Column("customer", aliases=("requester_email", "via_source_from_address")),
    Column("requester_id"),
    Column("tags", Kind.NESTED),
)
# Neither export holds the replies. A solved ticket is not open, but nothing is made up about how it ended.
SOLVED = "Solved in Zendesk; the export does not say how."


def is_export(path: Path, spelling: Spelling) -> bool:
    return any(has_headers(path, headers, spelling) for headers in SIGNATURES) and not has_headers(
        path, ["problem"], spelling
    )


def is_deleted(row: Row) -> bool:
    return row.text("status").lower() == "deleted"


def case_fields(row: Row) -> dict[str, Any]:
    is_solved = row.text("status").lower() in ("solved", "closed")
    address, requester = (identifier_in(row, column) for column in ("customer", "requester_id"))
    return {
        "problem": "\n\n".join(filter(None, dict.fromkeys([row.text("subject"), text_in(row, "description")])))
        or "(no subject)",
        "resolution": text_in(row, "resolution") or (SOLVED if is_solved else ""),
        "channel": text_in(row, "channel").lower(),
        # Prefixed, because a bare number could be another customer's shop id.
        "customer": address or (requester and f"zendesk:{requester}"),
        "tags": re.findall(r"[^\s,;\[\]\"]+", text_in(row, "tags")),
    }
