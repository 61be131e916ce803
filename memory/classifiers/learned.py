"""The default classifier: a small model, tuned to tell whether two facts can both hold, within a few guards."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

import msgspec
from django.conf import settings

from memory.classifiers import guards
from memory.embedding.loaded_models import LoadedModels
from memory.pair_model.model import PairModel, Scores, prepared
from memory.pair_model.preparation import BASE_MODEL, THRESHOLDS
from memory.relations import Relation
from recall_site.llm.chat import ModelFailed

# The model errs most over whether two texts speak of one attribute. Where only a value differs, they surely do.
ENOUGH_FOR_ONE_VALUE = 0.9
MORE_LIKELY_THAN_NOT = 0.5


class Thresholds(msgspec.Struct, frozen=True):
    """The least scores of contradiction at which to defer and to retire, and of entailment at which to merge."""

    defer: float
    retire: float
    merge: float


class LearnedClassifier:
    min_similarity = 0.2

    def classify(self, incoming: str, existing: Sequence[str], *, same_subject: bool) -> Sequence[Relation]:
        return [relation(text, incoming, _score, _thresholds()) for text in existing]


def relation(old: str, new: str, score: Callable[[str, str], Scores], least: Thresholds) -> Relation:
    if guards.name_different_things(old, new):
        return Relation.UNRELATED
    is_english = guards.is_english(old) and guards.is_english(new)
    if not is_english and not guards.share_most_words(old, new):
        return Relation.UNRELATED
    forward = score(old, new)
    if forward.is_cut:
        return _of_long_texts(old, new, score, least)
    if forward.contradiction >= least.defer:
        # A real contradiction shows whichever text is read first, and most mistakes do not.
        contradiction = min(forward.contradiction, score(new, old).contradiction)
        # Retiring a text retires all that it says, so the new one must answer each of its statements.
        is_clear = is_english and guards.statements_in(old) <= guards.statements_in(new)
        if contradiction >= _enough_to_retire(old, new, least) and is_clear:
            return Relation.CONTRADICTS
        return Relation.UNSURE if contradiction >= least.defer else Relation.UNRELATED
    if is_english and forward.entailment >= least.merge and guards.adds_nothing(new, to=old):
        return Relation.SAME
    if is_english and guards.adds_nothing(old, to=new) and score(new, old).entailment >= least.merge:
        is_mutual = guards.adds_nothing(new, to=old) and forward.entailment >= MORE_LIKELY_THAN_NOT
        return Relation.SAME if is_mutual else Relation.REFINES
    return Relation.UNRELATED


def _enough_to_retire(old: str, new: str, least: Thresholds) -> float:
    return max(least.defer, ENOUGH_FOR_ONE_VALUE) if guards.differ_in_one_value(old, new) else least.retire


def _of_long_texts(old: str, new: str, score: Callable[[str, str], Scores], least: Thresholds) -> Relation:
    """The model reads only the sentences that differ, as far as it can. So it may defer, and nothing more."""
    shared = set(guards.sentences(old)) & set(guards.sentences(new))
    old, new = (" ".join(one for one in guards.sentences(text) if one not in shared) for text in (old, new))
    enough = _enough_to_retire(old, new, least)
    contradicts = old and new and all(score(*pair).contradiction >= enough for pair in ((old, new), (new, old)))
    return Relation.UNSURE if contradicts else Relation.UNRELATED


@cache
def _thresholds() -> Thresholds:
    return msgspec.json.decode(THRESHOLDS.read_bytes(), type=Thresholds)


def _score(first: str, second: str) -> Scores:
    return _models.get(settings.RECALL_CLASSIFIER_MODEL).score(first, second)


def _load(source: str) -> PairModel:
    return PairModel(_folder(source))


def _folder(source: str) -> Path:
    return prepared(source, settings.RECALL_HOME / "models")


_models = LoadedModels("classifier's model", _load, "RECALL_CLASSIFIER_MODEL", ModelFailed)


def prepare_model() -> Iterator[str]:
    """Downloads and merges it, without loading it. Yields what to tell the operator, as it goes."""
    source = settings.RECALL_CLASSIFIER_MODEL
    if source == BASE_MODEL:
        yield "Preparing the model that compares findings. The first time, that downloads 283 MB."
    try:
        _folder(source)
    except Exception as error:  # The rest of Recall works without it.
        yield f"{_models.why_not(source, error)} Until then, a finding that is close to another waits for staff."
