"""Finding customers and their conversations by what staff type into a search box."""

import re
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet
from django.http import HttpRequest

from recall_site.console.bases import ShopAdmin
from recall_site.console.search import Lookup, has_any
from recall_site.console.spellings import containing
from recall_site.console.staff import staff_of
from recall_site.customers.identifiers import digest, international, kind_of
from recall_site.limits import MAX_REF_LENGTH
from recall_site.models import Identifier, Tenant
from support.models.conversations import owned_by

PART_OF_A_PHONE = re.compile(r"(?:[a-z]+:)?[\d\s()+./-]{4,}", re.ASCII | re.IGNORECASE)
DIGITS_COMPARED = 9  # The end of a number is the same with and without its country's code.


def customers_named(tenant: Tenant, term: str) -> list[UUID]:
    """Those whose whole e-mail address or phone number it is, found by index."""
    if kind_of(term := term[:MAX_REF_LENGTH]) == Identifier.Kind.HANDLE:
        return []
    spellings = {term, international(term, tenant.phone_region) if PART_OF_A_PHONE.fullmatch(term) else ""} - {""}
    exact = Identifier.objects.exclude(value="").filter(digest__in=[digest(tenant.id, one) for one in spellings])
    return list(exact.values_list("customer", flat=True))


def customer_matches(term: str, prefix: str = "") -> Q:
    """By their name or a part of an identifier. `prefix` leads from a row to its customer."""
    alike = containing("value", term := term[:MAX_REF_LENGTH])
    if PART_OF_A_PHONE.fullmatch(term) and (digits := re.sub(r"\D", "", term).lstrip("0")[-DIGITS_COMPARED:]):
        alike |= Q(kind=Identifier.Kind.PHONE, value__regex=r"\D*".join(digits))
    named = Q(*(containing(f"{prefix}name", word) for word in term.split()))
    return named | has_any(Identifier.objects.filter(alike, customer=OuterRef(f"{prefix}pk")))


class ConversationSearch(ShopAdmin):
    """For a list of conversations, or of rows that each have one."""

    search_help_text = "A customer’s name, e-mail address or phone number, or words of their problem."
    to_conversation = ""  # What leads from a row to its conversation, as a prefix.

    def matching(self, request: HttpRequest, phrase: str, rows: QuerySet) -> QuerySet:
        prefix, term = self.to_conversation, phrase[:MAX_REF_LENGTH]
        senders = Q(digest=OuterRef(f"{prefix}customer_digest")) | Q(digest=OuterRef(f"{prefix}proven_digest"))
        known = Identifier.objects.filter(senders, customer_matches(term, "customer__"))
        theirs = owned_by(known.values("digest"), prefix)
        return rows.filter(theirs | containing(f"{prefix}customer", term) | containing(f"{prefix}problem", term))

    def look_up(self, request: HttpRequest, phrase: str) -> Lookup | None:
        if not (ids := customers_named(staff_of(request).tenant, phrase)):
            return super().look_up(request, phrase)
        digests = list(Identifier.objects.filter(customer__in=ids).values_list("digest", flat=True))
        return Lookup(owned_by(digests, self.to_conversation))
