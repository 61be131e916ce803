"""A synthetic shop behind a running server. It makes, off the clock, whatever a timed call needs."""

import time
from collections.abc import Callable
from functools import wraps
from itertools import count
from typing import Any, TypeVar
from uuid import UUID

from benchmarks.harness import synthetic
from recall_client import Client

T = TypeVar("T")
Arguments = dict[str, Any]

CUSTOMER = "claimant@example.com"
HOME = {"line1": "1 High Street", "city": "Leeds", "postcode": "LS1 1AA", "country": "GB"}
VARIANT = {"name": "Mug", "price": "10.00", "currency": "GBP", "product": "mug", "stock": 1_000_000}
TRANSCRIPT_WAIT_SECONDS = 60
QUESTIONS = ("Where is my order?", "What does delivery cost?", "Thank you", "Hello again")


def sku(number: int) -> str:
    return f"MUG-{number}"


def once(make: Callable[["Shop", int], T]) -> Callable[["Shop", int], T]:
    """For what calls only read, or only add to: one of each size serves them all."""
    made: dict[int, T] = {}

    @wraps(make)
    def find(shop: "Shop", size: int) -> T:
        if size not in made:
            made[size] = make(shop, size)
        return made[size]

    return find


class Shop:
    def __init__(self, owner: Client, agent: Client) -> None:
        self.owner, self.agent = owner, agent
        self._numbers, self._queries = count(), synthetic.queries()

    def stock(self, rows: int) -> None:
        """So that each list fills a page of this many."""
        for number in range(rows):
            self.action(1)
            self.agent.turn("Hello", customer=f"{self.new('caller')}@example.com")
            rival = self.finding() | {"subject": self.new("dispute"), "valid_from": "2020-01-01T00:00:00Z"}
            self.owner.batch([rival | {"kind": "finding", "value": value} for value in "ab"])  # type: ignore[misc]
            self.owner.put_case(**self.case(), customer=synthetic.customer(number))

    def new(self, prefix: str) -> str:
        return f"{prefix}-{next(self._numbers)}"

    def text(self, complaints: int = 1) -> str:
        """It never repeats, so no cache can serve it."""
        return " ".join(next(self._queries) for _ in range(complaints))

    def order(self, lines: int, fulfilment: str = "delivered", customer: str = CUSTOMER) -> Arguments:
        line = {"name": "Mug", "quantity": 2, "unit_price": "10.00"}
        goods = {
            "lines": [line | {"ref": str(n), "sku": sku(n)} for n in range(lines)],
            "currency": "GBP",
            "total": str(20 * lines),
        }
        delivery = {"customer": {"email": customer}, "fulfilment": fulfilment, "shipping_address": HOME}
        return {"ref": self.new("sale"), **goods, **delivery}

    def stored(self, order: Arguments) -> Arguments:
        self.owner.put_order(**order)
        return order

    def claim(self, lines: int, fulfilment: str = "delivered", customer: str = CUSTOMER) -> Arguments:
        ref = self.stored(self.order(lines, fulfilment, customer))["ref"]
        return {"order": ref, "customer": customer, "customer_verified": True, "idempotency_key": ref}

    def claim_of_lines(self, lines: int, customer: str = CUSTOMER) -> Arguments:
        """One unit of every line of a new order."""
        units = [{"ref": str(n), "quantity": 1} for n in range(lines)]
        return self.claim(lines, customer=customer) | {"lines": units}

    def exchange(self, lines: int) -> Arguments:
        claim = self.claim_of_lines(lines)
        return claim | {"lines": [line | {"for_sku": sku(n + 1)} for n, line in enumerate(claim["lines"])]}

    def action(self, lines: int) -> UUID:
        return self.agent.return_goods(**self.claim_of_lines(lines)).id

    def case(self, complaints: int = 1) -> Arguments:
        return {"ref": self.new("ticket"), "problem": self.text(complaints), "resolution": "Refunded", "source": "desk"}

    def finding(self) -> Arguments:
        return synthetic.keyed_finding(1_000_000 + next(self._numbers)) | {"attribute": self.new("a"), "source": "desk"}

    def turn(self, customer: str, text: str) -> Arguments:
        return {"message": text, "customer": customer, "customer_verified": True, "message_id": self.new("message")}

    @once
    def kept_order(self, lines: int) -> Arguments:
        return self.stored(self.order(lines))

    @once
    def kept_action(self, lines: int) -> UUID:
        return self.action(lines)

    @once
    def kept_case(self, complaints: int) -> str:
        return self.owner.put_case(**self.case(complaints)).ref

    @once
    def kept_trace(self, k: int) -> UUID:
        return self.owner.recall(self.text(), k=k).trace

    @once
    def chain(self, values: int) -> UUID:
        finding = self.finding()
        return [self.owner.remember(**finding, value=str(value)) for value in range(values)][-1].finding.id

    @once
    def regular(self, orders: int) -> str:
        """A customer with this many orders, each with a refund and a case."""
        customer = f"regular-{orders}@example.com"
        for _ in range(orders):
            self.agent.refund(**self.claim_of_lines(3, customer))
            self.owner.put_case(**self.case(), customer=customer)
        return customer

    @once
    def talker(self, turns: int) -> tuple[str, UUID]:
        """A customer, and their conversation of this many turns."""
        customer = f"talker-{turns}@example.com"
        self.stored(self.order(3, customer=customer))
        replies = [self.agent.turn(**self.turn(customer, QUESTIONS[n % len(QUESTIONS)])) for n in range(turns)]
        return customer, replies[-1].conversation_id

    @once
    def transcript(self, turns: int) -> UUID:
        """The job worker writes it half a minute after the last message."""
        _, id = self.talker(turns)
        for _second in range(TRANSCRIPT_WAIT_SECONDS):
            if self.owner.conversation(id).artefacts:
                return id
            time.sleep(1)
        raise RuntimeError("The job worker wrote no transcript.")

    @once
    def run(self, _: int) -> UUID:
        return self.owner.start_run(self.text()).id
