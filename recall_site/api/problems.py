"""Every API error as RFC 9457 problem+json."""

import sys
from http import HTTPStatus
from typing import Any

from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from rest_framework import exceptions

from recall_site.api.fields import field_errors
from recall_site.errors import InvalidField, RecallError, Unavailable
from recall_site.limits import MAX_BODY_BYTES
from recall_site.monitoring.current import note

MAX_LISTED_ERRORS = 20


def problem(status: int, code: str, detail: str, **extensions: Any) -> JsonResponse:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "code": code, "detail": detail}
    return JsonResponse(body | extensions, status=status, content_type="application/problem+json")


def problem_for(error: RecallError) -> JsonResponse:
    if isinstance(error, InvalidField):
        return _invalid([error])
    response = problem(error.status, error.code, str(error))
    if isinstance(error, Unavailable):
        response["Retry-After"] = str(error.retry_after_seconds)
    return response


def too_large() -> JsonResponse:
    return problem(413, "body_too_large", f"The body is larger than {MAX_BODY_BYTES:,} bytes.")


async def send_response(response: HttpResponse, send: Any) -> None:
    """For what answers in front of Django, over ASGI."""
    response.headers["Content-Length"] = str(len(response.content))
    headers = [(name.lower().encode(), value.encode()) for name, value in response.items()]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
    await send({"type": "http.response.body", "body": response.content})


def handle_exception(error: Exception, context: Any) -> HttpResponse | None:
    """DRF's hook. Anything else, a serialisation failure above all, goes on up to the retry middleware."""
    _note_limit(error)
    if isinstance(error, RecallError):
        return problem_for(error)
    if isinstance(error, exceptions.ValidationError):
        return _invalid(list(field_errors(error.detail)))
    if isinstance(error, exceptions.APIException):
        response = problem(error.status_code, str(error.get_codes()), str(error.detail))
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            response["WWW-Authenticate"] = "Bearer"
        return response
    return None


def _note_limit(error: Exception) -> None:
    if isinstance(error, exceptions.ValidationError):
        if any(getattr(one.problem, "code", "") in ("max_length", "max_value") for one in field_errors(error.detail)):
            note(limit="field")
    elif isinstance(error, RecallError | exceptions.ParseError) and str(error).endswith("levels deep."):
        note(limit="nesting")


def _invalid(errors: list[InvalidField]) -> JsonResponse:
    errors = errors[:MAX_LISTED_ERRORS]
    listed = [{"field": error.field, "detail": error.problem} for error in errors]
    return problem(400, "invalid", "; ".join(map(str, errors)), errors=listed)


def _is_api(request: HttpRequest) -> bool:
    return request.path.startswith(("/api/", "/webhooks/"))


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        return too_large()
    if isinstance(exception, DisallowedHost):
        return problem(400, "host_not_allowed", "This host name is not listed in RECALL_ALLOWED_HOSTS.")
    if _is_api(request):
        return problem(400, "bad_request", "The request could not be read.")
    return defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if _is_api(request):
        return problem(404, "not_found", "There is no such route. Routes have no trailing slash; see /api/docs.")
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        message = "The database did not answer. Send the same request again."
        return problem_for(Unavailable(message, code="database_unavailable"))
    if _is_api(request):
        return problem(500, "server_error", "Recall failed. It is safe to send the same request again.")
    return defaults.server_error(request)
