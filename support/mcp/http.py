"""MCP over streamable HTTP. Every request stands alone, so any worker can answer it."""

import gc
from functools import cache
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.http.request import split_domain_port, validate_host

from recall_site.api.problems import problem, send_response, too_large
from recall_site.api.rate_limits import count_request
from recall_site.errors import Forbidden, InvalidField, RecallError
from recall_site.limits import MAX_BODY_BYTES
from support.mcp.access import Access, Threads, Unauthenticated, stated_customer
from support.mcp.calls import failure

CUSTOMER_HEADER = "Recall-Verified-Customer"


class Endpoint:
    """An ASGI application. It expects the whole body to have been read, and its length stated."""

    def __init__(self, *, threads: int) -> None:
        self.threads = Threads(threads, "mcp")

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            admitted = await self.threads.run(lambda: self._admit(scope))
        except Exception as error:
            admitted = failure(error)
        if isinstance(admitted, HttpResponse):
            await _refuse(admitted, send)
            return
        async with admitted.run():
            await admitted.handle_request(scope, receive, send)

    def _admit(self, scope: Any) -> Any:
        """The SDK's handler for this request, or a refusal."""
        _require_allowed_hosts(scope)
        if int(_header(scope, "Content-Length") or 0) > MAX_BODY_BYTES:
            return too_large()
        scheme, _, key = (_header(scope, "Authorization") or "").partition(" ")
        if scheme.lower() != "bearer" or not key.strip():
            raise Unauthenticated("Send a key in the header `Authorization: Bearer KEY`.", code="not_authenticated")
        access = Access(key.strip(), stated_customer(_header(scope, CUSTOMER_HEADER), where=CUSTOMER_HEADER))
        count_request(access.key, access.caller())
        if scope["method"] != "POST":
            return problem(405, "method_not_allowed", "This MCP server keeps no sessions, and takes only POST.")
        # Here, so that only a worker that is sent a valid key loads the SDK, and not on its event loop.
        from support.mcp.server import build_handler

        _freeze_the_sdk()
        return build_handler(access, self.threads)


@cache
def _freeze_the_sdk() -> None:
    """It is most of a worker's unfrozen objects, and every full collection would stop all requests to walk them."""
    gc.collect()
    gc.freeze()


def _header(scope: Any, name: str) -> str | None:
    values = [value for found, value in scope["headers"] if found == name.lower().encode()]
    if len(values) > 1:
        raise InvalidField(name, "is given more than once")
    return values[0].decode(errors="surrogateescape") if values else None


def _require_allowed_hosts(scope: Any) -> None:
    """By Django's rules, which have wildcards that the SDK's lack. A browser's Origin must be one of them too."""
    if not _is_allowed(_header(scope, "Host") or ""):
        raise RecallError("This host name is not listed in RECALL_ALLOWED_HOSTS.", code="host_not_allowed")
    if (origin := _header(scope, "Origin")) and not _is_allowed(origin.partition("://")[2]):
        raise Forbidden("This origin is not listed in RECALL_ALLOWED_HOSTS.", code="origin_not_allowed")


def _is_allowed(host: str) -> bool:
    domain, _ = split_domain_port(host)
    return bool(domain) and validate_host(domain, settings.ALLOWED_HOSTS)


async def _refuse(response: HttpResponse, send: Any) -> None:
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    elif response.status_code == 405:
        response.headers["Allow"] = "POST"
    await send_response(response, send)
