from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import Q
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memory.api import requests, responses
from memory.batches import blaming_write, write_batch
from memory.cases import current_cases, put_case
from memory.findings.reading import ALL, findings_at, having, history, in_run, position_at, true_at
from memory.findings.resolver import remember
from memory.log import read_head
from memory.models import Conflict, Kind, LogHead, Restatement, Status, Trace, Version
from memory.recall import recall
from memory.spelling import key_of
from memory.traces import recalled_in
from recall_site.api.views import ApiView, PageQuery, page_of
from recall_site.customers import find_customer
from recall_site.db.transactions import snapshot
from recall_site.limits import MAX_PAGE_SIZE
from recall_site.models import Event, Role

WRITERS = (Role.AGENT, Role.SHOP)
OVERSEERS = (Role.SHOP, Role.READER)
REPLACED = {"status": Status.SUPERSEDED}  # By a later version of the same finding.


def reading_fields() -> dict[str, Any]:
    return responses.Reading().get_fields()


class MemoryView(ApiView):
    def at_head(self, read: Callable[[LogHead], Response]) -> Response:
        """A read of one moment, which says what that moment was."""
        with snapshot():
            head = read_head(self.caller.tenant_id)
            response = read(head)
        response.data |= responses.reading(head.tenant_id, head.position)
        return response


class CasesView(MemoryView):
    @extend_schema(
        operation_id="cases_list", parameters=[PageQuery], responses=page_of(responses.Case, **reading_fields())
    )
    def get(self, request: Request) -> Response:
        """List cases, newest first."""
        cases = current_cases(self.caller.tenant_id).prefetch_related("customer__identifiers")
        query = self.read_query(PageQuery)
        return self.at_head(lambda head: self.page(cases, query, responses.case, key="memory_id"))


class CaseView(MemoryView):
    writer_roles = WRITERS

    @extend_schema(responses=responses.CaseRead)
    def get(self, request: Request, ref: str) -> Response:
        """Read a case as it stands."""
        cases = current_cases(self.caller.tenant_id)
        return self.at_head(lambda head: Response(responses.case(self.find(cases, ref=ref.strip()))))

    @extend_schema(request=requests.CaseRequest, responses=responses.CaseWritten)
    def put(self, request: Request, ref: str) -> Response:
        """Write a case. A change adds a version; earlier ones stay for replay."""
        draft = requests.case_draft(ref, self.read(requests.CaseRequest))
        return Response(responses.written(put_case(caller=self.caller, draft=draft)))


class FindingsView(MemoryView):
    writer_roles = WRITERS

    @extend_schema(
        operation_id="findings_list",
        parameters=[requests.FindingsQuery],
        responses=page_of(responses.Finding, **reading_fields()),
    )
    def get(self, request: Request) -> Response:
        """List findings: by default those that are true now, as the memory stands now."""
        return self.at_head(partial(self._list, self.read_query(requests.FindingsQuery)))

    def _list(self, query: dict[str, Any], head: LogHead) -> Response:
        moment = query.get("valid_at") or head.clock()
        position = position_at(head, query.get("known_at"))
        findings = findings_at(head.tenant_id, position)
        findings = findings.filter(having(query["status"], moment), self._visible(query["customer"]))
        if query["status"] == ALL and "valid_at" in query:
            findings = findings.filter(true_at(moment))
        if query["run"]:
            findings = findings.filter(in_run(head.tenant_id, query["run"], position))
        findings = findings.filter(
            **{f"{name}_key": key_of(query[name]) for name in ("subject", "attribute") if query[name]}
        )
        present = partial(responses.finding, moment=moment)
        return self.page(findings.prefetch_related("customer__identifiers"), query, present, key="memory_id")

    def _visible(self, customer: str) -> Q:
        if customer:
            known = find_customer(self.caller.tenant_id, customer)
            return Q(customer__in=[known] if known else [])
        return Q(customer=None) if self.caller.role == Role.AGENT else Q()

    @extend_schema(request=requests.FindingRequest, responses=responses.FindingWritten)
    def post(self, request: Request) -> Response:
        """Remember a fact. The operation says what the resolver made of it; nothing is ever overwritten."""
        draft = requests.finding_draft(self.read(requests.FindingRequest))
        return Response(responses.written(remember(caller=self.caller, draft=draft)))


class HistoryView(MemoryView):
    @extend_schema(
        parameters=[requests.HistoryQuery],
        responses=page_of(
            responses.Finding, "History", restatements=responses.Restatement(many=True), **reading_fields()
        ),
    )
    def get(self, request: Request, id: UUID) -> Response:
        """A finding's whole chain, oldest first: what it replaced, what replaced it, and what is parked against it."""
        return self.at_head(partial(self._history, id, self.read_query(requests.HistoryQuery)))

    def _history(self, id: UUID, query: dict[str, Any], head: LogHead) -> Response:
        finding = self.find(Version.objects.all(), memory_id=id, kind=Kind.FINDING, replaced_position=None)
        limit = min(query["limit"], MAX_PAGE_SIZE)
        entries = history(finding, every_version=query["every_version"]).filter(position__gt=query["after"])
        found = list(entries.prefetch_related("customer__identifiers")[: limit + 1])
        shown, now = found[:limit], head.clock()
        restated = Restatement.objects.filter(memory_id__in=[one.memory_id for one in shown if one.is_current])
        return Response(
            {
                "results": [responses.finding(one, now) | ({} if one.is_current else REPLACED) for one in shown],
                "next": self.link_after(shown[-1].position) if len(found) > limit else None,
                "restatements": [responses.restatement(one) for one in restated.order_by("-id")[:MAX_PAGE_SIZE]],
            }
        )


class BatchesView(ApiView):
    writer_roles = WRITERS

    @extend_schema(request=requests.BatchRequest, responses=responses.Batch)
    def post(self, request: Request) -> Response:
        """Up to 50 cases and findings, in order, all or none."""
        drafts = []
        for index, write in enumerate(self.read(requests.BatchRequest)["writes"]):
            with blaming_write(index):
                drafts.append(requests.batched_draft(write))
        results = write_batch(caller=self.caller, drafts=drafts)
        reading = responses.reading(self.caller.tenant_id, results[-1].position)
        return Response({"results": [responses.written(one) for one in results], **reading})


class RecallView(ApiView):
    writer_roles = tuple(Role)

    @extend_schema(request=requests.RecallRequest, responses=responses.Recall)
    def post(self, request: Request) -> Response:
        """Search every channel's memory. Act only on results that are RELY."""
        return Response(responses.recall(recall(caller=self.caller, **self.read(requests.RecallRequest))))


class TraceView(ApiView):
    @extend_schema(responses=responses.StoredTrace)
    def get(self, request: Request, id: UUID) -> Response:
        """Read what a recall showed, as it was then."""
        trace = self.find(Trace.objects.all(), pk=id)
        return Response(responses.stored_trace(trace, recalled_in(trace)))


class ConflictsView(ApiView):
    reader_roles = OVERSEERS

    @extend_schema(parameters=[requests.ConflictsQuery], responses=page_of(responses.Conflict))
    def get(self, request: Request) -> Response:
        """The writes that are parked for staff, who resolve them in the admin."""
        query = self.read_query(requests.ConflictsQuery)
        conflicts = Conflict.objects.filter(Q() if query["status"] == ALL else Q(closed_at=None))
        return self.page(conflicts.select_related("incoming"), query, responses.conflict)


class EventsView(ApiView):
    reader_roles = OVERSEERS

    @extend_schema(parameters=[requests.EventsQuery], responses=page_of(responses.Event))
    def get(self, request: Request) -> Response:
        """The governance log: conflicts, resolutions, changes of policy and trust, and erasures."""
        query = self.read_query(requests.EventsQuery)
        events = Event.objects.filter(Q(kind=query["kind"]) if "kind" in query else Q())
        return self.page(events, query, lambda event: responses.Event(event).data)
