"""Classifiers say how a new finding relates to its neighbours. They only propose: `findings.plan` decides."""

from collections.abc import Iterable
from functools import cache

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.utils.module_loading import import_string

from memory.classifiers.chat import ChatClassifier
from memory.classifiers.interface import Classifier, classify
from memory.classifiers.learned import LearnedClassifier, prepare_model
from recall_site.llm.addresses import WrongModelSetting, refuse_removed_classifier

__all__ = [
    "ChatClassifier",
    "Classifier",
    "LearnedClassifier",
    "checking_classifier",
    "classify",
    "configured_classifier",
    "prepare_classifier",
]


def configured_classifier() -> Classifier:
    refuse_removed_classifier()
    return _load(settings.RECALL_CLASSIFIER)


def checking_classifier() -> Classifier:
    """For work that the chat model must have no say in: checking its own answers, and keyed facts."""
    classifier = configured_classifier()
    return LearnedClassifier() if isinstance(classifier, ChatClassifier) else classifier


def prepare_classifier(**_: object) -> Iterable[str]:
    """For `recall init`, so that no write has to wait for the download. Returns what to tell the operator."""
    try:
        return prepare_model() if isinstance(checking_classifier(), LearnedClassifier) else []
    except (WrongModelSetting, ImproperlyConfigured) as error:
        return [str(error)]


@cache
def _load(path: str) -> Classifier:
    try:
        classifier: Classifier = import_string(path)()
    except ImportError as error:
        raise ImproperlyConfigured(f"RECALL_CLASSIFIER cannot be imported: {error}") from error
    return classifier
