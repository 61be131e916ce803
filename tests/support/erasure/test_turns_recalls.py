"""A turn may recall several times, with parts of a message, and a guest's recalls name no customer."""

from datetime import timedelta
from unittest.mock import DEFAULT, Mock

import pytest
from django.utils import timezone

from memory.models import Trace
from support.agent import turns
from support.models import Handover

ZOE = "zoe.lark@example.com"
LETTER = f"Hello,\n\nDo you engrave quinces? And do you gild medlars?\n\nThanks,\nZoe\n{ZOE}"


def queries(shop):
    return " ".join(Trace.objects.filter(tenant=shop.tenant).values_list("query", flat=True))


@pytest.fixture(params=[False, True], ids=["a guest", "a contact form"])
def write(request, shop, monkeypatch):
    """The turn is overtaken once, so it leaves a recall that no reply shows."""
    shop.put_order(customer={"email": ZOE})
    shop.say("Do you sell sloes?", customer="guest-2", customer_verified=False)
    monkeypatch.setattr(turns, "note_speaker", Mock(wraps=turns.note_speaker, side_effect=[turns.Overtaken, DEFAULT]))
    return lambda: shop.say(LETTER, customer="form@example.com", customer_verified=request.param)


def test_erasure_reaches_every_recall_of_a_turn(shop, write):
    turn = write()
    assert Trace.objects.filter(conversation_id=turn["conversation_id"]).exclude(query=LETTER).count() > 1

    shop.command("erase", ZOE, "--yes")

    assert [word in queries(shop) for word in ("quinces", "medlars", "sloes")] == [False, False, True]


def test_pruning_a_conversation_takes_every_recall_of_its_turns(shop, write, clock, settings, tmp_path):
    settings.RECALL_ARTEFACTS = str(tmp_path)
    write()
    Handover.objects.filter(tenant=shop.tenant).update(closed_at=timezone.now())
    shop.command("configure_retention", "--conversation-days", 31)

    for span in (timedelta(minutes=1), timedelta(days=32)):
        clock.shift(span)
        shop.work()

    assert queries(shop) == ""


def test_a_turn_that_is_under_way_during_the_erasure_keeps_none_of_her_words(shop, write, monkeypatch):
    def erase_first(recalled):
        shop.command("erase", ZOE, "--yes")

    monkeypatch.setattr("memory.recall.service.recommendation", erase_first)

    write()

    assert [word in queries(shop) for word in ("quinces", "medlars", "sloes")] == [False, False, True]
