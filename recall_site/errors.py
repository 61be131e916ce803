"""Errors that a user can act on. The API turns them into problem+json, and commands into one line."""


class RecallError(Exception):
    status = 400
    code = "invalid"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        if code:
            self.code = code


class InvalidField(RecallError):
    """One value is wrong. `field` is its path in the request, such as `lines[2].amount`."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field}: {problem}")
        self.field = field
        self.problem = problem


class InvalidFile(RecallError):
    code = "invalid_file"


class Forbidden(RecallError):
    status = 403
    code = "forbidden"


class NotFound(RecallError):
    status = 404
    code = "not_found"


class Refused(RecallError):
    """The request is well formed, but what is already stored does not allow it."""

    status = 409
    code = "conflict"


class Unavailable(RecallError):
    """Nothing was stored, and the same request may work later."""

    status = 503
    code = "unavailable"
    retry_after_seconds = 1
