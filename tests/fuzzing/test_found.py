"""What fuzzing has found. The long inputs are those that once took minutes."""

import pytest
from django.core.management import CommandError
from django.test import Client

from ledger.models import Order
from memory.vault.notes import MAX_NOTE_BYTES, MAX_PROPERTY_DEPTH, parse
from recall_site.errors import InvalidFile
from recall_site.spreadsheets import Column, Kind, open_table
from recall_site.values.strict_json import TooDeep, parse_json
from tests.fuzzing.files import workbook
from tests.fuzzing.samples import text_cells
from tests.harness.shop import ok, problem

pytestmark = pytest.mark.sqlite
SPACES = " " * (MAX_NOTE_BYTES - 100)


def note(properties, body="Hello"):
    return parse(f"---\n{properties}\n---\n{body}".encode())


@pytest.fixture
def rows(tmp_path):
    def rows(content):
        (tmp_path / "file").write_bytes(content)
        return list(open_table(tmp_path / "file", [Column("id", required=True), Column("total", Kind.AMOUNT)]))

    return rows


@pytest.mark.parametrize(
    ("properties", "cause"),
    [
        (r'title: "\UFFFFFFFF"', "not valid YAML"),
        ("a: " + "[" * 500_000, "nested more than 16"),
        ("a:\n " + "- " * MAX_PROPERTY_DEPTH + "x", "nested more than 16"),
        ("a: [" + "a," * 250_000 + "]", "more than 5,000 names and values"),
    ],
    ids=range(4),
)
def test_costly_or_impossible_properties_are_refused(properties, cause):
    with pytest.raises(InvalidFile, match=cause):
        note(properties)


def test_a_yaml_tag_builds_nothing():
    assert note("title: !!python/object/apply:int ['7']\nvalue: !!int 007").properties == {
        "title": ["7"],
        "value": "007",
    }


def test_long_runs_of_spaces_in_a_note_are_only_text():
    assert note(f"tags: a{SPACES}b , c").items("tags") == [f"a{SPACES}b", "c"]
    assert note("", f"# Resolution{SPACES}b").sections("case") == (f"# Resolution{SPACES}b", "")


def test_a_long_run_of_spaces_in_a_files_tags_is_one_long_tag(shop, tmp_path):
    (tmp_path / "cases.csv").write_text(f"problem,tags\nLate,a{SPACES[:131_000]}b\n")

    with pytest.raises(CommandError, match=r"line 2, column 'tags'.*no more than 255"):
        shop.command("import_cases", tmp_path / "cases.csv")


def test_a_heap_of_accents_is_left_as_it_is(rows):
    heap = "a" + "\u0301" * 65_000 + "\u0316" * 65_000

    assert [row.text("id") for row in rows(f"id,{heap}\n{heap},\ne\u0301,\n".encode())] == [heap, "é"]


def test_a_long_amount_beside_a_line_break_is_refused(rows):
    with pytest.raises(InvalidFile, match="line 2: the row has 4 cells"):
        rows(b'id,total,note\n1,"' + b"1," * 65_000 + b'1","x\ny",\n')


def test_formatted_cells_far_to_the_right_are_not_read(rows):
    sheet = f"<row>{text_cells('id')}</row>" + '<row><c><v>7</v></c><c r="XFD2" s="1"/></row>' * 2000

    assert [row.text("id") for row in rows(workbook(sheet.encode()))] == ["7"] * 2000


@pytest.mark.parametrize("value", [1, 1.0, "1", "yes", [True]])
def test_only_true_verifies_a_customer(shop, value):
    assert problem(shop.try_claim("mug", customer_verified=value), 400)["errors"][0]["field"] == "customer_verified"


def test_a_shopify_id_keeps_its_value_with_a_point_after_it(shop, tmp_path):
    (tmp_path / "orders.csv").write_text(
        "Name,Email,Currency,Total,Lineitem name,Id\n#S1,a@example.com,GBP,5,Mug,5550001.0\n"
    )

    shop.command("import_orders", tmp_path / "orders.csv")

    assert Order.objects.get(tenant=shop.tenant, ref="#S1").payment_id == "5550001"


def test_json_may_be_as_deep_as_the_limit_and_no_deeper():
    assert parse_json('{"a": [[], {}]}', max_depth=3) == {"a": [[], {}]}
    with pytest.raises(TooDeep):
        parse_json('{"a": [[], {"b": []}]}', max_depth=3)


def test_the_schema_states_each_refusal_with_its_headers():
    paths = ok(Client().get("/api/schema", headers={"Accept": "application/json"}))["paths"]
    claiming, health = paths["/api/v1/decisions"]["post"]["responses"], paths["/api/health"]["get"]["responses"]

    assert {"400", "401", "403", "413", "422", "429", "503"} < claiming.keys()
    assert [list(claiming[status]["headers"]) for status in ("429", "503")] == [["Retry-After"]] * 2
    assert health["503"]["content"]["application/json"] == health["200"]["content"]["application/json"]
    assert "401" not in health


def test_an_option_may_be_a_number_as_the_schema_says(shop):
    schemas = ok(Client().get("/api/schema", headers={"Accept": "application/json"}))["components"]["schemas"]
    accepted = [one["properties"]["options"] for one in schemas.values() if "stock_at" in one.get("properties", {})]
    boot = {"name": "Boot", "price": "60.00", "currency": "GBP", "options": {"size": 42}}

    assert any({"type": "integer"} in one["additionalProperties"].get("anyOf", []) for one in accepted)
    assert shop.owner.put("products/BOOT-42", boot).json()["options"] == {"size": "42"}
