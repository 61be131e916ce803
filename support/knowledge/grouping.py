"""Puts each unanswered question with those like it. It is a job, so that no turn or page waits for the model."""

from datetime import timedelta
from uuid import UUID

import numpy as np
from django.utils import timezone

from memory.embedding.embedders import Embedder, EmbedderUnavailable, embedder_for
from memory.embedding.readability import is_readable
from memory.log.writer import read_head
from memory.vectors import Vector, from_bytes, to_bytes
from recall_site.db.transactions import row_locked
from support.models import UnansweredQuestion

# The least cosine. It is high, because answering a group takes all of its questions off the list.
ALIKE = 0.85
MAX_GROUPS_COMPARED = 2_000
RETRY_AFTER = timedelta(minutes=5)


def group_question(id: UUID) -> None:
    due = UnansweredQuestion.objects.filter(pk=id, next_attempt_at__lte=timezone.now())
    if (question := due.select_related("message").first()) is None:
        return
    if not row_locked(due.update)(next_attempt_at=timezone.now() + RETRY_AFTER):
        return
    try:
        embedder = embedder_for(read_head(question.tenant_id))
        vector = embedder.embed(question.message.text)  # Past the cache, where erasure might not find it.
    except EmbedderUnavailable:
        return
    _place(question, _group_like(question, embedder, vector), embedder, vector)


def _group_like(question: UnansweredQuestion, embedder: Embedder, vector: Vector) -> UUID | None:
    firsts = UnansweredQuestion.objects.filter(tenant_id=question.tenant_id, model=embedder.name).order_by("-id")
    if not is_readable(question.message.text, embedder.scripts, embedder.unknown_words):
        firsts = firsts.filter(message__text=question.message.text)  # All such texts look alike to the model.
    if not (stored := list(firsts.values_list("id", "vector")[:MAX_GROUPS_COMPARED])):
        return None
    cosines = np.stack([from_bytes(one or b"") for _, one in stored]) @ vector
    return stored[int(cosines.argmax())][0] if cosines.max() >= ALIKE else None


@row_locked
def _place(question: UnansweredQuestion, group_id: UUID | None, embedder: Embedder, vector: Vector) -> None:
    itself = UnansweredQuestion.objects.filter(pk=question.pk)
    if group_id and list(UnansweredQuestion.objects.select_for_update().filter(pk=group_id).values("id")):
        itself.update(next_attempt_at=None, group_id=group_id)
    else:
        itself.update(next_attempt_at=None, model=embedder.name, vector=to_bytes(vector))
