"""The shipped tagger. Its base model is a download of 1.1 GB, so these tests run only where it is cached already."""

import pytest

from onomast import Annotator, read
from onomast.models.tagger import find_adapter
from onomast.models.tagger.words import Speller, source_words
from onomast_eval import score

ADAPTER = find_adapter("historic")


@pytest.fixture(scope="module")
def historic():
    pytest.importorskip("peft")
    from huggingface_hub import try_to_load_from_cache

    if not isinstance(try_to_load_from_cache(ADAPTER.base, "model.safetensors", revision=ADAPTER.revision), str):
        pytest.skip(f"{ADAPTER.base} has not been downloaded")
    with Annotator("tagger:historic") as annotator:
        yield annotator


def test_the_adapter_is_small_pinned_and_credited():
    assert sum(path.stat().st_size for path in ADAPTER.folder.iterdir()) < 25_000_000
    assert len(ADAPTER.revision) == 40
    card = (ADAPTER.folder / "README.md").read_text("utf-8")
    assert all(part in card for part in (ADAPTER.revision, ADAPTER.digest, "CC BY 4.0", "model-labelled"))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "Geſtern reiſte Herzog Carl Auguſt von Wei¬\nmar nach Tu\u0364bingen.",
            [("Herzog Carl Auguſt", "PER"), ("Wei¬\nmar", "LOC"), ("Tu\u0364bingen", "LOC")],
        ),
        (
            "M. Duval, de LYON, a écrit à la Banque de France.",
            [("M. Duval", "PER"), ("LYON", "LOC"), ("Banque de France", "ORG")],
        ),
        ("Capt. Hale failed yefterday for Halifax.", [("Capt. Hale", "PER"), ("Halifax", "LOC")]),
        ("Es hat die ganze Nacht geregnet.", []),
    ],
)
def test_made_up_sentences(historic, text, names):
    assert [(name.text, name.label) for name in historic.annotate(text).entities] == names


def test_a_text_gets_the_same_names_alone_and_among_others(historic):
    texts = [f"{'Wie man hört, ' * words}ist Roth nach Berg gereist, zum Kreuz." for words in range(12)]
    assert [result.entities for result in historic.annotate_many(texts)] == [
        historic.annotate(text).entities for text in texts
    ]


@pytest.mark.parametrize(("language", "target"), [("de", 0.83), ("fr", 0.83), ("en", 0.78)])
def test_newspapers(historic, corpora, language, target):
    gold = list(read(corpora / f"hipe2022/HIPE-2022-v2.1-hipe2020-dev-{language}.tsv"))
    found = historic.annotate_many(result.document for result in gold)
    assert score(gold, found, ["PER", "LOC", "ORG"]).micro["ent_type"].f1 >= target


def test_the_quickly_loaded_tokenizer_spells_as_the_models_own(historic):
    from onomast.models.runtime import load_tokenizer
    from onomast.models.tagger.network import load_speller

    quick, own = load_speller(ADAPTER), Speller(load_tokenizer(ADAPTER.base, ADAPTER.revision))
    letters = "".join(filter(str.isprintable, map(chr, range(0x3100))))
    words = source_words(f"Geſtern <mask> <s> Tu\u0364bingen, 1789\n\nἈθῆναι ﬁn 𝔄 {letters} {' '.join(letters)}")
    assert [quick.spell(word.form) for word in words] == [own.spell(word.form) for word in words]
    assert (quick.first, quick.last, quick.padding) == (own.first, own.last, own.padding)


def test_a_model_that_is_downloaded_starts_without_asking_the_hub(historic, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
    asked = []
    monkeypatch.setattr(
        type(pytest.importorskip("huggingface_hub").get_session()), "send", lambda *a, **_: asked.append(a)
    )
    with Annotator("tagger:historic") as annotator:
        assert annotator.annotate("Goethe kam nach Weimar.").entities
    assert asked == []
