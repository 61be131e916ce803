"""ORM queries that are compiled once, because building their SQL costs more than running it.

This leans on Django's SQL compiler, which is not a public API. So it is only for deciding a claim, for a recall, and
for the few other queries that docs/benchmarks.md justifies. An import contract lists the modules that may use it.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cache, cached_property
from types import NoneType
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import BooleanField, CharField, Expression, Field, IntegerField, Model, QuerySet, TextField
from django.db.models.sql import DeleteQuery, UpdateQuery

from recall_site.db.dialects import dialect
from recall_site.db.dialects.base import Statement as Statement
from recall_site.db.dialects.kept_plans import Lookup

M = TypeVar("M", bound=Model)
ROWS_PER_INSERT = 1_000


class Param(Expression):
    """Stands for a value that is given by name each time the query runs."""

    def __init__(self, name: str, field: Field | None = None) -> None:
        super().__init__(output_field=field or Field())  # Only arithmetic needs to know the type.
        self.name = name

    def as_sql(self, compiler: Any, connection: BaseDatabaseWrapper) -> tuple[str, Any]:
        return "%s", [self]


class Params(Param):
    """Stands for a collection, after `__in`. It must not be empty."""

    def as_sql(self, compiler: Any, connection: BaseDatabaseWrapper) -> tuple[str, Any]:
        return f"({self.mark})", [self]

    @property
    def mark(self) -> str:
        return f"/* {self.name} */"


class Prepared(Generic[M]):
    _keeps_plan = False

    def __init__(self, build: Callable[[], QuerySet[M, Any]]) -> None:
        self._build = build

    def statement(self, **values: Any) -> Statement:
        _, sql, params, _ = self._compiled
        return _bind(sql, params, values)

    def rows(self, **values: Any) -> list[Any]:
        """The selected columns, as `values_list` gives them."""
        compiler, _, _, converters = self._compiled
        if compiler.query.select_for_update and not connections[DEFAULT_DB_ALIAS].in_atomic_block:
            raise transaction.TransactionManagementError("A lock that is taken outside a transaction holds nothing.")
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(*self.statement(**values))
            rows: list[Any] = cursor.fetchall()
        return list(compiler.apply_converters(rows, converters)) if converters else rows

    def objects(self, **values: Any) -> list[M]:
        """Model instances with their annotations. `select_related` and `only` are not supported."""
        rows = self.rows(**values)
        compiler = self._compiled[0]
        model = compiler.query.model
        names = [field.attname for field in model._meta.concrete_fields]
        found = [model.from_db(DEFAULT_DB_ALIAS, names, row[: len(names)]) for row in rows]
        for name, column in compiler.annotation_col_map.items():
            for instance, row in zip(found, rows, strict=True):
                setattr(instance, name, row[column])
        return found

    def first(self, **values: Any) -> M | None:
        return next(iter(self.objects(**values)), None)

    @cached_property
    def _compiled(self) -> tuple[Any, str, Sequence[Any], Any]:
        compiler = self._build().query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        if self._keeps_plan:
            sql = Lookup(sql, varies=[isinstance(one, Param) for one in params])
        return compiler, sql, params, compiler.get_converters([column[0] for column in compiler.select])


class PreparedLookup(Prepared[M]):
    """PostgreSQL keeps its plan too. So it must have a `Param` and no `Params`, and one plan must suit all values."""

    _keeps_plan = True


class PreparedWrite:
    def __init__(self, build: Callable[[], QuerySet[Any, Any]]) -> None:
        self._build = build

    def statement(self, **values: Any) -> Statement:
        return _bind(*self._compiled, values)

    @cached_property
    def _compiled(self) -> tuple[str, Sequence[Any]]:
        sql, params = self._query().get_compiler(DEFAULT_DB_ALIAS).as_sql()
        return sql, params

    def _query(self) -> Any:
        raise NotImplementedError


class PreparedUpdate(PreparedWrite):
    def __init__(self, build: Callable[[], QuerySet[Any, Any]], **changes: Any) -> None:
        super().__init__(build)
        self._changes = changes

    def _query(self) -> Any:
        query: Any = self._build().query.chain(UpdateQuery)
        query.add_update_values(self._changes)
        return query


class PreparedDelete(PreparedWrite):
    """It does not cascade, so it is only for rows that nothing refers to."""

    def _query(self) -> Any:
        return self._build().query.chain(DeleteQuery)


def insertion(row: Model) -> Statement:
    """The INSERT of a row that needs no signal and no value from the database. The row then counts as saved."""
    connection = connections[DEFAULT_DB_ALIAS]
    values = [
        value if type(value := getattr(row, field.attname)) in plain else field.get_db_prep_save(value, connection)
        for field, plain in _plain_types(row._meta)
    ]
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return _insert_sql(row._meta), values


def insertions(model: type[Model], rows: Sequence[Sequence[Any]]) -> Iterator[Statement]:
    """The INSERTs of many narrow rows, each given as the plain values of its columns."""
    connection, sql = connections[DEFAULT_DB_ALIAS], _insert_sql(model._meta)
    for first in range(0, len(rows), ROWS_PER_INSERT):
        some = rows[first : first + ROWS_PER_INSERT]
        more = f", {sql.rpartition(' VALUES ')[2]}" * (len(some) - 1)
        yield sql + more, [_adapt(value, connection) for row in some for value in row]


def insertion_once(row: Model) -> Statement:
    """An INSERT that is safe to repeat, as it must be when a commit's outcome is unknown."""
    sql, values = insertion(row)
    return f"{sql} ON CONFLICT (id) DO NOTHING", values


def execute(*statements: Statement) -> None:
    """Run them in order, and in one round trip where the database is a server."""
    if dialect().is_server:
        statements = (("; ".join(sql for sql, _ in statements), [one for _, params in statements for one in params]),)
    with transaction.mark_for_rollback_on_error(), connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        for sql, params in statements:
            cursor.execute(sql, params)


@cache
def _plain_types(meta: Any) -> list[tuple[Field, set[type]]]:
    """Each field, with the types of value that it would hand to the driver unchanged. Asking it is slower."""
    kinds = {CharField: str, TextField: str, IntegerField: int, BooleanField: bool}
    return [
        (field, {NoneType, *(plain for kind, plain in kinds.items() if isinstance(field, kind))})
        for field in meta.concrete_fields
    ]


@cache
def _insert_sql(meta: Any) -> str:
    quote = connections[DEFAULT_DB_ALIAS].ops.quote_name
    columns = [quote(field.column) for field in meta.concrete_fields]
    return f"INSERT INTO {quote(meta.db_table)} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"


def _bind(sql: str, params: Sequence[Any], values: dict[str, Any]) -> Statement:
    connection, bound = connections[DEFAULT_DB_ALIAS], []
    for param in params:
        if isinstance(param, Params):
            bound += [_adapt(one, connection) for one in values[param.name]]
            sql = sql.replace(param.mark, ", ".join(["%s"] * len(values[param.name])), 1)
        else:
            bound.append(_adapt(values[param.name], connection) if isinstance(param, Param) else param)
    return sql, bound


def _adapt(value: Any, connection: BaseDatabaseWrapper) -> Any:
    if isinstance(value, UUID):
        return value if connection.features.has_native_uuid_field else value.hex
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    return value
