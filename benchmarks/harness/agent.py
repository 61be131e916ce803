"""An agent that calls the services directly. Import it only where Django is set up."""

from benchmarks.harness import synthetic
from ledger.decisions import RefundRequest, request_refund
from ledger.rules.facts import Claim, ClaimedLine, Outcome
from memory.recall import recall
from recall_site.keys import Caller
from recall_site.models import Role
from recall_site.tenants import DEFAULT_TENANT, get_tenant


class Agent:
    """It checks each answer, so that a quick refusal is never timed as if it were the work."""

    def __init__(self, tenant: str = DEFAULT_TENANT) -> None:
        self.caller = Caller(get_tenant(tenant).id, "in-process-agent", Role.AGENT, "email", may_verify=True)

    def refund(self, order_number: int) -> None:
        request = RefundRequest(
            idempotency_key=f"claim-{order_number}",
            order=synthetic.order_ref(order_number),
            customer=synthetic.customer(order_number),
            claim=Claim((ClaimedLine("1", 1),)),
            customer_verified=True,
        )
        decision = request_refund(caller=self.caller, request=request)
        if decision.outcome != Outcome.APPROVED:
            raise RuntimeError(f"The claim on {request.order} was not approved: {decision.reason}.")

    def recall(self, query: str, k: int = 5) -> None:
        if len(recall(caller=self.caller, query=query, k=k).recalled) != k:
            raise RuntimeError(f"A recall found fewer than {k} cases.")
