"""The queues of things that wait for staff, as the home page and the e-mail to staff tell of them."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Exists, Model, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.urls import reverse

from ledger.decisions.action_messages import task_in_words
from ledger.decisions.wordings import WORDINGS
from ledger.models import Difference, Payout, Review, ToDo
from ledger.payouts.release import what_has_changed
from ledger.rules.facts import Method, Outcome, Reason
from memory.models import Conflict
from recall_site.values.text import one_line
from support.models import Handover

MAX_COUNTED = 1000
MAX_SUBJECT_LENGTH = 100

PAYOUT_NEEDS: dict[str, tuple[str, str]] = {
    Payout.Status.MANUAL: ("Payout to make", "No provider pays it, so it must be paid by hand."),
    Payout.Status.QUEUED: ("Payout delayed", "The shop keeps putting it off. Recall is still trying."),
    Payout.Status.HELD: ("Payout held", "It was not sent, and needs a person's decision."),
    Payout.Status.UNKNOWN: ("Payout unknown", "The provider may or may not have paid it."),
}


class Told(NamedTuple):
    kind: str
    subject: str
    why: str


def _review(review: Review) -> Told:
    if review.decision.outcome == Outcome.APPROVED:
        return Told("Payout failed", str(review), "The customer has not had the money.")
    return Told("Claim to review", str(review), WORDINGS[Reason(review.decision.reason)].rule)


def _handover(handover: Handover) -> Told:
    return Told("Urgent" if handover.is_urgent else "Conversation", str(handover), f"{handover.get_cause_display()}.")


def _payout(payout: Payout) -> Told:
    kind, why = PAYOUT_NEEDS.get(payout.status, ("Payout to check", "The provider has not settled it."))
    if payout.status == Payout.Status.MANUAL and payout.method == Method.STORE_CREDIT:
        kind, why = "Credit to give", "It is store credit, to be given by hand. Pay no money."
    if payout.status == Payout.Status.MANUAL and (risk := what_has_changed(payout)):
        kind, why = "Payout to check", risk
    return Told(kind, f"{payout} on order {payout.order}", why)


def _to_do(effect: ToDo) -> Told:
    why = "It waits for the customer's goods." if effect.awaits_goods else "It is approved, and not yet done."
    return Told("To do", f"Order {effect.order}: {task_in_words(effect.decision)}", effect.remark or why)


def _difference(difference: Difference) -> Told:
    return Told("Difference", str(difference), "Something did not go as the ledger expected.")


def _conflict(conflict: Conflict) -> Told:
    return Told("Conflict", str(conflict), f"{conflict.get_cause_display()}.")


@dataclass(frozen=True)
class Queue:
    label: str
    model: type[Model]
    tell: Callable[[Any], Told]
    related: tuple[str, ...] = ()
    since: str = "opened_at"

    def rows(self, tenant_id: UUID | OuterRef) -> QuerySet:
        """Oldest first, which is the order of its index."""
        is_waiting = {"closed_at": None} if self.since == "opened_at" else {f"{self.since}__isnull": False}
        return self.model._default_manager.filter(tenant_id=tenant_id, **is_waiting).order_by(self.since)

    def foremost(self, tenant_id: UUID) -> QuerySet:
        rows = self.rows(tenant_id)
        return rows.select_related(*self.related) if self.related else rows

    def count(self, tenant_id: UUID) -> int:
        """One more than `MAX_COUNTED` stands for any greater number."""
        return self.rows(tenant_id).values(self.since)[: MAX_COUNTED + 1].count()

    def newest(self, tenant_id: UUID) -> datetime | None:
        return self.rows(tenant_id).values_list(self.since, flat=True).last()

    def arrived_after(self, tenant_id: OuterRef, moment: OuterRef) -> Q:
        return Q(Exists(self.rows(tenant_id).filter(**{f"{self.since}__gt": moment})))

    def path(self, page: str = "changelist", *args: Any) -> str:
        return reverse(f"admin:{self.model._meta.app_label}_{self.model._meta.model_name}_{page}", args=args)


class ToDoQueue(Queue):
    def rows(self, tenant_id: UUID | OuterRef) -> QuerySet:
        """Goods that a connection expects may reach staff from the moment of the approval."""
        rows = ToDo.objects.to_do().filter(tenant_id=tenant_id)
        return rows.annotate(**{self.since: Coalesce("waiting_since", "created_at")}).order_by(self.since)

    def foremost(self, tenant_id: UUID) -> QuerySet:
        return super().foremost(tenant_id).order_by("awaits_goods", self.since)


class HandoverQueue(Queue):
    """One that is raised again counts as a new arrival, and keeps its place."""

    def foremost(self, tenant_id: UUID) -> QuerySet:
        """No index has this order, so a join would fetch every waiting conversation before the few are chosen."""
        return self.rows(tenant_id).prefetch_related(*self.related).order_by(Handover.urgent_first(), self.since)

    def newest(self, tenant_id: UUID) -> datetime | None:
        raised = self.rows(tenant_id).exclude(raised_at=None).order_by("raised_at").values_list("raised_at", flat=True)
        return max(filter(None, (super().newest(tenant_id), raised.last())), default=None)

    def arrived_after(self, tenant_id: OuterRef, moment: OuterRef) -> Q:
        raised = self.rows(tenant_id).filter(raised_at__gt=moment)
        return super().arrived_after(tenant_id, moment) | Q(Exists(raised))


HANDOVERS = HandoverQueue("Conversations handed over", Handover, _handover, ("conversation",))
QUEUES = (
    Queue("Claims to review", Review, _review, ("decision",)),
    ToDoQueue("Actions to do", ToDo, _to_do, ("order", "decision"), "to_do_since"),
    HANDOVERS,
    Queue("Payouts waiting", Payout, _payout, ("order",), "waiting_since"),
    Queue("Differences and failed actions", Difference, _difference),
    Queue("Conflicts in the memory", Conflict, _conflict, ("incoming",)),
)


class Length(NamedTuple):
    label: str
    number: int
    path: str

    @property
    def is_cut_short(self) -> bool:
        return self.number > MAX_COUNTED

    @property
    def in_figures(self) -> str:
        return f"{MAX_COUNTED:,}+" if self.is_cut_short else f"{self.number:,}"


class Waiting(NamedTuple):
    can_wait: bool
    awaits_goods: bool
    since: datetime
    path: str
    kind: str
    subject: str
    why: str


def queue_lengths(tenant_id: UUID) -> list[Length]:
    return [Length(queue.label, queue.count(tenant_id), queue.path()) for queue in QUEUES]


def urgent_length(tenant_id: UUID) -> Length:
    urgent = HANDOVERS.rows(tenant_id).filter(cause__in=Handover.URGENT).values("pk")[: MAX_COUNTED + 1]
    return Length("Urgent conversations (injury, legal or chargeback)", urgent.count(), HANDOVERS.path())


def total_in_figures(lengths: list[Length]) -> str:
    total = sum(min(one.number, MAX_COUNTED) for one in lengths)
    return f"{total:,}" + "+" * any(one.is_cut_short for one in lengths)


def newest_arrival(tenant_id: UUID) -> datetime | None:
    return max(filter(None, (queue.newest(tenant_id) for queue in QUEUES)), default=None)


def has_arrival(after: str) -> Q:
    """For filtering a shop's rows: something waits that is newer than their field `after`."""
    return Q(*(queue.arrived_after(OuterRef("tenant"), OuterRef(after)) for queue in QUEUES), _connector=Q.OR)


def longest_waiting(tenant_id: UUID, most: int, *, paused: bool) -> list[Waiting]:
    """Of all the queues together, oldest first. Urgent conversations lead, and goods that are in the post come last."""
    found = []
    for queue in QUEUES:
        for row in queue.foremost(tenant_id)[:most]:
            kind, subject, why = queue.tell(row)
            if paused and isinstance(row, Payout) and row.status == Payout.Status.MANUAL:
                kind, why = "Payout paused", "It waits until refunds are resumed."
            subject = one_line(subject, MAX_SUBJECT_LENGTH)
            awaits_goods, since = isinstance(row, ToDo) and row.awaits_goods, getattr(row, queue.since)
            can_wait = not (isinstance(row, Handover) and row.is_urgent)
            found.append(Waiting(can_wait, awaits_goods, since, queue.path("change", row.pk), kind, subject, why))
    return sorted(found)[:most]
