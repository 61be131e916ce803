import json

import pytest
from django.core.management import CommandError

from memory.models import Version
from tests.harness.shop import BROKEN_MIRROR, ok

CASES = f"Case ID,Problem,Resolution,outcome\nc1,{BROKEN_MIRROR},Refunded it,Success\nc2,Where is my parcel?,,\n"


@pytest.fixture
def load(shop, tmp_path):
    def load(text, *flags, name="tickets.csv"):
        (tmp_path / name).write_text(text)
        return shop.command("import_cases", tmp_path / name, *flags)

    return load


def test_cases_are_relied_on_only_when_the_operator_vouches(shop, load):
    assert "Imported 2 cases: 2 added" in load(CASES)
    assert shop.recall()["results"][0]["reasons"] == ["unverified"]

    assert "0 added, 2 updated" in load(CASES, "--verified")
    result = shop.recall()["results"][0]
    assert (result["admission"], result["source"]) == ("RELY", "tickets.csv")


def test_an_old_file_does_not_undo_a_later_correction(shop, load):
    load(CASES, "--verified")
    shop.put_case(outcome="failure")

    assert "0 added, 0 updated, 2 unchanged" in load(CASES, "--verified", name="copy.csv")
    assert shop.recall()["results"][0]["admission"] == "REJECT"


def test_json_lines_carry_actions_and_tags(shop, load):
    action = {"type": "refund", "amount": "12.00", "currency": "GBP"}
    load(json.dumps({"case_id": 1, "problem": "Broken", "tags": ["a", "b"], "action": action}), name="cases.jsonl")

    case = ok(shop.reader.get("cases/1"))
    assert (case["tags"], case["action"]) == (["a", "b"], action)


def test_a_file_without_ids_is_repeatable(shop, load):
    for summary in ("2 added", "2 unchanged"):
        assert summary in load("text,intent\nLost card,a\nLate parcel,b\nLost card,a\n", "--map", "problem=text")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("c3,,Done,", "line 4, column 'Problem'"),
        ("c3,Late,Done,maybe", "line 4, column 'outcome', value 'maybe'"),
        (",Late,Done,", "line 4, column 'Case ID'"),
        ("c1,Other,Done,", "line 2 has the same case"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(shop, load, row, message):
    with pytest.raises(CommandError, match=message):
        load(f"{CASES}{row}\n")
    assert not Version.objects.filter(tenant=shop.tenant).exists()


def test_a_dry_run_needs_no_model_and_stores_nothing(shop, load, settings):
    settings.RECALL_EMBEDDING_MODEL = "/no/such/folder"

    assert "Checked 2 cases" in load(CASES, "--dry-run")
    assert not Version.objects.filter(tenant=shop.tenant).exists()


def test_vouching_for_an_old_file_does_not_undo_a_later_correction(shop, load):
    load(CASES)
    shop.put_case(outcome="failure")

    load(CASES, "--verified")

    assert shop.recall()["results"][0]["admission"] == "REJECT"


def test_a_row_can_withdraw_verification_and_null_is_no_resolution(shop, load):
    for verified in ("true", "false"):
        load(f"case_id,problem,resolution,verified\nc1,{BROKEN_MIRROR},NULL,{verified}\n", "--verified")

    assert shop.recall()["results"][0]["reasons"] == ["unverified", "still_open"]


@pytest.mark.parametrize(
    "export",
    [
        "Id,Requester,Requester email,Subject,Tags,Status,Via,Created at\n1,Ann,ann@example.com,Cracked,a b,Solved,Mail,2026-01-05 10:00\n2,Bo,,Late,,Open,Web,2026-01-06 10:00\n3,Cy,,Spam,,Deleted,Web,2026-01-07 10:00\n",
        "id,subject,description,status,requester_id,via_channel,created_at,tags\n1,Cracked,,closed,5,mail,2026-01-05 10:00,a b\n2,Late,Very,new,6,web,2026-01-06 10:00,\n3,Spam,,deleted,7,web,2026-01-07 10:00,\n",
    ],
    ids=["report", "table"],
)
def test_zendesks_tickets_need_no_mapping(shop, load, export):
    assert "2 added" in load(export)
    assert "deleted in Zendesk: 1 ticket" in load(export)

    solved, still_open = (ok(shop.reader.get(f"cases/{ref}")) for ref in "12")
    assert (solved["problem"], solved["channel"], solved["tags"], solved["version"]) == (
        "Cracked",
        "mail",
        ["a", "b"],
        1,
    )
    assert (bool(solved["resolution"]), still_open["resolution"]) == (True, None)


@pytest.mark.parametrize("nothing", ["unknown", "0", "{}"])
def test_a_zendesk_placeholder_names_no_customer(shop, load, nothing):
    rows = f"1,Cracked,Solved,38,{nothing}\n2,Late,Solved,{nothing},{nothing}\n"

    assert "2 added" in load(f"Id,Subject,Status,Requester id,Requester email\n{rows}")

    cases = Version.objects.filter(tenant=shop.tenant).order_by("ref")
    assert list(cases.values_list("customer__identifiers__value", flat=True)) == ["zendesk:38", None]
