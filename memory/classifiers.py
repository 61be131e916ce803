"""Classifiers say how a new finding relates to its neighbours. They only propose: `findings.plan` decides."""

import logging
from collections.abc import Sequence
from functools import cache
from typing import Protocol

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.utils.module_loading import import_string

from memory.statements import Relation, compare

logger = logging.getLogger(__name__)


class Classifier(Protocol):
    # Pure and done in microseconds, so that a late arrival may be classified with the log locked.
    is_instant: bool
    # Neighbours below this cosine are taken to be unrelated without asking.
    min_similarity: float

    def classify(self, incoming: str, existing: Sequence[str], *, same_subject: bool) -> Sequence[Relation]:
        """One relation for each existing text, in order."""


class RuleClassifier:
    """Works offline, and answers `contradicts` only on clear evidence that both cannot hold."""

    is_instant = True
    min_similarity = -1.0

    def classify(self, incoming: str, existing: Sequence[str], *, same_subject: bool) -> Sequence[Relation]:
        return [compare(text, incoming, same_subject=same_subject).relation for text in existing]


def configured_classifier() -> Classifier:
    return _load(settings.RECALL_CLASSIFIER)


@cache
def _load(path: str) -> Classifier:
    try:
        classifier: Classifier = import_string(path)()
    except ImportError as error:
        raise ImproperlyConfigured(f"RECALL_CLASSIFIER cannot be imported: {error}") from error
    return classifier


def classify(
    classifier: Classifier, incoming: str, texts: list[str], *, same_subject: bool
) -> dict[str, Relation] | None:
    """None if the classifier fails in any way, or answers anything but one relation for each text."""
    try:
        answers = classifier.classify(incoming, texts, same_subject=same_subject)
        return {text: Relation(answer) for text, answer in zip(texts, answers, strict=True)}
    except Exception as error:  # Whatever went wrong, the write is kept for a person.
        logger.warning("The classifier failed with %s.", type(error).__name__)  # Its message could quote a customer.
        return None
