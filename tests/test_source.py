"""Mistakes that no linter here catches, and that only some machines would show."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.sqlite

ROOT = Path(__file__).parents[1]
PACKAGES = ("ledger", "memory", "recall_client", "recall_site", "support")


def test_no_pattern_repeats_a_group_possessively():
    # Debian 12's Python, 3.11.2, matches those wrongly. An atomic group, (?>(?:...)*), means the same and works.
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")
    files = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]

    assert files
    assert [str(path.relative_to(ROOT)) for path in files if possessive.search(path.read_text())] == []
