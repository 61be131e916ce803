"""One episode's shop: its tenant in Recall, its model, and the chance that decides what it does next."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from ledger.connections.signed_post import SECRET_PREFIX
from ledger.connections.store import Kind, connect
from recall_site.accounts.keys import Caller
from recall_site.accounts.tenants import ensure_tenant
from recall_site.models import Role
from simulator.model.ledger import Ledger, Order
from simulator.model.memory import Memory
from simulator.model.outside import Outside

PRICES = {"MUG": 1200, "MUG-SMALL": 900, "MUG-LARGE": 1500, "TEAPOT": 3000, "TOWEL": 1150}
CHANNELS = ("email", "chat")
CUSTOMERS = 4
DECLARABLE = ("return", "replace", "exchange", "cancel", "change_address")


@dataclass(frozen=True)
class Operation:
    """One call into Recall. Whatever it needs is chosen beforehand, so the same one can be sent twice at once."""

    kind: str
    call: Callable[[], Any]
    then: Callable[[Any], object] = lambda answer: None  # Tells the model what was acknowledged.
    may_be_refused: Callable[[], bool] = lambda: True  # Asked after the step, if it was.
    orders: tuple[str, ...] = ()  # Those whose rows it may change.
    is_job: bool = False  # After a crash a request is sent again, but a job waits for its lease to end.
    is_read: bool = False  # Its answer is checked once the model knows of the write that it raced.


class Shop:
    def __init__(self, chance: Random, events: Counter[str]) -> None:
        self.chance, self.events = chance, events
        self.outside = Outside(chance, events)
        self.ledger, self.memory = Ledger(self.outside), Memory()
        self.customers = [self._customer(number) for number in range(CUSTOMERS)]
        self.recent: list[Order] = []

        tenant = ensure_tenant(name="simulated")
        self.tenant_id, self.owner = tenant.id, Caller.operator(tenant, "owner")
        self.agents = [Caller(tenant.id, name, Role.AGENT, name, may_verify=True) for name in CHANNELS]
        connect(tenant_id=tenant.id, kind=Kind.STRIPE, actor="owner", api_key="rk_simulated", secret="whsec_simulated")
        connect(
            tenant_id=tenant.id,
            kind=Kind.WEBHOOK,
            actor="owner",
            actions=[*chance.sample(DECLARABLE, 3), "store_credit"],  # Staff carry out the rest.
            url="https://shop.invalid/recall",
            secret=SECRET_PREFIX + "A" * 32,
        )

    def replace_customer(self, customer: str) -> None:
        """One who is erased places no more orders."""
        if customer in self.customers:
            self.customers[self.customers.index(customer)] = self._customer(CUSTOMERS + len(self.memory.erased))

    @staticmethod
    def _customer(number: int) -> str:
        return f"buyer{number}@example.com"
