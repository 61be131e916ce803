"""Searching the ledger's lists: the text that a phrase may be part of, and what an index finds for it."""

from dataclasses import dataclass
from typing import cast
from uuid import UUID

from django.db.models import Model, OuterRef, Q, QuerySet

from ledger.models import Decision, Order
from ledger.models.orders import order_key
from recall_site.console.search import has_any
from recall_site.console.spellings import containing
from recall_site.customers.identifiers import digest, kind_of
from recall_site.limits import MAX_REF_LENGTH
from recall_site.models import Identifier


@dataclass(frozen=True)
class Paths:
    """What leads from a list's rows to their order, and to their decision if they have one."""

    order: str
    decision: str | None = None


def bare(phrase: str) -> str:
    """Without the # that people put before an order's number."""
    return phrase.lstrip("# ")[:MAX_REF_LENGTH]


def contains(model: type[Model], path: str, phrase: str) -> Q:
    """`path` names a field of the row, or of a row that it points to. A join might read the whole of that table."""
    relation, _, field = path.rpartition("__")
    has_phrase = containing(field, phrase)
    if not relation:
        return has_phrase
    related = cast(type[Model], model._meta.get_field(relation).related_model)
    return has_any(related._default_manager.filter(has_phrase, pk=OuterRef(relation)))


def named_rows(tenant_id: UUID, phrase: str, paths: Paths) -> Q | None:
    """Those of an order's whole number, or of a customer's whole e-mail address."""
    if kind_of(phrase) == Identifier.Kind.EMAIL:
        known = Identifier.objects.filter(digest=digest(tenant_id, phrase)).exclude(value="")
        if not (customer_ids := list(known.values_list("customer", flat=True))):
            return None
        if paths.decision:
            return _among(paths.decision, Decision.objects.filter(customer_digest=digest(tenant_id, phrase)))
        return _among(paths.order, Order.objects.filter(customer__in=customer_ids))
    orders = Order.objects.filter(tenant_id=tenant_id, key=order_key(phrase))
    if (order_id := orders.values_list("id", flat=True).first()) is None:
        return None
    if paths.decision:  # A claim on somebody else's order is stored with the number that it gave, and no order.
        strangers = Q(containing("order_ref", phrase), order=None)
        return _among(paths.decision, Decision.objects.filter(Q(order=order_id) | strangers))
    return Q((paths.order, order_id))


def _among(path: str, rows: QuerySet) -> Q:
    return Q((f"{path}__in", rows.values("pk")))
