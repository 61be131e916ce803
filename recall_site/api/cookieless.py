"""The API takes keys, never cookies, so the middleware that serves a browser passes its routes by."""

from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import AuthenticationMiddleware
from django.contrib.messages.middleware import MessageMiddleware
from django.contrib.sessions.middleware import SessionMiddleware
from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin


class OutsideTheApi(MiddlewareMixin):
    def __call__(self, request: HttpRequest) -> Any:
        if request.path.startswith(settings.API_PREFIX):
            return self.get_response(request)
        return super().__call__(request)


class Sessions(OutsideTheApi, SessionMiddleware):
    pass


class Logins(OutsideTheApi, AuthenticationMiddleware):
    pass


class Messages(OutsideTheApi, MessageMiddleware):
    pass
