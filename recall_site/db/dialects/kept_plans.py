"""PostgreSQL's prepared statements, which psycopg2 lacks. Planning a look-up takes longer than running it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress, count
from typing import Any

from psycopg2 import OperationalError, errors, extensions

# A plan that was made for a small table may scan it, and a table can grow long before it is next analysed.
RUNS_BETWEEN_PLANS = 1_000


class Lookup(str):
    """SQL for which one plan suits all values. Any other cursor takes it for the plain text that it is."""

    varies: Sequence[bool]  # For each parameter. The planner needs the others' values to choose a partial index.

    def __new__(cls, sql: str, varies: Sequence[bool]) -> "Lookup":
        lookup = super().__new__(cls, sql)
        lookup.varies = varies
        return lookup


@dataclass
class Session:
    """What one connection has prepared. That outlasts a rollback."""

    calls: dict[tuple[Any, ...], str] = field(default_factory=dict)
    runs: int = 0

    def cursor(self, *arguments: Any) -> "Cursor":
        cursor = Cursor(*arguments)
        cursor.session = self
        return cursor


class Cursor(extensions.cursor):
    session: Session
    _lookup: tuple[Lookup, Any] | None = None

    def execute(self, sql: Any, params: Any = None) -> None:
        if not isinstance(sql, Lookup):
            self._lookup = None
            return super().execute(sql, params)
        self._lookup, session = (sql, params), self.session
        key = (sql, *(value for value, varies in zip(params, sql.varies, strict=True) if not varies))
        call = session.calls.get(key) or session.calls.setdefault(key, self._prepare(sql, params))
        session.runs += 1
        if session.runs % RUNS_BETWEEN_PLANS == 0:
            super().execute("DISCARD PLANS")
        try:
            return super().execute(call, list(compress(params, sql.varies)))
        except (errors.FeatureNotSupported, errors.InvalidSqlStatementName) as error:
            # A column has changed its type, or the session was reset. Every later run on it would fail too.
            self.connection.close()
            raise OperationalError(f"The connection's prepared statements no longer work: {error}") from error

    @property
    def query(self) -> bytes | None:
        """Django logs this, and the SQL says more than the name under which it was prepared."""
        return self.mogrify(*self._lookup) if self._lookup else super().query

    def _prepare(self, sql: Lookup, params: Sequence[Any]) -> str:
        """Returns the statement that runs it."""
        numbers = (extensions.AsIs(f"${number}") for number in count(1))
        values = [next(numbers) if varies else value for value, varies in zip(params, sql.varies, strict=True)]
        text = self.mogrify(sql, values)
        name = f"lookup_{hashlib.sha256(text).hexdigest()[:32]}"
        super().execute(f"PREPARE {name} AS ".encode() + text)
        return f"EXECUTE {name}({', '.join(['%s'] * sum(sql.varies))})"
