"""What the ledger holds about one verified customer. Nothing here can reach another's orders."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from uuid import UUID

from django.db.models import F, Q, QuerySet

from ledger.decisions.load_facts import STANDS, Question, gather, order_facts
from ledger.decisions.order_lines import lines_by_order
from ledger.models import Decision, Effect, Order
from ledger.models.orders import order_key
from ledger.rules import authorise
from ledger.rules.facts import Claim, Facts, Line, Verdict
from recall_site.db.prepared import Param, Prepared
from recall_site.db.transactions import snapshot
from recall_site.models import Identifier
from support.models import HeldLine
from support.understanding.interface import CustomerOrder

RECENT_ORDERS = 20
LISTED_CLAIMS = 4


def _orders_of(customer_digest: str | Param) -> QuerySet[Order]:
    holders = Identifier.objects.filter(digest=customer_digest).values("customer")
    orders = Order.objects.filter(customer__in=holders).annotate(customer_on_hold=F("customer__on_hold"))
    return orders.order_by(F("placed_at").desc(nulls_last=True), "-id")


_RECENT = Prepared(lambda: _orders_of(Param("digest"))[:RECENT_ORDERS])


@dataclass(frozen=True)
class Books:
    tenant_id: UUID
    agent: str
    customer: str
    customer_digest: str
    # A guest's proof, in a conversation that others can join, opens no more than they need.
    is_for_one_request: bool = False
    only_order: str = ""

    def _orders(self) -> QuerySet[Order]:
        orders = _orders_of(self.customer_digest)
        return orders.filter(key=order_key(self.only_order)) if self.only_order else orders

    def orders(self, named: Collection[str]) -> list[CustomerOrder]:
        """The recent ones, newest first, and any older one that is `named`."""
        orders = list(self._orders()) if self.only_order else _RECENT.objects(digest=self.customer_digest)
        if len(orders) == RECENT_ORDERS and (keys := {order_key(ref) for ref in named} - {one.key for one in orders}):
            orders += self._orders().filter(key__in=keys)
        lines = lines_by_order(orders)
        return [
            CustomerOrder(
                **vars(order_facts(order, _as_the_customer_has_them(lines[order.id]))),
                parcels=tuple(order.parcels),
                shipping_address=order.address,
                has_claims=order.claim_count > 0,
            )
            for order in orders
        ]

    def are_with_staff(self, line_ids: Collection[UUID]) -> bool:
        """Whether a handover about any of these goods is open, in any conversation."""
        return HeldLine.objects.filter(line_id__in=line_ids, handover__closed_at=None).exists()

    def try_claim(self, order: str, claim: Claim) -> tuple[Facts, Verdict]:
        """What the ledger would answer, shadow mode aside. Nothing is recorded."""
        question = Question(self.tenant_id, self.agent, order, self.customer_digest, True, claim)
        with snapshot():
            facts = gather(question, lock=False).facts
        verdict = authorise(facts)
        return facts, verdict.would or verdict

    def claims(self, *, order: str = "", among: Collection[UUID] | None = None) -> list[Decision]:
        """The latest that were approved, rejected by staff or still wait, from any channel. Oldest first."""
        orders = self._orders().order_by()
        is_news = STANDS | Q(effect__status=Effect.Status.FAILED)
        claims = Decision.objects.filter(is_news, order__in=orders.filter(key=order_key(order)) if order else orders)
        claims = claims if among is None else claims.filter(pk__in=among)
        return list(claims.prefetch_related("refunds").order_by("-created_at")[:LISTED_CLAIMS])[::-1]

    def refunded_elsewhere(self, *, order: str = "") -> list[Order]:
        orders = self._orders().filter(external_refunded_minor__gt=0)
        return list((orders.filter(key=order_key(order)) if order else orders)[:LISTED_CLAIMS])


def _as_the_customer_has_them(lines: list[Line]) -> list[Line]:
    """New goods stand in for the old, so that a teapot and its replacement are not taken for two teapots."""
    succeeded: Counter[UUID | None] = Counter()
    for line in lines:
        succeeded[line.succeeds] += line.quantity
    return [
        replace(line, quantity=line.quantity - gone, refunded_units=line.refunded_units - gone)
        for line in lines
        if not (gone := succeeded[line.id]) or gone < line.quantity
    ]
