"""ORM queries that are compiled once, for the paths where building the SQL costs more than running it."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Expression, Field, Model, QuerySet

M = TypeVar("M", bound=Model)


class Param(Expression):
    """Stands for a value that is given by name each time the query runs."""

    def __init__(self, name: str) -> None:
        super().__init__(output_field=Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: BaseDatabaseWrapper) -> tuple[str, Any]:
        return "%s", [self]


class Prepared(Generic[M]):
    def __init__(self, build: Callable[[], QuerySet[M, Any]]) -> None:
        self._build = build
        self._compiled: tuple[Any, str, Sequence[Any], Any] | None = None

    def rows(self, **values: Any) -> list[Any]:
        """The selected columns, as `values_list` gives them."""
        connection = connections[DEFAULT_DB_ALIAS]
        compiler, sql, params, converters = self._compile()
        with connection.cursor() as cursor:
            cursor.execute(sql, [_adapt(values[p.name], connection) if isinstance(p, Param) else p for p in params])
            rows: list[Any] = cursor.fetchall()
        return list(compiler.apply_converters(rows, converters)) if converters else rows

    def objects(self, **values: Any) -> list[M]:
        """Model instances with their annotations. `select_related` and `only` are not supported."""
        rows = self.rows(**values)
        compiler = self._compile()[0]
        model = compiler.query.model
        names = [field.attname for field in model._meta.concrete_fields]
        found = [model.from_db(DEFAULT_DB_ALIAS, names, row[: len(names)]) for row in rows]
        for name, column in compiler.annotation_col_map.items():
            for instance, row in zip(found, rows, strict=True):
                setattr(instance, name, row[column])
        return found

    def first(self, **values: Any) -> M | None:
        return next(iter(self.objects(**values)), None)

    def _compile(self) -> tuple[Any, str, Sequence[Any], Any]:
        if self._compiled is None:
            compiler = self._build().query.get_compiler(DEFAULT_DB_ALIAS)
            sql, params = compiler.as_sql()
            self._compiled = compiler, sql, params, compiler.get_converters([column[0] for column in compiler.select])
        return self._compiled


def _adapt(value: Any, connection: BaseDatabaseWrapper) -> Any:
    if isinstance(value, UUID):
        return value if connection.features.has_native_uuid_field else value.hex
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    return value
