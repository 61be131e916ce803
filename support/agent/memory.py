"""What a turn asks of the memory: an answer to a question, or a precedent for a claim."""

from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

from memory.answers import Answer, Passage, chosen_passage, find_answer
from memory.embedding.embedders import EmbedderUnavailable
from memory.models import Kind
from memory.visibility.viewpoint import Viewpoint
from recall_site.accounts.keys import Caller

# Unverified cases from conversations much like this one rank first, so a claim looks further for its precedent.
PRECEDENT_RESULTS = 25
USUAL_RESULTS = 5


class Knowledge:
    """The memory as one turn sees it. While the embedder is down, actions go on and questions go to staff."""

    def __init__(self, caller: Caller, verified_customer: str, conversation_id: UUID) -> None:
        self._customer = verified_customer
        self._viewpoint = Viewpoint.of_turn(caller, verified_customer, conversation_id)
        self._answers: dict[str, Answer] = {}
        self.trace_id: UUID | None = None  # Of the latest recall.

    def answer(self, question: str) -> Answer | None:
        with suppress(EmbedderUnavailable):
            if question not in self._answers:
                self._answers[question] = find_answer(self._viewpoint, question, customer=self._customer)
            self.trace_id = self._answers[question].trace_id
        return self._answers.get(question)

    def passage(self, id: str) -> Passage | None:
        return chosen_passage(self._viewpoint, id)

    def recall_precedents(self, problem: str, *, is_over_limit: bool) -> None:
        self._recall(problem, PRECEDENT_RESULTS if is_over_limit else USUAL_RESULTS, [Kind.CASE])

    def recall_context(self, text: str) -> None:
        """Only for the turn's trace."""
        self._recall(text, USUAL_RESULTS, Kind.values)

    def _recall(self, query: str, k: int, kinds: Sequence[str]) -> None:
        self.trace_id = None
        with suppress(EmbedderUnavailable):
            self.trace_id = self._viewpoint.recall(query=query, k=k, customer=self._customer, kinds=kinds).trace.id
