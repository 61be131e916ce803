"""A person's answer to a waiting claim: a new decision, checked again in its own transaction."""

import hashlib
from dataclasses import dataclass, replace
from uuid import UUID

from ledger.callbacks import call_back
from ledger.decisions import record
from ledger.gathering import Question, gather
from ledger.models import Callback, Decision, Order, Review
from ledger.payouts.settling import clear_doubt
from ledger.rules import authorise
from ledger.rules.facts import Claim, EarlierClaim, Facts, Outcome, StaffAnswer, Standing, Verdict
from ledger.rules.v1 import overlapping
from recall_site.db.transactions import serializable, snapshot
from recall_site.errors import Refused
from recall_site.money import to_decimal

PAID = (Standing.REFUNDED, Standing.REFUNDED_ELSEWHERE, Standing.MAYBE_REFUNDED_ELSEWHERE)


class AlreadyAnswered(Refused):
    code = "already_answered"


class ChangedSinceSeen(Refused):
    code = "changed_since_seen"


@dataclass(frozen=True)
class Outlook:
    """What answering a claim would do at this moment."""

    order: Order | None
    facts: Facts
    verdict: Verdict

    @property
    def overlapping_refunds(self) -> list[EarlierClaim]:
        if (order := self.facts.order) is None:
            return []
        return overlapping(order, self.verdict.shares, (one for one in order.earlier if one.standing in PAID))

    @property
    def mark(self) -> str:
        """Stands for what a person who was shown this outlook has seen."""
        refunds = [(one.decision_id, one.amount_minor) for one in self.overlapping_refunds]
        return hashlib.sha256(repr((self.facts.claim.digest, self.verdict.amount_minor, refunds)).encode()).hexdigest()


def approval_outlook(review: Review) -> Outlook:
    with snapshot():
        return _outlook(review.decision, StaffAnswer.APPROVE, lock=False)


@serializable
def answer_review(*, review_id: UUID, staff: str, answer: StaffAnswer, seen: str = "", note: str = "") -> Decision:
    """`seen` is the mark of the outlook that the person approved. If it no longer holds, they are asked again."""
    review = Review.objects.select_for_update().get(pk=review_id)
    waiting = review.decision
    if review.closed_at:
        raise AlreadyAnswered(f"{waiting.resolution.agent} has already answered this claim. Nothing more was paid.")
    outlook = _outlook(waiting, answer, lock=True)
    if outlook.verdict.outcome == Outcome.APPROVED and outlook.mark != seen:
        raise ChangedSinceSeen("The order has changed since you opened this claim. Nothing was paid; look again.")
    decision = Decision(
        agent=staff,
        channel=waiting.channel,
        resolves=waiting,
        fingerprint=waiting.fingerprint,
        customer=waiting.customer,
        conversation=waiting.conversation,
        note="" if waiting.redacted else note,
        redacted=waiting.redacted,
    )
    record(decision, Question.behind(waiting), outlook.order, outlook.facts, outlook.verdict)
    review.closed_at = decision.created_at
    review.save(update_fields=["closed_at"])
    call_back(decision, Callback.Event.REVIEW_ANSWERED)
    if outlook.order and decision.outcome == Outcome.APPROVED:
        clear_doubt(outlook.order, weighed=decision.refund)
    return decision


def _outlook(waiting: Decision, answer: StaffAnswer, *, lock: bool) -> Outlook:
    order, facts = gather(Question.behind(waiting), lock=lock)
    facts = replace(facts, staff_answer=answer)
    listed = {str(line.id) for line in facts.order.lines if not line.withdrawn} if facts.order else set()
    if waiting.amount_minor and any(share["line_id"] not in listed for share in waiting.shares):
        # A sync has changed the lines, so the refs may now mean other goods. Only the amount still stands.
        amount = to_decimal(waiting.amount_minor, waiting.currency)
        facts = replace(facts, claim=Claim(amount=amount, currency=waiting.currency))
    return Outlook(order, facts, authorise(facts))
