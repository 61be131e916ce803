"""Every feature through each interface that users call, on small and large inputs. `console` times the pages."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from django.conf import settings
from django.core.management import get_commands
from django.utils.module_loading import autodiscover_modules

from benchmarks.harness.bench import Bench
from benchmarks.harness.csv_files import write_csv
from benchmarks.harness.figures import AtMost, Baseline, Figure
from benchmarks.harness.install import Install
from benchmarks.harness.measuring import interleave
from benchmarks.harness.server import serving
from benchmarks.harness.synthetic import HIGH_LIMIT
from benchmarks.suite.interfaces import commands
from benchmarks.suite.interfaces.features import FEATURES, LINES, ORDERS, ROWS, TURNS, Feature, Size
from benchmarks.suite.interfaces.senders import HTTP, Timer, serving_it, timers
from benchmarks.suite.interfaces.shop import VARIANT, Shop, sku
from recall_client import Client
from recall_client.routes import Routes
from support.mcp.tools import TOOLS

USUAL_SIZE = 3
ROUNDS, LARGE_ROUNDS = 7, 3
HELP = "## What does delivery cost?\n\nDelivery costs £4.\n\n## Is the mug guaranteed?\n\nIt is, for two years.\n"

Times = dict[str, list[float]]


def run(bench: Bench) -> Iterator[Figure]:
    install = bench.own
    keys = _set_up(install)
    usual: dict[str, Times] = {}
    large: dict[str, Times] = {}
    with (
        serving(install) as server,
        Client(server.url, keys["shop"]) as owner,
        Client(server.url, keys["agent"]) as agent,
    ):
        shop = Shop(owner, agent)
        for turns in (USUAL_SIZE, TURNS.large // 10, TURNS.large):  # First, so that their transcripts are ready.
            shop.talker(turns)
        shop.stock(ROWS.large)
        with timers(install, server, keys) as timer:
            for feature in FEATURES:
                side = partial(_side, shop, timer, feature)
                sides = {way: side(way, USUAL_SIZE) for way in serving_it(feature)}
                usual[feature.name] = interleave(sides, rounds=bench.rounds(ROUNDS))
                if size := feature.size:
                    sides = {way: side(way, size.large) for way in sides} | {"tenth": side(HTTP, size.large // 10)}
                    large[feature.name] = times = interleave(sides, rounds=bench.rounds(LARGE_ROUNDS), warm_up=0)
                    yield _growth(feature.name, size, times[HTTP], times.pop("tenth"), usual[feature.name][HTTP])
        few, many = shop.regular(ORDERS.large // 10), shop.regular(ORDERS.large)
    yield from _against_http("small", usual)
    yield from _against_http("large", large)
    yield from commands.time_commands(install, few=few, many=many)
    yield from _not_timed()


def _set_up(install: Install) -> dict[str, str]:
    """Gives a key for each role."""
    install.set_limits(automatic=HIGH_LIMIT)
    products = ({"sku": sku(number), **VARIANT} for number in range(LINES.large + 1))
    install.recall("import_products", write_csv(install.home / "catalogue.csv", products))
    install.recall("configure_memory", "--on-conflict", "queue")
    (pages := install.home / "pages").mkdir()
    (pages / "help.md").write_text(HELP, "utf-8")
    install.recall("learn", pages / "help.md", "--public")
    install.recall("register_sources", "pages", pages)
    keys = {role: install.recall("create_key", role, "--role", role).last_line for role in ("shop", "reader")}
    return keys | {"agent": install.agent_key("email")}


def _side(
    shop: Shop, timer: dict[tuple[str, str], Timer], feature: Feature, way: str, size: int
) -> Callable[[], float]:
    return lambda: timer[way, feature.role](feature, feature.arguments(shop, size))


def _growth(name: str, size: Size, large: list[float], tenth: list[float], usual: list[float]) -> Figure:
    baseline = Baseline(f"{size.large // 10} {size.unit}", tenth)
    note = f"{median(usual):.1f} ms for {USUAL_SIZE}"
    return Figure(f"{name}, with {size.large:,} {size.unit}", large, " ms", baseline, AtMost(15), note)


def _against_http(inputs: str, features: dict[str, Times]) -> Iterator[Figure]:
    """A figure for each interface. Its values are the features' medians, so its spread is between features."""
    medians: dict[str, dict[str, float]] = {}
    for name, times in features.items():
        for way, values in times.items():
            medians.setdefault(way, {})[name] = median(values)
    plain = medians.pop(HTTP)
    for way, taken in medians.items():
        names = sorted(taken.keys() & plain.keys(), key=lambda name: plain[name] - taken[name])
        note = "Adds most to " + "; ".join(f"{name}: {plain[name]:.1f} to {taken[name]:.1f} ms" for name in names[:3])
        baseline = Baseline(HTTP, [plain[name] for name in names])
        title = f"{len(names)} features through {way}, on {inputs} inputs"
        yield Figure(title, [taken[name] for name in names], " ms", baseline, AtMost(2), note)
    for name in features.keys() - plain.keys():
        for way, values in features[name].items():
            yield Figure(f"{name}, which has no route, through {way}", values, " ms")


def _not_timed() -> Iterator[Figure]:
    routes = {name for name in vars(Routes) if not name.startswith("_")} - {one.method for one in FEATURES}
    autodiscover_modules("mcp_tools")
    tools = TOOLS.keys() - {one.tool for one in FEATURES}
    others = {name for name, app in get_commands().items() if app in settings.OWN_APPS} - commands.TIMED
    yield Figure(
        "Routes and tools not timed", [len(routes) + len(tools)], target=AtMost(0), note=_listed(routes, tools)
    )
    yield Figure("Commands not timed", [len(others)], note=_listed(others))


def _listed(*names: set[str]) -> str:
    return ", ".join(sorted(name for some in names for name in some))
