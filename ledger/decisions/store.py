"""Stores a decision with all that follows from it, in one round trip: its refund, effect or review, and the totals."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db.models import BigIntegerField, F

from ledger.decisions.inputs import abridged
from ledger.decisions.load_facts import Gathered, Question
from ledger.line_totals import LineChange
from ledger.models import Decision, Effect, Order, Product, Reservation, Review
from ledger.payouts.release import new_refund
from ledger.rules import RULES_VERSION
from ledger.rules.actions import ACTIONS
from ledger.rules.actions.definition import Work
from ledger.rules.facts import REFUND, SHIPPING, Facts, Outcome, Verdict
from ledger.rules.v3 import given_by
from recall_site.db.compact_json import without_defaults
from recall_site.db.prepared import Param, PreparedUpdate, Statement, execute, insertion
from recall_site.monitoring.metrics import ACTION_DECISIONS, DECISIONS

RETURN_WITHIN = timedelta(days=45)


def _adding(*columns: str) -> dict[str, Any]:
    """Increments, not new values: the check constraints then hold even if the facts were somehow stale."""
    return {name: F(name) + Param(name, BigIntegerField()) for name in columns}


_COUNT_CLAIM = PreparedUpdate(
    lambda: Order.objects.filter(pk=Param("id")), **_adding("claim_count", "refunded_minor", "reserved_minor")
)
_RESERVE = PreparedUpdate(lambda: Product.objects.filter(pk=Param("id")), **_adding("reserved"))


def record(decision: Decision, question: Question, gathered: Gathered, verdict: Verdict) -> Decision:
    """Complete and store `decision`, with all that follows from it. The facts must have been gathered with `lock`."""
    order, facts = gathered.order, gathered.facts
    decision.tenant_id, decision.created_at = question.tenant_id, facts.now
    decision.order_ref, decision.order, decision.trace = question.order_ref, order, question.trace
    decision.customer_digest, decision.customer_verified = question.customer_digest, question.customer_verified
    decision.claim_digest, decision.action = facts.claim.digest, facts.claim.action
    decision.method = facts.claim.method.value
    decision.rules_version, decision.facts = RULES_VERSION, abridged(facts, verdict)
    decision.inputs = without_defaults(decision.facts)
    decision.outcome, decision.reason = verdict.outcome, verdict.reason
    decision.amount_minor, decision.currency = verdict.amount_minor, verdict.currency
    decision.amount_due_minor = verdict.amount_due_minor
    decision.given_minor = given_by(decision.action, verdict.amount_minor, verdict.shares)
    decision.shares, decision.related = without_defaults(verdict.shares), [str(id) for id in verdict.related]
    decision.lines, decision.waits_on = _lines(facts, verdict), verdict.waits_on
    if verdict.would:
        decision.would_outcome, decision.would_reason = verdict.would.outcome, verdict.would.reason
    execute(insertion(decision), *_consequences(decision, question, gathered, verdict))
    DECISIONS.record_on_commit(verdict.outcome, verdict.reason)
    ACTION_DECISIONS.record_on_commit(decision.action, verdict.outcome)
    return decision


def _lines(facts: Facts, verdict: Verdict) -> list[dict[str, Any]]:
    """As they were claimed, unless an effect may follow. That must know exactly which of the order's lines it has."""
    if facts.claim.action == REFUND or not (facts.order and verdict.shares):
        return [{"ref": one.ref, "quantity": one.quantity, "for_sku": one.for_sku} for one in facts.claim.lines]
    lines = {line.id: line for line in facts.order.lines}
    return [
        {"ref": line.ref, "quantity": share.units, "for_sku": share.for_sku}
        | {"line_id": str(line.id), "name": line.name, "sku": line.sku}
        for share in verdict.shares
        if (line := lines[share.line_id]).ref != SHIPPING
    ]


def _consequences(decision: Decision, question: Question, gathered: Gathered, verdict: Verdict) -> Iterator[Statement]:
    order, work = gathered.order, ACTIONS[decision.action].work
    is_approved = verdict.outcome == Outcome.APPROVED
    opens_review = verdict.outcome == Outcome.NEEDS_REVIEW and not verdict.waits_on
    amount_minor = (verdict.amount_minor or 0) if is_approved else 0
    if order and is_approved:
        if work:
            yield from _effect(decision, question, gathered, work(gathered.facts, verdict))
        else:
            decision.refund = new_refund(
                decision,
                order,
                gathered.controls,
                agent=question.agent,
                amount_minor=amount_minor,
                now=decision.created_at,
            )
            yield insertion(decision.refund)
        for share in verdict.shares:
            used_minor = share.amount_minor + share.moved_minor
            yield LineChange(share.line_id, used_minor, share.units, held_minor=used_minor if work else 0).statement
    if opens_review:
        yield insertion(Review(tenant_id=decision.tenant_id, decision=decision, opened_at=decision.created_at))
    if order and (is_approved or opens_review or decision.resolves_id):
        # Updating the row, not just locking it, is what makes a racing claim start again and see this one.
        yield _COUNT_CLAIM.statement(
            id=order.id, claim_count=1, refunded_minor=amount_minor, reserved_minor=amount_minor if work else 0
        )
    if gathered.day_count:
        yield from gathered.day_count.adding(question.agent, decision.given_minor if is_approved else 0)


def _effect(decision: Decision, question: Question, gathered: Gathered, work: Work) -> Iterator[Statement]:
    """It goes to the connection that has declared its action, and otherwise to staff."""
    order, now, amount_minor = gathered.order, decision.created_at, decision.amount_minor or 0
    assert order is not None
    assert order.customer_id is not None
    provider = gathered.controls.performers.get(decision.action, "")
    decision.refund = None
    yield insertion(
        Effect(
            id=decision.id,
            tenant_id=decision.tenant_id,
            decision=decision,
            order=order,
            action=decision.action,
            created_at=now,
            awaits_goods=work.awaits_goods,
            pays_by_parcel=work.pays_by_parcel,
            fails_once_sent=work.fails_once_sent,
            new_goods=work.new_goods or "",
            shares=decision.shares,
            currency=decision.currency,
            amount_minor=amount_minor,
            reserved_minor=amount_minor,
            external_seen_minor=order.external_refunded_minor,
            customer_id=order.customer_id,
            agent=question.agent,
            given_minor=decision.given_minor,
            expires_at=now + RETURN_WITHIN if work.awaits_goods else None,
            provider=provider,
            next_attempt_at=now if provider else None,
            waiting_since=None if provider else now,
        )
    )
    for product in gathered.products:
        if units := work.stock.get(product.key):
            yield insertion(Reservation(effect_id=decision.id, product=product, units=units))
            yield _RESERVE.statement(id=product.id, reserved=units)
