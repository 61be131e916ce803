from uuid import UUID

from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from ledger.api import reads, requests, responses
from ledger.decisions.service import request_action
from ledger.orders.sync import put_order
from ledger.policy.budgets import budget_use
from ledger.policy.controls import read_controls
from ledger.policy.counters import claims_queue
from ledger.policy.policies import policy_facts
from memory.api.requests import ForCustomer
from memory.api.views import ReadingView
from recall_site.accounts.keys import Caller
from recall_site.api.schema import PROBLEM_TYPE, Problem
from recall_site.api.views import ApiView, page_of
from recall_site.db.transactions import snapshot
from recall_site.errors import InvalidField
from recall_site.models import Role


class OrdersView(ReadingView):
    @extend_schema(operation_id="orders_list", parameters=[requests.OrdersQuery], responses=page_of(responses.Order))
    def get(self, request: Request) -> Response:
        """List orders, or one customer's."""
        return self.linked(reads.list_orders(self.viewpoint, self.read_query(requests.OrdersQuery)))


class OrderView(ReadingView):
    writer_roles = (Role.SHOP,)
    write_shape = requests.OrderRequest

    @extend_schema(responses=responses.Order)
    def get(self, request: Request, ref: str) -> Response:
        """Read an order, with what remains of it and of each line."""
        return Response(reads.get_order(self.viewpoint, ref))

    @extend_schema(request=requests.OrderRequest, responses=responses.Order)
    def put(self, request: Request, ref: str) -> Response:
        """Create or sync an order. What has been refunded stays refunded."""
        draft = requests.order_draft(ref, self.read(requests.OrderRequest))
        if not draft.customer.is_identified:
            raise InvalidField("customer", "needs an id, email, phone or handle, or nobody could claim on the order")
        return Response(responses.order(put_order(tenant_id=self.caller.tenant_id, draft=draft).order))


class DecisionsView(ReadingView):
    writer_roles = (Role.AGENT,)
    write_shape = requests.DecisionRequest

    @staticmethod
    def write_queue(caller: Caller) -> str:
        return claims_queue(caller.tenant_id)

    @extend_schema(
        operation_id="decisions_list", parameters=[requests.DecisionsQuery], responses=page_of(responses.Decision)
    )
    def get(self, request: Request) -> Response:
        """List decisions, newest first."""
        return self.linked(reads.list_decisions(self.viewpoint, self.read_query(requests.DecisionsQuery)))

    @extend_schema(
        parameters=[OpenApiParameter("Idempotency-Key", str, "header", description="One key per request.")],
        request=requests.DecisionRequest,
        responses={
            200: responses.Decision,
            (422, PROBLEM_TYPE): OpenApiResponse(Problem, "The idempotency key belongs to another claim."),
        },
    )
    def post(self, request: Request) -> Response:
        """Claim an action. Every outcome is a 200, and the decision commits together with its refund or effect."""
        asked = requests.claim_request(self.read(requests.DecisionRequest), request.headers.get("Idempotency-Key", ""))
        return Response(responses.decision(request_action(caller=self.caller, request=asked)))


class DecisionView(ReadingView):
    @extend_schema(responses=responses.Decision)
    def get(self, request: Request, id: UUID) -> Response:
        """Read a decision. `resolved_by` names the staff's answer once there is one."""
        return Response(reads.get_decision(self.viewpoint, id))


class ReplayView(ReadingView):
    @extend_schema(parameters=[ForCustomer], responses=responses.Replay)
    def get(self, request: Request, id: UUID) -> Response:
        """The order, policy and memory as the agent saw them, and what the same claim gets today."""
        return Response(reads.get_replay(self.viewpoint, id, **self.read_query(ForCustomer)))


class ControlsView(ApiView):
    reader_roles = (Role.SHOP, Role.READER)

    @extend_schema(responses=responses.Controls)
    def get(self, request: Request) -> Response:
        """Whether refunds are paused or in shadow mode, and today's use of each daily limit."""
        with snapshot():
            controls = read_controls(self.caller.tenant_id)
            return Response(
                responses.controls(controls, budget_use(self.caller.tenant_id, policy_facts(controls.policy_id)))
            )
