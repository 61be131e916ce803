"""Several writes in one transaction: all of them, or none."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from heapq import nlargest, nsmallest

from memory.cases.service import apply_cases, without_erased
from memory.classifiers import guards
from memory.embedding.embedders import Embedder, across_model_change, embedder_for
from memory.findings.neighbours import MAX_NEIGHBOURS
from memory.findings.resolver import MAX_LEARNED_NEIGHBOURS, FindingWrite, with_log_locked
from memory.log.drafts import CaseDraft, Erased, FindingDraft, prepare_terms
from memory.log.writer import Embedded, Log, Written, read_head
from memory.models.spelling import folded
from recall_site.accounts.keys import Caller
from recall_site.errors import InvalidField, Refused
from recall_site.values.memo import keeping_results

Step = Callable[[Log], Written]


@across_model_change
@keeping_results()
def write_batch(*, caller: Caller, drafts: Sequence[CaseDraft | FindingDraft]) -> list[Written]:
    """In order, so that each write is resolved against those before it."""
    embedder = embedder_for(read_head(caller.tenant_id))
    steps = []
    earlier: list[FindingWrite] = []
    for index, draft in enumerate(drafts):
        with blaming_write(index):
            steps.append(_prepare(caller, draft, embedder, earlier))

    def apply(log: Log) -> list[Written]:
        written = []
        for index, step in enumerate(steps):
            with blaming_write(index):
                written.append(step(log))
            log.flush()
        return written

    return with_log_locked(caller, apply)


def _prepare(caller: Caller, draft: CaseDraft | FindingDraft, embedder: Embedder, earlier: list[FindingWrite]) -> Step:
    """Does all the slow work, since on SQLite every refund waits while the log is locked."""
    prepare_terms(caller.tenant_id, draft)
    if isinstance(draft, FindingDraft):
        write = FindingWrite(caller, draft, embedder)
        if write.is_learned:  # It judges each pair alone, so a guess that was not needed changes nothing.
            write.classify(_likely_rivals(write, earlier))
        earlier.append(write)
        return write.apply
    if not without_erased(caller.tenant_id, [draft]):
        raise Erased
    embedded = Embedded.of(embedder, draft.problem)
    return lambda log: apply_cases(log, caller, [draft], [embedded])[0]


def _likely_rivals(write: FindingWrite, earlier: Sequence[FindingWrite]) -> list[str]:
    """The nearest of the batch's earlier findings. Each that is missed here makes the whole batch start again."""
    new = write.draft
    similarities = {
        one.draft.text: float(one.embedded.vector @ write.embedded.vector)
        for one in earlier
        if one.draft.customer == new.customer
        and (not new.subject or folded(one.draft.subject) == folded(new.subject))
        and not (new.attribute and one.draft.attribute)
        and folded(one.draft.text) != folded(new.text)
    }
    near = [text for text, similarity in similarities.items() if similarity >= write.classifier.min_similarity]
    near = nlargest(MAX_NEIGHBOURS, near, key=similarities.__getitem__)
    possible = [text for text in near if not guards.name_different_things(text, new.text)]
    return nsmallest(MAX_LEARNED_NEIGHBOURS, possible, key=lambda text: write.remoteness(text, similarities[text]))


@contextmanager
def blaming_write(index: int) -> Iterator[None]:
    try:
        yield
    except InvalidField as error:
        raise InvalidField(f"writes[{index}].{error.field}", error.problem) from None
    except Refused as error:
        error.args = (f"writes[{index}]: {error}",)
        raise
