"""Who may call the API: a bearer key, whose role each view lists per method."""

from collections.abc import Mapping
from typing import IO, Any

from django.http import HttpRequest, HttpResponse
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from recall_site.api.parsers import BoundedJSONParser
from recall_site.api.problems import handle_exception
from recall_site.errors import RecallError
from recall_site.key_rates import count_request
from recall_site.keys import Caller, find_caller


def bearer_key(request: HttpRequest) -> str:
    scheme, _, key = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return str(key.strip()) if scheme.lower() == "bearer" else ""


def _caller_of(request: Any) -> Caller:
    """Looked up and counted once, however often the view runs."""
    if not hasattr(request, "caller"):
        if not (key := bearer_key(request)):
            raise exceptions.NotAuthenticated("Send a key in the header `Authorization: Bearer KEY`.")
        if (caller := find_caller(key)) is None:
            raise exceptions.AuthenticationFailed("This key is unknown or revoked.")
        count_request(key, caller)
        request.caller = caller
    found: Caller = request.caller
    return found


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Caller]:
        return None, _caller_of(request._request)

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class RolePermission(BasePermission):
    """Reading needs one of the view's `reader_roles`, and any other method one of its `writer_roles`."""

    def has_permission(self, request: Request, view: Any) -> bool:
        caller: Any = request.auth
        if request.method in view.allowed_methods:  # Otherwise the answer is a 405.
            _require_role(caller, view.reader_roles if request.method in SAFE_METHODS else view.writer_roles)
        return True


def _require_role(caller: Caller, allowed: Any) -> None:
    if caller.role not in allowed:
        roles = " or ".join(allowed)
        raise exceptions.PermissionDenied(f"This needs a key with the role {roles}, not {caller.role}.", "forbidden")


class ParsedOnce(BoundedJSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        request = (parser_context or {})["request"]._request
        if not hasattr(request, "parsed"):
            request.parsed = super().parse(stream, media_type, parser_context)
        return request.parsed


def screen_write(request: Any, view_class: Any) -> HttpResponse | None:
    """The view's own refusal of the key, its rate, its role or the body, given before any lock is taken."""
    try:
        _require_role(_caller_of(request), view_class.writer_roles)
        data = Request(request, parsers=[ParsedOnce()]).data
        if view_class.write_shape:
            request.validated = view_class.write_shape().run_validation(data)
    except (exceptions.APIException, RecallError) as error:
        return handle_exception(error, None)
    return None
