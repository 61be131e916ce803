"""A person's answer to a waiting claim: a new decision, checked again in its own transaction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import ClassVar
from uuid import UUID

from ledger.decisions.idempotency import sha256
from ledger.decisions.load_facts import Gathered, Question, gather
from ledger.decisions.store import record
from ledger.models import Callback, Controls, Decision, Order, Product, Review
from ledger.news import call_back
from ledger.payouts.settle import clear_doubt
from ledger.policy.controls import require_recovered
from ledger.policy.counters import DayCount
from ledger.rules import authorise
from ledger.rules.facts import REFUND, Claim, ClaimedLine, EarlierClaim, Facts, Outcome, StaffAnswer, Standing, Verdict
from ledger.rules.v3 import most_in_part, overlapping, whole_claim
from recall_site.api.fields import blaming
from recall_site.db.transactions import serializable, snapshot
from recall_site.errors import InvalidField, Refused
from recall_site.values.money import display, to_decimal, to_minor

PAID = (Standing.REFUNDED, Standing.REFUNDED_ELSEWHERE, Standing.MAYBE_REFUNDED_ELSEWHERE)


class AlreadyAnswered(Refused):
    code = "already_answered"

    def __init__(self, answer: Decision, *, is_a_repeat: bool) -> None:
        """A repeat is the same answer from the same person."""
        super().__init__(f"{answer.agent} has already answered this claim. Nothing more was paid.")
        self.answer, self.is_a_repeat = answer, is_a_repeat


class ChangedSinceSeen(Refused):
    code = "changed_since_seen"


@dataclass(frozen=True)
class Outlook:
    """What answering a claim would do at this moment."""

    CHANGED: ClassVar[str] = "The order has changed since you opened this claim. Nothing was paid; look again."

    question: Question
    order: Order | None
    facts: Facts
    controls: Controls
    products: Sequence[Product]
    day_count: DayCount | None
    verdict: Verdict

    @property
    def overlapping_refunds(self) -> list[EarlierClaim]:
        if (order := self.facts.order) is None or (self.facts.claim.action != REFUND and not self.verdict.shares):
            return []
        return overlapping(order, self.verdict.shares, (one for one in order.earlier if one.standing in PAID))

    @property
    def most_in_part_minor(self) -> int:
        """The most that approving less can pay."""
        return max(min(most_in_part(self.facts), (self.verdict.amount_minor or 0) - 1), 0)

    @property
    def mark(self) -> str:
        """Stands for what a person who was shown this outlook has seen."""
        refunds = [(one.decision_id, one.amount_minor) for one in self.overlapping_refunds]
        money = (self.verdict.amount_minor, self.verdict.amount_due_minor)
        return sha256(repr((self.facts.claim.digest, money, refunds)))


def approval_outlook(review: Review) -> Outlook:
    with snapshot():
        return _outlook(review.decision, StaffAnswer.APPROVE, lock=False)


@serializable
def answer_review(
    *, review_id: UUID, staff: str, answer: StaffAnswer, seen: str = "", note: str = "", amount: Decimal | None = None
) -> Decision:
    """`seen` is the mark of the outlook that the person approved. If it no longer holds, they are asked again.

    With an `amount`, in the order's currency, they approve only that much.
    """
    if amount is not None and answer != StaffAnswer.APPROVE:
        raise InvalidField("amount", "goes only with an approval")
    review = Review.objects.select_for_update().get(pk=review_id)
    waiting = review.decision
    if review.closed_at:
        given = waiting.resolution
        raise AlreadyAnswered(given, is_a_repeat=given.agent == staff and _says(given, answer, amount))
    outlook = _outlook(waiting, answer, lock=True)
    may_pay = outlook.verdict.outcome == Outcome.APPROVED or amount is not None
    require_answerable(outlook, seen if may_pay else None)
    if amount is not None:
        outlook = _for_less(outlook, amount)
    decision = Decision(
        agent=staff,
        channel=waiting.channel,
        resolves=waiting,
        fingerprint=waiting.fingerprint,
        customer=waiting.customer,
        conversation=waiting.conversation,
        note="" if waiting.redacted else note,
        address=waiting.address,
        redacted=waiting.redacted,
    )
    if outlook.facts.claim.address and waiting.redacted and outlook.verdict.outcome == Outcome.APPROVED:
        raise Refused("The new address was erased with the customer, so this claim can only be rejected.")
    record_answer(decision, outlook)
    review.closed_at = decision.created_at
    review.save(update_fields=["closed_at"])
    call_back(decision, Callback.Event.REVIEW_ANSWERED)
    return decision


def require_answerable(outlook: Outlook, seen: str | None) -> None:
    """`seen` is the mark of the outlook that the person was shown, or None if their answer holds whatever it was."""
    if outlook.facts.paused and outlook.facts.staff_answer == StaffAnswer.APPROVE:
        require_recovered(outlook.question.tenant_id)  # This very claim may have been paid after the backup.
    if seen is not None and seen != outlook.mark:
        raise ChangedSinceSeen(outlook.CHANGED)


def record_answer(decision: Decision, outlook: Outlook) -> None:
    """Store a person's decision. The outlook must have been read with `lock`."""
    gathered = Gathered(outlook.order, outlook.facts, outlook.controls, outlook.products, outlook.day_count)
    record(decision, outlook.question, gathered, outlook.verdict)
    if outlook.order and decision.refund:  # Another action's money is looked at again when it is released.
        clear_doubt(outlook.order, weighed=decision.refund)


def _says(given: Decision, answer: StaffAnswer, amount: Decimal | None) -> bool:
    facts = given.facts
    if facts.staff_answer != answer:
        return False
    if amount is None:
        return facts.staff_amount_minor in (None, given.resolves and given.resolves.facts.staff_amount_minor)
    return facts.staff_amount_minor is not None and to_decimal(facts.staff_amount_minor, given.currency) == amount


def _outlook(waiting: Decision, answer: StaffAnswer, *, lock: bool) -> Outlook:
    before = waiting.facts  # After a failed payout, the claim as staff last approved it.
    less = before.staff_amount_minor
    question = replace(Question.behind(waiting), claim=before.claim)
    order, facts, controls, products, day_count = gather(question, lock=lock)
    facts = replace(facts, staff_answer=answer)
    listed = {str(line.id) for line in facts.order.lines if not line.withdrawn} if facts.order else set()
    if any(share["line_id"] not in listed for share in waiting.shares):
        facts = replace(facts, claim=_without_its_lines(waiting))
    if less and answer == StaffAnswer.APPROVE and less < (whole_claim(facts).amount_minor or 0):
        facts = replace(facts, staff_amount_minor=less)  # A failed payout must not turn a part into the whole.
    return Outlook(question, order, facts, controls, products, day_count, authorise(facts))


def _without_its_lines(waiting: Decision) -> Claim:
    """A sync has changed the lines, so the refs may now mean other goods. Only a refund's amount still stands."""
    before = waiting.facts
    if waiting.action != REFUND:  # No line has such a ref, so the rules decline it.
        return replace(before.claim, lines=tuple(ClaimedLine(str(waiting.id), 1) for _ in before.claim.lines[:1]))
    if not waiting.amount_minor:
        return before.claim
    claimed_minor = whole_claim(before).amount_minor if before.staff_amount_minor else None
    amount = to_decimal(claimed_minor or waiting.amount_minor, waiting.currency)
    return replace(before.claim, lines=(), include_shipping=False, amount=amount, currency=waiting.currency)


def _for_less(outlook: Outlook, amount: Decimal) -> Outlook:
    """An amount that cannot be paid is refused, not declined, so that a slip of the hand leaves the claim open."""
    currency, most_minor = outlook.verdict.currency, outlook.most_in_part_minor
    if not most_minor:
        raise Refused("No smaller amount of this claim can be paid. Nothing was paid.")
    with blaming("amount"):
        amount_minor = to_minor(amount, currency)
    if not 0 < amount_minor <= most_minor:
        raise InvalidField("amount", f"must be from {display(1, currency)} to {display(most_minor, currency)}")
    facts = replace(outlook.facts, staff_amount_minor=amount_minor)
    verdict = authorise(facts)
    if verdict.outcome != Outcome.APPROVED:
        raise InvalidField("amount", "is more than the units that were claimed cost")
    return replace(outlook, facts=facts, verdict=verdict)
