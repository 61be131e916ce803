"""The console's home page and each list in its menu, in a shop with ten times as many decisions.

Every decision is of the last hour and the queues are long, which is the home page's worst case.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple
from uuid import UUID

from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Model
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from benchmarks.harness import synthetic
from benchmarks.harness.agent import Agent
from benchmarks.harness.bench import Bench
from benchmarks.harness.figures import AtMost, Baseline, Figure
from benchmarks.harness.measuring import in_process, interleave
from ledger.models import DailyCounter, Decision, Difference, Order, OrderLine, Refund, Review
from ledger.models.orders import order_key
from ledger.policy.policies import parse_policy, set_policy
from ledger.rules.facts import Outcome, Reason
from memory.models import Case, Conflict, Kind, LogHead, State, Version
from recall_site.console.menu import SECTIONS
from recall_site.customers.identifiers import digest
from recall_site.db.bases import first_id_at
from recall_site.db.dialects import dialect
from recall_site.db.transactions import row_locked
from recall_site.models import Customer, Event, Identifier
from support.dashboard.tallies import catch_up
from support.models import Conversation, DayTotal, Handover, Message, Tally

EXAMPLE_ORDERS = 10
ROUNDS = 5
TARGET = AtMost(1.5)
SPAN = timedelta(hours=1)
ROWS_PER_INSERT = 200
# How many decisions there are to each of these.
PER_ORDER, PER_CUSTOMER, PER_CONVERSATION, PER_MEMORY, PER_RARE_ROW = 2, 4, 10, 10, 50
CHANNELS = ("email", "whatsapp", "webchat")
# Each order has one refund and then, by turns, one of these.
SECOND_CLAIMS = ((Outcome.DECLINED, Reason.ALREADY_REFUNDED), (Outcome.NEEDS_REVIEW, Reason.POSSIBLE_DUPLICATE))

# Each finds as many rows at either size: whole phrases name an old order, and parts a recent one.
WHOLE_NUMBER = {"a whole number": "R000124"}
WHOLE_ADDRESS = {"a whole address": "buyer-124@example.com"}
PART_OF_NUMBER = {"part of a number": "{order:06}"}
PART_OF_ADDRESS = {"the start of an address": "buyer-{customer}@"}
NOTHING = {"a word that none has": "nowhere"}
SEARCHES = {
    "ledger_order": WHOLE_NUMBER | PART_OF_NUMBER | PART_OF_ADDRESS,
    "ledger_decision": WHOLE_NUMBER | WHOLE_ADDRESS | PART_OF_NUMBER | NOTHING,
    "ledger_refund": WHOLE_NUMBER | PART_OF_NUMBER,
    "ledger_review": PART_OF_NUMBER,
    "recall_site_customer": WHOLE_ADDRESS | PART_OF_ADDRESS,
    "support_conversation": NOTHING,
    "memory_case": NOTHING,
}

Row = dict[str, Any]


class Visit(NamedTuple):
    milliseconds: float
    queries: int


def run(bench: Bench) -> Iterator[Figure]:
    with (
        bench.install(orders=EXAMPLE_ORDERS, cases=EXAMPLE_ORDERS) as small,
        bench.install(orders=EXAMPLE_ORDERS, cases=EXAMPLE_ORDERS) as large,
        small.process() as in_small,
        large.process() as in_large,
    ):
        shops = {bench.small: in_small, bench.large: in_large}
        for filling in [process.submit(fill, size) for size, process in shops.items()]:
            filling.result()

        def compare(label: str, visit: Callable[[str], Visit], page: str, target: AtMost) -> Figure:
            sides = {
                str(size): partial(
                    in_process(process, visit), page.format(order=size - PER_ORDER, customer=size - PER_CUSTOMER)
                )
                for size, process in shops.items()
            }
            few, many = interleave(sides, rounds=bench.rounds(ROUNDS)).values()
            baseline = Baseline(f"{bench.small:,}", [one.milliseconds for one in few])
            note = f"{many[-1].queries} queries, and {few[-1].queries} at {bench.small:,}."
            name, times = f"{label} at {bench.large:,} decisions", [one.milliseconds for one in many]
            return Figure(name, times, " ms", baseline, target, note)

        yield compare("Home's first visit, with nothing counted,", time_first_visit, "index", TARGET)
        for counting in [process.submit(count_everything) for process in shops.values()]:
            counting.result()
        pages = [(label, page, AtMost(2)) for entries in SECTIONS.values() for _, label, page, _ in entries]
        for label, page, target in [*pages, *_searches()]:
            yield compare(label, time_visit, page, target)


def _searches() -> Iterator[tuple[str, str, AtMost]]:
    for rows, phrases in SEARCHES.items():
        for kind, phrase in phrases.items():
            yield f"Searching {rows.rpartition('_')[2]}s for {kind}", f"{rows}_changelist?q={phrase}", TARGET


@cache
def _owner() -> Client:
    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.create_superuser("benchmark-owner"))
    return client


def time_visit(page: str) -> Visit:
    name, _, query = page.partition("?")
    with CaptureQueriesContext(connection) as queries:
        started = time.perf_counter()
        response = _owner().get(reverse(f"admin:{name}"), QUERY_STRING=query)
        seconds = time.perf_counter() - started
    if response.status_code != 200:
        raise RuntimeError(f"{page} answered {response.status_code}.")
    return Visit(1000 * seconds, len(queries))


def time_first_visit(page: str) -> Visit:
    for model in (Tally, DayTotal):
        model.objects.all().delete()
    return time_visit(page)


def count_everything() -> None:
    catch_up(Tally.objects.get().tenant_id)


def fill(decisions: int) -> None:
    """The services make one row of each kind, and bulk inserts copy it."""
    agent, limits = Agent(), ("automatic", "shop_daily", "agent_daily", "customer_daily")
    terms = parse_policy({"limits": {"GBP": dict.fromkeys(limits, synthetic.HIGH_LIMIT)}})
    set_policy(tenant_id=agent.caller.tenant_id, terms=terms, author="benchmark")
    agent.refund(0)
    agent.remember(synthetic.keyed_finding(0))
    agent.say(1, "I want to speak to a human")
    history = History(decisions, timezone.now() - SPAN - timedelta(minutes=1))
    for part in (history.orders, history.claims, history.conversations, history.memories):
        row_locked(part)()  # Under SERIALIZABLE, the checks of so many foreign keys can use up the server's locks.
    DailyCounter.objects.all().delete()
    agent.refund(1)  # It counts the day afresh, with the copies.
    dialect().refresh_statistics([model._meta.db_table for model in apps.get_models() if not model._meta.proxy])


class History:
    """Every row is named by the number of the decision that it came with."""

    def __init__(self, size: int, start: datetime) -> None:
        self.size, self.times = size, [start + SPAN * number / size for number in range(size)]
        self.ids = [UUID(int=first_id_at(at).int | number) for number, at in enumerate(self.times)]
        self.decision = Decision.objects.get()
        self.tenant_id = self.decision.tenant_id

    def at(self, number: int) -> datetime:
        return self.times[number]

    def id(self, number: int, every: int = 1) -> UUID:
        """With `every`, that of the row which this decision shares with its neighbours."""
        return self.ids[number - number % every]

    def copy(self, example: Model, every: int, row: Callable[[int], Row], first: int = 0) -> None:
        _insert(example, ({"id": self.id(number)} | row(number) for number in range(first, self.size, every)))

    def orders(self) -> None:
        order = Order.objects.get(decisions=self.decision)
        self.copy(Customer.objects.get(pk=str(order.customer_id)), PER_CUSTOMER, lambda n: {"created_at": self.at(n)})
        self.copy(
            Identifier.objects.filter(customer=order.customer)[0],
            PER_CUSTOMER,
            lambda n: {"customer_id": self.id(n), "value": _address(n), "digest": digest(self.tenant_id, _address(n))},
        )
        self.copy(
            order,
            PER_ORDER,
            lambda n: {"ref": _ref(n), "key": order_key(_ref(n)), "customer_id": self.id(n, PER_CUSTOMER)},
        )
        self.copy(OrderLine.objects.get(order=order, ref="1"), PER_ORDER, lambda n: {"order_id": self.id(n)})

    def claims(self) -> None:
        def decision(n: int) -> Row:
            second = SECOND_CLAIMS[n // PER_ORDER % len(SECOND_CLAIMS)]
            outcome, reason = second if n % PER_ORDER else (Outcome.APPROVED, Reason.WITHIN_LIMIT)
            return {
                "created_at": self.at(n),
                "channel": CHANNELS[n % len(CHANNELS)],
                "key_digest": str(n),
                "order_id": self.id(n, PER_ORDER),
                "order_ref": _ref(n),
                "customer": _address(n),
                "customer_digest": digest(self.tenant_id, _address(n)),
                "outcome": outcome.value,
                "reason": reason.value,
            }

        def refund(n: int) -> Row:
            ids = {"decision_id": self.id(n), "order_id": self.id(n), "customer_id": self.id(n, PER_CUSTOMER)}
            status, since = (Refund.Status.SUCCEEDED, None) if n % 10 else (Refund.Status.MANUAL, self.at(n))
            return ids | {"created_at": self.at(n), "status": status.value, "waiting_since": since}

        self.copy(self.decision, 1, decision)
        self.copy(self.decision.refund, PER_ORDER, refund)
        every = PER_ORDER * len(SECOND_CLAIMS)
        review = Review(tenant_id=self.tenant_id)
        self.copy(review, every, lambda n: {"decision_id": self.id(n), "opened_at": self.at(n)}, first=every - 1)
        difference = Difference(tenant_id=self.tenant_id, summary="The provider knows of another refund.")
        self.copy(difference, PER_RARE_ROW, lambda n: {"key": str(n), "order_id": self.id(n), "opened_at": self.at(n)})
        self.copy(Event.objects.filter(tenant_id=self.tenant_id)[0], PER_RARE_ROW, lambda n: {"created_at": self.at(n)})

    def conversations(self) -> None:
        def conversation(n: int) -> Row:
            return {"ref": str(n), "ref_digest": str(n), "opened_at": self.at(n), "heard_at": self.at(n)}

        def within(time_field: str, n: int) -> Row:
            return {"conversation_id": self.id(n), time_field: self.at(n)}

        message, handover = Message.objects.get(number=1), Handover.objects.get()
        self.copy(Conversation.objects.get(), PER_CONVERSATION, conversation)
        self.copy(message, PER_CONVERSATION, lambda n: within("created_at", n) | {"key_digest": str(n)})
        self.copy(handover, 2 * PER_CONVERSATION, partial(within, "opened_at"))

    def memories(self) -> None:
        head = LogHead.objects.get(tenant_id=self.tenant_id)

        def version(n: int) -> Row:
            place = {"position": head.position + 1 + n, "recorded_at": self.at(n), "occurred_at": self.at(n)}
            return place | {"memory_id": self.id(n), "ref": str(self.id(n)), "text": synthetic.fact(n)}

        def finding(n: int) -> Row:
            return version(n) | {"chain_id": self.id(n), "attribute_key": str(n)}

        example = Version.objects.get(kind=Kind.FINDING)
        self.copy(Case.objects.filter(kind=Kind.CASE)[0], PER_MEMORY, version)
        self.copy(example, PER_MEMORY, finding, first=1)
        self.copy(example.revised(state=State.DEFERRED), PER_RARE_ROW, finding, first=2)
        conflict = Conflict(tenant_id=self.tenant_id, cause=Conflict.Cause.UNSURE, rival_ids=[str(example.memory_id)])
        self.copy(conflict, PER_RARE_ROW, lambda n: {"incoming_id": self.id(n), "opened_at": self.at(n)}, first=2)
        head.position += self.size
        head.save()


def _ref(number: int) -> str:
    return f"R{number - number % PER_ORDER:06}"


def _address(number: int) -> str:
    return f"buyer-{number - number % PER_CUSTOMER}@example.com"


def _insert(example: Model, rows: Iterable[Row]) -> None:
    """Several times as fast as `bulk_create`, because what the rows share is prepared once."""
    fields = {field.attname: field for field in example._meta.concrete_fields}
    database, quote = transaction.get_connection(), connection.ops.quote_name
    shared = {name: field.get_db_prep_save(getattr(example, name), database) for name, field in fields.items()}
    columns = ", ".join(quote(str(field.column)) for field in fields.values())
    into = f"INSERT INTO {quote(example._meta.db_table)} ({columns})"
    places, rest = f"({', '.join(['%s'] * len(fields))})", iter(rows)
    with database.cursor() as cursor:
        while batch := list(islice(rest, ROWS_PER_INSERT)):
            own = ({name: _prepared(one) for name, one in row.items()} for row in batch)
            values = [value for row in own for value in (shared | row).values()]
            cursor.execute(f"{into} VALUES {', '.join([places] * len(batch))}", values)


def _prepared(value: Any) -> Any:
    """As both databases take it. SQLite keeps times as text, in UTC, which is the zone of PostgreSQL's session too."""
    if isinstance(value, datetime):
        return str(value.replace(tzinfo=None))
    return value.hex if isinstance(value, UUID) else value
