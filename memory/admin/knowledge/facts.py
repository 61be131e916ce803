"""The pages on which staff list, add, edit and retire facts. Only an owner writes what customers may be told."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from memory.admin.wording import WordingField
from memory.edits.facts import Fact, body_of, has_own_key
from memory.findings.neighbours import accepted_findings
from memory.log.writer import Written
from memory.models import Audience, Operation, Version
from memory.models.log import BY_STAFF
from memory.trust import read_trust
from recall_site.console.spellings import containing
from recall_site.console.staff import Staff, staff_of
from recall_site.errors import RecallError
from recall_site.limits import MAX_NAME_LENGTH

FACTS_PER_PAGE = 50
AUDIENCES = [
    (Audience.PUBLIC.value, "Public: any customer may be told it, word for word"),
    (Audience.INTERNAL.value, "Internal: only for staff and your own agents"),
]
SAVED = {
    Operation.ADD: "Saved the fact.",
    Operation.UPDATE: "The memory already said this, and that finding has been updated.",
    Operation.NOOP: "The memory already says this, so nothing was changed.",
    Operation.SUPERSEDE: "Saved the fact. It replaces an earlier one, which is shown below.",
}


class FactForm(forms.Form):
    heading = forms.CharField(
        label="Question or heading",
        required=False,
        max_length=MAX_NAME_LENGTH,
        help_text="Optional. Word it as a customer would ask it. It is quoted with the answer.",
        widget=forms.TextInput({"dir": "auto"}),
    )
    text = WordingField(label="Answer or fact", required=True, rows=5)
    value = WordingField(label="Value", rows=1)
    audience = forms.ChoiceField(label="Who may be told", choices=AUDIENCES, widget=forms.RadioSelect)

    def __init__(self, request: HttpRequest, *, editing: Version | None = None, **initial: str) -> None:
        if editing:
            initial = {
                "heading": editing.title,
                "text": body_of(editing),
                "value": editing.value,
                "audience": editing.audience,
            }
        super().__init__(request.POST if "text" in request.POST else None, initial=initial)
        if editing and has_own_key(editing):
            self.fields["value"].label = f"Value of {editing.attribute}"
            self.fields["value"].help_text = "If you change only the text, the value follows it."
        else:
            del self.fields["value"]
        if not staff_of(request).is_owner or (editing and editing.customer_id):
            del self.fields["audience"]

    def save(self, write: Callable[[Fact], HttpResponse]) -> HttpResponse | None:
        """None if the form is to be shown, with what was typed and why it was refused."""
        if not self.is_valid():
            return None
        data = dict(self.cleaned_data)
        audience = Audience(data.pop("audience")) if "audience" in data else None
        try:
            return write(Fact(**data, audience=audience))
        except RecallError as error:
            self.add_error(None, str(error))
            return None


class FactsQuery(forms.Form):
    q = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)
    before = forms.IntegerField(required=False, min_value=0, max_value=2**63 - 1)


def may_edit(staff: Staff, finding: Version) -> bool:
    return staff.is_owner if finding.is_public else staff.may_review


def facts_page(request: HttpRequest) -> dict[str, Any]:
    """What staff wrote themselves and is still in force, latest first."""
    staff, now, query = staff_of(request), timezone.now(), FactsQuery(request.GET)
    asked = query.cleaned_data if query.is_valid() else {}
    facts = accepted_findings(staff.tenant.id).filter(
        BY_STAFF, Q(valid_to=None) | Q(valid_to__gt=now), searchable=True, customer=None
    )
    for word in asked.get("q", "").split():
        facts = facts.filter(containing("title", word) | containing("text", word))
    if asked.get("before"):
        facts = facts.filter(position__lt=asked["before"])
    found, trust = list(facts.order_by("-position")[: FACTS_PER_PAGE + 1]), read_trust(staff.tenant.id)
    rows = [
        (
            fact,
            body_of(fact),
            now - fact.occurred_at > timedelta(days=trust.thresholds_for(fact).max_age_days),
            may_edit(staff, fact),
        )
        for fact in found[:FACTS_PER_PAGE]
    ]
    before = found[FACTS_PER_PAGE - 1].position if len(found) > FACTS_PER_PAGE else None
    return {"title": "Facts", "facts": rows, "before": before, "q": asked.get("q", "")}


def after_adding(request: HttpRequest, written: Written) -> HttpResponse:
    if written.operation == Operation.DEFERRED:
        messages.warning(request, "This may contradict what the memory holds. Nobody is told it until you choose.")
        return redirect("admin:memory_conflict_change", written.conflict_id)
    if written.conflict_id:
        messages.warning(
            request, "Staff dismissed this very claim, so it was not saved. Edit the existing fact instead."
        )
        return redirect("admin:memory_conflict_change", written.conflict_id)
    messages.success(request, SAVED[written.operation])
    return redirect("admin:memory_finding_change", written.version.memory_id)
