"""Who may call the API: a bearer key, whose role each view lists per method."""

from typing import Any

from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from recall_site.keys import Caller, find_caller


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Caller]:
        scheme, _, key = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer" or not key.strip():
            raise exceptions.NotAuthenticated("Send a key in the header `Authorization: Bearer KEY`.")
        if (caller := find_caller(key.strip())) is None:
            raise exceptions.AuthenticationFailed("This key is unknown or revoked.")
        return None, caller

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class RolePermission(BasePermission):
    """Every role may read. Any other method needs one of the view's `writer_roles`."""

    def has_permission(self, request: Request, view: Any) -> bool:
        caller: Any = request.auth
        if request.method in ("GET", "HEAD", "OPTIONS") or request.method not in view.allowed_methods:
            return True
        if caller.role not in view.writer_roles:
            roles = " or ".join(view.writer_roles)
            raise exceptions.PermissionDenied(
                f"This needs a key with the role {roles}, not {caller.role}.", "forbidden"
            )
        return True
