"""What the memory API accepts."""

from typing import Any

from rest_framework import serializers

from memory.cases import Action, CaseDraft
from memory.models import CaseOutcome, Kind
from recall_site import limits
from recall_site.api import fields
from recall_site.keys import MAX_LABEL_LENGTH
from recall_site.money import to_minor


def tags() -> serializers.ListField:
    return serializers.ListField(child=fields.ref(), max_length=limits.MAX_TAGS, default=list)


class ActionRequest(fields.Body):
    type = serializers.ChoiceField(["refund"])
    amount = fields.Amount(positive=True)
    currency = fields.Currency()


class CaseRequest(fields.Body):
    problem = serializers.CharField(max_length=limits.MAX_TEXT_LENGTH)
    resolution = fields.optional_text(limits.MAX_TEXT_LENGTH, help_text="Without one, the case is still open.")
    channel = fields.optional_text(MAX_LABEL_LENGTH, help_text="Defaults to the key's channel.")
    customer = fields.optional_text()
    outcome = serializers.ChoiceField(CaseOutcome.choices, allow_blank=True, default="")
    verified = fields.Flag(default=False, help_text="Counts only from a shop key.")
    source = fields.optional_text(limits.MAX_NAME_LENGTH, help_text="Provenance. The gate rejects a case without it.")  # type: ignore[assignment]
    occurred_at = fields.Time(required=False)
    tags = tags()
    action = ActionRequest(required=False)
    expected_version = serializers.IntegerField(
        min_value=0, max_value=2**31 - 1, required=False, help_text="The version last read; 0 for a new case."
    )


def case_draft(ref: str, data: dict[str, Any]) -> CaseDraft:
    action = None
    if stated := data.get("action"):
        with fields.blaming("action.amount"):
            action = Action(to_minor(stated["amount"], stated["currency"]), stated["currency"])
    return CaseDraft(**{**data, "ref": ref.strip(), "tags": tuple(dict.fromkeys(data["tags"])), "action": action})


class RecallRequest(fields.Body):
    query = serializers.CharField(max_length=limits.MAX_TEXT_LENGTH)
    k = serializers.IntegerField(min_value=1, max_value=limits.MAX_RECALL_RESULTS, default=5)
    customer = fields.optional_text(help_text="Needed if the trace is to support this customer's refund.")
    kinds = serializers.ListField(
        child=serializers.ChoiceField(Kind.choices), min_length=1, max_length=10, default=Kind.values
    )
