"""The home page: what needs me, what did the agents pay, and why."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from ledger.connections.registry import CONNECTORS, SHOPS
from ledger.decisions.wordings import WORDINGS
from ledger.models import Refund, ShopSync
from ledger.policy.budgets import start_of_day
from ledger.policy.controls import open_recovery, read_controls
from ledger.policy.policies import policy_facts
from ledger.rules.facts import Reason
from ledger.shops.standing import sync_warning
from recall_site.console.staff import staff_of
from support.dashboard.chart import draw
from support.dashboard.figures import read_figures
from support.dashboard.notices import HOME_NOTICES
from support.dashboard.readiness import action_hints, agents_of, policy_gaps, policy_obstacle
from support.dashboard.resolved import resolved_in
from support.dashboard.steps import first_steps
from support.dashboard.waiting import longest_waiting, queue_lengths, total_in_figures, urgent_length

WAITING_SHOWN = 8
REFUNDS_SHOWN = 5


def home(request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
    tenant = staff_of(request).tenant
    controls = read_controls(tenant.id)
    policy = policy_facts(controls.policy_id)
    figures, lengths = read_figures(tenant, policy), queue_lengths(tenant.id)
    obstacle, agents = policy_obstacle(tenant.id, policy), agents_of(tenant.id)
    steps = first_steps(controls, obstacle, agents)
    refunds = Refund.objects.filter(tenant=tenant).select_related("decision", "order").order_by("-created_at")
    latest = [(one, WORDINGS[Reason(one.decision.reason)].rule) for one in refunds[:REFUNDS_SHOWN]]
    is_ready = all(step.is_done or step.is_optional for step in steps) and not (controls.paused or controls.shadow)
    urgent = {"template": "admin/home_urgent.html", "length": urgent_length(tenant.id)}
    page = {
        "title": "Home",
        "controls": controls,
        "recovery": controls.paused and open_recovery(tenant.id),
        "steps": [] if latest or figures.actions.counts else steps,
        "obstacles": [one for one in (obstacle, agents.obstacle) if one],
        "gaps": policy_gaps(policy),
        "hints": action_hints(tenant.id, policy),
        "notices": [urgent, *(notices(tenant.id) for notices in HOME_NOTICES)],
        "is_ready": is_ready,
        "lengths": lengths,
        "waiting": longest_waiting(tenant.id, WAITING_SHOWN, paused=controls.paused),
        "waiting_total": total_in_figures(lengths),
        "more_wait": sum(one.number for one in lengths) > WAITING_SHOWN,
        "day_began": start_of_day(figures.period.now),
        "refunded": sorted(figures.refunded_today.items()),
        "credited": sorted(figures.credited_today.items()),
        "actions": figures.actions,
        "uses": figures.uses(policy),
        "uncounted": figures.uncounted,
        "latest": latest,
        "duplicates": sorted(figures.duplicates.items()),
        "resolved": resolved_in(figures.period),
        "chart": draw(figures.outcomes, figures.period.days),
    }
    if any(kind in SHOPS for kind in controls.providers) and (sync := ShopSync.objects.filter(tenant=tenant).first()):
        page |= {"sync": sync, "shop_label": CONNECTORS[sync.kind].label, "sync_warning": sync_warning(sync)}
    return TemplateResponse(request, "admin/home.html", context | page)
