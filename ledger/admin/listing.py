"""What the ledger's lists share: columns, filters that an index serves, a search and a download."""

from datetime import timedelta
from operator import attrgetter
from typing import Any, cast

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import BadRequest
from django.db import connection
from django.db.models import Q, QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html

from ledger.admin.search import Paths, bare, contains, named_rows
from ledger.exports import export, totals_of
from ledger.models import Decision
from ledger.models.decisions import action_choices
from ledger.rules.facts import REFUND
from recall_site.console.bases import ShopAdmin, ShopList
from recall_site.console.filters import DaysFilter
from recall_site.console.queues import QueueAdmin
from recall_site.console.search import Lookup
from recall_site.console.staff import staff_of
from recall_site.db.bases import first_id_at
from recall_site.models import StaffRole
from recall_site.templatetags.recall import badge
from recall_site.values.ids import as_uuid
from recall_site.values.money import display

MAX_CHANNELS_OFFERED = 20
# One step along the index for each channel, where DISTINCT would read every decision.
_CHANNELS = """
    WITH RECURSIVE seen (channel) AS (
        SELECT MIN(channel) FROM ledger_decision WHERE tenant_id = %(tenant)s AND channel > ''
        UNION ALL
        SELECT (SELECT MIN(channel) FROM ledger_decision WHERE tenant_id = %(tenant)s AND channel > seen.channel)
        FROM seen WHERE seen.channel IS NOT NULL
    )
    SELECT channel FROM seen WHERE channel IS NOT NULL LIMIT %(most)s
"""


def column(path: str, label: str, show: Any = None) -> Any:
    """The value at a dotted `path`, as `show(value, row)` puts it."""

    @admin.display(description=label, empty_value="–")
    def cell(row: Any) -> Any:
        value = attrgetter(path)(row)
        return None if value in (None, "") else show(value, row) if show else value

    cell.__name__ = path.rpartition(".")[2]
    return cell


def money_column(path: str, label: str) -> Any:
    return column(path, label, lambda amount_minor, row: display(amount_minor, row.currency))


def badge_column(path: str, label: str) -> Any:
    return column(path, label, lambda state, _: badge(state))


def time_column(path: str, label: str) -> Any:
    def show(moment: Any, _: Any) -> str:
        return format_html("<time>{}</time>", date_format(timezone.localtime(moment), "DATETIME_FORMAT"))

    return column(path, label, show)


class DecisionDaysFilter(DaysFilter):
    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        """The bound on ids lets the list's index stop early. An id can be a little older than its decision."""
        if start := self.days.start(timezone.get_current_timezone()):
            queryset = queryset.filter(id__gte=first_id_at(start - timedelta(days=1)))
        return super().queryset(request, queryset)


class FieldFilter(admin.SimpleListFilter):
    field: str

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(**{self.field: self.value()}) if self.value() else queryset


class ChannelFilter(FieldFilter):
    title = parameter_name = "channel"
    field = "channel"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        tenant = Decision._meta.pk.get_db_prep_value(staff_of(request).tenant.id, connection)
        with connection.cursor() as cursor:
            cursor.execute(_CHANNELS, {"tenant": tenant, "most": MAX_CHANNELS_OFFERED})
            return [(channel, channel) for (channel,) in cursor.fetchall()]


class ActionFilter(FieldFilter):
    title = parameter_name = "action"
    field = "action"
    has_refunds = True

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, label) for name, label in action_choices() if self.has_refunds or name != REFUND]


class DecidedActionFilter(ActionFilter):
    field = "decision__action"


class LedgerList(ShopAdmin):
    change_list_template = "admin/ledger/list.html"
    actions = None
    dated_by = "created_at"
    search_paths: Paths | None = None

    def containing(self, phrase: str) -> Q:
        return Q(*(contains(self.model, path, phrase) for path in self.search_fields), _connector=Q.OR)

    def matching(self, request: HttpRequest, phrase: str, rows: QuerySet) -> QuerySet:
        """The words as one phrase."""
        return rows.filter(self.containing(bare(phrase)))

    def look_up(self, request: HttpRequest, phrase: str) -> Lookup | None:
        """By a row's id, such as a provider shows for a refund, by its decision's, or by its order or customer."""
        phrase, paths = bare(phrase), self.search_paths
        if id := as_uuid(phrase):
            return Lookup(Q(pk=id) | (Q((paths.decision, id)) if paths and paths.decision else Q()))
        named = paths and named_rows(staff_of(request).tenant.id, phrase, paths)
        return Lookup(named & self.containing(phrase), is_enough=True) if named else None


class Downloadable(LedgerList):
    can_be_downloaded = True

    def get_urls(self) -> list[URLPattern]:
        return [self.route("download/", self.download_view, "download", get=StaffRole.VIEWER), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """Only a range of dates is added up, because adding up everything would slow the list as the ledger grows.

        Nor is a search that left older rows out: its sum would pass for that of the dates.
        """
        response: Any = super().changelist_view(request, extra_context)
        listed = getattr(response, "context_data", {}).get("cl")
        is_dated = listed and any(isinstance(one, DaysFilter) and any(one.days) for one in listed.filter_specs)
        if listed and is_dated and not listed.has_unsearched_rows:
            response.context_data["totals"] = totals_of(listed.queryset)
        return cast(HttpResponse, response)

    def download_view(self, request: HttpRequest) -> FileResponse:
        """Every row that the list's search and filters leave, not only the page shown."""
        try:
            rows = cast(ShopList, self.get_changelist_instance(request)).every_match()
        except IncorrectLookupParameters as error:
            raise BadRequest from error
        file = export(rows, staff_of(request).tenant).file.detach()
        name = f"{self.opts.verbose_name_plural}.csv"
        return FileResponse(file, as_attachment=True, filename=name, content_type="text/csv; charset=utf-8")


class LedgerQueue(LedgerList, QueueAdmin):
    """What waits is listed oldest first, and what has been answered newest first."""

    def get_ordering(self, request: HttpRequest) -> Any:
        return ("-closed_at",) if request.GET.get("state") == "answered" else self.ordering
