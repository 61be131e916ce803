"""Deciding a claim: lock the order, read, judge, and commit the decision together with its refund or effect."""

from dataclasses import dataclass, replace
from uuid import UUID

import msgspec
from django.db import connection

from ledger.decisions.idempotency import answered_before, sha256
from ledger.decisions.load_facts import Question, gather
from ledger.decisions.places import place_of
from ledger.decisions.store import record
from ledger.models import Decision
from ledger.models.delivery import Address
from ledger.models.orders import order_key
from ledger.policy.counters import claims_queue
from ledger.rules import authorise
from ledger.rules.facts import Claim, Facts
from memory.models import Trace
from recall_site.accounts.keys import Caller
from recall_site.api.fields import blaming
from recall_site.customers.directory import erased_among
from recall_site.customers.identifiers import digest
from recall_site.db.transactions import serializable
from recall_site.errors import InvalidField, RecallError, Refused
from recall_site.values.money import to_minor

PERSONAL_FIELDS = ("customer", "customer_reason", "note", "conversation")


class KeyReused(RecallError):
    status = 422
    code = "idempotency_key_reused"


@dataclass(frozen=True)
class ClaimRequest:
    idempotency_key: str
    order: str
    customer: str
    claim: Claim
    customer_verified: bool = False
    trace: UUID | None = None
    customer_reason: str = ""
    note: str = ""
    conversation: str = ""
    address: Address | None = None


def request_action(*, caller: Caller, request: ClaimRequest) -> Decision:
    """The same request always gets its first answer back, however much later it comes."""
    queue = claims_queue(caller.tenant_id)
    # Its one write comes after every refusal, so inside the caller's transaction it needs no savepoint.
    in_transaction = decide if connection.in_atomic_block else serializable(decide, queue=queue)
    return in_transaction(caller, request, digest(caller.tenant_id, request.customer))


def decide(caller: Caller, request: ClaimRequest, customer_digest: str) -> Decision:
    """Call it in a transaction."""
    claim, key_digest = request.claim, sha256(request.idempotency_key)
    if request.address:
        claim = replace(claim, address=place_of(caller.tenant_id, request.address))
    cause = (claim.cause.value,) if claim.cause else ()
    fingerprint = sha256(ascii((customer_digest, order_key(request.order), claim.digest, claim.currency, *cause)))
    if answered := answered_before(caller.tenant_id, caller.name, key_digest):
        if answered.fingerprint != fingerprint:
            raise KeyReused(f"This idempotency key was used for another claim (decision {answered.id}). Use a new key.")
        return answered
    question = Question(
        tenant_id=caller.tenant_id,
        agent=caller.name,
        order_ref=request.order,
        customer_digest=customer_digest,
        customer_verified=request.customer_verified and caller.may_verify,
        claim=claim,
        trace=_find_trace(caller, request.trace),
    )
    gathered = gather(question, lock=True)
    order, facts = gathered.order, gathered.facts
    _require_whole_minor_units(facts)
    decision = Decision(agent=caller.name, channel=caller.channel, key_digest=key_digest, fingerprint=fingerprint)
    erased = order.customer_erased_at if order else erased_among(caller.tenant_id, [request.customer])  # type: ignore[attr-defined]
    decision.redacted = bool(erased)
    for name in () if decision.redacted else PERSONAL_FIELDS:
        setattr(decision, name, getattr(request, name))
    if request.address and decision.redacted and order:
        raise Refused("This customer has been erased, so Recall keeps no address for them.", code="erased")
    if request.address and not decision.redacted:
        decision.address = msgspec.to_builtins(request.address)
    return record(decision, question, gathered, authorise(facts))


def _require_whole_minor_units(facts: Facts) -> None:
    """A line's amount can be checked only once the order has told us its currency."""
    if facts.order and facts.claim.currency in ("", facts.order.currency):
        for index, line in enumerate(facts.claim.lines):
            if line.amount is not None:
                with blaming(f"lines[{index}].amount"):
                    to_minor(line.amount, facts.order.currency)


def _find_trace(caller: Caller, trace_id: UUID | None) -> Trace | None:
    if trace_id is None:
        return None
    if trace := Trace.objects.filter(pk=trace_id, tenant_id=caller.tenant_id).first():
        return trace
    raise InvalidField("trace", "is not the id of a recall, or it has since been pruned. Recall again, or send none")
