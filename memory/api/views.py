from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memory.api import requests, responses
from memory.cases import current_cases, put_case
from memory.models import Trace
from memory.recall import recall
from memory.traces import recalled_in
from recall_site.api.views import ApiView, PageQuery, page_of
from recall_site.models import Role


class CasesView(ApiView):
    @extend_schema(operation_id="cases_list", parameters=[PageQuery], responses=page_of(responses.Case))
    def get(self, request: Request) -> Response:
        """List cases, most recently written first."""
        cases = current_cases(self.caller.tenant_id).prefetch_related("customer__identifiers")
        return self.page(cases, self.read_query(PageQuery), responses.case)


class CaseView(ApiView):
    writer_roles = (Role.AGENT, Role.SHOP)

    @extend_schema(responses=responses.Case)
    def get(self, request: Request, ref: str) -> Response:
        """Read a case as it stands."""
        return Response(responses.case(self.find(current_cases(self.caller.tenant_id), ref=ref.strip())))

    @extend_schema(request=requests.CaseRequest, responses=responses.CaseWritten)
    def put(self, request: Request, ref: str) -> Response:
        """Write a case. A change adds a version; earlier ones stay for replay."""
        draft = requests.case_draft(ref, self.read(requests.CaseRequest))
        return Response(responses.case_written(put_case(caller=self.caller, draft=draft)))


class RecallView(ApiView):
    writer_roles = tuple(Role)

    @extend_schema(request=requests.RecallRequest, responses=responses.Recall)
    def post(self, request: Request) -> Response:
        """Search every channel's memory. Act only on results that are RELY."""
        found = recall(caller=self.caller, **self.read(requests.RecallRequest))
        return Response(responses.recall(found.trace, found.recalled))


class TraceView(ApiView):
    @extend_schema(responses=responses.StoredTrace)
    def get(self, request: Request, id: UUID) -> Response:
        """Read what a recall showed, as it was then."""
        trace = self.find(Trace.objects.all(), pk=id)
        return Response(responses.stored_trace(trace, recalled_in(trace)))
