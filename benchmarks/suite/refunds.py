"""Refunds a second, each on an order of its own, against a bare ORM transaction."""

import random
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

from benchmarks.harness import bare_ledger, synthetic
from benchmarks.harness.agent import Agent
from benchmarks.harness.bench import Bench
from benchmarks.harness.figures import AtLeast, Baseline, Figure
from benchmarks.harness.measuring import interleave, per_second
from benchmarks.harness.server import serving

ROUNDS = 11
CLAIMS_PER_ROUND = 80
CLAIMS = (ROUNDS + 1) * CLAIMS_PER_ROUND
ORDERS = 3 * CLAIMS
SCATTERED = random.Random(0).sample(range(CLAIMS, ORDERS), 2 * CLAIMS)
# Orders stored side by side share pages, and PostgreSQL tracks some reads by the page, so they conflict more.
LOADS: dict[str, tuple[int, Sequence[int]]] = {
    "one writer": (1, SCATTERED[:CLAIMS]),
    "four writers": (4, SCATTERED[CLAIMS:]),
    "four writers on neighbouring orders": (4, range(CLAIMS)),
}
BARE, SERVICE = "the bare ORM transaction", "Refund service"
DAILY_LIMITS = dict.fromkeys(("customer_daily", "agent_daily", "shop_daily"), synthetic.HIGH_LIMIT)


def run(bench: Bench) -> Iterator[Figure]:
    install = bench.own
    bare_ledger.create_tables(ORDERS)
    files = synthetic.order_files(install.home, range(ORDERS))
    for tenant, limits in {"plain": {}, "daily": DAILY_LIMITS, "http": {}}.items():
        install.recall("init", "--tenant", tenant)
        install.set_limits("--tenant", tenant, automatic=synthetic.HIGH_LIMIT, **limits)
        install.recall("import_orders", *files, "--tenant", tenant)
    key = install.agent_key("email", "--tenant", "http")

    with serving(install) as server:

        def over_http(number: int) -> None:
            answer = server.call(key, "POST", "decisions", synthetic.claim_body(number))
            if answer["outcome"] != "approved":
                raise RuntimeError(f"A claim was not approved: {answer['reason']}.")

        ways: dict[str, Callable[[int], None]] = {
            BARE: bare_ledger.refund,
            SERVICE: Agent("plain").refund,
            "With all three daily limits": Agent("daily").refund,
            "Over HTTP": over_http,
        }
        for load, (threads, orders) in LOADS.items():
            with ThreadPoolExecutor(threads) as pool:
                sides = {name: partial(_round, refund, iter(orders), pool, threads) for name, refund in ways.items()}
                rates = interleave(sides, rounds=ROUNDS)
            bare = Baseline(BARE, rates.pop(BARE))
            for name, values in rates.items():
                yield Figure(f"{name}, {load}", values, "/s", bare, AtLeast(0.5) if name == SERVICE else None)


def _round(refund: Callable[[int], None], unclaimed: Iterator[int], pool: ThreadPoolExecutor, threads: int) -> float:
    return per_second(refund, list(islice(unclaimed, CLAIMS_PER_ROUND)), pool=pool, threads=threads)
