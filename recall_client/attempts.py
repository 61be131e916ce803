"""What each attempt at a call means: a result, an error, or a wait and another attempt. Both clients follow it."""

from dataclasses import dataclass
from typing import Generic
from urllib.parse import urlsplit

import msgspec

from .calls import Call, T
from .errors import BY_STATUS, ApiError, RecallError, Unanswered, UnexpectedAnswer
from .retries import Retries, parse_retry_after

CONNECT_TIMEOUT_SECONDS = 5
# These 503s say that nothing was stored. `database_unavailable` does not: the commit may have gone through.
NOTHING_STORED = frozenset({"busy", "embedder_unavailable", "embedding_model_changed"})


class Server:
    """Where calls go, and how long to keep trying."""

    def __init__(self, url: str, key: str, timeout_seconds: float, retries: Retries | None) -> None:
        url, key = (url or "").strip(), (key or "").strip()  # None is what an unset environment variable gives.
        if not _is_address(url):
            raise ValueError("url must be the server's address, such as https://recall.shop.example.")
        if not (key and key.isascii() and key.isprintable()):
            raise ValueError("key must be the last line that `recall create_key` printed.")
        if not (timeout_seconds and timeout_seconds > 0):
            raise ValueError("timeout_seconds must be a number above 0.")
        if not isinstance(retries, Retries | None):
            raise TypeError("retries must be a Retries, such as Retries(attempts=3).")
        self.api_url = url.rstrip("/").removesuffix("/api/v1") + "/api/"
        self.authorisation = f"Bearer {key}"
        self.timeout_seconds = timeout_seconds
        self.connect_timeout_seconds = min(CONNECT_TIMEOUT_SECONDS, timeout_seconds)
        self.retries = retries or Retries()


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:  # The port is not a number, or is too high.
        return False
    return has_host and parts.scheme in ("http", "https") and url.isprintable() and not (parts.query or parts.fragment)


@dataclass(frozen=True)
class Answer:
    status: int
    content: bytes
    retry_after: str


@dataclass(frozen=True)
class Failure:
    """One attempt failed, and another might not."""

    detail: str
    had_no_effect: bool
    status: int | None = None
    code: str | None = None
    retry_after_seconds: float | None = None


def no_answer(error: Exception, *, never_connected: bool) -> Failure:
    # Not the error's own words: they hold the address, whose query can name a customer.
    return Failure(f"Recall did not answer ({type(error).__name__}).", had_no_effect=never_connected)


class _FieldError(msgspec.Struct):
    field: str
    detail: str


class _Problem(msgspec.Struct):
    code: str | None
    detail: str
    errors: list[_FieldError] = []


class Attempts(Generic[T]):
    """Every attempt sends the same bytes, so a claim keeps its idempotency key."""

    result: T

    def __init__(self, server: Server, call: Call[T]) -> None:
        path, self.body = call.encoded()
        self.method, self.url = call.method, server.api_url + path
        self.headers = {} if self.body is None else {"Content-Type": "application/json"}
        self._call, self._retries, self._count = call, server.retries, 0

    def wait_seconds_after(self, outcome: Answer | Failure) -> float | None:
        """None once `result` is set. It raises if no further attempt should be made."""
        self._count += 1
        try:
            failure = self._read(outcome) if isinstance(outcome, Answer) else outcome
            return None if failure is None else self._wait_seconds(failure)
        except RecallError as error:
            error.idempotency_key = self._call.idempotency_key
            raise

    def _read(self, answer: Answer) -> Failure | None:
        is_success = 200 <= answer.status < 300
        if is_success or answer.status in self._call.result_statuses:
            try:
                self.result = self._call.read(answer.content)
                return None
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                if is_success:
                    raise UnexpectedAnswer(f"The answer is not what Recall sends: {error}") from None
        return _failure_in(answer)

    def _wait_seconds(self, failure: Failure) -> float:
        asked = failure.retry_after_seconds
        is_safe = self._call.repeatable or failure.had_no_effect
        if is_safe and (wait_seconds := self._retries.wait_seconds(self._count, asked)) is not None:
            return wait_seconds
        ending = f"Gave up at attempt {self._count}." if is_safe else "It may have been stored; look first."
        raise Unanswered(
            f"{failure.detail} {ending}", status=failure.status, code=failure.code, retry_after_seconds=asked
        )


def _failure_in(answer: Answer) -> Failure:
    """It raises if the same request would get the same answer."""
    status = answer.status
    if status < 400:
        raise UnexpectedAnswer(f"The server answered {status}. Redirects are not followed: check url.", status=status)
    try:
        problem = msgspec.json.decode(answer.content, type=_Problem)
    except (msgspec.DecodeError, UnicodeDecodeError):  # A proxy's own page.
        if status == 404:  # As `NotFound`, a wrong address would pass for an order that does not exist.
            raise UnexpectedAnswer("The server answered 404, but not as Recall does: check url.", status=404) from None
        problem = _Problem(None, f"The server answered {status}.")
    if status < 500 and status not in (408, 429):
        errors = {one.field: one.detail for one in problem.errors}
        raise BY_STATUS.get(status, ApiError)(problem.detail, status=status, code=problem.code, errors=errors)
    had_no_effect = status < 500 or problem.code in NOTHING_STORED
    return Failure(problem.detail, had_no_effect, status, problem.code, parse_retry_after(answer.retry_after))
