import pytest
from hypothesis import given

from formats.annotated import annotate, dump, load, names, results
from onomast.document import Unprocessed
from onomast.errors import InputError
from onomast.formats import read

SAMPLE = "Anna B-pers\nRoth I-pers\nnach O\nUlm-Söflingen B-place\n\n# O\nBonn B-place\n"
TEXT = "Anna Roth nach Ulm-Söflingen\n# Bonn\n"
NAMES = [("Anna Roth", "PER"), ("Ulm-Söflingen", "LOC"), ("Bonn", "LOC")]


@pytest.mark.parametrize(
    "content",
    [
        SAMPLE,
        SAMPLE.replace(" ", "\t"),
        SAMPLE.replace(" ", "   ").replace("\n", " \r\n"),
        SAMPLE.replace("\n", "\r"),
        SAMPLE.rstrip().encode("utf-16"),
        "\n\n" + SAMPLE.replace("\n\n", "\n\t\n\n"),
        "token label\n" + SAMPLE,
        "# sent_id = 1\n# text\n" + SAMPLE,
        "-DOCSTART- -X- -X- O\n\n" + SAMPLE.replace(" ", " NN B-NP "),
        "".join(
            f"{n}\t{row.replace(' ', chr(9))}\tO\n" if row else "\n" for n, row in enumerate(SAMPLE.split("\n"), 1)
        ),
    ],
)
def test_usual_layouts_are_detected_and_read_alike(content):
    [result] = load(content)
    assert (result.id, result.text, names(result)) == ("sample", TEXT, NAMES)


def test_labels_without_a_prefix_are_io_tags():
    [result] = load("Anna PERSON\nRoth PERSON\nkam O\nnach O\nUlm LOCATION\n")
    assert names(result) == [("Anna Roth", "PER"), ("Ulm", "LOC")]


def test_tokens_keep_odd_spaces():
    [result] = load("Bad Ems\tB-LOC\n10\xa0000\tO\na\x85b\tO\n")
    assert (result.text, names(result)) == ("Bad Ems 10\xa0000 a\x85b\n", [("Bad Ems", "LOC")])


def test_docstart_parts_documents():
    found = load("-DOCSTART- O\n\nUlm I-LOC\n\nBonn I-LOC\n-DOCSTART- O\n\nund O\n")
    assert [(r.id, r.text, len(r.entities)) for r in found] == [
        ("sample#1", "Ulm\nBonn\n", 2),
        ("sample#2", "und\n", 0),
    ]


@pytest.mark.parametrize("row", ["nach", "nach O O", "nach X-PER", "nach B-", "nach 0", "nach PER"])
def test_a_malformed_row_is_named(row):
    with pytest.raises(InputError, match="sample, line 3: "):
        load(SAMPLE.replace("nach O", row))


def test_a_read_file_comes_back_unchanged():
    content = "-DOCSTART- -X- O\n\n# note\nUlm NE S-loc\nund KON O\n\n-DOCSTART- -X- O\n\nBonn NE I-loc\n"
    assert dump(load(content), "conll") == content


def test_an_annotated_file_keeps_its_tokens_columns_and_spelling(caplog):
    [gold] = load(SAMPLE.replace(" ", "\tNN\t"))
    written = dump([annotate(gold, ("Roth", "PER"), ("Söflingen\n#", "LOC"))], "conll")
    assert written.replace("\tNN\t", " ") == "Anna O\nRoth B-pers\nnach O\nUlm-Söflingen B-place\n\n# B-place\nBonn O\n"
    assert "widened" in caplog.text and "split at a sentence end" in caplog.text


def test_files_written_together_stay_apart():
    assert [result.text for result in load(dump(load(SAMPLE) + load(SAMPLE), "conll"))] == [TEXT, TEXT]


def test_new_text_is_cut_at_names_and_sentences():
    result = annotate("Er kam vonUlm zuruͤck. Herr Doktor. Roth\tblieb", ("Ulm", "LOC"), ("Doktor. Roth", "PER"))
    assert dump([result], "conll") == (
        "Er O\nkam O\nvon O\nUlm B-LOC\nzuruͤck O\n. O\n\nHerr O\nDoktor B-PER\n. I-PER\nRoth I-PER\nblieb O\n\n"
    )


def test_what_conll_cannot_hold_is_reported(caplog):
    result = annotate(
        "Bank von Ulm x", ("Ulm", "LOC"), ("Bank von Ulm", "ORG"), unprocessed=(Unprocessed(13, 14, "cut"),)
    )
    assert names(load(dump([result], "conll"))[0]) == [("Bank von Ulm", "ORG")]
    assert "'Ulm'" in caplog.text and "not searched" in caplog.text


@given(results(), results())
def test_written_names_are_read_back_on_the_same_letters(first, second):
    def letters(result):
        def count(offset):
            return len("".join(result.text[:offset].split()))

        return "".join(result.text.split()), [(count(e.start), count(e.end), e.label) for e in result.entities]

    assert list(map(letters, load(dump([first, second], "conll"), "conll"))) == [letters(first), letters(second)]


@pytest.mark.parametrize(
    ("path", "count"),
    [("conll/sturm/dev_sturm.conll", 194), ("gold/voc-missives/test.conll", 2837), ("europeana/enp_FR.bnf.bio", 9836)],
)
def test_public_corpora_are_read_and_given_back(corpora, path, count):
    [result] = read(corpora / path)
    assert len(result.entities) == count
    assert dump([result], "conll").encode() == (corpora / path).read_bytes()
