"""What is timed: a method of the client, the MCP tool that does the same, and their arguments at a size."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from benchmarks.suite.interfaces.shop import CUSTOMER, HOME, VARIANT, Arguments, Shop, sku
from recall_site.limits import MAX_BATCH_WRITES, MAX_PAGE_SIZE, MAX_RECALL_RESULTS


class Size(NamedTuple):
    large: int
    unit: str


LINES = Size(500, "lines")
ROWS = Size(MAX_PAGE_SIZE, "rows")
RESULTS = Size(MAX_RECALL_RESULTS, "results")
WRITES = Size(MAX_BATCH_WRITES, "writes")
COMPLAINTS = Size(50, "complaints")
ORDERS = Size(200, "orders")
TURNS = Size(100, "earlier turns")


@dataclass(frozen=True)
class Feature:
    method: str
    tool: str
    size: Size | None
    arguments: Callable[[Shop, int], Arguments]
    role: str = "shop"
    detail: str = ""

    @property
    def name(self) -> str:
        return f"{self.method or self.tool} {self.detail}".strip()


def _page(shop: Shop, rows: int) -> Arguments:
    return {"page_size": rows}


def _nothing(shop: Shop, size: int) -> Arguments:
    return {}


def _writes(kind: str, make: Callable[[Shop], Arguments]) -> Callable[[Shop, int], Arguments]:
    return lambda shop, n: {"writes": [make(shop) | {"kind": kind} for _ in range(n)]}


def _turn(detail: str, size: Size, arguments: Callable[[Shop, int], Arguments]) -> Feature:
    return Feature("turn", "", size, arguments, "agent", detail)


def _an_exchange(shop: Shop, lines: int) -> Arguments:
    return {"id": shop.agent.exchange(**shop.exchange(lines)).id}


def _complaint_about_an_order(shop: Shop, lines: int) -> Arguments:
    customer = f"{shop.new('buyer')}@example.com"
    order = shop.stored(shop.order(lines, customer=customer))
    return shop.turn(customer, f"A mug from order {order['ref']} arrived broken.")


def _opening_by_a_regular(shop: Shop, orders: int) -> Arguments:
    return shop.turn(shop.regular(orders), "My mug arrived broken.") | {"conversation": shop.new("chat")}


FEATURES = (
    Feature("order", "get_order", LINES, lambda shop, n: {"ref": shop.kept_order(n)["ref"]}),
    Feature("orders", "list_orders", ROWS, lambda shop, n: {"customer": CUSTOMER, "page_size": n}),
    Feature("decisions", "list_decisions", ROWS, _page),
    Feature("actions", "", ROWS, _page),
    Feature("put_order", "", LINES, lambda shop, n: shop.order(n)),
    Feature("put_order", "", LINES, lambda shop, n: shop.kept_order(n) | {"status": shop.new("s")}, detail="again"),
    Feature("put_product", "", None, lambda shop, _: {"sku": shop.new("sku"), **VARIANT}),
    Feature("product", "get_product", None, lambda shop, _: {"sku": sku(0)}),
    Feature("products", "list_products", ROWS, _page),
    Feature("refund", "request_refund", LINES, Shop.claim_of_lines, "agent"),
    Feature("return_goods", "request_return", LINES, Shop.claim_of_lines, "agent"),
    Feature("replace", "request_replace", LINES, Shop.claim_of_lines, "agent"),
    Feature("exchange", "request_exchange", LINES, Shop.exchange, "agent"),
    Feature("cancel", "request_cancel", LINES, lambda shop, n: shop.claim(n, "unfulfilled"), "agent"),
    Feature(
        "change_address",
        "request_change_address",
        LINES,
        lambda shop, n: shop.claim(n, "unfulfilled") | {"address": HOME | {"line1": "2 Low Street"}},
        "agent",
    ),
    Feature("decision", "get_decision", LINES, lambda shop, n: {"id": shop.kept_action(n)}),
    Feature("replay", "replay_decision", LINES, lambda shop, n: {"id": shop.kept_action(n)}),
    Feature("action", "", LINES, lambda shop, n: {"id": shop.kept_action(n)}),
    Feature("complete_action", "", LINES, _an_exchange),
    Feature("fail_action", "", LINES, _an_exchange),
    Feature("controls", "", None, _nothing),
    Feature("recall", "recall", RESULTS, lambda shop, n: {"query": shop.text(), "k": n, "customer": CUSTOMER}, "agent"),
    Feature("recall", "recall", COMPLAINTS, lambda shop, n: {"query": shop.text(n)}, detail="of a long text"),
    Feature("trace", "get_trace", RESULTS, lambda shop, n: {"id": shop.kept_trace(n)}),
    Feature("put_case", "remember_case", COMPLAINTS, Shop.case),
    Feature("case", "get_case", COMPLAINTS, lambda shop, n: {"ref": shop.kept_case(n)}),
    Feature("cases", "list_cases", ROWS, _page),
    Feature("remember", "remember_finding", None, lambda shop, _: shop.finding()),
    Feature("retire_finding", "", None, lambda shop, _: {"id": shop.owner.remember(**shop.finding()).finding.id}),
    Feature("findings", "list_findings", ROWS, _page),
    Feature("history", "get_finding_history", ROWS, lambda shop, n: {"id": shop.chain(n), "page_size": n}),
    Feature("restatements", "", ROWS, lambda shop, n: {"id": shop.chain(n)}),
    Feature("batch", "", WRITES, _writes("case", Shop.case), detail="of cases"),
    Feature("batch", "", WRITES, _writes("finding", Shop.finding), detail="of findings"),
    Feature("conflicts", "list_conflicts", ROWS, _page),
    Feature("events", "", None, _page),
    Feature("", "audit_memory", None, _nothing, "reader"),
    _turn("about a long order", LINES, _complaint_about_an_order),
    _turn("of a customer with many orders", ORDERS, _opening_by_a_regular),
    _turn("with a long text", COMPLAINTS, lambda shop, n: shop.turn(f"{shop.new('w')}@example.com", shop.text(n))),
    _turn(
        "that answers in a long talk", TURNS, lambda shop, n: shop.turn(shop.talker(n)[0], "What does delivery cost?")
    ),
    Feature("conversation", "", TURNS, lambda shop, n: {"id": shop.talker(n)[1]}),
    Feature("artefact", "", TURNS, lambda shop, n: {"id": shop.transcript(n)}),
    Feature("conversations", "", ROWS, _page),
    Feature("health", "", None, _nothing),
    # Last, because the job worker then conducts the run.
    Feature("start_run", "", None, lambda shop, _: {"question": "What does delivery cost?"}),
    Feature("run", "", None, lambda shop, _: {"id": shop.run(1)}),
    Feature("runs", "", None, _page),
)
