"""What every page of the console has in common: it shows one shop's rows, to those whose role allows it."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any
from uuid import UUID

from django.contrib import admin
from django.contrib.admin.views.main import SEARCH_VAR, ChangeList
from django.core.paginator import Paginator
from django.db.models import DateTimeField, Q, QuerySet
from django.db.transaction import non_atomic_requests
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.text import smart_split, unescape_string_literal
from django.views.decorators.http import require_http_methods

from recall_site.console.search import NEWEST_SEARCHED, Coverage, Lookup, Search
from recall_site.console.spellings import containing
from recall_site.console.staff import staff_of
from recall_site.models import StaffRole
from recall_site.values.ids import as_uuid

PAGES_COUNTED_AHEAD = 10
MAX_PAGE_NUMBER = 100_000
EVERYWHERE = "everywhere"  # In a list's query, it has every row searched.


class ShortCount(Paginator):
    """Counts only a little way past the page being shown, so that a list is no slower for being long."""

    def __init__(self, rows: QuerySet, per_page: int, page_number: int) -> None:
        super().__init__(rows, per_page)
        self.rows, self.most = rows, (page_number + PAGES_COUNTED_AHEAD - 1) * per_page

    @cached_property
    def count(self) -> int:
        return self.rows.order_by().values("pk")[: self.most].count()

    @property
    def is_cut_short(self) -> bool:
        return self.count == self.most


class ShopList(ChangeList):
    model_admin: "ShopAdmin"
    search: Search | None = None
    coverage = Coverage.ALL
    newest_searched = NEWEST_SEARCHED

    def get_filters_params(self, params: Any = None) -> dict[str, Any]:
        return {name: value for name, value in super().get_filters_params(params).items() if name != EVERYWHERE}

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet:
        self.params.pop(EVERYWHERE, None)  # The search box repeats these, and its next search should be quick again.
        rows, pages = super().get_queryset(request, exclude_parameters), self.model_admin
        if not (self.search_fields and (phrase := self.query.strip())):
            return rows
        self.search = Search(rows, partial(pages.matching, request, phrase), pages.look_up(request, phrase))
        found = self.search.everywhere() if EVERYWHERE in request.GET else self.search.at_once(pages.newest_by(request))
        self.coverage = found.coverage
        return found.rows

    @property
    def has_unsearched_rows(self) -> bool:
        return self.coverage == Coverage.NEWEST

    @property
    def everywhere_link(self) -> str:
        return self.get_query_string({EVERYWHERE: "1"})

    @property
    def clear_search_link(self) -> str:
        return self.get_query_string(remove=[SEARCH_VAR])

    def every_match(self) -> QuerySet:
        """With the older ones, which the page only offers."""
        return self.search.everywhere().rows if self.search and self.has_unsearched_rows else self.queryset

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        # Or Django puts a count by the search box, which may be cut short, and a "Show all" that drops the search.
        self.full_result_count = self.result_count


class ShopAdmin(admin.ModelAdmin):
    """Django's forms add, change and delete nothing, even for a superuser: a write is a `route` to a service."""

    view_role = StaffRole.VIEWER
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    empty_message = "There is nothing here yet."

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).filter(tenant=staff_of(request).tenant)

    def shop_of(self, id: UUID) -> UUID | None:
        rows: QuerySet[Any, UUID] = self.model._default_manager.filter(pk=id).values_list("tenant_id", flat=True)
        return rows.first()

    def find(self, request: HttpRequest, id: UUID) -> Any:
        """Another shop's row looks exactly like a missing one."""
        return get_object_or_404(self.get_queryset(request), pk=id)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return staff_of(request).may(self.view_role)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission

    # For `@admin.action(permissions=[...])`.
    def has_review_permission(self, request: HttpRequest) -> bool:
        return staff_of(request).may_review

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return ShopList

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        return queryset, False  # `ShopList` searches, with the next three methods.

    def matching(self, request: HttpRequest, phrase: str, rows: QuerySet) -> QuerySet:
        """It must read nothing but `rows` and what they lead to, or it will slow as the shop grows."""
        for word in smart_split(phrase):  # Words in quotation marks count as one.
            term = unescape_string_literal(word) if word[0] == word[-1] and word[0] in "\"'" else word
            rows = rows.filter(Q(*(containing(field, term) for field in self.search_fields), _connector=Q.OR))
        return rows

    def look_up(self, request: HttpRequest, phrase: str) -> Lookup | None:
        return Lookup(Q(pk=id)) if (id := as_uuid(phrase)) else None

    def newest_by(self, request: HttpRequest) -> str:
        """The time that the list is ordered by, which has an index. Failing that, ids are in order of time."""
        names = (term.lstrip("-") for term in self.get_ordering(request) if isinstance(term, str))
        return next((name for name in names if isinstance(self.opts.get_field(name), DateTimeField)), "id")

    def get_paginator(self, request: HttpRequest, queryset: Any, per_page: int, *_: Any, **__: Any) -> Paginator:
        asked = request.GET.get("p", "")
        number = int(asked) if asked.isascii() and asked.isdigit() and len(asked) < 10 else 1
        return ShortCount(queryset, per_page, min(max(number, 1), MAX_PAGE_NUMBER))

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        title = str(self.opts.verbose_name_plural)
        return super().changelist_view(request, {"title": title[0].upper() + title[1:], **(extra_context or {})})

    def page_context(self, request: HttpRequest, row: Any, /) -> dict[str, Any]:
        """What `change_form_template` shows of one row."""
        return {}

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if context["original"] is not None:
            context |= self.page_context(request, context["original"])
        return super().render_change_form(request, context, *args, **kwargs)

    def url_name(self, page: str) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_{page}"

    def route(
        self,
        pattern: str,
        view: Callable[..., HttpResponseBase],
        name: str,
        *,
        get: StaffRole | None = None,
        post: StaffRole | None = None,
        is_slow: bool = False,
    ) -> URLPattern:
        """A further page, with the role that each method needs. A row's id is `<uuid:id>`, to be given to `find`.

        A POST runs in one transaction, unless it `is_slow`: one that calls a model or a storage makes its own.
        """
        roles = {method: role for method, role in {"GET": get, "HEAD": get, "POST": post}.items() if role}

        @require_http_methods(sorted({"GET", *roles}))
        def guarded(request: HttpRequest, **kwargs: Any) -> Any:
            if request.method not in roles:  # A form's address, opened from the history or after a login.
                return self._page_behind(request, kwargs.get("id"))
            staff_of(request).require(roles[request.method or ""])
            return view(request, **kwargs)

        page: Any = self.admin_site.admin_view(guarded)
        page.model_admin, page.roles = self, roles
        route: URLPattern = path(pattern, non_atomic_requests(page) if is_slow else page, name=self.url_name(name))
        return route

    def _page_behind(self, request: HttpRequest, id: UUID | None) -> HttpResponse:
        if not self.has_view_permission(request):
            return redirect("admin:index")
        return (
            redirect(f"admin:{self.url_name('change')}", id) if id else redirect(f"admin:{self.url_name('changelist')}")
        )

    def render(self, request: HttpRequest, template: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
        """For a template that extends `admin/page.html`."""
        context = self.admin_site.each_context(request) | {"opts": self.opts} | context
        return TemplateResponse(request, template, context, status=status)


class ReadOnlyAdmin(ShopAdmin):
    """History, newest first."""

    ordering = ("-id",)
    sortable_by = ()  # Any other order would have to read every row.
