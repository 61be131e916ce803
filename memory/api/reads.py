"""The memory's reads, from a validated query to its answer."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec
from uuid import UUID

from django.db.models import Q, QuerySet

from memory.api import responses
from memory.api.viewpoint import Answer, Viewpoint
from memory.findings.reading import ALL, findings_at, having, history, in_run, position_at, true_at
from memory.log import read_head
from memory.models import Conflict, Kind, LogHead, Restatement, State, Status, Trace, Version, held_at
from memory.recall import recall
from memory.spelling import key_of
from memory.traces import recalled_in
from recall_site.db.transactions import snapshot
from recall_site.limits import MAX_PAGE_SIZE
from recall_site.models import Role

P = ParamSpec("P")

REPLACED = {"status": Status.SUPERSEDED}  # By a later version of the same finding.


def _of_one_moment(
    read: Callable[Concatenate[Viewpoint, LogHead, int, P], Answer],
) -> Callable[Concatenate[Viewpoint, P], Answer]:
    """Gives `read` the head and the position to read at, and adds that position to its answer."""

    @wraps(read)
    def run(viewpoint: Viewpoint, /, *args: P.args, **kwargs: P.kwargs) -> Answer:
        with snapshot():
            head = read_head(viewpoint.caller.tenant_id)
            position = position_at(head, viewpoint.at)
            answer = read(viewpoint, head, position, *args, **kwargs)
        return answer | responses.reading(head.tenant_id, position)

    return run


def _cases(viewpoint: Viewpoint, position: int) -> QuerySet[Version]:
    cases = Version.objects.filter(held_at(position), kind=Kind.CASE, state=State.ACCEPTED, redacted=False)
    return cases.filter(viewpoint.memories_of(viewpoint.customer)) if viewpoint.customer else cases


@_of_one_moment
def list_cases(viewpoint: Viewpoint, head: LogHead, position: int, query: dict[str, Any]) -> Answer:
    cases = _cases(viewpoint, position).prefetch_related("customer__identifiers")
    return viewpoint.page(cases, query, responses.case, key="memory_id")


@_of_one_moment
def get_case(viewpoint: Viewpoint, head: LogHead, position: int, ref: str) -> Answer:
    cases = _cases(viewpoint, position)
    if position == head.position:
        cases = cases.filter(replaced_position=None)  # Only current versions are indexed by ref.
    return responses.case(viewpoint.find(cases, ref=ref.strip()))


def _findings_open_to(viewpoint: Viewpoint) -> Q:
    return Q(customer=None) | viewpoint.memories_of(viewpoint.customer) if viewpoint.customer else Q()


@_of_one_moment
def list_findings(viewpoint: Viewpoint, head: LogHead, position: int, query: dict[str, Any]) -> Answer:
    moment = query.get("valid_at") or viewpoint.at or head.clock()
    position = min(position, position_at(head, query.get("known_at")))
    findings = findings_at(head.tenant_id, position).filter(
        having(query["status"], moment), _findings_open_to(viewpoint)
    )
    if query["customer"]:
        findings = findings.filter(viewpoint.memories_of(query["customer"]))
    elif viewpoint.caller.role == Role.AGENT and not viewpoint.customer:
        findings = findings.filter(customer=None)
    if query["status"] == ALL and "valid_at" in query:
        findings = findings.filter(true_at(moment))
    if query["run"]:
        findings = findings.filter(in_run(head.tenant_id, query["run"], position))
    findings = findings.filter(
        **{f"{name}_key": key_of(query[name]) for name in ("subject", "attribute") if query[name]}
    )
    present = partial(responses.finding, moment=moment)
    return viewpoint.page(findings.prefetch_related("customer__identifiers"), query, present, key="memory_id")


@_of_one_moment
def get_history(viewpoint: Viewpoint, head: LogHead, position: int, id: UUID, query: dict[str, Any]) -> Answer:
    is_open = _findings_open_to(viewpoint)
    finding = viewpoint.find(Version.objects.filter(held_at(position), is_open), memory_id=id, kind=Kind.FINDING)
    limit = min(query["limit"], MAX_PAGE_SIZE)
    entries = history(finding, every_version=query["every_version"], position=position)
    entries = entries.filter(is_open, position__gt=query["after"])
    found = list(entries.prefetch_related("customer__identifiers")[: limit + 1])
    shown, moment = found[:limit], viewpoint.at or head.clock()
    held = [one for one in shown if one.replaced_position is None or one.replaced_position > position]
    restated = Restatement.objects.filter(
        viewpoint.existing("recorded_at"), memory_id__in=[one.memory_id for one in held]
    )
    return {
        "results": [responses.finding(one, moment) | ({} if one in held else REPLACED) for one in shown],
        "next": shown[-1].position if len(found) > limit else None,
        "restatements": [responses.restatement(one) for one in restated.order_by("-id")[:MAX_PAGE_SIZE]],
    }


def search(viewpoint: Viewpoint, request: dict[str, Any]) -> Answer:
    found = recall(caller=viewpoint.caller, read_timestamp=viewpoint.at, **request)
    return responses.recall(replace(found, recalled=viewpoint.screened(found.recalled)))


def get_trace(viewpoint: Viewpoint, id: UUID) -> Answer:
    traces = Trace.objects.filter(viewpoint.existing("created_at"))
    if viewpoint.customer:
        traces = traces.filter(customer_digest=viewpoint.customer_digest)
    trace = viewpoint.find(traces, pk=id)
    return responses.stored_trace(trace, viewpoint.screened(recalled_in(trace)))


def list_conflicts(viewpoint: Viewpoint, query: dict[str, Any]) -> Answer:
    conflicts = Conflict.objects.filter(viewpoint.existing("opened_at")).select_related("incoming")
    if query["status"] != ALL:
        conflicts = conflicts.filter(Q(closed_at=None) | (Q(closed_at__gt=viewpoint.at) if viewpoint.at else Q()))

    def present(conflict: Conflict) -> Answer:
        if viewpoint.at and conflict.closed_at and conflict.closed_at > viewpoint.at:
            conflict.closed_at, conflict.resolution = None, ""
        return responses.conflict(conflict)

    return viewpoint.page(conflicts, query, present)
