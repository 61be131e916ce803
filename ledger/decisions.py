"""Deciding a claim: lock the order, read, judge, and commit the decision together with its refund."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

import msgspec
from django.db.models import BigIntegerField, F

from ledger.controls import read_controls
from ledger.gathering import Question, gather
from ledger.models import Connection, Decision, Order, OrderLine, Refund, Review
from ledger.models.orders import order_key
from ledger.rules import RULES_VERSION, authorise
from ledger.rules.facts import Claim, Facts, Outcome, Verdict
from memory.models import Trace
from recall_site.api.fields import blaming
from recall_site.customers import erased_among
from recall_site.db.prepared import Param, Prepared, PreparedUpdate, Statement, execute, insertion
from recall_site.db.transactions import serializable
from recall_site.errors import InvalidField, RecallError
from recall_site.identifiers import digest
from recall_site.keys import Caller
from recall_site.money import to_minor
from recall_site.monitoring.metrics import DECISIONS

PERSONAL_FIELDS = ("customer", "customer_reason", "note", "conversation")


class KeyReused(RecallError):
    status = 422
    code = "idempotency_key_reused"


@dataclass(frozen=True)
class RefundRequest:
    idempotency_key: str
    order: str
    customer: str
    claim: Claim
    customer_verified: bool = False
    trace: UUID | None = None
    customer_reason: str = ""
    note: str = ""
    conversation: str = ""


# A lock is a write, so a repeat's commit waits for a synchronous standby, which may still lack the first try.
_BY_KEY = Prepared(
    lambda: (
        Decision.objects.select_for_update()
        .exclude(key_digest="")
        .filter(key_digest=Param("key_digest"), tenant_id=Param("tenant_id"), agent=Param("agent"))
    )
)
# Increments, not new values: the check constraints then hold even if the facts were somehow stale.
_COUNT_CLAIM = PreparedUpdate(
    lambda: Order.objects.filter(pk=Param("id")),
    claim_count=F("claim_count") + 1,
    refunded_minor=F("refunded_minor") + Param("amount_minor", BigIntegerField()),
)
_USE_LINE = PreparedUpdate(
    lambda: OrderLine.objects.filter(pk=Param("id")),
    refunded_minor=F("refunded_minor") + Param("amount_minor", BigIntegerField()),
    refunded_units=F("refunded_units") + Param("units", BigIntegerField()),
)


@serializable
def request_refund(*, caller: Caller, request: RefundRequest) -> Decision:
    """The same request always gets its first answer back, however much later it comes."""
    customer_digest = digest(caller.tenant_id, request.customer)
    key_digest = _sha256(request.idempotency_key)
    fingerprint = _sha256(
        ascii((customer_digest, order_key(request.order), request.claim.digest, request.claim.currency))
    )
    if answered := _BY_KEY.first(key_digest=key_digest, tenant_id=caller.tenant_id, agent=caller.name):
        if answered.fingerprint != fingerprint:
            raise KeyReused(f"This idempotency key was used for another claim (decision {answered.id}). Use a new key.")
        return answered
    question = Question(
        tenant_id=caller.tenant_id,
        agent=caller.name,
        order_ref=request.order,
        customer_digest=customer_digest,
        customer_verified=request.customer_verified and caller.may_verify,
        claim=request.claim,
        trace=_find_trace(caller, request.trace),
    )
    order, facts = gather(question, lock=True)
    require_whole_minor_units(facts)
    decision = Decision(agent=caller.name, channel=caller.channel, key_digest=key_digest, fingerprint=fingerprint)
    erased = order.customer_erased_at if order else erased_among(caller.tenant_id, [request.customer])  # type: ignore[attr-defined]
    decision.redacted = bool(erased)
    for name in () if decision.redacted else PERSONAL_FIELDS:
        setattr(decision, name, getattr(request, name))
    return record(decision, question, order, facts, authorise(facts))


def record(decision: Decision, question: Question, order: Order | None, facts: Facts, verdict: Verdict) -> Decision:
    """Complete and store `decision`, with the refund or review that follows from it. `order` must be locked."""
    decision.tenant_id, decision.created_at = question.tenant_id, facts.now
    decision.order_ref, decision.order, decision.trace = question.order_ref, order, question.trace
    decision.customer_digest, decision.customer_verified = question.customer_digest, question.customer_verified
    decision.claim_digest = facts.claim.digest
    decision.rules_version, decision.inputs = RULES_VERSION, msgspec.to_builtins(facts)
    decision.outcome, decision.reason = verdict.outcome, verdict.reason
    decision.amount_minor, decision.currency = verdict.amount_minor, verdict.currency
    decision.shares, decision.related = msgspec.to_builtins(verdict.shares), [str(id) for id in verdict.related]
    decision.waits_on = verdict.waits_on
    if verdict.would:
        decision.would_outcome, decision.would_reason = verdict.would.outcome, verdict.would.reason
    execute(insertion(decision), *_consequences(decision, question, order, verdict))
    DECISIONS.record_on_commit(verdict.outcome, verdict.reason)
    return decision


def _consequences(decision: Decision, question: Question, order: Order | None, verdict: Verdict) -> Iterator[Statement]:
    is_approved = verdict.outcome == Outcome.APPROVED
    opens_review = verdict.outcome == Outcome.NEEDS_REVIEW and not verdict.waits_on
    if order and is_approved:
        yield insertion(_refund(decision, question, order))
        for share in verdict.shares:
            yield _USE_LINE.statement(id=share.line_id, amount_minor=share.amount_minor, units=share.units)
    if opens_review:
        yield insertion(Review(tenant_id=decision.tenant_id, decision=decision, opened_at=decision.created_at))
    if order and (is_approved or opens_review or decision.resolves_id):
        # Updating the row, not just locking it, is what makes a racing claim start again and see this one.
        yield _COUNT_CLAIM.statement(id=order.id, amount_minor=verdict.amount_minor if is_approved else 0)


def _refund(decision: Decision, question: Question, order: Order) -> Refund:
    assert decision.amount_minor is not None
    assert order.customer_id is not None
    is_connected = bool(order.payment_provider) and order.payment_provider in read_controls(order.tenant_id).providers
    is_automatic = is_connected and (bool(order.payment_id) or order.payment_provider == Connection.Kind.WEBHOOK)
    return Refund(
        tenant_id=decision.tenant_id,
        decision=decision,
        order=order,
        amount_minor=decision.amount_minor,
        currency=decision.currency,
        created_at=decision.created_at,
        customer_id=order.customer_id,
        agent=question.agent,
        status=Refund.Status.QUEUED if is_automatic else Refund.Status.MANUAL,
        provider=order.payment_provider if is_automatic else "",
        payment_id=order.payment_id,
        external_seen_minor=order.external_refunded_minor,
        next_attempt_at=decision.created_at if is_automatic else None,
        waiting_since=None if is_automatic else decision.created_at,
    )


def require_whole_minor_units(facts: Facts) -> None:
    """A line's amount can be checked only once the order has told us its currency."""
    if facts.order and facts.claim.currency in ("", facts.order.currency):
        for index, line in enumerate(facts.claim.lines):
            if line.amount is not None:
                with blaming(f"lines[{index}].amount"):
                    to_minor(line.amount, facts.order.currency)


def _find_trace(caller: Caller, trace_id: UUID | None) -> Trace | None:
    if trace_id is None:
        return None
    if trace := Trace.objects.filter(pk=trace_id, tenant_id=caller.tenant_id).first():
        return trace
    raise InvalidField("trace", "is not the id of a recall. Send the one that POST /recall returned, or none")


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def resolution_of(decision: Decision) -> Decision | None:
    """The staff's answer to this claim. A repeat of a waiting claim shares the first one's answer."""
    if decision.outcome == Outcome.NEEDS_REVIEW or payout_has_failed(decision):
        return Decision.objects.filter(resolves=decision.waits_on or decision.id).first()
    return None


def payout_has_failed(decision: Decision) -> bool:
    return decision.outcome == Outcome.APPROVED and decision.refund.status == Refund.Status.FAILED
