"""A trace is stored compactly, and one in an earlier form reads the same."""

from dataclasses import asdict, astuple

import msgspec
import pytest

from memory.embedding.embedders import configured_embedder
from memory.models import Trace
from memory.recall.traces import Gate, nearest_at, recalled_in
from memory.vectors import to_bytes
from tests.harness.shop import Shop

QUERY = "The glass in my mirror had a crack when I unwrapped it"


def recalled_trace(shop):
    for number, problem in enumerate(["A mirror arrived cracked", "A vase arrived chipped", "A parcel never came"]):
        shop.put_case(f"case-{number}", problem)
    return Trace.objects.get(pk=shop.recall(QUERY)["trace"])


def test_half_a_vector_replays_to_the_very_similarities_that_were_shown(shop):
    trace = recalled_trace(shop)

    assert len(trace.query_vector) == 2 * 384
    assert nearest_at(trace) == recalled_in(trace)


def test_a_result_is_one_line_that_names_its_own_tenants_version(shop):
    Shop().put_case("another-shops", "A mirror arrived cracked")
    shop.put_case("failed", "A parcel never came", outcome="failure")
    (shown,) = (recall := shop.recall(QUERY))["results"]

    trace = Trace.objects.get(pk=recall["trace"])

    assert trace.results == [f"1 {shown['similarity']} semantic REJECT failed_outcome low_similarity"]
    assert [(version.ref, list(result.reasons)) for version, result in recalled_in(trace)] == [
        ("failed", shown["reasons"])
    ]


@pytest.mark.parametrize("form", [asdict, astuple])
def test_a_trace_with_whole_results_and_a_whole_vector_reads_the_same(shop, form):
    trace = recalled_trace(shop)
    shown, vector = recalled_in(trace), configured_embedder().embed(QUERY)
    Trace.objects.filter(pk=trace.pk).update(
        results=msgspec.to_builtins([form(result) for _, result in shown]),
        gate=msgspec.to_builtins(msgspec.convert(trace.gate, Gate)),
        query_vector=to_bytes(vector),
    )
    trace.refresh_from_db()

    assert recalled_in(trace) == shown
    assert [(version, result.similarity) for version, result in nearest_at(trace)] == [
        (version, round(float(configured_embedder().embed(version.text) @ vector), 4)) for version, _ in shown
    ]
