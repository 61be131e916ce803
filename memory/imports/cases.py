"""Importing cases: check the whole file, then store it in chunks."""

import hashlib
import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from memory.actions import ACTION_NOUNS, REFUND
from memory.api.requests import CaseRequest, case_draft
from memory.cases.service import put_cases, without_erased
from memory.imports import zendesk
from memory.log.drafts import CaseDraft
from memory.models import Embedding, Operation, Term, Version
from recall_site.accounts.keys import Caller
from recall_site.api.fields import validated
from recall_site.customers.identifiers import is_like_a_name
from recall_site.imports.notes import address_notes, reading_notes
from recall_site.imports.preview import FIRST_ROWS, Preview, collecting_errors, open_previewed, shown_time
from recall_site.imports.rows import (
    EMAIL_HEADERS,
    Conventions,
    amount_in,
    blaming_cells,
    currency_of,
    identifier_in,
    require_address,
    text_in,
)
from recall_site.imports.staging import Staged, Staging
from recall_site.imports.statistics import StatisticsKeeper
from recall_site.limits import MAX_REF_LENGTH
from recall_site.monitoring.progress import Progress, unwatched
from recall_site.spreadsheets import Column, Kind, Row
from recall_site.values.text import counted, one_line

# Smaller than an order import's: each case is an insert into the vector index, made with the log locked.
CHUNK_CASES = 100
COLUMNS = (
    Column("case_id", aliases=("ref",)),
    Column("problem", required=True, aliases=("issue", "complaint")),
    Column("title"),
    Column("resolution"),
    Column("outcome"),
    Column("occurred_at", Kind.TIME, aliases=("created_at", "date", "date_created")),
    Column("channel"),
    Column("customer"),
    Column("customer_email", aliases=EMAIL_HEADERS),
    Column("source"),
    Column("verified", Kind.BOOLEAN),
    Column("tags", Kind.NESTED),
    Column("action", Kind.NESTED),
    Column("refund_amount", Kind.AMOUNT),
    Column("refund_method"),
    Column("currency"),
)
CHANGES = {Operation.ADD: "added", Operation.UPDATE: "updated", Operation.NOOP: "unchanged"}

_CASE = CaseRequest()


@dataclass
class CasesSummary:
    is_zendesk: bool = False
    deleted: int = 0
    cases: int = 0
    still_open: int = 0
    erased: int = 0
    notes: list[str] = field(default_factory=list)
    changes: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(CHANGES.values(), 0)))

    @property
    def layout(self) -> str:
        return "Zendesk's ticket export" if self.is_zendesk else ""

    @property
    def what(self) -> str:
        return counted(self.cases, "case")

    @property
    def remarks(self) -> list[str]:
        counts = {
            "Left out, having been deleted in Zendesk": (self.deleted, "ticket"),
            "Left out, having been erased": (self.erased, "case"),
            "Still open, having no resolution": (self.still_open, "case"),
        }
        return [f"{remark}: {counted(count, noun)}." for remark, (count, noun) in counts.items() if count]


def import_cases(
    *,
    caller: Caller,
    path: Path,
    verified: bool,
    conventions: Conventions,
    dry_run: bool = False,
    progress: Progress = unwatched,
    preview: Preview | None = None,
    source: str = "",
) -> CasesSummary:
    """A bad file changes nothing. An interrupted import finishes when it is run again.

    `source` is for rows that name none, in place of the file's name.
    """
    is_zendesk = "problem" not in conventions.mapping and zendesk.is_export(path, conventions.spelling)
    table = open_previewed(
        path, zendesk.COLUMNS if is_zendesk else COLUMNS, conventions.mapping, conventions.spelling, preview
    )
    summary = CasesSummary(is_zendesk=is_zendesk, notes=reading_notes(table))
    summary.notes += [] if is_zendesk else address_notes(table, "customer")
    with closing(Staging()) as staging:
        advance = progress(f"Checking {table.name}", table.row_count)
        for row in table:
            advance(1)
            with collecting_errors(preview):
                if is_zendesk and zendesk.is_deleted(row):
                    summary.deleted += 1
                    continue
                if "case_id" in table.fields and not 0 < len(row.text("case_id")) <= MAX_REF_LENGTH:
                    raise row.error("case_id", f"must be 1 to {MAX_REF_LENGTH} characters")
                draft = _read_case(
                    row, conventions, source=source or table.name, verified=verified, is_zendesk=is_zendesk
                )
                if (earlier := staging.add(draft.ref, "", Staged(row.line, draft))) is None:
                    summary.cases += 1
                    summary.still_open += not draft.resolution
                    if preview and len(preview.first_rows) < FIRST_ROWS:
                        preview.first_rows.append(_as_read(draft))
                elif earlier.value != draft:
                    raise row.error("case_id", f"line {earlier.line} has the same case with other values")
        if not dry_run and preview is None:
            _store(caller, staging, summary, progress)
    return summary


def _read_case(row: Row, conventions: Conventions, *, source: str, verified: bool, is_zendesk: bool) -> CaseDraft:
    tags, action = row.nested("tags"), row.nested("action")
    data: dict[str, Any] = {
        "problem": row.text("problem"),
        **{name: text_in(row, name) for name in ("title", "resolution", "channel")},
        "customer": _customer(row, conventions),
        "outcome": text_in(row, "outcome").lower(),
        "occurred_at": row.time("occurred_at"),
        "tags": [tag.strip() for tag in re.split("[,;|]", tags) if tag.strip()] if isinstance(tags, str) else tags,
        "action": action if isinstance(action, dict) else None,
    }
    if is_zendesk:
        data |= zendesk.case_fields(row)
    if row.amount("refund_amount"):
        currency = currency_of(row, conventions, amount="refund_amount")
        data["action"] = {
            "type": REFUND,
            "amount": amount_in(row, "refund_amount", currency, conventions),
            "currency": currency,
        }
    # With no id, a case is known by what it says, so that reading the file again adds nothing.
    ref = row.text("case_id") or f"case-{hashlib.sha256(ascii(data).encode()).hexdigest()[:16]}"
    # A file can withhold verification from a row, but only the operator can grant it.
    data |= {"source": text_in(row, "source") or source, "verified": verified and row.boolean("verified") is not False}
    data["action"] = _as_named(row, data["action"])
    cells = {"type": "action", "amount": "refund_amount", "currency": "refund_amount", "method": "refund_method"}
    is_nested = isinstance(action, dict)
    with blaming_cells(row, {f"action.{name}": "action" if is_nested else cell for name, cell in cells.items()}):
        draft = case_draft(ref, validated(_CASE, data))
    return draft if verified else replace(draft, verified=None)


def _as_named(row: Row, action: dict[str, Any] | None) -> dict[str, Any] | None:
    """With the type and method that the row's cells name. Other words under `action` are a helpdesk's own."""
    cell = row.nested("action")
    if isinstance(cell, dict):
        action = (action or {}) | {name: cell[name] for name in ("type", "method") if name in cell}
    else:
        word = cell.strip().casefold() if isinstance(cell, str) else ""
        name = next((name for name, noun in ACTION_NOUNS.items() if word in (name, noun)), REFUND)
        action = action if name == REFUND else (action or {}) | {"type": name}
    method = "_".join(text_in(row, "refund_method").casefold().split())
    return action | {"method": method} if action and method else action


def _customer(row: Row, conventions: Conventions) -> str:
    named, address = (identifier_in(row, column) for column in ("customer", "customer_email"))
    # Beside a column of addresses, one that is only headed "Customer" usually holds names, which strangers share.
    if not address or (named and ("customer" in conventions.mapping or not is_like_a_name(named))):
        return named
    require_address(row, "customer_email", address)
    return address


def _as_read(draft: CaseDraft) -> dict[str, str]:
    return {
        "Problem": one_line(draft.problem),
        "Resolution": one_line(draft.resolution),
        "When": shown_time(draft.occurred_at),
        "Source": draft.source,
        "Verified": "Yes" if draft.verified else "No",
    }


def _store(caller: Caller, staging: Staging, summary: CasesSummary, progress: Progress) -> None:
    advance = progress("Embedding and storing", summary.cases)
    statistics = StatisticsKeeper(Version, Embedding, Term)
    for chunk in staging.chunks(CHUNK_CASES):
        drafts = without_erased(caller.tenant_id, [staged.value for (staged,) in chunk])
        summary.erased += len(chunk) - len(drafts)
        for written in put_cases(caller=caller, drafts=drafts, from_file=True):
            summary.changes[CHANGES[written.operation]] += 1
        statistics.note(summary.changes["added"])
        advance(len(chunk))
