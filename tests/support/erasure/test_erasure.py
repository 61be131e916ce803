import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.apps import apps
from django.core.management import CommandError
from django.db import connection

from memory.embedding.cache import cache_key
from memory.embedding.local import DEFAULT_MODEL
from memory.models import Embedding, Trace
from tests.harness.disk import files_in
from tests.harness.shop import ANN, ok, problem

ZOE, PHONE = "zoe.quill@example.com", "+447700900777"
WORDS = ("quill", "xanadu", "7700900777")
PROBLEM = "My Xanadu mirror arrived cracked"
ACTION = {"type": "refund", "amount": "50.00", "currency": "GBP"}


@pytest.fixture
def exports(tmp_path):
    (tmp_path / "orders.csv").write_text(
        f"order_id,customer_email,customer_phone,customer_name,currency,total\nZ1,{ZOE},{PHONE},Zoe Quill,GBP,40.00\n"
    )
    (tmp_path / "cases.csv").write_text(
        f"case_id,problem,customer\nquill-1,{PROBLEM},{ZOE}\nquill-2,Xanadu again,{ZOE}\n"
    )
    (tmp_path / "unattributed.csv").write_text(f"case_id,problem\nquill-1,{PROBLEM}\n")
    return tmp_path


@pytest.fixture
def decisions(shop, vault, exports):
    """Zoe's words in every place that can hold them, beside Ann's. Returns a decision of each."""
    shop.remember("Lives at Xanadu House", customer=PHONE)  # Met on WhatsApp before any order named her.
    shop.command("import_orders", exports / "orders.csv")
    shop.put_case("quill-1", "Xanadu, first draft", customer=ZOE, tags=["xanadu"], title="Quill")
    shop.put_case(
        "quill-1", PROBLEM, action=ACTION, source="Xanadu chat", evidence=[{"type": "quote", "value": "Xanadu"}]
    )
    shop.put_case("quill-1", "Xanadu, deferred", via=shop.email)
    for value, via in (
        ("Xanadu 1", shop.owner),
        ("Xanadu 2", shop.owner),
        ("Xanadu 2", shop.email),
        ("Xanadu 3", shop.email),
    ):
        shop.remember(
            f"Quill of {value}",
            customer=ZOE,
            subject="Quill",
            attribute="Xanadu",
            value=value,
            via=via,
            source=value + via.key[-2:],
        )
    shop.remember(f"Write to {ZOE.upper()} about Xanadu")
    shop.put_case("anns", "The kettle leaks", customer=ANN, links=["quill-1"])
    shop.remember(f"Sister of not.{ANN}", customer=ANN)
    vault.edit(ok(shop.reader.get("cases/quill-1")), "Refunded it", "Xanadu, edited by hand")
    shop.recall(PROBLEM)
    shop.set_policy("10.00", with_precedent="100.00")
    words = {"customer_reason": "Xanadu", "note": "Quill", "conversation": ZOE, "idempotency_key": ZOE}
    hers = shop.claim(
        order="Z1", customer=ZOE, amount="40.00", trace=shop.recall(PROBLEM, customer=PHONE)["trace"], **words
    )
    shop.claim(order="none", customer=PHONE, amount="1.00", note="Xanadu")
    anns = shop.claim(
        "teapot", note="Ann's note", trace=shop.recall("My Xan mirror came cracked", customer=ANN)["trace"]
    )
    assert hers["reason"] == "precedent"
    return hers, anns


def leftovers(shop, vault):
    places = {str(path): f"{path.name} {path.read_text()}" for path in vault.root.rglob("*") if path.is_file()}
    for model in apps.get_models():
        if any(field.name == "tenant" for field in model._meta.fields):
            places[model.__name__] = str(list(model.objects.filter(tenant=shop.tenant).values()))
    return [place for place, content in places.items() if any(word in content.lower() for word in WORDS)]


def test_her_text_is_nowhere_and_does_not_come_back(shop, vault, decisions, exports, settings):
    assert len(leftovers(shop, vault)) > 10

    shop.command("erase", ZOE.upper(), "--yes")

    assert leftovers(shop, vault) == []
    assert not is_cached(settings, PROBLEM)
    assert Embedding.objects.filter(tenant=shop.tenant).exclude(vector_384=None).count() == 2
    assert Trace.objects.filter(tenant=shop.tenant).exclude(query_vector=None).count() == 1

    shop.command("import_orders", exports / "orders.csv", "--overwrite")
    assert "Left out, having been erased: 2 cases" in shop.command("import_cases", exports / "cases.csv")
    shop.command("import_cases", exports / "unattributed.csv")
    for response in (shop.try_case("quill-1", PROBLEM), shop.try_finding("Xanadu", customer=PHONE)):
        assert problem(response, 409)["code"] == "erased"
    assert [one["ref"] for one in shop.recall(PROBLEM, customer=ZOE)["results"]] == ["anns"]
    for order in ("Z1", "none"):
        shop.claim(order=order, customer=ZOE, amount="1.00", note="Xanadu")
    vault.sync()
    assert (leftovers(shop, vault), shop.breaches()) == ([], [])


def test_the_money_stays_replay_stays_exact_and_others_are_untouched(shop, decisions):
    hers, anns = decisions
    position = shop.recall()["position"]

    shop.command("erase", PHONE, "--yes")

    replay = shop.replay(hers)
    assert (replay["exact"], replay["redacted"], replay["then"]["nearest"]) == (True, True, None)
    assert (replay["then"]["memory"][0]["text"], replay["then"]["memory"][0]["admission"]) == ("", "RELY")
    assert shop.order("Z1")["refunds"] == [hers["refund"]]
    assert (shop.replay(anns)["exact"], shop.live()) == (True, [f"Sister of not.{ANN}"])
    assert ok(shop.reader.get("cases/anns"))["version"] == 1
    assert ok(shop.reader.get("conflicts"))["results"] == []
    assert (len(shop.events("erasure")), shop.recall()["position"] > position) == (1, True)


def is_cached(settings, text):
    with closing(sqlite3.connect(settings.RECALL_HOME / "embedding-cache.sqlite3")) as cache:
        return bool(cache.execute("SELECT 1 FROM vectors WHERE key = ?", [cache_key(DEFAULT_MODEL, text)]).fetchall())


def test_a_recall_that_ends_after_the_erasure_keeps_none_of_her_words(shop, settings, monkeypatch):
    query = "Xanadu, asked while the erasure ran"
    shop.remember("Likes tea", customer=ZOE)

    def erase_first(recalled):
        shop.command("erase", ZOE, "--yes")

    monkeypatch.setattr("memory.recall.service.recommendation", erase_first)

    trace = Trace.objects.get(pk=shop.recall(query, customer=ZOE)["trace"])

    assert (trace.query, trace.query_vector, trace.redacted, is_cached(settings, query)) == ("", None, True, False)


@pytest.mark.only("postgresql")
def test_nor_does_one_that_ends_just_before_the_erasure_commits(shop, settings, monkeypatch):
    query = "Xanadu, asked after the erasure had read the traces"
    shop.remember("Likes tea", customer=ZOE)

    def recall_elsewhere():
        try:
            shop.recall(query, customer=ZOE)
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr(
            "support.erasure.service.MORE_TO_ERASE", [lambda *_: pool.submit(recall_elsewhere).result()]
        )
        shop.command("erase", ZOE, "--yes")

    trace = Trace.objects.get(tenant=shop.tenant)
    assert (trace.query, trace.query_vector, trace.redacted, is_cached(settings, query)) == ("", None, True, False)


@pytest.mark.only("sqlite")
def test_no_copy_stays_in_the_database_files(shop, settings):
    shop.put_case(problem="Unrepeatable Zanzibar words", customer="once@example.com")

    shop.command("erase", "once@example.com", "--yes")

    assert not [path for path, content in files_in(settings.RECALL_HOME).items() if b"Zanzibar" in content]


def test_a_shared_phone_does_not_erase_the_household(shop):
    for name in "ab":
        shop.put_order(name, customer={"email": f"{name}@example.com", "phone": PHONE})
        shop.remember(f"Is called {name}", customer=f"{name}@example.com")

    with pytest.raises(CommandError, match="Several customers"):
        shop.command("erase", PHONE, "--yes")
    shop.command("erase", "b@example.com", "--yes")

    assert shop.live() == ["Is called a"]


@pytest.mark.parametrize(
    ("arguments", "message"), [([ANN], "--yes"), (["nobody@example.com", "--yes"], "no such customer")]
)
def test_it_needs_a_yes_and_a_customer(shop, arguments, message):
    with pytest.raises(CommandError, match=message):
        shop.command("erase", *arguments)
    assert shop.events("erasure") == []


def test_others_lose_only_what_names_her(shop, vault):
    shop.put_order("Z1", customer={"email": ZOE, "phone": PHONE})
    for customer, text in ((ZOE, "Xanadu, misfiled"), (ANN, "The kettle leaks")):
        shop.put_case("moved", text, customer=customer)
    shop.set_fact(
        "York", evidence=[{"type": "quote", "value": f"So says {ZOE}"}, {"type": "file", "value": "lease.pdf"}]
    )
    hers = shop.remember("Lives at Xanadu House", customer=ZOE)
    shop.remember("Ring +44 7700 900777 about Xanadu")
    vault.add("Parcels.md", f"Parcels go on Fridays, see [[{vault.note(hers).stem}]]")
    vault.sync()
    vault.add("Drafts/mine.md", f"Write to {ZOE}")

    output = shop.command("erase", ZOE, "--yes")

    assert "Drafts/mine.md" in output
    (vault.folder / "Drafts/mine.md").unlink()
    assert (leftovers(shop, vault), shop.breaches()) == ([], [])
    assert ok(shop.reader.get("cases/moved"))["problem"] == "The kettle leaks"
    assert [(one["value"], len(one["evidence"])) for one in shop.findings()] == [
        ("York", 1),
        ("Parcels go on Fridays, see (erased)", 0),
    ]
    problem(shop.try_finding("Likes tea", subject=ZOE), 409)


@pytest.mark.parametrize("address", ["zoë.lark@example.com", "зоя@example.com"])
def test_an_address_with_other_letters_is_found_in_capitals_and_in_lists(shop, address):
    shop.put_order("Z1", customer={"email": address})
    shop.set_fact("York", evidence=[{"type": "quote", "value": f"So says {address}"}])
    shop.remember(f"Write to {address.upper()} about the kettle")

    shop.command("erase", address, "--yes")

    assert [(one["value"], one["evidence"]) for one in shop.findings()] == [("York", [])]
