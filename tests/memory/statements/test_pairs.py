"""The rules against synthetic, model-labelled pairs of shop facts."""

from pathlib import Path

import pytest

from memory.statements import Relation, compare

pytestmark = pytest.mark.sqlite

KEEPS_BOTH = (Relation.UNRELATED, Relation.UNSURE)
CAUGHT = (Relation.CONTRADICTS, Relation.UNSURE)
either_way = pytest.mark.parametrize("same_subject", [False, True])


def verdicts(name, same_subject):
    """Each pair, with its relation as written and the other way round."""
    lines = (Path(__file__).parent / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return {
        (first, second): (
            compare(first, second, same_subject=same_subject).relation,
            compare(second, first, same_subject=same_subject).relation,
        )
        for first, second in (line.split("\t") for line in lines)
    }


def share(found, relations):
    return sum(forward in relations for forward, _ in found.values()) / len(found)


@either_way
def test_no_true_fact_is_retired_and_few_are_deferred(same_subject):
    found = verdicts("both_true", same_subject)
    assert [pair for pair, (forward, back) in found.items() if forward not in KEEPS_BOTH or back != forward] == []
    assert share(found, [Relation.UNSURE]) <= 0.15


@either_way
def test_contradictions_are_caught_whichever_comes_first(same_subject):
    found = verdicts("contradicting", same_subject)
    assert [pair for pair, (forward, back) in found.items() if back != forward] == []
    assert share(found, [Relation.SAME, Relation.REFINES]) == 0
    assert share(found, CAUGHT) >= 0.9
    assert share(found, [Relation.CONTRADICTS]) >= 0.45


def test_rewordings_are_the_same():
    assert [pair for pair, found in verdicts("same", False).items() if set(found) != {Relation.SAME}] == []


@either_way
def test_more_detail_refines_and_less_is_nothing_new(same_subject):
    found = verdicts("refining", same_subject)
    assert [pair for pair, relations in found.items() if relations != (Relation.REFINES, Relation.SAME)] == []


@pytest.mark.parametrize(
    ("existing", "incoming", "relation"),
    [
        ("Prefers a refund", "Does not want a refund", Relation.CONTRADICTS),
        ("Returns take 30 days", "Returns take 14 days from next month", Relation.CONTRADICTS),
        ("Order 1001 is late", "Order 1002 is late", Relation.UNRELATED),
        ("Ordered a mug", "Ordered a lamp", Relation.UNRELATED),
        ("Lives in Leeds and prefers email", "Lives in York", Relation.UNSURE),
        ("Lives in Leeds", "May live in York", Relation.UNSURE),
        ("Lives at 4 Mill Lane", "Has moved to 9 Canal Street", Relation.CONTRADICTS),
        ("Lives in Leeds", "Moved to Otley", Relation.CONTRADICTS),
        ("The head baker is Luis", "The head baker is Hannah", Relation.CONTRADICTS),
        ("Lives in Leeds", "Lives in Headingley", Relation.UNSURE),
        ("The shop is open from 9am to 12pm", "The shop is open from 2pm to 5pm", Relation.UNSURE),
        ("Tours start at 11am", "Tours start at 3pm", Relation.UNSURE),
        ("We use Royal Mail", "We now use DPD", Relation.UNSURE),
        ("Can pay by card", "Does not pay by card", Relation.UNSURE),
        ("Bought a mug", "Bought a mug on Friday", Relation.UNRELATED),
        ("The sale ends on 1st June", "The sale ends on June 1", Relation.SAME),
    ],
)
def test_verdict(existing, incoming, relation):
    assert compare(existing, incoming).relation is relation


@either_way
@pytest.mark.parametrize(
    ("existing", "incoming"),
    [
        ("Lives in Leeds", "Prefers email"),
        ("Has moved to York", "Prefers email"),
        ("The mug is blue", "The mug is dishwasher safe"),
        ("The mug is in stock", "The mug is handmade"),
        ("The lamp is out of stock", "The lamp costs £40"),
        ("Her email is verified", "Her phone is verified"),
        ("Order 12 is late", "Order 12 is a gift"),
        ("Fact number 7 about the warehouse", "Fact number 8 about the warehouse"),
        ("Customer 12 prefers email", "Customer 13 prefers SMS"),
    ],
)
def test_ordinary_neighbours_are_not_deferred(existing, incoming, same_subject):
    assert compare(existing, incoming, same_subject=same_subject).relation is Relation.UNRELATED


@pytest.mark.parametrize("incoming", ["She lives in York", "The customer lives in York", "They moved to York"])
def test_the_customer_goes_without_saying_only_when_the_caller_says_so(incoming):
    assert compare("Lives in Leeds", incoming, same_subject=True).relation is Relation.CONTRADICTS
    assert compare("Lives in Leeds", incoming).relation is Relation.UNRELATED


def test_the_shop_is_never_the_customer():
    ours, hers = "Our address is 4 Mill Lane", "Her address is 9 Canal Street"
    assert compare(ours, hers, same_subject=True).relation is Relation.UNRELATED
