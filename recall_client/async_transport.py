"""Sends calls with httpx2, on the caller's event loop."""

from asyncio import AbstractEventLoop, get_running_loop, sleep
from collections.abc import AsyncIterator

import httpx2

from .attempts import Answer, Attempts, Failure, Server, no_answer
from .calls import Call, Page, T

NEVER_CONNECTED = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)


class AsyncTransport:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._loop: AbstractEventLoop | None = None
        self._http = httpx2.AsyncClient(
            auth=self._authorise,  # A plain header would be replaced by a password in the address.
            timeout=httpx2.Timeout(server.timeout_seconds, connect=server.connect_timeout_seconds),
            follow_redirects=False,
        )

    async def close(self) -> None:
        await self._http.aclose()

    async def send(self, call: Call[T]) -> T:
        self._loop = self._loop or get_running_loop()
        if self._loop is not get_running_loop():  # Its open connections would fail, some after sending the call.
            raise RuntimeError("An AsyncClient serves one event loop. Make one inside each asyncio.run().")
        attempts = Attempts(self._server, call)
        while (wait_seconds := attempts.wait_seconds_after(await self._attempt(attempts))) is not None:
            await sleep(wait_seconds)
        return attempts.result

    async def pages(self, call: Call[Page[T]] | None) -> AsyncIterator[T]:
        while call:
            page = await self.send(call)
            for result in page.results:
                yield result
            call = page.following(call)

    async def _attempt(self, attempts: Attempts[T]) -> Answer | Failure:
        try:
            response = await self._http.request(
                attempts.method, attempts.url, content=attempts.body, headers=attempts.headers
            )
        except httpx2.RequestError as error:
            return no_answer(error, never_connected=isinstance(error, NEVER_CONNECTED))
        return Answer(response.status_code, response.content, response.headers.get("Retry-After", ""))

    def _authorise(self, request: httpx2.Request) -> httpx2.Request:
        request.headers["Authorization"] = self._server.authorisation
        return request
