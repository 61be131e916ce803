"""What the shop's own systems tell Recall: orders, stock, refunds made elsewhere, and the policy."""

from collections import defaultdict
from datetime import timedelta
from functools import partial

from django.utils import timezone

from ledger.catalogue.products import ProductDraft, put_products
from ledger.models.delivery import Address
from ledger.orders.drafts import LineDraft, OrderDraft, Payment
from ledger.orders.sync import put_order
from ledger.payouts.notices import take_notice
from ledger.policy.policies import set_policy
from ledger.rules.facts import Fulfilment, Limits, PolicyFacts
from recall_site.customers.directory import CustomerDetails
from simulator.model.ledger import Order, Policy
from simulator.model.outside import Work
from simulator.providers import is_at_stripe, notice_of, payment_id
from simulator.shop import DECLARABLE, PRICES, Operation, Shop

STATES = ("unfulfilled", "shipped", "delivered")
SHIPPING_MINOR = 395
HOME = Address(line1="4 Kiln Lane", city="Leeds", postcode="LS1 4AB", country="GB")
ORDERS_IN_PLAY = 3


class Syncs:
    def __init__(self, shop: Shop) -> None:
        self.shop, self.chance = shop, shop.chance
        self._drafts: dict[str, list[OrderDraft]] = defaultdict(list)

    def new_order(self) -> Operation:
        shop, chance = self.shop, self.chance
        quantities = {sku: chance.randint(1, 3) for sku in PRICES}
        listed = sum(PRICES[sku] * units for sku, units in quantities.items())
        order = Order(
            ref=str(1001 + len(shop.ledger.orders)),
            customer=chance.choice(shop.customers),
            provider=chance.choice(["stripe", "stripe", "webhook", "webhook", ""]),
            paid_minor=listed * chance.choice([67, 100, 100, 120]) // 100 + SHIPPING_MINOR,  # A discount, or tax.
            quantities=quantities,
            state=chance.choice(["unfulfilled", "delivered", "delivered"]),
            placed_at=timezone.now() - timedelta(days=2),
        )
        shop.ledger.orders[order.ref] = order
        shop.recent = [*shop.recent, order][-ORDERS_IN_PLAY:]
        return self._put("new order", order, self._draft(order))

    def order(self, order: Order) -> Operation:
        if self.chance.random() < 0.3:
            return self._put("order sync, repeated or out of date", order, self.chance.choice(self._drafts[order.ref]))
        order.state = self.chance.choice(STATES[STATES.index(order.state) :])
        return self._put("order sync", order, self._draft(order))

    def outside_refund(self, order: Order) -> Operation | None:
        """The shop cannot give back more than the payment has left, but knows nothing of what Recall has approved."""
        outside = self.shop.outside
        left = order.paid_minor - outside.paid_minor(order.ref) - sum(order.outside.values())
        if left <= 0:
            return None
        amount_minor, ref = min(self.chance.choice([700, 1200, left]), left), f"till_{len(order.outside)}"
        if order.provider == "stripe":
            ref = outside.record(Work(order.ref, None, amount_minor), "succeeded").ref
        order.outside[ref] = amount_minor
        return self._put("outside refund", order, self._draft(order))

    def provider_event(self, order: Order) -> Operation | None:
        """Any of the order's so far, so that they come late, out of order, twice or never."""
        news = [one for one in self.shop.outside.news if one.order == order.ref and is_at_stripe(one)]
        if not news:
            return None
        work = self.chance.choice(news)
        return Operation(
            "provider event",
            partial(take_notice, tenant_id=self.shop.tenant_id, provider="stripe", notice=notice_of(work)),
            lambda _: order.heard.update([] if work.our_id else [work.ref]),
            orders=(order.ref,),
        )

    def stock(self, sku: str = "") -> Operation:
        sku, units = sku or self.chance.choice(list(PRICES)), self.chance.randint(0, 9)
        family = sku.partition("-")[0].title()
        draft = ProductDraft(sku, family, PRICES[sku], "GBP", family, {"size": sku.lower()}, stock=units)
        return Operation(
            "stock sync",
            partial(put_products, tenant_id=self.shop.tenant_id, drafts=[draft]),
            lambda _: self.shop.ledger.restocked(sku, units, timezone.now()),
        )

    def policy(self) -> Operation:
        automatic = self.chance.choice([1000, 1000, 3000, 8000, 30000])
        each_customer, each_agent = self.chance.choices([None, None, 4000, 12000], k=2)
        policy = Policy(automatic, automatic + 6000, each_customer, each_agent, self.chance.choice([None, 8000, 30000]))
        terms = PolicyFacts(limits={"GBP": Limits(**policy._asdict())}, actions=("refund", *DECLARABLE))
        return Operation(
            "policy change",
            partial(set_policy, tenant_id=self.shop.tenant_id, terms=terms, author="owner"),
            lambda _: self.shop.ledger.policies.append(policy),
        )

    def _draft(self, order: Order) -> OrderDraft:
        drafts = self._drafts[order.ref]
        drafts.append(
            OrderDraft(
                ref=order.ref,
                customer=CustomerDetails(email=order.customer),
                currency="GBP",
                total_minor=order.paid_minor,
                paid_minor=order.paid_minor,
                shipping_minor=SHIPPING_MINOR,
                lines=tuple(LineDraft(sku, sku.title(), n, PRICES[sku], sku) for sku, n in order.quantities.items()),
                placed_at=order.placed_at,
                updated_at=order.placed_at + timedelta(seconds=len(drafts)),
                payment=Payment(order.provider, payment_id(order.ref)) if order.provider else None,
                external_refunds=dict(order.outside),
                fulfilment=Fulfilment(order.state),
                shipping_address=HOME,
            )
        )
        return drafts[-1]

    def _put(self, kind: str, order: Order, draft: OrderDraft) -> Operation:
        call = partial(put_order, tenant_id=self.shop.tenant_id, draft=draft)
        return Operation(kind, call, lambda _: order.heard.update(draft.external_refunds), orders=(order.ref,))
