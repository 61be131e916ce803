"""The embedding model, the chat model and the classifier."""

import msgspec
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from memory.classifiers import LearnedClassifier, checking_classifier, configured_classifier
from memory.embedding.embedders import EmbedderUnavailable, configured_embedder
from memory.log.writer import read_head
from operations.doctor.results import Result, failed, ok
from recall_site.llm.addresses import Address, WrongModelSetting, chat_address, embedding_address, is_remote
from recall_site.llm.chat import ModelFailed, RemoteChatModel
from recall_site.models import Tenant

PROBE = "The parcel arrived on Tuesday."
SETTING_FIX = "Correct that setting. docs/reference/models.md has examples."


class Echo(msgspec.Struct):
    text: str


def check_embedding_model() -> Result:
    source = settings.RECALL_EMBEDDING_MODEL
    try:
        embedder = configured_embedder()
        vector = embedder.embed(PROBE)  # Past the cache, which would answer for a model that is down.
    except WrongModelSetting as error:
        return failed(str(error), SETTING_FIX)
    except EmbedderUnavailable as error:
        if is_remote(source):
            return failed(str(error), _remote_fix("RECALL_EMBEDDING_MODEL", embedding_address(source)))
        return failed(
            str(error), "Correct RECALL_EMBEDDING_MODEL, or unset it for the default, and run this again while online."
        )
    return ok(f"{embedder.name} embeds text in {len(vector):,} dimensions.")


def check_vectors(tenant: Tenant) -> Result:
    head, wanted = read_head(tenant.id), configured_embedder().name
    if not head.accepts(wanted):
        return failed(
            f"Its memory is embedded with {head.model}, but RECALL_EMBEDDING_MODEL gives {wanted}. "
            "It can be searched only while the former model loads, which was not checked.",
            f"Set RECALL_EMBEDDING_MODEL back, or run: recall reembed --tenant {tenant.name}",
        )
    return ok(f"Its memory is embedded with {wanted}." if head.model else "Nothing is embedded yet.")


def check_chat_model() -> Result:
    try:
        address = chat_address()
    except WrongModelSetting as error:
        return failed(str(error), SETTING_FIX)
    if address is None:
        return ok("RECALL_CHAT_MODEL is not set, so a small local classifier reads messages.")
    try:
        RemoteChatModel(address).ask(instructions="Repeat the text.", data={"text": PROBE}, answer=Echo)
    except ModelFailed as error:
        return failed(str(error), _remote_fix("RECALL_CHAT_MODEL", address))
    return ok(f"{address.name} gave an answer that fits a schema.")


def check_classifier() -> Result:
    fix = "Set RECALL_CLASSIFIER to the dotted path of a classifier, or unset it."
    if settings.RECALL_CLASSIFIER == "memory.classifiers.ChatClassifier" and not settings.RECALL_CHAT_MODEL:
        return failed("RECALL_CLASSIFIER asks for a chat model.", "Set RECALL_CHAT_MODEL, or unset RECALL_CLASSIFIER.")
    try:
        classifier = configured_classifier()
    except WrongModelSetting as error:
        return failed(str(error), SETTING_FIX)
    except ImproperlyConfigured:
        return failed("RECALL_CLASSIFIER cannot be imported.", fix)
    if not all(hasattr(classifier, name) for name in ("classify", "min_similarity")):
        return failed("RECALL_CLASSIFIER names a class that lacks classify or min_similarity.", fix)
    if isinstance(learned := checking_classifier(), LearnedClassifier):
        try:
            learned.classify(PROBE, [PROBE], same_subject=False)
        except ModelFailed as error:
            return failed(str(error), "Correct RECALL_CLASSIFIER_MODEL, or unset it, and run this again while online.")
    return ok(f"{settings.RECALL_CLASSIFIER} loads.")


def _remote_fix(setting: str, address: Address) -> str:
    if address.provider == "bedrock":
        return (
            f"Check the model's id in {setting}, AWS_DEFAULT_REGION, and that this machine's AWS credentials allow "
            "bedrock:InvokeModel on that model."
        )
    return (
        f"Check that the server runs, the model's name in {setting}, RECALL_OPENAI_URL and RECALL_OPENAI_KEY. "
        "If it is slow, raise RECALL_MODEL_TIMEOUT."
    )
