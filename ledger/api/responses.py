"""What the ledger API answers. Each serializer is the schema of the function below it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import prefetch_related_objects
from rest_framework import serializers

from ledger import models
from ledger.decisions import messages
from ledger.decisions.action_messages import task_in_words
from ledger.decisions.load_facts import lines_of
from ledger.decisions.order_lines import lines_by_order
from ledger.order_history import OrderThen, counted, orders_at
from ledger.policy.budgets import BudgetUse
from ledger.policy.policies import policy_document
from ledger.replay.changes import changes
from ledger.replay.service import Replay as ReplayResult
from ledger.rules.actions import ACTIONS
from ledger.rules.facts import SHIPPING, Facts, Fulfilment, Method, NewGoods, OrderFacts, Outcome, Standing
from ledger.rules.facts import Line as LineFacts
from memory.api.responses import RecallResult, results
from recall_site.values.money import to_text


def _text(**options: Any) -> serializers.CharField:
    return serializers.CharField(**options)


class Line(serializers.Serializer):
    ref = _text()
    name = _text()
    sku = _text(allow_null=True)
    quantity = serializers.IntegerField()
    unit_price = _text()
    paid = _text(help_text="The whole line, with its share of the order's discounts and tax.")
    refunded = _text()
    remaining = _text()
    remaining_quantity = serializers.IntegerField(help_text="Units that have had no remedy, and wait for none.")
    succeeds = _text(allow_null=True, help_text="The ref of the line whose place these goods took.")
    origin = serializers.ChoiceField(list(NewGoods), allow_null=True, help_text="How they did.")
    withdrawn = serializers.BooleanField(help_text="The shop no longer lists it; it stays because it was refunded.")


class Balance(serializers.Serializer):
    ref = _text()
    currency = _text()
    total = _text()
    paid = _text()
    refunded = _text(help_text="By Recall and elsewhere.")
    reserved = _text(help_text="It goes back once the actions that wait for it complete.")
    remaining = _text()
    shipping = _text()
    shipping_remaining = _text()
    placed_at = serializers.DateTimeField(allow_null=True)
    disputed = serializers.BooleanField()
    fulfilment = serializers.ChoiceField(list(Fulfilment), allow_null=True, help_text="Null if it is unknown.")
    lines = Line(many=True)


def _balance(order: models.Order | OrderFacts, refunded_minor: int, lines: Sequence[LineFacts]) -> dict[str, Any]:
    def text(amount_minor: int) -> str:
        return to_text(amount_minor, order.currency)

    def remaining(line: LineFacts) -> int:
        return min(line.remaining_minor, order.remaining_minor)

    shipping, refs = [line for line in lines if line.ref == SHIPPING], {line.id: line.ref for line in lines}
    return {
        "ref": order.ref,
        "currency": order.currency,
        "total": text(order.total_minor),
        "paid": text(order.paid_minor),
        "refunded": text(refunded_minor - order.reserved_minor),
        "reserved": text(order.reserved_minor),
        "remaining": text(order.remaining_minor),
        "shipping": text(sum(line.paid_minor for line in shipping)),
        "shipping_remaining": text(sum(map(remaining, shipping))),
        "placed_at": order.placed_at,
        "disputed": order.disputed,
        "fulfilment": order.fulfilment,
        "lines": [
            {
                "ref": line.ref,
                "name": line.name,
                "sku": line.sku or None,
                "quantity": line.quantity,
                "unit_price": text(line.unit_price_minor),
                "paid": text(line.paid_minor),
                "refunded": text(line.refunded_minor - line.held_minor),
                "remaining": text(remaining(line)),
                "remaining_quantity": 0 if line.withdrawn else line.remaining_units,
                "withdrawn": line.withdrawn,
                "succeeds": refs.get(line.succeeds) if line.succeeds else None,
                "origin": line.origin or None,
            }
            for line in lines
            if line.ref != SHIPPING
        ],
    }


class Refund(serializers.Serializer):
    id = serializers.UUIDField()
    decision = serializers.UUIDField()
    amount = _text()
    status = _text()
    method = serializers.ChoiceField(list(Method))


def refund(row: models.Refund) -> dict[str, Any]:
    amount = to_text(row.amount_minor, row.currency)
    return {"id": row.id, "decision": row.decision_id, "amount": amount, "status": row.status, "method": row.method}


class ExternalRefund(serializers.Serializer):
    id = _text()
    amount = _text()


class Address(serializers.Serializer):
    name = _text(required=False)
    line1 = _text()
    line2 = _text(required=False)
    city = _text()
    region = _text(required=False)
    postcode = _text(allow_blank=True)
    country = _text()


class Units(serializers.Serializer):
    ref = _text()
    quantity = serializers.IntegerField()


class Shipment(serializers.Serializer):
    carrier = _text(required=False)
    tracking_number = _text(required=False)
    tracking_url = _text(required=False)
    shipped_at = serializers.DateTimeField(required=False)
    delivered_at = serializers.DateTimeField(required=False)
    lines = Units(many=True, required=False)


class Order(Balance):
    status = _text(allow_null=True)
    shipments = Shipment(many=True)
    shipping_address = Address(allow_null=True)
    frozen = serializers.BooleanField()
    refunds = Refund(many=True)
    external_refunds = ExternalRefund(many=True)


def order(row: models.Order, at: datetime | None = None) -> dict[str, Any]:
    return _order(orders_at([row], at)[0] if at else _as_it_is(row, lines_of(row)))


def orders(rows: Sequence[models.Order], at: datetime | None = None) -> list[dict[str, Any]]:
    if at:
        return [_order(then) for then in orders_at(rows, at)]
    prefetch_related_objects(rows, "refunds", "external_refunds")
    lines = lines_by_order(rows)
    return [_order(_as_it_is(row, tuple(lines[row.id]))) for row in rows]


def _as_it_is(row: models.Order, lines: tuple[LineFacts, ...]) -> OrderThen:
    return OrderThen(row, lines, list(row.refunds.all()), counted(row.external_refunds.all()))


def _order(read: OrderThen) -> dict[str, Any]:
    row, lines, refunds, external = read
    return _balance(row, row.all_refunded_minor, lines) | {
        "status": row.status or None,
        "shipments": row.shipments,
        "shipping_address": row.shipping_address or None,
        "frozen": row.frozen,
        "refunds": [refund(one) for one in sorted(refunds, key=lambda one: one.created_at)],
        "external_refunds": [{"id": ref, "amount": to_text(external[ref], row.currency)} for ref in sorted(external)],
    }


class Judgement(serializers.Serializer):
    outcome = serializers.ChoiceField(list(Outcome))
    reason = _text()
    amount = _text(allow_null=True, help_text="Null when the claim could not be priced.")
    currency = _text(allow_null=True)


def _judgement(source: Any) -> dict[str, Any]:
    """From a decision or a verdict."""
    return {
        "outcome": source.outcome,
        "reason": source.reason,
        "amount": None if source.amount_minor is None else to_text(source.amount_minor, source.currency),
        "currency": source.currency or None,
    }


class Would(serializers.Serializer):
    outcome = serializers.ChoiceField(list(Outcome))
    reason = _text()


class ClaimedLine(Units):
    for_sku = _text(required=False)


class Decision(Judgement):
    id = serializers.UUIDField()
    action = serializers.ChoiceField(list(ACTIONS))
    order = _text(allow_null=True, help_text="Its ref. Null if the customer has no such order.")
    lines = ClaimedLine(many=True)
    address = Address(allow_null=True)
    amount_due = _text(allow_null=True, help_text="What the customer owes for an exchange. Null with no `currency`.")
    action_status = serializers.ChoiceField(
        models.Effect.Status.values, allow_null=True, help_text="Of an approved action other than a refund."
    )
    refund = Refund(allow_null=True, help_text="Another action has one only once it has released money: its latest.")
    related = serializers.ListField(child=serializers.UUIDField())
    would = Would(allow_null=True, help_text="In shadow mode, what the answer would have been.")
    resolves = serializers.UUIDField(allow_null=True)
    resolved_by = serializers.UUIDField(allow_null=True)
    next_action = _text(help_text="What the agent should do now.")
    customer_message = _text(help_text="Safe to send as it is.")


def decision(row: models.Decision) -> dict[str, Any]:
    return decision_resolved_by(row, row.resolved_by)


def decision_resolved_by(row: models.Decision, resolution: models.Decision | None) -> dict[str, Any]:
    return {
        "id": row.id,
        **_judgement(row),
        "action": row.action,
        "order": row.order and row.order.ref,
        "lines": [{name: line[name] for name in ("ref", "quantity", "for_sku") if line[name]} for line in row.lines],
        "address": row.address or None,
        "amount_due": to_text(row.amount_due_minor, row.currency) if row.currency else None,
        "action_status": row.effect.status if row.has_effect else None,
        "refund": row.refund and refund(row.refund),
        "related": row.related,
        "would": {"outcome": row.would_outcome, "reason": row.would_reason} if row.would_outcome else None,
        "resolves": row.resolves_id,
        "resolved_by": resolution and resolution.id,
        "next_action": messages.next_action(row, resolution),
        "customer_message": messages.customer_message(row),
    }


class OrderAction(Decision):
    status = serializers.ChoiceField(models.Effect.Status.values)
    task = _text(help_text="What the shop must do, in words.")
    awaits_goods = serializers.BooleanField(help_text="Only receiving the customer's goods completes it.")
    received = Units(many=True)
    reason_ended = _text(allow_null=True, help_text="Why it failed, or was closed with only part received.")
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(allow_null=True)
    settled_at = serializers.DateTimeField(allow_null=True)


def action(row: models.Decision) -> dict[str, Any]:
    effect = row.effect
    return decision(row) | {
        "status": effect.status,
        "task": task_in_words(row),
        "awaits_goods": effect.awaits_goods,
        "received": [
            {"ref": line["ref"], "quantity": units}
            for line in row.lines
            if (units := effect.received.get(line["line_id"]))
        ],
        "reason_ended": (effect.settled_at and effect.remark) or None,
        **{name: getattr(effect, name) for name in ("created_at", "expires_at", "settled_at")},
    }


class EarlierClaim(serializers.Serializer):
    decision = serializers.UUIDField(allow_null=True)
    action = serializers.ChoiceField(list(ACTIONS))
    standing = serializers.ChoiceField(list(Standing))
    amount = _text()


class OrderSeen(Balance):
    earlier_claims = EarlierClaim(many=True)
    omitted_lines = serializers.IntegerField(help_text="Of a long order, those that had no bearing on the claim.")


class Moment(Judgement):
    at = serializers.DateTimeField()
    explanation = _text()
    order = OrderSeen(allow_null=True)
    policy = serializers.DictField(help_text="As in the policy file, with its version; 0 means that none was set.")
    refunded_today = serializers.DictField(child=_text(), help_text="The daily totals that the policy limits.")


def _moment(facts: Facts, source: Any) -> dict[str, Any]:
    seen, totals = None, {}
    if held := facts.order:
        seen = _balance(held, held.refunded_minor, held.lines)
        seen["omitted_lines"] = held.omitted.lines if held.omitted else 0
        seen["earlier_claims"] = [
            {"decision": one.decision_id, "action": one.action, "standing": one.standing}
            | {"amount": to_text(one.amount_minor, held.currency)}
            for one in held.earlier
        ]
        totals = {
            name: to_text(total, held.currency) for name, total in vars(facts.totals).items() if total is not None
        }
    return _judgement(source) | {
        "at": facts.now,
        "explanation": messages.explanation(facts, source.reason, source.amount_minor),
        "order": seen,
        "policy": policy_document(facts.policy),
        "refunded_today": totals,
    }


class Then(Moment):
    memory = RecallResult(many=True, help_text="What the trace returned.")
    nearest = RecallResult(many=True, allow_null=True, help_text="The query run exactly on the memory as it was.")


class Replay(serializers.Serializer):
    id = serializers.UUIDField()
    exact = serializers.BooleanField()
    redacted = serializers.BooleanField()
    order = _text()
    claim = _text()
    agent = _text()
    channel = _text(allow_null=True)
    trace = serializers.UUIDField(allow_null=True)
    then = Then()
    now = Moment(help_text="The same claim sent again today, so its own refund or review counts as an earlier one.")
    changes = serializers.ListField(child=_text())


def replay(result: ReplayResult) -> dict[str, Any]:
    row = result.decision
    nearest = None if result.nearest is None else results(result.nearest)
    return {
        "id": row.id,
        "exact": result.exact,
        "redacted": result.redacted,
        "order": row.order_ref,
        "claim": messages.claim_in_words(result.then),
        "agent": row.agent,
        "channel": row.channel or None,
        "trace": row.trace_id,
        "then": _moment(result.then, row) | {"memory": results(result.memory), "nearest": nearest},
        "now": _moment(result.now, result.verdict_now),
        "changes": changes(result),
    }


class Budget(serializers.Serializer):
    limit = _text(help_text="shop_daily, agent_daily or customer_daily.")
    holder = _text(allow_null=True, help_text="The agent, or the id of one of the ten customers who have used most.")
    currency = _text()
    used = _text()
    allowed = _text()


class Controls(serializers.Serializer):
    paused = serializers.BooleanField()
    shadow = serializers.BooleanField()
    budgets = Budget(many=True)


def controls(row: models.Controls, budgets: Sequence[BudgetUse]) -> dict[str, Any]:
    listed = [
        {"limit": one.limit, "holder": one.holder and str(one.holder), "currency": one.currency}
        | {"used": to_text(one.used_minor, one.currency), "allowed": to_text(one.allowed_minor, one.currency)}
        for one in budgets
    ]
    return {"paused": row.paused, "shadow": row.shadow, "budgets": listed}
