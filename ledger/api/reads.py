"""The ledger's reads, from a validated query to its answer."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from ledger.api import responses
from ledger.decisions.messages import UNVERIFIED_ACTION, UNVERIFIED_MESSAGE
from ledger.models import Decision, Effect, Order
from ledger.models.orders import order_key
from ledger.order_history import belonging_to, decisions_at, having_status, stored_by
from ledger.replay.service import replay
from ledger.rules.facts import Outcome, Reason
from memory.visibility.viewpoint import Answer, Viewpoint
from recall_site.customers.identifiers import digest
from recall_site.db.transactions import snapshot
from recall_site.errors import Forbidden
from recall_site.models import Identifier


def _holders(customer_digest: str) -> QuerySet:
    return Identifier.objects.filter(digest=customer_digest).values("customer")


def _orders(viewpoint: Viewpoint, customer: str = "") -> QuerySet[Order]:
    orders = Order.objects.filter(stored_by(viewpoint.at) if viewpoint.at else Q())
    if viewpoint.is_guest:
        raise Forbidden(
            "This connection is a guest's, so it reads no order. The program that connected must name the verified "
            "customer, or use a key made with --all-customers."
        )
    for one in {customer and digest(viewpoint.caller.tenant_id, customer), viewpoint.customer_digest} - {""}:
        holders = _holders(one)
        orders = orders.filter(belonging_to(holders, viewpoint.at) if viewpoint.at else Q(customer__in=holders))
    return orders


def list_orders(viewpoint: Viewpoint, query: dict[str, Any]) -> Answer:
    orders = _orders(viewpoint, query["customer"])
    with snapshot():
        page = viewpoint.page(orders, query)
        return page | {"results": responses.orders(page["results"], viewpoint.at)}


def get_order(viewpoint: Viewpoint, ref: str) -> Answer:
    with snapshot():
        return responses.order(viewpoint.find(_orders(viewpoint), key=order_key(ref)), viewpoint.at)


def _decisions(viewpoint: Viewpoint) -> QuerySet[Decision]:
    decisions = Decision.objects.filter(viewpoint.existing("created_at"))
    if viewpoint.is_confined:
        return decisions.filter(_among(Q(customer_digest=viewpoint.customer_digest) | Q(order__in=_orders(viewpoint))))
    return decisions


def _among(few: Q) -> Q:
    """These decisions, found first. Given the bare condition, SQLite walks all of a shop's to save sorting them."""
    return Q(pk__in=Decision.objects.filter(few).values("pk"))


def _effects(viewpoint: Viewpoint) -> QuerySet[Effect]:
    readable = (
        Q(pk__in=_decisions(viewpoint).values("pk")) if viewpoint.is_confined else viewpoint.existing("created_at")
    )
    return Effect.objects.filter(readable).select_related("decision__order").prefetch_related("decision__refunds")


def list_actions(viewpoint: Viewpoint, query: dict[str, Any]) -> Answer:
    effects = _effects(viewpoint)
    if status := query.get("status"):
        effects = effects.filter(having_status(status, viewpoint.at) if viewpoint.at else Q(status=status))
    with snapshot():
        page = viewpoint.page(effects, query, lambda effect: effect.decision)
        return page | {"results": list(map(responses.action, _as_seen(viewpoint, page["results"])))}


def get_action(viewpoint: Viewpoint, id: UUID) -> Answer:
    with snapshot():
        return responses.action(*_as_seen(viewpoint, [viewpoint.find(_effects(viewpoint), pk=id).decision]))


def list_decisions(viewpoint: Viewpoint, query: dict[str, Any]) -> Answer:
    decisions = _decisions(viewpoint).select_related("order", "effect").prefetch_related("refunds").defer("inputs")
    if query["order"]:
        decisions = decisions.filter(
            _among(Q(order__tenant_id=viewpoint.caller.tenant_id, order__key=order_key(query["order"])))
        )
    if "outcome" in query:
        decisions = decisions.filter(outcome=query["outcome"])
    with snapshot():
        page = viewpoint.page(decisions, query)
        # Only an effect's message reads its decision's inputs, which are most of the row.
        with_effects = {one.id: one for one in page["results"] if one.has_effect}
        for id, inputs in Decision.objects.filter(pk__in=with_effects).values_list("id", "inputs"):
            with_effects[id].inputs = inputs
        return page | {"results": _with_resolutions(viewpoint, page["results"])}


def get_decision(viewpoint: Viewpoint, id: UUID) -> Answer:
    with snapshot():
        return _with_resolutions(viewpoint, [viewpoint.find(_decisions(viewpoint), pk=id)])[0]


def _with_resolutions(viewpoint: Viewpoint, decisions: list[Decision]) -> list[Answer]:
    seen = _as_seen(viewpoint, decisions)
    answers = Decision.objects.filter(viewpoint.existing("created_at"), resolves__in={one.reviewed_as for one in seen})
    resolutions = {answer.resolves_id: answer for answer in answers.defer("inputs")}
    return [responses.decision_resolved_by(one, resolutions.get(one.reviewed_as)) for one in seen]


def _as_seen(viewpoint: Viewpoint, decisions: list[Decision]) -> list[Decision]:
    """At the read timestamp, and without the words of an order's earlier customer. They are never to be saved."""
    seen = decisions_at(decisions, viewpoint.at) if viewpoint.at else decisions
    if viewpoint.is_confined and (others := [one for one in seen if one.customer_digest != viewpoint.customer_digest]):
        identifiers = Identifier.objects.filter(customer__in=_holders(viewpoint.customer_digest))
        own = set(identifiers.values_list("digest", flat=True))
        for decision in (one for one in others if one.customer_digest not in own):
            decision.address = {}
            if decision.has_effect:
                decision.effect.remark = ""
    return seen


def answer_to_claim(viewpoint: Viewpoint, decision: Decision) -> Answer:
    """A guest learns whether staff will see their claim, and not what the order cost or what has become of it."""
    answer = responses.decision(decision)
    if not viewpoint.is_guest:
        return answer
    is_declined = decision.outcome == Outcome.DECLINED
    return (
        answer
        | dict.fromkeys(("amount", "currency", "refund", "would", "resolved_by", "amount_due", "action_status"))
        | {"order": None, "lines": []}
        | {"reason": Reason.ORDER_NOT_FOUND if is_declined else Reason.IDENTITY_UNVERIFIED, "related": []}
        | {"next_action": UNVERIFIED_ACTION, "customer_message": UNVERIFIED_MESSAGE}
    )


def get_replay(viewpoint: Viewpoint, id: UUID, customer: str = "") -> Answer:
    whole = replay(viewpoint.find(_decisions(viewpoint), pk=id))
    # For the customer who claimed, even if the claim named a trace that was made for someone else.
    asked = whole.decision.first_claim
    theirs = viewpoint.acting_for(customer).looking_back_at(asked.agent, asked.customer_digest)
    memory, nearest = theirs.screened(whole.memory), whole.nearest and theirs.screened(whole.nearest)
    refs = {version.memory_id: version.ref for version, _ in memory}
    rewritten = [(was, current.revised(ref=refs[was.memory_id])) for was, current in whole.rewritten]
    shown = responses.replay(replace(whole, memory=memory, nearest=nearest, rewritten=rewritten))
    return shown | {"redacted": whole.redacted}
