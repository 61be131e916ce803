"""An action that a member of staff claims and approves in one step. It is judged as their answer to a review is."""

from dataclasses import dataclass, replace

import msgspec

from ledger.decisions.idempotency import answered_before, sha256
from ledger.decisions.load_facts import Question, gather
from ledger.decisions.messages import explanation, plainly
from ledger.decisions.places import place_of
from ledger.decisions.review_reasons import reasons_in
from ledger.decisions.reviews import Outlook, record_answer, require_answerable
from ledger.models import Decision, Order, Review
from ledger.models.delivery import Address
from ledger.rules import authorise
from ledger.rules.facts import Claim, Facts, Outcome, StaffAnswer
from recall_site.db.transactions import serializable, snapshot
from recall_site.errors import Refused
from recall_site.models import Identifier


@dataclass(frozen=True)
class StaffClaim:
    staff: str
    order: Order
    claim: Claim
    address: Address | None = None
    note: str = ""
    channel: str = ""
    conversation: str = ""
    # Of whoever asks, if they are verified. The decision counts as verified only if the order is theirs.
    asker_digest: str = ""


@dataclass(frozen=True)
class StaffOutlook(Outlook):
    """What taking the action would do at this moment."""

    CHANGED = "The order, or what you ask for, has changed. Nothing was done; look again."

    customer: str

    @property
    def _as_an_agents(self) -> Facts:
        return replace(self.facts, staff_answer=None, shadow=False, customer_verified=True)

    @property
    def waiting_review(self) -> Review | None:
        """Of this very claim. Acting beside it would leave it to be approved a second time."""
        waits_on = authorise(self._as_an_agents).waits_on
        return Review.objects.filter(decision=waits_on).first() if waits_on else None

    @property
    def obstacle(self) -> str:
        if self.verdict.outcome != Outcome.APPROVED:
            return plainly(explanation(self.facts, self.verdict.reason, None))
        return "The same claim already waits under Reviews, so answer it there." if self.waiting_review else ""

    @property
    def doubts(self) -> list[str]:
        """Why an agent could not have approved it. They do not bind staff."""
        return [plainly(sentence) for sentence in reasons_in(self._as_an_agents).values()]

    @property
    def mark(self) -> str:
        """Any claim that is approved or queued on the order changes it, so it can be confirmed only once."""
        order, known = self.order, self.facts.order
        state = order and known and (order.id, order.claim_count, known.fulfilment, known.address)
        return sha256(repr((super().mark, state)))


def staff_outlook(request: StaffClaim) -> StaffOutlook:
    with snapshot():
        return _outlook(request, lock=False)


@serializable
def decide_as_staff(*, request: StaffClaim, seen: str) -> tuple[Decision, bool]:
    """The decision, and whether it is new. `seen` is the mark of the outlook that the person confirmed.

    What cannot be done is refused and not recorded, so that a slip of the hand is no claim of the customer's.
    """
    outlook = _outlook(request, lock=True)
    key_digest = sha256(ascii((request.order.id, outlook.facts.claim.digest, seen)))
    if earlier := answered_before(request.order.tenant_id, request.staff, key_digest):
        return earlier, False  # A double click.
    require_answerable(outlook, seen)
    if outlook.obstacle:
        raise Refused(f"Nothing was done. {outlook.obstacle}")
    decision = Decision(
        agent=request.staff,
        channel=request.channel,
        key_digest=key_digest,
        fingerprint=key_digest,
        customer=outlook.customer,
        note=request.note,
        # Erasing the order's customer clears this, and erasing anyone else would not.
        conversation=request.conversation if outlook.question.customer_verified else "",
        address=msgspec.to_builtins(request.address) or {},
    )
    record_answer(decision, outlook)
    return decision, True


def _outlook(request: StaffClaim, *, lock: bool) -> StaffOutlook:
    order, claim = request.order, request.claim
    names = list(Identifier.objects.filter(customer=order.customer_id, customer__erased_at=None).order_by("id"))
    if not names:
        raise Refused("This order's customer is not known, or has been erased, so nothing can be claimed on it here.")
    name = next((one for one in names if one.digest == request.asker_digest), names[0])
    if request.address:
        claim = replace(claim, address=place_of(order.tenant_id, request.address))
    is_verified = name.digest == request.asker_digest
    question = Question(order.tenant_id, request.staff, order.ref, name.digest, is_verified, claim)
    found, facts, controls, products, day_count = gather(question, lock=lock)
    facts = replace(facts, staff_answer=StaffAnswer.APPROVE)
    return StaffOutlook(question, found, facts, controls, products, day_count, authorise(facts), name.value)
