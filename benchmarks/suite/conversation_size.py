"""What a conversation of four turns stores, and how much of that retention can never prune."""

import time
from collections.abc import Iterator

from django.db.models import Model

from benchmarks.harness.agent import Agent
from benchmarks.harness.bench import Bench
from benchmarks.harness.disk import bytes_by_table, bytes_in
from benchmarks.harness.figures import Figure
from benchmarks.harness.filling import store_cases
from benchmarks.harness.install import Install
from benchmarks.suite.turns import REFUND_IT, complaints_about, option_in
from ledger.models import Decision
from memory.models import Trace
from support.conversations.store import FILE_AFTER
from support.models import Artefact, Conversation, Message
from support.understanding.questions import Awaiting

CASES = 1_000
FIRST, MEASURED = 50, 400  # The first few also pay for each index's first pages.
TURNS = 4
PRUNED: tuple[type[Model], ...] = (Conversation, Message, Artefact, Trace)


def run(bench: Bench) -> Iterator[Figure]:
    store_cases(range(CASES))
    bench.own.add_orders(FIRST + MEASURED)
    _converse(bench.own, range(FIRST))
    before, files_before = bytes_by_table(), bytes_in(bench.own.home / "artefacts")
    _converse(bench.own, range(FIRST, FIRST + MEASURED))
    each = {table: (size - before[table]) / MEASURED for table, size in bytes_by_table().items()}
    cited = Decision.objects.exclude(trace=None).count() / Trace.objects.count()
    pruned = sum(each[model._meta.db_table] for model in PRUNED) - cited * each[Trace._meta.db_table]
    largest = sorted(each.items(), key=lambda item: -item[1])
    note = ", ".join(f"{table} {size:,.0f}" for table, size in largest if size >= 100)
    yield Figure("Stored by a conversation that ends in a refund", [sum(each.values())], " bytes", note=note)
    yield Figure("Of that, what retention keeps", [sum(each.values()) - pruned], " bytes")
    yield Figure(
        "Its transcript's file", [(bytes_in(bench.own.home / "artefacts") - files_before) / MEASURED], " bytes"
    )


def _converse(install: Install, numbers: range) -> None:
    """Each complains, answers until a refund is offered, accepts it, and is polite for any turns that are left."""
    agent = Agent()
    for number, complaint in complaints_about(list(numbers)).items():
        replies = [agent.say(number, complaint.removesuffix(REFUND_IT))]
        while replies[-1].awaiting != Awaiting.CONFIRMATION:
            replies.append(agent.say(number, option_in(replies[-1])))
        replies.append(agent.say(number, "Yes please"))
        if not replies[-1].decision or len(replies) > TURNS:
            raise RuntimeError(f"A conversation made no claim in {TURNS} turns: {replies[-1].text!r}.")
        for text in ("When will I get my refund?", "Thank you")[: TURNS - len(replies)]:
            agent.say(number, text)
    time.sleep(FILE_AFTER.total_seconds())  # The job worker then writes the transcripts.
    install.recall("work", "--once")
