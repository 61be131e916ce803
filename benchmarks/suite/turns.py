"""A turn with no chat model, against the recall and the decision that it is built on; and the server's size."""

import random
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice, product
from pathlib import Path

from benchmarks.harness import synthetic
from benchmarks.harness.agent import Agent
from benchmarks.harness.bench import Bench
from benchmarks.harness.figures import AtMost, Baseline, Figure
from benchmarks.harness.measuring import interleave, median_milliseconds
from benchmarks.harness.server import Server, serving
from benchmarks.harness.synthetic import COLOURS, GOODS
from ledger.models import Order, OrderLine
from ledger.models.orders import order_key
from ledger.rules.facts import Fulfilment
from support.models import Message
from support.understanding.questions import Awaiting

SIZE = 2_000
ROUNDS = 15
CALLS_PER_ROUND = 15
CLIENTS = 16
SERVED = 200
REFUND_IT = " Please refund it."
TOWARDS_A_REFUND = ("topic:refund_request", "cause:damaged")
HELP = {
    "How do I clean the {0}?": "Our {0} needs only warm water and a soft cloth.",
    "Where is the {0} made?": "Our {0} is made in a small workshop in Portugal.",
    "Does the {0} have a guarantee?": "Our {0} is guaranteed for two years.",
}


def run(bench: Bench) -> Iterator[Figure]:
    numbers = random.Random(0).sample(range(SIZE), SIZE)
    with bench.install(orders=SIZE, cases=SIZE, findings=SIZE) as install:
        install.recall("learn", _help_page(install.home), "--public")
        with install.process() as process:
            times = process.submit(time_turns, numbers[SERVED:], bench.rounds(ROUNDS)).result()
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
    return {keys[key]: f"One {name} from order {ref} arrived broken.{REFUND_IT}" for key, ref, name in lines}


def time_turns(numbers: list[int], rounds: int) -> dict[str, list[float]]:
    Order.objects.update(stated_fulfilment=Fulfilment.SHIPPED)  # So that the agent can say where they are.
    agent, unused, complaints = Agent(), iter(numbers), complaints_about(numbers)
    questions = (asked.format(f"{colour} {goods}") for colour, goods, asked in product(COLOURS, GOODS, HELP))

    def batch() -> list[int]:
        return list(islice(unused, CALLS_PER_ROUND))

    def by_hand(number: int) -> None:
        agent.recall(complaints[number])
        agent.refund(number)

    def first_option(number: int) -> str:
        return option_in(agent.say(number, complaints[number].removesuffix(REFUND_IT)))

    def yes_to_an_offer(number: int) -> str:
        reply = agent.say(number, complaints[number])
        while reply.awaiting != Awaiting.CONFIRMATION:
            reply = agent.say(number, option_in(reply))
        return "Yes please"

    def side(message_for: Callable[[int], str], is_right: Callable[[Message], object]) -> Callable[[], float]:
        """`message_for` takes any earlier turns, which are not timed."""

        def time_batch() -> float:
            messages, replies = {number: message_for(number) for number in batch()}, []
            time = median_milliseconds(lambda number: replies.append(agent.say(number, messages[number])), messages)
            if len(wrong := [reply for reply in replies if not is_right(reply)]) > len(replies) / 4:
                raise RuntimeError(f"The turns did not do the work to be timed. One reply was {wrong[0].text!r}.")
            return time

        return time_batch

    def asks(reply: Message) -> bool:
        return reply.awaiting not in ("", Awaiting.TOPIC)

    sides = {
        "baseline": lambda: median_milliseconds(by_hand, batch()),
        "A turn that opens a complaint": side(complaints.__getitem__, asks),
        "A turn that takes an option": side(first_option, asks),
        "A turn that says where an order is": side(
            lambda number: f"Where is my order {synthetic.order_ref(number)}?", lambda reply: "sent" in reply.text
        ),
        "A turn that answers from the help page": side(
            lambda _: next(questions), lambda reply: "passage:" in str(reply.options) or "Our " in reply.text
        ),
        "A turn that claims": side(yes_to_an_offer, lambda reply: reply.decision),
    }
    return interleave(sides, rounds=rounds)


def option_in(reply: Message) -> str:
    """The one that leads to a refund of one damaged unit."""
    if not (values := [str(option["value"]) for option in reply.options]):
        raise RuntimeError(f"A complaint was answered with {reply.text!r}.")
    return next((value for value in values if value in TOWARDS_A_REFUND), values[0])


def _help_page(folder: Path) -> Path:
    sections = (f"## {asked}\n\n{answer}\n".format(goods) for goods in GOODS for asked, answer in HELP.items())
    (path := folder / "help.md").write_text("\n".join(sections), "utf-8")
    return path


def _converse(server: Server, key: str, number: int, complaint: str) -> None:
    speaker = {"customer": synthetic.customer(number), "customer_verified": True, "conversation": str(number)}
    for text in (complaint, "1", "yes", "Where is my refund?", "Is the mug guaranteed?", synthetic.fact(number) * 50):
        server.call(key, "POST", "turns", speaker | {"message": text, "message_id": f"{number} {text[:100]}"})
