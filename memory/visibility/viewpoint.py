"""Who reads, for whom and as of when. Replies, HTTP, MCP, traces and replay all ask here what they may show."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from memory.erasure import CLEARED
from memory.log.drafts import CaseDraft, FindingDraft, evidence_of
from memory.log.writer import Written
from memory.models import Audience, Kind, State, Version
from memory.recall.service import Recollection, recall
from memory.recall.traces import Recalled
from memory.visibility.masking import Particulars, add_deliveries, masked, particulars_of, reveals
from recall_site.accounts.keys import Caller
from recall_site.customers.identifiers import digest
from recall_site.errors import NotFound
from recall_site.limits import MAX_PAGE_SIZE
from recall_site.models import Identifier, Role

Answer = dict[str, Any]

_NOW_INTERNAL = Version.objects.filter(replaced_position=None, audience=Audience.INTERNAL)


@dataclass(frozen=True)
class Viewpoint:
    caller: Caller
    at: datetime | None = None  # The read timestamp.
    customer_digest: str = ""  # The customer for whom this is read, if any.
    # What is read may reach a member of the public as it stands, as in a turn or through a model's tools. Only public
    # findings and that customer's own rows are open to it. With no customer, it is a guest's.
    is_confined: bool = False
    conversation_id: UUID | None = None  # In a turn. Its recalls are traced to it.

    @classmethod
    def of_connection(cls, caller: Caller, customer: str) -> Self:
        """An MCP connection, for the customer whom the shop's code has named."""
        return cls(caller, is_confined=bool(customer) or not caller.sees_all_customers).acting_for(customer, fixed=True)

    @classmethod
    def of_turn(cls, caller: Caller, verified_customer: str, conversation_id: UUID | None = None) -> Self:
        return cls(caller, is_confined=True, conversation_id=conversation_id).acting_for(verified_customer, fixed=True)

    def acting_for(self, customer: str, *, fixed: bool = False) -> Self:
        """Reads for the customer whom a request names. If confined, only a `fixed` call, at the start, can set one."""
        if not customer or (self.is_confined and not fixed):
            return self
        return replace(self, customer_digest=digest(self.caller.tenant_id, customer))

    def looking_back_at(self, agent: str, customer_digest: str) -> Self:
        """An agent may reread what it did itself for a customer. Another agent must name that customer to do so."""
        if self.customer_digest or self.is_confined or agent != self.caller.name:
            return self
        return replace(self, customer_digest=customer_digest)

    def may_read_words_of(self, customer_digest: str) -> bool:
        """A confined reader may not read words that belong to no customer, because they may be another guest's."""
        if self.is_confined or (customer_digest and not self.caller.sees_all_customers):
            return bool(customer_digest) and customer_digest == self.customer_digest
        return True

    @property
    def is_guest(self) -> bool:
        return self.is_confined and not self.customer_digest

    # Which rows can be found.

    def existing(self, field: str) -> Q:
        """The rows whose time, in `field`, had come."""
        return Q(**{f"{field}__lte": self.at}) if self.at else Q()

    def own_memories(self) -> Q:
        holder = Identifier.objects.filter(digest=self.customer_digest, is_first_holder=True)
        return Q(customer__in=list(holder.values_list("customer", flat=True)))

    def open_cases(self) -> Q:
        return self.own_memories() if self.is_confined else Q()

    def open_findings(self) -> Q:
        """A finding that has been made internal again is hidden in the past too, in case publishing was a mistake."""
        if not self.is_confined:
            return Q()
        is_public = Q(~Exists(_NOW_INTERNAL.filter(memory_id=OuterRef("memory_id"))), audience=Audience.PUBLIC)
        # A deferred write has no audience until staff have accepted it.
        return Q(is_public, customer=None, state=State.ACCEPTED) | self.own_memories()

    def listed_findings(self) -> Q:
        """An agent is told a customer's findings only when it asks for that customer's."""
        return Q(customer=None) if self.caller.role == Role.AGENT and not self.is_confined else self.open_findings()

    def open_traces(self) -> Q:
        return Q(customer_digest=self.customer_digest) if self.is_confined else Q()

    def open_conversations(self) -> Q:
        """An agent reads those that it carried itself, or those of the customer for whom it acts."""
        if self.customer_digest or self.is_confined:
            # One in which a guest gave a code is that customer's, whatever name the guest went by.
            proven = Q(proven_digest=self.customer_digest) if self.customer_digest else Q(pk=None)
            return Q(customer_digest=self.customer_digest, proven_digest="") | proven
        return Q() if self.caller.sees_all_customers else Q(agent=self.caller.name)

    def find(self, rows: QuerySet, **lookup: Any) -> Any:
        """What may not be read, such as another tenant's row, looks exactly like what is missing."""
        if (row := rows.filter(tenant_id=self.caller.tenant_id, **lookup).first()) is None:
            raise NotFound(f"There {'was' if self.at else 'is'} no such {rows.model._meta.verbose_name}.")
        return row

    def page(
        self, rows: QuerySet, query: dict[str, Any], present: Callable[[Any], Any] | None = None, key: str = "id"
    ) -> Answer:
        """Newest first; `next` is the following page's `after`. Paging by an id keeps its place as rows are added."""
        limit = min(query["limit"], MAX_PAGE_SIZE)
        rest = Q(**{f"{key}__lt": query["after"]}) if "after" in query else Q()
        found = list(rows.filter(rest, tenant_id=self.caller.tenant_id).order_by(f"-{key}")[: limit + 1])
        cursor = getattr(found[limit - 1], key) if len(found) > limit else None
        return {"results": list(map(present, found[:limit])) if present else found[:limit], "next": cursor}

    # What is shown of them.

    def recall(self, *, customer: str = "", include_internal: bool = False, **asked: Any) -> Recollection:
        """A recall for a customer searches only public findings and their own, unless the shop's code says more."""
        customer = "" if self.is_guest else customer
        include_internal = not self.is_confined and (include_internal or not customer)
        found = recall(
            caller=self.caller,
            read_timestamp=self.at,
            customer=customer,
            include_internal=include_internal,
            conversation_id=self.conversation_id,
            **asked,
        )
        return replace(found, recalled=self.acting_for(customer).screened(found.recalled))

    def screened(self, recalled: Sequence[Recalled]) -> list[Recalled]:
        shown = self.shown([version for version, _ in recalled])
        return [Recalled(version, result) for version, (_, result) in zip(shown, recalled, strict=True)]

    def shown(self, versions: Sequence[Version]) -> list[Version]:
        """Each memory whole, or else a copy that keeps its figures and has lost the words that may not be read."""
        if self.caller.sees_all_customers and not self.is_confined:
            return list(versions)
        customers = particulars_of({one.customer_id for one in versions if one.customer_id})
        to_mask = {one.customer_id for one in versions if self._is_masked(one, customers.get(one.customer_id))}
        add_deliveries({id: customers[id] for id in to_mask if id})
        replaced = [one.memory_id for one in versions if self.is_confined and not one.is_current]
        withheld = set(
            _NOW_INTERNAL.filter(memory_id__in=replaced).values_list("memory_id", flat=True) if replaced else ()
        )
        return [self._shown(one, customers.get(one.customer_id), withheld) for one in versions]

    def _shown(self, version: Version, customer: Particulars | None, withheld: set[UUID]) -> Version:
        if customer is None:
            is_public = version.audience == Audience.PUBLIC and version.memory_id not in withheld
            return _without_words(version) if self.is_confined and not is_public else version
        if self.customer_digest in customer.digests:
            return version
        shown = _without_words(version)
        if version.kind == Kind.CASE and not self.is_confined:
            shown.ref = shown.ref if reveals(version.ref, customer) else version.ref
        if self._is_masked(version, customer):
            shown.resolution = masked(version, customer)
        return shown

    def _is_masked(self, version: Version, customer: Particulars | None) -> bool:
        """Whether it is another customer's case whose resolution may be read, once it no longer says who they are."""
        if customer is None or self.customer_digest in customer.digests or self.is_confined:
            return False
        return version.kind == Kind.CASE and bool(version.resolution) and (version.verified or version.is_composed)

    def answer_to(self, draft: CaseDraft | FindingDraft, written: Written) -> Written:
        """A write can land on a memory that its writer may not read. They are then shown only what they sent."""
        (shown,) = self.acting_for(draft.customer).shown([written.version])
        if shown is not written.version:
            vars(shown).update(draft.columns, redacted=False, ref=written.version.ref)
            shown.title, shown.source, shown.tags = draft.title, draft.source, list(draft.tags)
            shown.evidence = evidence_of(draft)
            if isinstance(draft, FindingDraft):
                shown.subject, shown.attribute, shown.run = draft.subject, draft.attribute, draft.run
        return replace(written, version=shown)


def _without_words(version: Version) -> Version:
    hidden = copy(version)
    vars(hidden).update(CLEARED, ref=str(version.memory_id), links=[], is_screened=not version.redacted)
    hidden.customer = None
    return hidden
