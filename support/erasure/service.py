"""Erasing a customer. Their words go; the money, and what replay needs, stays."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, replace
from uuid import UUID

from django.db.models import F, Q

from ledger.erasure import (
    end_claims_with_an_address,
    orders_known_by,
    redact_decisions,
    redact_deliveries,
    scrub_ledger,
)
from ledger.models import Decision, Order
from memory.erasure import Person, forget, forget_late_traces, forget_notes
from memory.log.writer import Log, write_log
from memory.models import Trace
from recall_site.customers.directory import CustomerDetails, ensure_customers
from recall_site.customers.identifiers import canonical, digest, kind_of
from recall_site.customers.mentions import scrub
from recall_site.db.dialects import dialect
from recall_site.errors import NotFound, Refused, Unavailable
from recall_site.imports.erasure import remove_uploads_naming
from recall_site.models import Customer, Event, Identifier
from support.conversations.traces import trace_ids_of
from support.erasure.artefacts import delete_redacted_files, redact_artefacts, rewrite_transcripts
from support.erasure.conversations import find_elsewhere, memories_of, redact_conversations, redact_elsewhere
from support.erasure.pruned import memories_behind_mentions
from support.erasure.report import Report
from support.models import Conversation, Message

SEARCHABLE = (Identifier.Kind.EMAIL, Identifier.Kind.PHONE)
MAX_ORDERS_AS_CLUES = 50
SHORTEST_CLUE = 4
# Higher apps add what clears their own rows. Each is given the shop, the erased memories' ids and the addresses.
MORE_TO_ERASE: list[Callable[[UUID, set[UUID], set[str]], None]] = []


@dataclass(frozen=True)
class Known:
    """What a customer is known by. An identifier that someone else also holds does not single them out."""

    ids: list[UUID]
    digests: set[str]
    addresses: set[str]
    names: set[str]  # Their names and every identifier. Too vague to justify erasing other people's text.
    clues: set[str]  # Their full names and their orders' numbers.


def erase_customer(*, tenant_id: UUID, customer: str | Customer, actor: str) -> Report:
    """Safe to repeat, which also finishes one that was interrupted.

    A name stands for whoever it singles out. A `Customer` stands for that one alone, whatever they share with others.
    """
    try:
        known, report = write_log(tenant_id, lambda log: _erase(log, customer, actor))
    except sqlite3.Error as error:
        raise Unavailable(f"Nothing was erased, because the embedding cache cannot be cleared: {error}.") from error
    try:
        forget_late_traces(tenant_id, known.digests)
    except sqlite3.Error as error:
        raise Unavailable(f"The embedding cache cannot be cleared: {error}. Erase again.") from error
    finally:
        has_old_pages = not dialect().drop_old_pages()
    try:
        removed, busy = remove_uploads_naming(tenant_id, known.addresses, known.names)
        files_left = forget_notes(tenant_id, known.addresses)
    except OSError as error:
        problem = f"The database is erased, but the vault or the uploads are not: {error.strerror}. Erase again."
        raise Unavailable(problem) from error
    delete_redacted_files(tenant_id)
    rewrite_transcripts(one.id for one in report.to_look_at)
    return replace(
        report, files_left=files_left, uploads_removed=removed, uploads_left=busy, has_old_pages=has_old_pages
    )


def _erase(log: Log, who: str | Customer, actor: str) -> tuple[Known, Report]:
    tenant_id, known = log.tenant_id, _known(log.tenant_id, who)
    ids, addresses = known.ids, known.addresses
    # Touching their orders makes a refund that is under way start again, and see that they are erased.
    Order.objects.filter(customer__in=ids).update(synced_at=F("synced_at"))
    theirs = Q(customer_digest__in=known.digests) | Q(order__in=Order.objects.filter(customer__in=ids))
    decisions = Decision.objects.filter(theirs, tenant_id=tenant_id)
    held = Q(customer_digest__in=known.digests) | Q(proven_digest__in=known.digests)
    held |= Q(pk__in=Message.objects.filter(decision__in=decisions).values("conversation"))
    conversations = Conversation.objects.select_for_update().filter(held, tenant_id=tenant_id, redacted=False)
    own_ids = list(conversations.order_by("id").values_list("id", flat=True))
    elsewhere = find_elsewhere(tenant_id, own_ids=own_ids, addresses=addresses, clues=known.clues)

    trace_ids = trace_ids_of([*own_ids, *elsewhere.conversation_ids])
    trace_ids.update(decisions.exclude(trace=None).values_list("trace", flat=True))
    said = Message.objects.filter(conversation__in=own_ids, author=Message.Author.CUSTOMER)
    texts = {*said.values_list("text", flat=True), *(message.text for message in elsewhere.messages)}
    relayed = memories_of(tenant_id, elsewhere.messages) | memories_behind_mentions(tenant_id, addresses)
    forgotten = forget(log, Person(ids, known.digests, addresses, trace_ids, texts, relayed))
    redact_conversations(own_ids, now=log.now)
    redact_elsewhere(tenant_id, elsewhere, addresses, now=log.now)
    redact_artefacts(own_ids, [message.id for message in elsewhere.messages])
    for erase in MORE_TO_ERASE:
        erase(tenant_id, forgotten.memory_ids, addresses)
    ended = end_claims_with_an_address(decisions)
    deliveries, phrases = redact_deliveries(ids, decisions)
    count = redact_decisions(decisions)
    scrub_ledger(tenant_id, ids, addresses, phrases)
    scrub(Event.objects.filter(tenant_id=tenant_id), [*phrases, *addresses], "summary", "details")
    Identifier.objects.filter(customer__in=ids).update(value="")
    Customer.objects.filter(pk__in=ids, erased_at=None).update(name="", erased_at=log.now)

    look_at = Conversation.objects.filter(pk__in=elsewhere.to_look_at | _listed_before(tenant_id, ids), redacted=False)
    to_look_at = list(look_at.order_by("id"))
    details = {"memories": len(forgotten.memory_ids), "traces": forgotten.traces, "decisions": count}
    listed = {"customers": ids, "conversations_to_look_at": [one.id for one in to_look_at]}
    log.note(Event.Kind.ERASURE, actor, "Erased a customer.", takes_position=True, **listed, **details)
    orders_left = orders_known_by(ids, addresses)
    report = Report(forgotten, count, len(own_ids), len(elsewhere.messages), to_look_at, orders_left)
    return known, replace(report, deliveries=deliveries, claims_ended=ended)


def _known(tenant_id: UUID, who: str | Customer) -> Known:
    if isinstance(who, Customer) and who.tenant_id != tenant_id:
        raise NotFound("This tenant knows no such customer.")
    ids = [who.id] if isinstance(who, Customer) else [one.id for one in _customers_named(tenant_id, who)]
    identifiers = Identifier.objects.filter(customer__in=ids)
    others = Identifier.objects.filter(digest__in=identifiers.values("digest")).exclude(customer__in=ids)
    own = list(identifiers.exclude(digest__in=others.filter(customer__erased_at=None).values("digest")))
    digests = {one.digest for one in own}
    addresses = {one.value for one in own if one.value and one.kind in SEARCHABLE}
    if isinstance(who, str) and kind_of(who) in SEARCHABLE and digest(tenant_id, who) in digests:
        addresses.add(canonical(who))  # An earlier erasure may have left only this address's digest.
    names = set(Customer.objects.filter(pk__in=ids).exclude(name="").values_list("name", flat=True))
    refs = Order.objects.filter(customer__in=ids).order_by("-id").values_list("key", flat=True)[:MAX_ORDERS_AS_CLUES]
    clues = {*(name for name in names if " " in name), *(ref for ref in refs if len(ref) >= SHORTEST_CLUE)}
    return Known(ids, digests, addresses, names | {one.value for one in own if one.value}, clues)


def _listed_before(tenant_id: UUID, customer_ids: list[UUID]) -> set[UUID]:
    """The conversations that earlier erasures of this customer reported. The text that found them is now erased."""
    earlier = Event.objects.filter(tenant_id=tenant_id, kind=Event.Kind.ERASURE).values_list("details", flat=True)
    theirs = (one for one in earlier if set(one["customers"]) & set(map(str, customer_ids)))
    return {UUID(id) for details in theirs for id in details.get("conversations_to_look_at", ())}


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
