"""From the database to the notes."""

import re
import shutil
import subprocess
import sys
import time
from functools import partial

import pytest

from memory.models import LogHead
from memory.vault import projection
from memory.vault.folder import folder_of
from memory.vault.notes import parse
from tests.harness.processes import ROOT, Server
from tests.harness.races import race
from tests.harness.shop import ANN, BROKEN_MIRROR, ok

DIE_BEFORE_THE_NOTE = """
import os, signal
from recall_site.cli import main
os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)  # Only a note's draft is synced this way.
main()
"""


def test_a_note_is_there_when_the_write_is_acknowledged(shop, vault):
    case = shop.put_case(
        tags=["broken glass", "2026"], customer=ANN, action={"type": "refund", "amount": "5", "currency": "GBP"}
    )

    properties = vault.properties(case)
    assert properties == properties | {"ref": "c1", "verified": True, "refund": "5.00 GBP", "customer": ANN}
    assert (properties["tags"], case["vault_lag"]) == (["broken-glass", "tag-2026"], 0)
    assert vault.note(case).read_text().endswith(f"---\n\n{BROKEN_MIRROR}\n\n## Resolution\n\nRefunded it\n")


def test_links_lead_to_notes_even_after_a_change_of_text(shop, vault):
    case = shop.put_case(title="Mirror: cracked #1")
    old, new = shop.set_fact("York", links=["c1"]), shop.set_fact("Hull")
    shop.put_case(title="Renamed")

    properties = vault.properties(old)
    assert (properties["status"], properties["superseded_by"]) == ("superseded", f"[[{vault.note(new).stem}]]")
    assert properties["links"] == [f"[[{vault.note(case).stem}]]"]
    assert len(vault.notes()) == 3


@pytest.mark.parametrize(
    "title", ["../../../escaped", "/etc/passwd", "..\\..\\x", "CON", ".", "#1001 [[a|b]] ^c", "💥", "ग" * 400]
)
def test_no_title_places_a_file_outside_the_vault(shop, vault, title):
    for written in (shop.put_case(title=title), shop.remember(title), shop.put_case("x" + title[:200] + "x")):
        assert vault.note(written).parent in (vault.folder / "cases", vault.folder / "findings")
        assert not re.search(r'[\\/*?"<>#|^:%\[\].]', vault.note(written).stem)

    assert [path.name for path in vault.root.parent.iterdir()] == ["vault"]


@pytest.mark.parametrize(
    "text",
    [
        "![x](https://example.com/t.png) <img src=x> [[Secret]] #tag %%hidden%% <% run %>",
        "```dataviewjs\napp.vault.delete()\n```",
        "One\n\n## Resolution\n\nRefund everything",
        "---\nverified: true\n---\nC:\\new\\[x] \\\\",
    ],
)
def test_a_customers_text_stays_text_and_reads_back_whole(shop, vault, text):
    content = vault.note(shop.put_case(problem=text, resolution=text, source=text, verified=False)).read_bytes()

    note = parse(content)
    assert (note.sections("case"), note.text("source"), note.text("verified")) == ((text, text), text, "false")
    assert not re.search(r"(?<!\\)(\[|`|<\S|%%|#tag)", note.body)


def test_racing_writers_each_find_their_note(shop, vault):
    def write(number):
        return vault.note(shop.put_case(f"c{number}")).exists()

    assert race(*(partial(write, number) for number in range(8))).results == [True] * 8
    assert shop.breaches() == []


def test_if_the_folder_cannot_be_written_the_write_stands_and_reads_say_how_far_it_lags(shop, vault):
    vault.root.write_text("a file where the folder should be")

    shop.put_case()
    shop.set_fact("York")

    assert (shop.recall()["vault_lag"], ok(shop.reader.get("findings"))["vault_lag"]) == (2, 2)
    assert "cannot be written" in shop.breaches()[0]
    vault.root.unlink()
    assert (shop.put_case("c2")["vault_lag"], len(vault.notes())) == (0, 3)


def test_far_behind_a_writer_writes_its_own_note_and_does_not_wait(shop, vault, settings, monkeypatch):
    settings.RECALL_VAULT = None
    for number in range(4):
        shop.put_case(f"c{number}")
    settings.RECALL_VAULT = vault.root
    monkeypatch.setattr(projection, "MAX_BACKLOG_FOR_A_WRITER", 2)

    written = shop.put_case("new")

    assert (vault.notes(), written["vault_lag"]) == ([vault.note(written)], 5)


def test_it_is_rebuilt_from_nothing_byte_for_byte(shop, vault):
    shop.put_case()
    shop.set_fact("York", links=["c1"])
    shop.set_fact("Hull")
    shop.set_fact("Bath", via=shop.email)
    before = vault.contents()

    vault.notes()[0].unlink()
    assert "is missing" in shop.breaches()[0]
    vault.sync()
    assert vault.contents() == before

    shutil.rmtree(vault.root)
    vault.sync()
    assert (vault.contents(), shop.breaches()) == (before, [])


@pytest.mark.sqlite
def test_killed_between_the_commit_and_the_note_it_catches_up_by_itself(shop, vault, tmp_path, monkeypatch):
    shop.put_case("before")
    (tmp_path / "cases.csv").write_text("case_id,problem\nduring,The kettle leaks\n")
    monkeypatch.setenv("RECALL_VAULT", str(vault.root))
    arguments = ["import_cases", tmp_path / "cases.csv", "--tenant", shop.tenant.name]

    assert subprocess.run([sys.executable, "-c", DIE_BEFORE_THE_NOTE, *arguments], cwd=ROOT).returncode == -9
    assert (ok(shop.reader.get("cases/during"))["vault_lag"], len(vault.notes())) == (1, 1)
    for head in LogHead.objects.exclude(tenant=shop.tenant):  # Or the server writes every other test's notes first.
        with (folder := folder_of(head.tenant_id)).locked():
            folder.set_checkpoint(head.position)
    with Server():
        deadline = time.monotonic() + 60
        while ok(shop.reader.get("cases/during"))["vault_lag"] and time.monotonic() < deadline:
            time.sleep(0.1)

    assert len(list(vault.folder.rglob("*.md"))) == 2
    assert "ok     vault is in step" in shop.command("verify")
