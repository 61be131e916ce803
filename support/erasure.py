"""Erasing a customer. Their words go; the money, and what replay needs, stays."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from django.db.models import F, Q

from ledger.decisions import PERSONAL_FIELDS
from ledger.models import Decision, Order
from memory.erasure import Forgotten, Person, forget, forget_late_traces, forget_notes
from memory.log import Log, write_log
from memory.models import Trace
from recall_site.customers import CustomerDetails, ensure_customers
from recall_site.db.dialects import dialect
from recall_site.errors import NotFound, Refused, Unavailable
from recall_site.identifiers import digest
from recall_site.models import Customer, Event, Identifier
from recall_site.text import counted, one_line
from support.arbiter.erasing import redact_proposals
from support.artefacts.erasing import delete_redacted_files, redact_artefacts
from support.conversations.erasing import redact_conversations
from support.models import Conversation, Message
from support.research.erasing import redact_research


@dataclass(frozen=True)
class Erasure:
    forgotten: Forgotten
    decisions: int
    addresses: set[str]
    digests: set[str]
    files_left: Sequence[str] = ()
    conversations: int = 0

    @property
    def in_words(self) -> list[str]:
        """What went, and then whatever was left."""
        forgotten = self.forgotten
        left = {
            "These belong to other customers and were left, although they name this one": forgotten.mentioned_in,
            "People have written of them in these files of the vault, which were left": self.files_left,
        }
        memories = counted(len(forgotten.memory_ids), "case or finding", "cases or findings")
        return [
            f"Erased the customer, and their text in {memories}, "
            f"{counted(self.conversations, 'conversation')}, "
            f"{counted(forgotten.traces, 'trace')} and {counted(self.decisions, 'decision')}.",
            *(f"{what}: {one_line(', '.join(names), 2000)}" for what, names in left.items() if names),
        ]


def erase_customer(*, tenant_id: UUID, customer: str | Customer, actor: str) -> Erasure:
    """Safe to repeat, which also finishes one that was interrupted.

    A name stands for whoever it singles out. A `Customer` stands for that one alone, whatever they share with others.
    """
    try:
        erasure = write_log(tenant_id, lambda log: _erase(log, customer, actor))
    except sqlite3.Error as error:
        raise Unavailable(f"Nothing was erased, because the embedding cache cannot be cleared: {error}.") from error
    try:
        forget_late_traces(tenant_id, erasure.digests)
    except sqlite3.Error as error:
        raise Unavailable(f"The embedding cache cannot be cleared: {error}. Erase again.") from error
    dialect().drop_old_pages()
    delete_redacted_files(tenant_id)
    try:
        return replace(erasure, files_left=forget_notes(tenant_id, erasure.addresses))
    except OSError as error:
        raise Unavailable(f"The database is erased, but the vault is not: {error.strerror}. Erase again.") from error


def _erase(log: Log, who: str | Customer, actor: str) -> Erasure:
    if isinstance(who, Customer) and who.tenant_id != log.tenant_id:
        raise NotFound("This tenant knows no such customer.")
    ids = [who.id] if isinstance(who, Customer) else [one.id for one in _customers_named(log.tenant_id, who)]
    identifiers = Identifier.objects.filter(customer__in=ids)
    # An identifier that someone else also holds, such as a household's phone, does not single these out.
    others = Identifier.objects.filter(digest__in=identifiers.values("digest")).exclude(customer__in=ids)
    own = list(identifiers.exclude(digest__in=others.filter(customer__erased_at=None).values("digest")))
    digests = {identifier.digest for identifier in own}
    # Touching their orders makes a refund that is under way start again, and see that they are erased.
    Order.objects.filter(customer__in=ids).update(synced_at=F("synced_at"))
    theirs = Q(customer_digest__in=digests) | Q(order__in=Order.objects.filter(customer__in=ids))
    decisions = Decision.objects.filter(theirs, tenant_id=log.tenant_id)
    addresses = {one.value for one in own if one.value and one.kind in (Identifier.Kind.EMAIL, Identifier.Kind.PHONE)}
    trace_ids = set(decisions.exclude(trace=None).values_list("trace_id", flat=True))
    held = Q(customer_digest__in=digests) | Q(
        pk__in=Message.objects.filter(decision__in=decisions).values("conversation")
    )
    conversations = Conversation.objects.select_for_update().filter(held, tenant_id=log.tenant_id, redacted=False)
    conversation_ids = list(conversations.order_by("id").values_list("id", flat=True))
    messages = Message.objects.filter(conversation__in=conversation_ids)
    trace_ids.update(messages.exclude(trace=None).values_list("trace_id", flat=True))
    texts = set(messages.filter(author=Message.Author.CUSTOMER).values_list("text", flat=True))
    forgotten = forget(log, Person(ids, digests, addresses, trace_ids, texts))
    redact_conversations(conversation_ids, now=log.now)
    redact_artefacts(conversation_ids)
    redact_research(log.tenant_id, forgotten.memory_ids, addresses)
    redact_proposals(log.tenant_id, forgotten.memory_ids)
    count = decisions.filter(redacted=False).update(**dict.fromkeys(PERSONAL_FIELDS, ""), redacted=True)
    identifiers.update(value="")
    Customer.objects.filter(pk__in=ids, erased_at=None).update(name="", erased_at=log.now)
    counts = {"memories": len(forgotten.memory_ids), "traces": forgotten.traces, "decisions": count}
    log.note(Event.Kind.ERASURE, actor, "Erased a customer.", takes_position=True, customers=ids, **counts)
    return Erasure(forgotten, count, addresses, digests, conversations=len(conversation_ids))


def _customers_named(tenant_id: UUID, name: str) -> list[Customer]:
    """The customer, with any who is known only by identifiers that are theirs: the same person, met earlier."""
    named = digest(tenant_id, name)
    holders = _holding({named})
    if not holders:
        if not any(model.objects.filter(customer_digest=named).exists() for model in (Decision, Trace, Conversation)):
            raise NotFound("This tenant knows no such customer.")
        return [customer for customer in ensure_customers(tenant_id, [CustomerDetails.named_by(name)]) if customer]
    digests = max(holders.values(), key=len)
    if any(not held <= digests for held in holders.values()):
        raise Refused("Several customers share that identifier. Name this one by their id or e-mail address.")
    return [customer for customer, held in _holding(digests).items() if held <= digests]


def _holding(digests: set[str]) -> dict[Customer, set[str]]:
    customers = Customer.objects.filter(identifiers__digest__in=digests).distinct().prefetch_related("identifiers")
    return {customer: {identifier.digest for identifier in customer.identifiers.all()} for customer in customers}
