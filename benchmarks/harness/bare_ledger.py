"""The least that a refund can cost in Django: lock an order, insert two rows and update it, on scratch tables."""

from typing import ClassVar

from django.db import OperationalError, connection, models, transaction

from benchmarks.harness.synthetic import order_ref

AMOUNT_MINOR = 1200
SERIALIZATION_FAILURE = "40001"


class BareOrder(models.Model):
    ref = models.CharField(max_length=64, unique=True)
    refunded_minor = models.BigIntegerField(default=0)

    objects: ClassVar[models.Manager["BareOrder"]] = models.Manager()

    class Meta:
        app_label = "benchmarks"

    def __str__(self) -> str:
        return str(self.ref)


class BareEntry(models.Model):
    order_id = models.BigIntegerField()
    kind = models.CharField(max_length=16)
    amount_minor = models.BigIntegerField()

    objects: ClassVar[models.Manager["BareEntry"]] = models.Manager()

    class Meta:
        app_label = "benchmarks"

    def __str__(self) -> str:
        return str(self.kind)


def create_tables(orders: int) -> None:
    with connection.schema_editor() as editor:
        editor.create_model(BareOrder)
        editor.create_model(BareEntry)
    BareOrder.objects.bulk_create(BareOrder(ref=order_ref(number)) for number in range(orders))
    with connection.cursor() as cursor:
        cursor.execute(f"ANALYZE {BareOrder._meta.db_table}")


def refund(order_number: int) -> None:
    while True:
        try:
            with transaction.atomic():
                order = BareOrder.objects.select_for_update().get(ref=order_ref(order_number))
                for kind in ("decision", "refund"):
                    BareEntry.objects.create(order_id=order.pk, kind=kind, amount_minor=AMOUNT_MINOR)
                order.refunded_minor += AMOUNT_MINOR
                order.save(update_fields=["refunded_minor"])
        except OperationalError as error:
            # It shares Recall's connection settings, and SERIALIZABLE can fail even on different rows.
            if getattr(error.__cause__, "pgcode", None) != SERIALIZATION_FAILURE:
                raise
        else:
            return
