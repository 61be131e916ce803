"""Writing a finding: take a snapshot, classify with no lock held, then apply with the log locked."""

import random
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import TypeVar
from uuid import UUID

from memory.classifiers import LearnedClassifier, checking_classifier, classify, configured_classifier, guards
from memory.embedding.embedders import Embedder, ModelChanged, across_model_change, embedder_for
from memory.findings import neighbours
from memory.findings.apply_plan import apply_finding
from memory.log.deferral import defer, logging_rejection
from memory.log.drafts import Erased, FindingDraft, common_fields, prepare_terms
from memory.log.writer import Embedded, Log, Written, read_head, write_log
from memory.models import Audience, Conflict, Kind, Operation, Status, Version
from memory.models.spelling import folded, key_of
from memory.relations import Relation
from memory.search.shelf import Neighbour
from recall_site.accounts.keys import Caller
from recall_site.customers.directory import CustomerDetails, ensure_customers, erased_among, find_customer
from recall_site.db.transactions import snapshot
from recall_site.models import Customer, Role
from recall_site.monitoring.metrics import FINDINGS
from recall_site.values.memo import keeping_results

R = TypeVar("R")

MAX_ATTEMPTS = 5
# Asking the learned classifier again costs milliseconds, so a write can outlast a burst of rivals without a conflict.
MAX_LEARNED_ATTEMPTS = 200
PAUSE_STEP_SECONDS, LONGEST_PAUSE_SECONDS = 0.05, 0.4
# The learned classifier reads one neighbour at a time, so it is given only the nearest.
MAX_LEARNED_NEIGHBOURS = 3


class Drift(Exception):
    """Since the snapshot, a neighbour has appeared whose text has not been classified."""

    def __init__(self, write: "FindingWrite", texts: list[str]) -> None:
        self.write, self.texts = write, texts


@across_model_change
@keeping_results()
def remember(*, caller: Caller, draft: FindingDraft) -> Written:
    prepare_terms(caller.tenant_id, draft)
    write = FindingWrite(caller, draft, embedder_for(read_head(caller.tenant_id)))
    return with_log_locked(caller, write.apply)


def with_log_locked(caller: Caller, work: Callable[[Log], R]) -> R:
    """Runs `work` with the log locked. On `Drift` it unlocks, classifies and retries; each write limits its retries."""
    with logging_rejection(caller):
        while True:
            try:
                return write_log(caller.tenant_id, work)
            except Drift as drift:
                drift.write.catch_up(drift.texts)


class FindingWrite:
    """The constructor embeds and classifies. Relations depend only on texts, so they stay valid if versions change."""

    def __init__(
        self,
        caller: Caller,
        draft: FindingDraft,
        embedder: Embedder,
        *,
        beside: Iterable[str] = (),
        repeats: UUID | None = None,
        is_apart: Callable[[Version, Relation], bool] = lambda old, relation: False,
        is_quoted: bool = False,
    ) -> None:
        """Texts that are known to hold `beside` this one are not classified, nor is a finding that it `repeats`.

        `is_apart` overrules the classifier, for a writer that knows more of a neighbour than its text tells.
        """
        self.caller, self.draft, self.repeats = caller, draft, repeats
        self.is_apart, self.is_quoted = is_apart, is_quoted
        self.classifier = checking_classifier() if draft.attribute else configured_classifier()
        self.is_learned = isinstance(self.classifier, LearnedClassifier)
        self.beside = set(beside)
        self.relations = dict.fromkeys(self.beside, Relation.UNRELATED)
        self.classifier_failed = False
        self.attempts = 1
        self.neighbour_ids: set[UUID] = set()
        self.similarities: dict[UUID, float] = {}
        self.position = 0
        self.customer = _unless_erased(find_customer(caller.tenant_id, draft.customer) if draft.customer else None)
        if erased_among(caller.tenant_id, [draft.subject] if "@" in draft.subject or "+" in draft.subject else []):
            raise Erased
        self.embedded = Embedded.of(embedder, draft.text)
        if not draft.attribute and not repeats:  # A keyed fact needs no classifier, and so no snapshot.
            self._take_snapshot()

    def _take_snapshot(self) -> None:
        if self.draft.customer and self.customer is None:
            return  # A new customer has no findings yet. Any that appear are found later, as newer than position 0.
        with snapshot():
            head = read_head(self.caller.tenant_id)
            if not head.accepts(self.embedded.embedder.name):
                raise ModelChanged
            new = self._version(self.customer, head.clock())
            self.position = head.position
            self.neighbour_ids = self._close_enough(neighbours.close_in_meaning(head, new, self.embedded.vector))
            seen = neighbours.as_they_stand(new, self.neighbour_ids)
        self.classify(self._unclassified(new, seen))

    def catch_up(self, texts: list[str]) -> None:
        self.attempts += 1
        self.classify(texts)
        if self.is_learned and self.attempts > 2 and not self.draft.attribute:
            # Writers who all try again at once would each classify the winner's text, only for one of them to win.
            time.sleep(random.uniform(0, min(PAUSE_STEP_SECONDS * self.attempts, LONGEST_PAUSE_SECONDS)))
            self._take_snapshot()

    def classify(self, texts: list[str]) -> None:
        if texts:
            same_subject = bool(self.draft.subject or self.draft.customer)
            relations = classify(self.classifier, self.draft.text, texts, same_subject=same_subject)
            self.classifier_failed |= relations is None
            self.relations |= relations or {}

    def apply(self, log: Log) -> Written:
        written = self._apply(log)
        FINDINGS.record_on_commit(written.operation)
        return written

    def _apply(self, log: Log) -> Written:
        written = self._resolve(log)
        finding = written.version
        if finding.is_public and self.draft.audience_from(self.caller) == Audience.INTERNAL:  # The shop unpublishes it.
            taken_back = log.append(finding.revised(audience=Audience.INTERNAL, is_withheld=True), previous=finding)
            return Written(Operation.UPDATE, taken_back, taken_back.position)
        return written

    def _resolve(self, log: Log) -> Written:
        log.flush()
        log.require_model(self.embedded.embedder)
        (customer,) = ensure_customers(log.tenant_id, [CustomerDetails.named_by(self.draft.customer)])
        new = self._version(_unless_erased(customer), log.now)
        for name, value in common_fields(self.draft, self.caller).items():
            setattr(new, name, value)
        if self.repeats:
            known = neighbours.accepted_findings(log.tenant_id).get(memory_id=self.repeats)
            return apply_finding(log, new, self.embedded, {known: Relation.SAME}, is_quoted=self.is_quoted)
        if new.attribute:
            related = {old: _by_value(old, new) for old in neighbours.with_the_same_key(new)}
            return apply_finding(log, new, self.embedded, related or self._before_it_had_a_key(log, new))

        arrived = neighbours.written_since(log.head, self.position, new, self.embedded.vector)
        found = neighbours.as_they_stand(new, self.neighbour_ids | self._close_enough(arrived))
        is_known = any(
            self._is_identical(old.text) and old.status_at(new.valid_from or log.now) == Status.LIVE for old in found
        )
        if (texts := self._unclassified(new, found)) and not is_known:
            self._unlock_to_classify(texts)
            cause = Conflict.Cause.CLASSIFIER_FAILED if self.classifier_failed else Conflict.Cause.CONTENDED
            return defer(log, new, cause, self._nearest_of(found))
        related = {old: self._relation(old, new) for old in found}
        return apply_finding(log, new, self.embedded, related, is_quoted=self.is_quoted)

    def _unlock_to_classify(self, texts: list[str]) -> None:
        """Returns only if the write must give up on them."""
        if not self.classifier_failed and self.attempts < (MAX_LEARNED_ATTEMPTS if self.is_learned else MAX_ATTEMPTS):
            raise Drift(self, texts)

    def _before_it_had_a_key(self, log: Log, new: Version) -> dict[Version, Relation]:
        """A key's first value may repeat or contradict free text on its subject. Only clear cases count."""
        unkeyed = {one.memory_id: one for one in neighbours.without_a_key(new)}
        near = self._close_enough(neighbours.among(log.head, new, unkeyed, self.embedded.vector))
        found = [one for id, one in unkeyed.items() if id in near]
        if texts := self._unclassified(new, found):
            self._unlock_to_classify(texts)  # If that fails it goes on, for a keyed fact needs no classifier.
        related: dict[Version, Relation] = {}
        for old in found:
            relation = self._relation(old, new)
            if relation == Relation.SAME and log.trust.rank(new) >= log.trust.rank(old):
                relation = Relation.REFINES  # So that the old finding gains the subject and attribute.
            if relation != Relation.UNSURE:
                related[old] = relation
        return related

    def _relation(self, old: Version, new: Version) -> Relation:
        relation = Relation.SAME if self._is_identical(old.text) else self.relations.get(old.text, Relation.UNRELATED)
        if relation != Relation.UNRELATED and self.is_apart(old, relation):
            return Relation.UNRELATED
        if old.subject_key == new.subject_key or relation == Relation.UNRELATED:
            return relation
        # The new finding has no subject. It may repeat a finding that has one, but can never change or retire it.
        if relation == Relation.SAME and (old.verified or not new.verified):
            return relation
        return Relation.UNSURE if relation in (Relation.CONTRADICTS, Relation.UNSURE) else Relation.UNRELATED

    def _is_identical(self, text: str) -> bool:
        return folded(text) == folded(self.draft.text)

    def _unclassified(self, new: Version, findings: Sequence[Version]) -> list[str]:
        texts = {one.text for one in (self._likeliest_rivals(new, findings) if self.is_learned else findings)}
        return sorted(text for text in texts if text not in self.relations and not self._is_identical(text))

    def _likeliest_rivals(self, new: Version, findings: Sequence[Version]) -> list[Version]:
        """What a neighbour superseded has no cosine, and is always kept."""
        assert new.valid_from is not None
        possible = [
            one
            for one in findings
            if (one.valid_to is None or one.valid_to > new.valid_from)
            and one.text not in self.beside
            and not guards.name_different_things(one.text, new.text)
        ]
        near = [one for one in possible if one.memory_id in self.similarities]
        near.sort(key=lambda one: self.remoteness(one.text, self.similarities[one.memory_id]))
        nearest = near[:MAX_LEARNED_NEIGHBOURS]
        if all(self.relations.get(one.text, Relation.UNRELATED) != Relation.UNRELATED for one in nearest):
            nearest = near[: 2 * MAX_LEARNED_NEIGHBOURS]  # So that `plan` can see when a text would retire too many.
        return nearest + [one for one in possible if one.memory_id not in self.similarities]

    def remoteness(self, text: str, similarity: float) -> tuple[bool, float]:
        """Sorts the likeliest rivals first: those that name the same order, and then the closest."""
        return not guards.name_one_thing(text, self.draft.text), -similarity

    def _close_enough(self, found: Sequence[Neighbour]) -> set[UUID]:
        self.similarities |= {one.memory_id: one.similarity for one in found}
        return {one.memory_id for one in found if one.similarity >= self.classifier.min_similarity}

    def _nearest_of(self, findings: Sequence[Version]) -> list[Version]:
        """With no classification to go by, staff are shown the likeliest rival."""
        return [max(findings, key=lambda one: self.similarities.get(one.memory_id, -1))]

    def _version(self, customer: Customer | None, now: datetime) -> Version:
        draft = self.draft
        return Version(
            **draft.columns,
            tenant_id=self.caller.tenant_id,
            kind=Kind.FINDING,
            channel=self.caller.channel,
            customer=customer,
            verified=draft.verified and self.caller.role == Role.SHOP,
            audience=draft.audience_from(self.caller) or Audience.INTERNAL,
            is_withheld=draft.audience_from(self.caller) == Audience.INTERNAL,
            occurred_at=now,
            subject=draft.subject,
            attribute=draft.attribute,
            subject_key=key_of(draft.subject),
            attribute_key=key_of(draft.attribute),
            valid_from=draft.valid_from or now,
            is_dated=draft.valid_from is not None,
            run=draft.run,
        )


def _by_value(old: Version, new: Version) -> Relation:
    return Relation.SAME if folded(old.value) == folded(new.value) else Relation.CONTRADICTS


def _unless_erased(customer: Customer | None) -> Customer | None:
    if customer and customer.erased_at:
        raise Erased
    return customer
