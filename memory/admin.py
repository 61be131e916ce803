from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from memory.models import Case, Kind, MemorySettings
from recall_site.admin_base import ReadOnlyAdmin


@admin.register(Case)
class CaseAdmin(ReadOnlyAdmin):
    list_display = ("ref", "__str__", "channel", "outcome", "verified", "occurred_at", "tenant")
    list_filter = ("verified", "outcome", "tenant")
    list_select_related = ("tenant",)
    search_fields = ("ref", "text")
    fields = (
        *("ref", "number", "text", "resolution", "outcome", "verified", "source", "tags"),
        *("customer", "channel", "occurred_at", "author", "recorded_at", "position", "tenant"),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).filter(kind=Kind.CASE, replaced_position=None)


@admin.register(MemorySettings)
class MemorySettingsAdmin(ReadOnlyAdmin):
    list_display = fields = ("tenant", "min_similarity", "max_age_days")
    ordering = ("tenant__name",)
