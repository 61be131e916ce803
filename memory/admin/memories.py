"""What the pages of cases and of findings share. Every version has a page; a list shows those of one moment."""

import json
from typing import Any
from uuid import UUID

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.formats import date_format

from memory.admin.filters import AsOfForm
from memory.admin.sheets import sheet_of
from memory.models import Kind, State, Version
from memory.trust import read_trust
from recall_site.console.bases import ReadOnlyAdmin, ShopList
from recall_site.console.search import Lookup
from recall_site.templatetags.recall import badge
from recall_site.values.ids import as_uuid

MAX_HISTORY_SHOWN = 100


class LatestFirst(ShopList):
    def get_ordering(self, request: HttpRequest, queryset: QuerySet) -> list[Any]:
        """Leaves out the id that Django adds to break ties: positions are unique, and no index covers both."""
        return ["-position"]


class MemoryAdmin(ReadOnlyAdmin):
    kind: Kind
    fields = ("ref",)
    ordering = ("-position",)
    change_list_template = "admin/memory/list.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).filter(kind=self.kind)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return LatestFirst

    def matching(self, request: HttpRequest, phrase: str, rows: QuerySet) -> QuerySet:
        found = super().matching(request, phrase, rows)
        if not phrase.isascii():  # SQLite stores a tag's other letters as JSON escapes.
            found |= rows.filter(tags__icontains=json.dumps(phrase)[1:-1])
        return found

    def look_up(self, request: HttpRequest, phrase: str) -> Lookup | None:
        """By its id, or by the whole of its current ref."""
        id, by_ref = as_uuid(phrase), Q(ref=phrase, replaced_position=None, state=State.ACCEPTED)
        return Lookup(by_ref | _named(id) if id else by_ref)

    def newest_by(self, request: HttpRequest) -> str:
        return "position"

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        """By a version's id, or by the memory's own, which leads to it as it stands."""
        id = as_uuid(object_id)
        return self.get_queryset(request).filter(_named(id)).first() if id else None

    def shop_of(self, id: UUID) -> UUID | None:
        return Version.objects.filter(_named(id)).values_list("tenant_id", flat=True).first()

    @admin.display(description="Verified")
    def verification(self, version: Version) -> str:
        return badge("verified" if version.verified else "unverified")

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        form = AsOfForm(request.GET)
        past = {"title": f"{self.kind.label}s as of {date_format(form.moment.date())}"} if form.moment else {}
        return super().changelist_view(request, {"as_of": form, **past})

    def page_context(self, request: HttpRequest, version: Version) -> dict[str, Any]:
        return {
            "title": self.kind.label,
            "subtitle": None,
            "sheet": sheet_of(version, read_trust(version.tenant_id)),
            "current_url": f"admin:{self.url_name('change')}",
            "most_shown": MAX_HISTORY_SHOWN,
        }


def _named(id: UUID) -> Q:
    return Q(pk=id) | Q(memory_id=id, replaced_position=None)
