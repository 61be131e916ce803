from typing import Any

from django.contrib import admin
from django.http import HttpRequest


class ReadOnly:
    """Rows change only through services, so not even a superuser gets an edit form."""

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnlyAdmin(ReadOnly, admin.ModelAdmin):
    ordering = ("-id",)
    show_full_result_count = False

    def page_context(self, request: HttpRequest, row: Any, /) -> dict[str, Any]:
        """What `change_form_template` shows of one row."""
        return {}

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        context |= self.page_context(request, context["original"])
        return super().render_change_form(request, context, *args, **kwargs)


class ReadOnlyInline(ReadOnly, admin.TabularInline):
    pass
