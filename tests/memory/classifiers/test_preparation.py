"""Making the runnable model from the base model and the adapter."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import call_command
from huggingface_hub import constants

from memory.pair_model.model import PairModel, prepared
from memory.pair_model.preparation import BASE_MODEL, TOKENIZER, WEIGHTS, base_folder

pytestmark = pytest.mark.sqlite


def test_two_processes_prepare_one_whole_model_from_a_folder_in_the_cache_that_can_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "file"))
    source, cache = str(base_folder(BASE_MODEL)), tmp_path / "models"

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(prepared, [source] * 2, [cache] * 2)

    assert list(cache.iterdir()) == [first] == [second]
    score = PairModel(first).score
    assert score("She lives in Leeds", "She lives in York").contradiction > 0.8
    assert score("We ship to France", "We ship to Spain").contradiction < 0.2


def test_init_says_when_the_folder_holds_another_model(shop, settings, tmp_path, capsys):
    for name in (WEIGHTS, TOKENIZER):
        (tmp_path / name).write_text("{}")
    settings.RECALL_CLASSIFIER_MODEL = str(tmp_path)

    call_command("init")

    assert f"is not that of {BASE_MODEL}" in capsys.readouterr().out


def test_init_says_that_it_may_download_the_model(shop):
    assert "The first time, that downloads 283 MB." in shop.command("init")
