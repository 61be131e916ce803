"""Each command's time, against starting the command line and doing nothing."""

import shlex
from collections.abc import Iterator
from statistics import median

from benchmarks.harness import synthetic
from benchmarks.harness.csv_files import write_csv
from benchmarks.harness.figures import AtMost, Baseline, Figure
from benchmarks.harness.install import Install

ROWS = 20
BARE = "version"
# Their work does not grow with the shop, so nearly all their time should be Python's start.
SETTINGS = (
    "--help",
    "create_key spare --role reader",
    "revoke_key spare",
    "set_policy {home}/policy.toml",
    "control",
    "configure_memory",
    "configure_retention",
    "configure_support",
    "set_source desk --authority 10",
    "register_sources",
    "publish",
    "connect",
    "reconcile",
)
# They read the whole shop, or load a model.
WORK = (
    "init",
    "doctor",
    "audit",
    "verify",
    "replay --all",
    "try_policy {home}/policy.toml",
    "export decisions",
    "export refunds",
    "export actions",
    "backup {home}/backup",
    "restore {home}/backup --check",
    "import_orders {home}/orders.csv --lines {home}/lines.csv",
    "import_products {home}/products.csv",
    "import_cases {home}/cases.csv",
    "learn {home}/pages/help.md --internal",
    "research 'Is the mug guaranteed?' --sources {home}/pages",
    "work --once",
    "erase {few} --yes",
    "erase {many} --yes",
)
TIMED = {line.split()[0] for line in SETTINGS + WORK}


def time_commands(install: Install, **customers: str) -> Iterator[Figure]:
    """One run of each, since most change the shop. The bare command line runs between every few."""
    synthetic.order_files(install.home, range(ROWS))
    synthetic.case_file(install.home, range(ROWS))
    products = ({"sku": f"LAMP-{n}", "name": "Lamp", "price": "9.00", "currency": "GBP"} for n in range(ROWS))
    write_csv(install.home / "products.csv", products)
    seconds, bare = {}, []
    for number, line in enumerate(SETTINGS + WORK):
        if number % 4 == 0:
            bare.append(install.recall(BARE).seconds)
        words = [word.format(home=install.home, **customers) for word in shlex.split(line)]
        seconds[line] = install.recall(*words, check=line != "doctor").seconds  # It misses the job worker.
    baseline = Baseline(f"recall {BARE}", [median(bare)])
    for line, taken in seconds.items():
        name = "recall " + line.replace("{home}/", "").format(**customers)
        yield Figure(name, [taken], " s", baseline, AtMost(2) if line in SETTINGS else None)
