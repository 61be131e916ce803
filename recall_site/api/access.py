"""Who may call the API: a bearer key, whose role each view lists per method."""

from typing import Any

from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import SAFE_METHODS, BasePermission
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
    """Reading needs one of the view's `reader_roles`, and any other method one of its `writer_roles`."""

    def has_permission(self, request: Request, view: Any) -> bool:
        caller: Any = request.auth
        if request.method not in view.allowed_methods:
            return True  # So that the answer is a 405.
        allowed = view.reader_roles if request.method in SAFE_METHODS else view.writer_roles
        if caller.role not in allowed:
            roles = " or ".join(allowed)
            raise exceptions.PermissionDenied(
                f"This needs a key with the role {roles}, not {caller.role}.", "forbidden"
            )
        return True
