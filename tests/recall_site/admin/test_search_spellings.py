"""Staff do not type a name just as it is stored."""


def found(client, path, phrase):
    return len(client.get(f"/admin/{path}/", {"q": phrase}).context["cl"].result_list)


def test_a_name_is_found_in_any_case_without_its_accents_and_with_either_apostrophe(shop):
    shop.put_order("A7", customer={"email": "e@shopper.example", "name": "Éloïse D'Souza-Wałęsa (Jr.)"})
    client = shop.admin("viewer")

    for path in ("ledger/order", "recall_site/customer"):
        for phrase in ("éloïse", "ÉLOÏSE", "eloise", "E\u0301lo", "d’souza", "walesa", "(jr.)"):
            assert found(client, path, phrase) == 1, (path, phrase)
        for phrase in ("eloisa", "el.ise", "[a-z", "é\\", "ao" * 200, "ao " * 80):
            assert found(client, path, phrase) == 0, (path, phrase)


def test_a_cases_words_are_found_in_any_case(shop):
    shop.put_case("one", problem="Die Ölkanne didn’t arrive")
    client = shop.admin("viewer")

    phrases = ("ölkanne", "didn't ÖLKANNE", '"die ölkanne"', '"ölkanne die"')
    assert [found(client, "memory/case", phrase) for phrase in phrases] == [1, 1, 1, 0]


def test_the_link_that_drops_a_search_says_so_and_keeps_the_filters(shop):
    page = shop.admin("viewer").get("/admin/ledger/order/", {"q": "nobody", "days": "30"})

    assert '<a href="?days=30">Clear the search</a>' in page.text
    assert "Show all" not in page.text
