"""A turn with no chat model, against the recall and the decision that it is built on; and the server's size."""

import random
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

from benchmarks.harness import synthetic
from benchmarks.harness.agent import Agent
from benchmarks.harness.bench import Bench
from benchmarks.harness.figures import AtMost, Baseline, Figure
from benchmarks.harness.measuring import interleave, median_milliseconds
from benchmarks.harness.server import Server, serving
from ledger.models import OrderLine
from ledger.models.orders import order_key

SIZE = 2_000
ROUNDS = 15
CALLS_PER_ROUND = 20
CLIENTS = 16
SERVED = 200


def run(bench: Bench) -> Iterator[Figure]:
    numbers = random.Random(0).sample(range(SIZE), SIZE)
    with bench.install(orders=SIZE, cases=SIZE, findings=SIZE) as install:
        with install.process() as process:
            times = process.submit(time_turns, numbers[SERVED:]).result()
            complaints = process.submit(complaints_about, numbers[:SERVED]).result()
        baseline = Baseline("a recall and a decision", times.pop("baseline"))
        for name, values in times.items():
            yield Figure(name, values, " ms", baseline, AtMost(3))
        key = install.agent_key("email")
        with serving(install) as server, ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(partial(_converse, server, key), complaints, complaints.values()))
            peaks = server.peak_megabytes()
        yield Figure("Largest server process", [max(peaks.values())], " MB", target=AtMost(400, every_time=True))


def complaints_about(numbers: list[int]) -> dict[int, str]:
    """Each names its order, so that no text is embedded or searched for twice."""
    keys = {order_key(synthetic.order_ref(number)): number for number in numbers}
    lines = OrderLine.objects.filter(order__key__in=keys, ref="1").values_list("order__key", "order__ref", "name")
    return {keys[key]: f"One {name} from order {ref} arrived broken. Please refund it." for key, ref, name in lines}


def time_turns(numbers: list[int]) -> dict[str, list[float]]:
    agent, unused = Agent(), iter(numbers)
    complaints = complaints_about(numbers[: 3 * (ROUNDS + 1) * CALLS_PER_ROUND])

    def by_hand(number: int) -> None:
        agent.recall(complaints[number])
        agent.refund(number)

    def complain(number: int) -> None:
        if "request a refund of" not in (reply := agent.say(number, complaints[number]).text):
            raise RuntimeError(f"{complaints[number]!r} was answered with {reply!r}.")

    def confirm(number: int) -> None:
        if agent.say(number, "Yes please").decision is None:
            raise RuntimeError("A yes claimed nothing.")

    def confirmations() -> float:
        for number in (asked := batch()):
            complain(number)
        return median_milliseconds(confirm, asked)

    def batch() -> list[int]:
        return list(islice(unused, CALLS_PER_ROUND))

    sides = {
        "baseline": lambda: median_milliseconds(by_hand, batch()),
        "A turn that opens a conversation and proposes": lambda: median_milliseconds(complain, batch()),
        "A turn that claims": confirmations,
    }
    return interleave(sides, rounds=ROUNDS)


def _converse(server: Server, key: str, number: int, complaint: str) -> None:
    speaker = {"customer": synthetic.customer(number), "customer_verified": True, "conversation": str(number)}
    for text in (complaint, "yes", "Where is my refund?", synthetic.fact(number) * 50):
        server.call(key, "POST", "turns", speaker | {"message": text, "message_id": f"{number} {text[:100]}"})
