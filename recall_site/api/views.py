from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, cast

from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from recall_site.accounts.keys import Caller
from recall_site.api.fields import Body, shared
from recall_site.db.reading import read_only
from recall_site.errors import InvalidField
from recall_site.limits import MAX_PAGE_SIZE, MAX_REF_LENGTH
from recall_site.models import Role
from recall_site.values.text import is_storable


class PageQuery(Body):
    limit = serializers.IntegerField(min_value=1, default=50, help_text=f"A page holds at most {MAX_PAGE_SIZE}.")
    after = serializers.UUIDField(required=False, help_text="Set by the `next` link.")


def page_of(item: type[serializers.Serializer], name: str = "", **more: serializers.Field) -> serializers.Serializer:
    """The schema of a list."""
    fields = {"results": item(many=True), "next": serializers.URLField(allow_null=True), **more}
    return inline_serializer(name or f"{item.__name__}Page", fields)


class ApiView(APIView):
    reader_roles: Sequence[Role] = tuple(Role)
    writer_roles: Sequence[Role] = ()
    write_shape: type[serializers.Serializer] | None = None  # Validated before the middleware's transaction.
    metadata_class = None

    @staticmethod
    def write_queue(caller: Caller) -> str:
        """The queue, if any, in which the middleware's transaction waits before it begins."""
        return ""

    @property
    def caller(self) -> Caller:
        return cast(Caller, self.request.auth)

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        with ExitStack() as self._until_answered:
            return super().dispatch(request, *args, **kwargs)

    def check_permissions(self, request: Request) -> None:
        if request.auth and self.caller.role == Role.READER:
            self._until_answered.enter_context(read_only())
        super().check_permissions(request)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        for name, value in kwargs.items():
            if isinstance(value, str) and (len(value) > MAX_REF_LENGTH or not is_storable(value) or not value.strip()):
                raise InvalidField(name, f"must be 1 to {MAX_REF_LENGTH} characters, none of them NUL")

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        (renderer,) = self.get_renderers()  # There is only JSON, whatever Accept says.
        return renderer, renderer.media_type

    def read(self, shape: type[serializers.Serializer], data: Any = None) -> Any:
        """The validated body, or other `data`."""
        if data is None and shape is self.write_shape and hasattr(self.request, "validated"):
            return dict(self.request.validated)
        return shared(shape).run_validation(self.request.data if data is None else data)

    def read_query(self, shape: type[serializers.Serializer]) -> Any:
        return self.read(shape, {name: value for name, value in self.request.query_params.items() if value})

    def link_after(self, cursor: Any) -> str:
        return replace_query_param(self.request.build_absolute_uri(), "after", cursor)
