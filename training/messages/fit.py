"""Fits one logistic regression for each head, and stores them side by side."""

import random
from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from memory.embedding.local import DEFAULT_MODEL, LocalEmbedder
from support.understanding.trained.classifier import BUCKETS, WEIGHTS, Floats, Head, grams_of, tf_idf
from training.messages import digest_of_examples, examples_of

# Chosen by cross-validation on the examples, for the lowest log loss: the agent relies on the chances themselves.
INVERSE_REGULARISATION = 30
VECTOR_WEIGHT = 0.8
JOINED_EXAMPLES = 250  # With a fault, and again without one.
MAX_WISH_WORDS = 6
# The smaller heads also learn from the topics' examples that imply one of their labels.
BORROWED = {
    Head.CAUSES: {
        **{label: label for label in ("damaged", "wrong", "missing", "injury")},
        "return": "unwanted",
        "exchange": "unwanted",
        "billing": "price",
        "order_status": "late",
    },
    Head.REMEDIES: {"refund_request": "refund", "replace": "replace"},
}


def main() -> None:
    embedder, examples = LocalEmbedder(DEFAULT_MODEL), {head: examples_of(head) for head in Head}
    for topic, remedy, text in _complaints_with_a_wish(examples):
        examples[Head.TOPICS].append((topic, text))
        examples[Head.REMEDIES].append((remedy, text))
    texts = [text for rows in examples.values() for _, text in rows]
    idf = idf_of(texts)
    vectors = {text: embedder.embed(text) for text in texts}
    centre = np.mean(list(vectors.values()), axis=0)
    names, weights, biases = [], [], []
    for head, own in examples.items():
        implied = BORROWED.get(head, {})
        rows = own + [(implied[label], text) for label, text in examples[Head.TOPICS] if label in implied]
        dense = np.array([vectors[text] - centre for _, text in rows]) * VECTOR_WEIGHT
        features = sparse.hstack([grams_matrix([text for _, text in rows], idf), dense], format="csr")
        model = LogisticRegression(C=INVERSE_REGULARISATION, max_iter=1_000).fit(features, [label for label, _ in rows])
        names += [f"{head}:{label}" for label in model.classes_]
        weights.append(model.coef_)
        biases.append(model.intercept_)
    columns = np.vstack(weights).T
    for_grams, for_vector = columns[:BUCKETS], columns[BUCKETS:] * VECTOR_WEIGHT
    scale = np.abs(for_grams).max(axis=0) / 127
    np.savez_compressed(
        WEIGHTS,
        labels=np.array(names),
        idf=idf.astype(np.float16),
        for_grams=np.round(for_grams / scale).astype(np.int8),
        gram_scale=scale.astype(np.float32),
        for_vector=for_vector.astype(np.float16),
        bias=(np.concatenate(biases) - centre @ for_vector).astype(np.float32),  # So that nothing is centred later.
        examples=digest_of_examples(),
    )
    print(f"Trained on {len(texts):,} examples. {WEIGHTS.name} is {WEIGHTS.stat().st_size:,} bytes.")


def _complaints_with_a_wish(examples: dict[Head, list[tuple[str, str]]]) -> Iterator[tuple[str, str, str]]:
    """A cause joined to a remedy, so that neither is taken to imply the other or to rule it out."""
    chance = random.Random(0)
    faults = [row for row in examples[Head.CAUSES] if row[0] in ("damaged", "wrong", "missing")]
    wishes = [row for row in examples[Head.REMEDIES] if row[0] in ("refund", "replace", "credit")]
    wishes = [row for row in wishes if len(row[1].split()) <= MAX_WISH_WORDS]
    unwanted = [("return", text) for label, text in examples[Head.CAUSES] if label == "unwanted"]
    for causes, remedies in ((faults, wishes), (unwanted, [row for row in wishes if row[0] != "replace"])):
        for _ in range(JOINED_EXAMPLES):
            (topic, cause), (remedy, wish) = chance.choice(causes), chance.choice(remedies)
            yield topic, remedy, f"{cause.rstrip('.')}, {wish}"


def idf_of(texts: list[str]) -> Floats:
    holding = Counter(bucket for text in texts for bucket in grams_of(text))
    return np.array([np.log((1 + len(texts)) / (1 + holding[one])) + 1 for one in range(BUCKETS)], np.float32)


def grams_matrix(texts: list[str], idf: Floats) -> sparse.csr_array:
    buckets, values = zip(*(tf_idf(grams_of(text), idf) for text in texts), strict=True)
    starts = np.cumsum([0, *map(len, buckets)])
    return sparse.csr_array((np.concatenate(values), np.concatenate(buckets), starts), shape=(len(texts), BUCKETS))
