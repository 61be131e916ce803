"""Runs each unsafe view in one transaction, and runs the whole view again if that transaction loses a race."""

from collections.abc import Callable
from copy import deepcopy
from io import BytesIO
from typing import Any

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from recall_site.api.access import screen_write
from recall_site.api.problems import problem_for
from recall_site.db.dialects import dialect
from recall_site.db.transactions import Busy, rereading, serializable
from recall_site.limits import MAX_BODY_BYTES

SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})
# Hashing a password is slow, and must not hold up refunds.
EXEMPT_VIEWS = frozenset({"admin:login"})


class RetryMiddleware(MiddlewareMixin):
    """Views that call a model opt out with `transaction.non_atomic_requests`, and retry their own short write."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., HttpResponseBase], args: Any, kwargs: Any
    ) -> HttpResponseBase | None:
        if request.method in SAFE_METHODS or _is_exempt(request, view):
            return _reread(request, view, args, kwargs) if dialect().restarts_reads and _is_small(request) else None
        rewind = _checkpoint(request)
        view_class: Any = getattr(view, "view_class", None)
        queue = ""
        if hasattr(view_class, "writer_roles"):
            if refusal := screen_write(request, view_class):
                return refusal
            queue = view_class.write_queue(request.caller)  # type: ignore[attr-defined]

        def attempt() -> HttpResponseBase:
            rewind()
            response = view(request, *args, **kwargs)
            if response.status_code >= 400:
                transaction.set_rollback(True)  # DRF turns errors into responses, so `atomic` never sees them.
            return response

        try:
            return serializable(attempt, queue=queue)()
        except Busy as error:
            rewind()
            return problem_for(error)


def _reread(request: HttpRequest, view: Callable[..., HttpResponseBase], args: Any, kwargs: Any) -> HttpResponseBase:
    """Retry a read. A view that runs its own transactions is idempotent, so it can be retried in the same way."""
    rewind = _checkpoint(request)

    @rereading
    def attempt() -> HttpResponseBase:
        rewind()
        return view(request, *args, **kwargs)

    try:
        return attempt()
    except Busy as error:
        return problem_for(error)


def _is_small(request: HttpRequest) -> bool:
    """A large upload is not kept for a second reading. Its sender gets a 503, and sends it again."""
    return int(request.META.get("CONTENT_LENGTH") or 0) <= MAX_BODY_BYTES


def _is_exempt(request: HttpRequest, view: Callable[..., HttpResponseBase]) -> bool:
    """Whether the view opts out of the transaction, or is sure to refuse the request and so needs no lock."""
    match = request.resolver_match
    if hasattr(view, "_non_atomic_requests") or (match is not None and match.view_name in EXEMPT_VIEWS):
        return True
    if view_class := getattr(view, "view_class", None):
        method = (request.method or "").lower()
        if method not in view_class.http_method_names or not hasattr(view_class, method):
            return True
    return match is not None and match.app_name == "admin" and not hasattr(request, "staff")


def _checkpoint(request: Any) -> Callable[[], None]:
    """Return a function that undoes what a failed attempt did to the request.

    Django has no public way to rewind a body or drop a queued message, so requirements.txt pins its release series.
    """
    if not request._read_started:  # Otherwise the CSRF check has already parsed the form.
        request.body  # noqa: B018 - cached now, or a second attempt would find the stream empty.
    is_page = not request.path.startswith(settings.API_PREFIX)  # The API uses neither a session nor messages.
    session_data = deepcopy(dict(request.session.items())) if is_page and request.session.session_key else None
    was_modified = is_page and request.session.modified
    messages = list(request._messages._queued_messages) if is_page else []

    def rewind() -> None:
        if hasattr(request, "_body"):
            request._stream = BytesIO(request._body)
        for _, uploads in request._files.lists() if hasattr(request, "_files") else ():
            for upload in uploads:
                upload.seek(0)
        if session_data is not None:
            request.session.clear()
            request.session.update(deepcopy(session_data))
            request.session.modified = was_modified
        if is_page:
            request._messages._queued_messages = list(messages)

    return rewind
