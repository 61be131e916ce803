"""What the memory API answers. Each serializer is the schema of the function below it."""

from collections.abc import Sequence
from typing import Any

from rest_framework import serializers

from memory.cases import Written
from memory.gate import Admission
from memory.models import CaseOutcome, Kind, Operation, Trace, Version
from memory.recall import EMPTY
from memory.traces import Recalled, Tier
from recall_site.money import to_text


class Action(serializers.Serializer):
    type = serializers.ChoiceField(["refund"])
    amount = serializers.CharField()
    currency = serializers.CharField()


def action(version: Version) -> dict[str, str] | None:
    if version.action_amount_minor is None:
        return None
    amount = to_text(version.action_amount_minor, version.action_currency)
    return {"type": "refund", "amount": amount, "currency": version.action_currency}


class MemoryFields(serializers.Serializer):
    ref = serializers.CharField()
    version = serializers.IntegerField()
    resolution = serializers.CharField(allow_null=True)
    channel = serializers.CharField(allow_null=True)
    outcome = serializers.ChoiceField(CaseOutcome.choices, allow_null=True)
    verified = serializers.BooleanField()
    source = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    occurred_at = serializers.DateTimeField()
    tags = serializers.ListField(child=serializers.CharField())
    action = Action(allow_null=True)
    redacted = serializers.BooleanField()


def _memory_fields(version: Version) -> dict[str, Any]:
    return {
        "ref": version.ref,
        "version": version.number,
        "resolution": version.resolution or None,
        "channel": version.channel or None,
        "outcome": version.outcome or None,
        "verified": version.verified,
        "source": version.source or None,
        "occurred_at": version.occurred_at,
        "tags": version.tags,
        "action": action(version),
        "redacted": version.redacted,
    }


class Case(MemoryFields):
    problem = serializers.CharField()
    customer = serializers.CharField(allow_null=True)
    position = serializers.IntegerField()
    recorded_at = serializers.DateTimeField()
    author = serializers.CharField()


def case(version: Version) -> dict[str, Any]:
    return _memory_fields(version) | {
        "problem": version.text,
        "customer": (version.customer and version.customer.identifier) or None,
        "position": version.position,
        "recorded_at": version.recorded_at,
        "author": version.author,
    }


class CaseWritten(Case):
    operation = serializers.ChoiceField(Operation.choices)


def case_written(written: Written) -> dict[str, Any]:
    return case(written.version) | {"operation": written.operation, "position": written.position}


class RecallResult(MemoryFields):
    kind = serializers.ChoiceField(Kind.choices)
    text = serializers.CharField()
    similarity = serializers.FloatField(help_text="The cosine between the query and the text.")
    tier = serializers.ChoiceField(list(Tier))
    admission = serializers.ChoiceField(list(Admission))
    reasons = serializers.ListField(child=serializers.CharField(), help_text="Every reason why it is not RELY.")


def results(recalled: Sequence[Recalled]) -> list[dict[str, Any]]:
    return [
        {
            "kind": version.kind,
            "text": version.text,
            **_memory_fields(version),
            "similarity": result.similarity,
            "tier": result.tier,
            "admission": result.admission,
            "reasons": list(result.reasons),
        }
        for version, result in recalled
    ]


class Recommendation(serializers.Serializer):
    case = serializers.CharField()
    action = Action()


class Recall(serializers.Serializer):
    trace = serializers.UUIDField(help_text="Name it in a claim to offer these cases as precedent.")
    status = serializers.ChoiceField([*Admission, EMPTY])
    position = serializers.IntegerField()
    recommendation = Recommendation(allow_null=True)
    results = RecallResult(many=True)


def recall(trace: Trace, recalled: Sequence[Recalled]) -> dict[str, Any]:
    recommended = next((version for version, _ in recalled if version.id == trace.recommended_id), None)
    return {
        "trace": trace.id,
        "status": trace.status,
        "position": trace.position,
        "recommendation": recommended and {"case": recommended.ref, "action": action(recommended)},
        "results": results(recalled),
    }


class StoredTrace(Recall):
    id = serializers.UUIDField()
    query = serializers.CharField()
    k = serializers.IntegerField()
    model = serializers.CharField()
    agent = serializers.CharField()
    channel = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField()
    redacted = serializers.BooleanField()


def stored_trace(trace: Trace, recalled: Sequence[Recalled]) -> dict[str, Any]:
    return recall(trace, recalled) | {
        "id": trace.id,
        "query": trace.query,
        "k": trace.k,
        "model": trace.model,
        "agent": trace.agent,
        "channel": trace.channel or None,
        "created_at": trace.created_at,
        "redacted": trace.redacted,
    }
