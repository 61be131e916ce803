"""Judges past claims again under a draft policy, each with the knock-on effects of those before it."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime
from uuid import UUID

from ledger.budgets import start_of_day
from ledger.models import Decision
from ledger.rules import authorise
from ledger.rules.facts import DailyTotals, Facts, Outcome, PolicyFacts, Verdict
from ledger.rules.v1 import DAILY_LIMITS, supposed
from recall_site.db.transactions import long_snapshot


@dataclass(frozen=True)
class Changed:
    decision_id: UUID
    order_ref: str
    was: tuple[str, str]
    verdict: Verdict


@dataclass
class Trial:
    """Totals are of what agents approve without a person, by currency. In shadow mode, what they would have."""

    outcomes_were: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)
    approved_was_minor: Counter[str] = field(default_factory=Counter)
    approved_minor: Counter[str] = field(default_factory=Counter)
    changed: list[Changed] = field(default_factory=list)


def try_policy(*, tenant_id: UUID, policy: PolicyFacts, since: datetime | None = None) -> Trial:
    """Writes nothing. Staff's answers are taken to stay as they were."""
    run = _Run(policy)
    decisions = Decision.objects.filter(tenant_id=tenant_id).select_related("order").order_by("created_at")
    with long_snapshot():
        for decision in (decisions.filter(created_at__gte=start_of_day(since)) if since else decisions).iterator(200):
            run.take(decision)
    return run.trial


class _Run:
    def __init__(self, policy: PolicyFacts) -> None:
        self.policy, self.trial = policy, Trial()
        self.differing: dict[UUID | None, Outcome] = {}  # Claims that end otherwise than the ledger holds them.
        self.used: Counter[tuple[object, ...]] = Counter()

    def take(self, decision: Decision) -> None:
        if decision.resolves_id:
            self._take_answer(decision)
            return
        budgets = self._budgets(decision, decision.agent)
        totals = DailyTotals(*(self.used[key] for key in budgets))
        verdict = authorise(
            supposed(replace(self._with_knock_ons(decision.facts), policy=self.policy, totals=totals, shadow=False))
        )
        was = decision.without_shadow
        self.trial.outcomes_were[was[0]] += 1
        self.trial.outcomes[verdict.outcome] += 1
        if was[0] == Outcome.APPROVED:
            self.trial.approved_was_minor[decision.currency] += decision.amount_minor or 0
        if verdict.outcome == Outcome.APPROVED:
            self.trial.approved_minor[verdict.currency] += verdict.amount_minor or 0
            self.used.update(dict.fromkeys(budgets, verdict.amount_minor or 0))
        if verdict.outcome != was[0]:
            self.trial.changed.append(Changed(decision.id, decision.order_ref, was, verdict))
        if verdict.outcome != decision.outcome or decision.would_outcome:
            self.differing[decision.id] = verdict.outcome

    def _take_answer(self, answer: Decision) -> None:
        if answer.outcome == Outcome.APPROVED and self.differing.get(answer.resolves_id) != Outcome.APPROVED:
            self.used.update(dict.fromkeys(self._budgets(answer, answer.first_claim.agent), answer.amount_minor or 0))

    def _with_knock_ons(self, facts: Facts) -> Facts:
        if facts.order is None:
            return facts
        earlier = tuple(replace(one, would=self.differing.get(one.decision_id)) for one in facts.order.earlier)
        return replace(facts, order=replace(facts.order, earlier=earlier))

    def _budgets(self, decision: Decision, agent: str) -> list[tuple[object, ...]]:
        holders = (decision.order and decision.order.customer_id, agent, None)
        day = start_of_day(decision.created_at)
        return [(day, decision.currency, name, holder) for name, holder in zip(DAILY_LIMITS, holders, strict=True)]
