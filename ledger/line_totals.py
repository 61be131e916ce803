"""Changes what has been used of an order's lines, in one round trip however many they are. Lock the order first."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from django.db.models import BigIntegerField, F

from ledger.models import OrderLine
from recall_site.db.prepared import Param, PreparedUpdate, Statement, execute


class LineChange(NamedTuple):
    """Increments, not new values: the check constraints then hold even if what was read were somehow stale."""

    id: UUID
    refunded_minor: int = 0
    refunded_units: int = 0
    held_minor: int = 0

    @property
    def statement(self) -> Statement:
        return _ADD.statement(**self._asdict())


_ADD = PreparedUpdate(
    lambda: OrderLine.objects.filter(pk=Param("id")),
    **{name: F(name) + Param(name, BigIntegerField()) for name in LineChange._field_defaults},
)


def change_lines(changes: Sequence[LineChange]) -> None:
    if changes:
        execute(*(change.statement for change in changes))


def give_back(changes: Sequence[LineChange]) -> None:
    """A line that the shop has withdrawn is worth only what stays used of it."""
    change_lines(changes)
    withdrawn = OrderLine.objects.filter(pk__in=[change.id for change in changes], withdrawn=True)
    withdrawn.update(paid_minor=F("refunded_minor"))
