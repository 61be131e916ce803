"""The shop's products, as a message may refer to them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Case, Q, QuerySet, Value, When

from ledger.models import Product
from ledger.models.catalogue import sku_key
from ledger.rules.facts import Line
from support.understanding.names import named_in, stems_of, variants_in

MAX_VARIANTS = 200
MAX_CANDIDATES = 200
MAX_SEARCHED_WORDS = 24


@dataclass(frozen=True)
class Catalogue:
    tenant_id: UUID
    _families: dict[str, list[Product]] = field(default_factory=dict)

    def family_of(self, sku: str) -> list[Product]:
        """Every variant of this one's product, itself included."""
        if sku and sku not in self._families:
            family = self._products().filter(key=sku_key(sku)).values("family")
            self._families[sku] = list(self._products().filter(family__in=family).order_by("id")[:MAX_VARIANTS])
        return self._families.get(sku, [])

    def variants_meant(self, text: str, *, instead_of: Line) -> list[str]:
        """The SKUs of the line's other variants that the text may ask for."""
        family = self.family_of(instead_of.sku)
        old = next((str(one) for one in family if one.key == sku_key(instead_of.sku)), instead_of.name)
        return variants_in(text, {one.sku: str(one) for one in family}, instead_of=old)

    def with_skus(self, skus: Collection[str]) -> list[Product]:
        return list(self._products().filter(key__in=map(sku_key, skus)).order_by("id")) if skus else []

    def named_in(self, text: str) -> list[Product]:
        """Only where the text has a word that all of a product's variants share: a colour alone names nothing."""
        typed = [word for word in text.casefold().split() if not word.isascii()]  # The database minds accents.
        words = sorted({*stems_of(text), *(word.strip("¿?.,!s") for word in typed)}, key=lambda one: (-len(one), one))
        holds = [Q(name__icontains=word) for word in words if len(word) > 2][:MAX_SEARCHED_WORDS]
        if not holds:
            return []
        shared = sum((Case(When(one, then=1), default=0) for one in holds), Value(0))
        matching = self._products().filter(Q(*holds, _connector=Q.OR)).alias(shared=shared)
        named = named_in(text, {one: str(one) for one in matching.order_by("-shared", "id")[:MAX_CANDIDATES]})
        return [one for one in named if named_in(text, {one: _without_options(one)})]

    def _products(self) -> QuerySet[Product]:
        return Product.objects.filter(tenant_id=self.tenant_id)


def _without_options(product: Product) -> str:
    return " ".join(stems_of(product.name) - stems_of(" ".join(product.options.values())))
