import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onomast import Annotator, read
from onomast.replies.tags import render
from scripted import found, tag

PROSE = (
    "Am frühen Morgen verließ Goethe das stille Weimar und fuhr bei Regen nach Norden.\n\n"
    "Die Straßen waren schlecht, und der Wagen blieb kurz vor Potsdam im Sande stecken.\n\n"
    "Erst am dritten Abend erreichte die Gesellschaft Berlin und fand dort ein Quartier."
)


@pytest.fixture(scope="module")
def align():
    with Annotator() as annotator:
        yield annotator.align


def offsets(result):
    return [(entity.label, entity.start, entity.end) for entity in result.entities]


@pytest.mark.parametrize(
    ("source", "reply", "expected"),
    [
        (
            "Paris raubte Helena. Paris liegt an der Seine.",
            "<<PER Paris /PER>> raubte Helena. <<LOC Paris /LOC>> liegt an der Seine.",
            [("PER", 0, 5), ("LOC", 21, 26)],
        ),
        ("Herzog Carl Auguſt", "<<PER Herzog Karl August /PER>>", [("PER", 0, 18)]),
        ("nach Kassel, dann", "nach <<LOC Cassel /LOC>>, dann", [("LOC", 5, 11)]),
        ("nach Kassel, dann", "<<LOC Cassel /LOC>>", [("LOC", 5, 11)]),
        ("nach Kassel, dann", "nach <<LOC assel /LOC>> dann", [("LOC", 5, 11)]),
        ("zu Coellen am Rhein", "zu <<LOC Köln /LOC>> am Rhein", [("LOC", 3, 10)]),
        (
            "reiste vonBerlinnachWien",
            "reiste von<<LOC Berlin /LOC>>nach<<LOC Wien /LOC>>",
            [("LOC", 10, 16), ("LOC", 20, 24)],
        ),
        (
            "reiste vonBerlinnachWien",
            "reiste von <<LOC Berlin /LOC>> nach <<LOC Wien /LOC>>",
            [("LOC", 10, 16), ("LOC", 20, 24)],
        ),
        ("李白到了长安。", "<<PER 李白 /PER>>到了<<LOC 长安 /LOC>>。", [("PER", 0, 2), ("LOC", 4, 6)]),
        ("李白到了长安。", "好的：<<PER 李白 /PER>> 到了 <<LOC 长安 /LOC>> 。", [("PER", 0, 2), ("LOC", 4, 6)]),
        (
            "Auf\u200clage für Cotta in Tübingen",
            tag("Auflage für Cotta in Tübingen"),
            [("PER", 13, 18), ("LOC", 22, 30)],
        ),
        ("in Tu\u0308bingen 𝔄 Ulm", tag("in Tübingen A Ulm"), [("LOC", 3, 12), ("LOC", 15, 18)]),
        ("<<Faust>> von Goethe", tag("<<Faust>> von Goethe"), [("PER", 14, 20)]),
        ("von Ber¬\r\nlin aus", tag("von Berlin aus"), [("LOC", 4, 13)]),
        ("17 Potsdam\n18 Berlin", tag("17 Potsdam\n18 Berlin"), [("LOC", 3, 10), ("LOC", 14, 20)]),
        ("Goethe starb.\n\nENDE", tag("Goethe starb.\n\nENDE"), [("PER", 0, 6)]),
    ],
)
def test_names_land_on_the_spelling_of_the_source(align, source, reply, expected):
    result = align(source, reply)
    assert offsets(result) == expected
    assert not result.unplaced


@pytest.mark.parametrize(
    ("source", "reply"),
    [
        ("am Arm", "am <<LOC Ulm /LOC>>"),
        ("am Arm", "<<LOC Ulm /LOC>>"),
        ("am Arm", "am Arm in <<LOC Ulm /LOC>>"),
        ("er kam vom Dach", "er kam <<LOC Rom /LOC>> Dach"),
        ("unter den Ulmen", "unter den Ulmen bei <<LOC Ulm /LOC>>"),
        ("am Arm", "1 <<LOC Ulm /LOC>>\nEND"),
    ],
)
def test_an_invented_name_is_listed_and_not_placed(align, source, reply):
    result = align(source, reply)
    assert not result.entities
    assert [name.label for name in result.unplaced] == ["LOC"]


@pytest.mark.parametrize(
    "wrapped",
    [
        "Here is the text with <<PER … /PER>> marks:\n\n{}\n\nI marked <<PER Goethe /PER>> as a person.",
        "```text\n{}\n```",
        "Perhaps <<LOC Morgen /LOC>> is a place? No.\n</think>\n{}",
        "<think>" + PROSE.replace("Regen", "<<LOC Regen /LOC>>") + "</think>{}",
        "Original:\n" + PROSE + "\n\nAnnotated:\n{}",
        "{0}\n\nOnce more:\n{0}",
    ],
)
def test_wrapping_is_ignored(align, wrapped):
    result = align(PROSE, wrapped.format(tag(PROSE)))
    assert found(result) == [("PER", "Goethe"), ("LOC", "Weimar"), ("LOC", "Potsdam"), ("LOC", "Berlin")]
    assert not result.unprocessed
    assert not result.unplaced


@pytest.mark.parametrize("left_out", range(3))
def test_a_skipped_paragraph_is_unprocessed(align, left_out):
    paragraphs = PROSE.split("\n\n")
    skipped = paragraphs.pop(left_out)
    result = align(PROSE, tag("\n\n".join(paragraphs)))
    assert [PROSE[gap.start : gap.end].strip(". \n") for gap in result.unprocessed] == [skipped.strip(".")]


@pytest.mark.parametrize(
    "reply",
    [
        "PER:\n- Kant",
        "PER: Kant\nLOC: Königsberg",
        "<PER>Kant</PER> in <LOC>Königsberg</LOC>",
        "**Kant** in **Königsberg**",
        '{"persons": ["Kant"], "places": ["Königsberg"]}',
        "Kant in Königsberg\n\nPerson: Kant",
        "1 Kant, Königsberg\nEND",
        "I cannot help with that.",
        "No names.",
        "<<Kant in Königsberg",
        "<<TYPE Kant /TYPE>> in <<TYPE Königsberg /TYPE>>",
        "<think>Kant in Königsberg",
        "",
    ],
)
def test_another_kind_of_answer_never_passes_for_no_names(align, reply):
    result = align("Kant in Königsberg", reply)
    assert [(gap.start, gap.end) for gap in result.unprocessed] == [(0, 18)]


@pytest.mark.parametrize("reply", ["{}", "There is no PER, LOC or ORG here:\n{}", "END", "No names.\nEND"])
def test_a_text_without_names_counts_as_read(align, reply):
    result = align("Es regnete den ganzen Tag.", reply.format("Es regnete den ganzen Tag."))
    assert (result.entities, result.unprocessed) == ((), ())


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("1 <<PER Paris /PER>> <<LOC Paris /LOC>>\nEND", [("PER", 0, 5), ("LOC", 14, 19)]),
        ("1 PER Paris; LOC Paris\r\n2 LOC Berlin;\r\nEND", [("PER", 0, 5), ("LOC", 14, 19), ("LOC", 42, 50)]),
        ("3: ORG: Rat von Ulm, LOC: Ulm\nEND", [("ORG", 55, 66), ("LOC", 63, 66)]),
        ("1 GOD Paris; LOC Paris\nEND", [("LOC", 14, 19)]),
        ("2: <<LOC Berlin /LOC>>\n**END**", [("LOC", 42, 50)]),
        ("Line 3 <<ORG Rat von <<LOC Ulm /LOC>> /ORG>>\nEND", [("ORG", 55, 66), ("LOC", 63, 66)]),
        ("2 <<LOC Ulm /LOC>> <<LOC Ulm /LOC>>\nEND", [("LOC", 63, 66)]),
        ("40 <<LOC Ulm /LOC>>\nEND", [("LOC", 63, 66)]),
    ],
)
def test_a_list_is_placed_by_line_and_order(align, reply, expected):
    result = align("Paris kam aus Paris.\nEin Berliner verließ Ber¬\nlin zum Rat von Ulm.", reply)
    assert offsets(result) == expected
    assert not result.unprocessed


def test_the_order_of_a_list_outweighs_whole_words(align):
    result = align("Kants Brief an Cotta zeigt, was Kant wollte.", "1 PER Kant; PER Cotta; PER Kant\nEND")
    assert offsets(result) == [("PER", 0, 4), ("PER", 15, 20), ("PER", 32, 36)]


def test_a_list_out_of_order_still_finds_whole_words(align):
    result = align("Der Ulmer kam aus Ulm zu Kant.", "1 PER Kant; LOC Ulm\nEND")
    assert offsets(result) == [("LOC", 18, 21), ("PER", 25, 29)]


def test_a_listed_name_keeps_its_own_closing_quote(align):
    result = align('Der Verein „Hansa" kauft die "Ida" in Ulm.', '1 ORG Verein „Hansa"; ORG "Ida"; LOC Ulm**\nEND')
    assert found(result) == [("ORG", 'Verein „Hansa"'), ("ORG", "Ida"), ("LOC", "Ulm")]


def test_a_name_may_be_digits_and_punctuation(align):
    assert found(align("Das 4. rückte vor.", "Das <<ORG 4. /ORG>> rückte vor.")) == [("ORG", "4.")]


def test_a_list_without_its_end_mark_leaves_the_rest_open(align):
    result = align(PROSE, "1 <<PER Goethe /PER>> <<LOC Weimar /LOC>>\n3 <<LOC Potsdam /LOC>>")
    assert len(result.entities) == 3
    assert PROSE[result.unprocessed[0].start :].startswith("im Sande")


@given(st.lists(st.sampled_from([*tag(PROSE).split(" "), "\n", "END", "2", "```", "</think>"])).map(" ".join))
def test_no_reply_can_alter_the_source(align, reply):
    result = align(PROSE, reply)
    assert result.text == PROSE
    assert all(entity.text == PROSE[entity.start : entity.end].strip() for entity in result.entities)


def test_recorded_replies_align_whole(align, corpora):
    for line in (corpora / "llm-replies/hipe2020-de/replies.jsonl").read_text().splitlines():
        article = json.loads(line)
        for kind, reply in article["replies"].items():
            result = align(article["text"], reply + "\nEND" * kind.startswith("list"))
            assert (len(result.entities), result.unprocessed) == (reply.count("<<"), ())


def test_names_keep_their_span_when_letters_change_and_words_are_joined(align, corpora):
    chance = random.Random(1)

    def misspell(match):
        letter = chance.choice("abcdefghijklmnopqrstuvwxyz")
        return match[0] if match[1] or chance.random() > 0.03 else chance.choice([letter, "", match[0] + letter])

    exact = total = 0
    for path in sorted(corpora.glob("hipe2022/**/*hipe2020-dev-*.tsv")):
        for gold in read(path):
            names = [entity for entity in gold.entities if entity.label in ("PER", "LOC", "ORG")]
            reply = re.sub(r"(<<[A-Z]+ | /[A-Z]+>>)|[^\W\d]", misspell, render(gold.text, names)).replace("¬\n", "")
            exact += len(
                {(name.label, name.start, name.end) for name in names} & set(offsets(align(gold.document, reply)))
            )
            total += len(names)
    print(f"{exact} of {total} names are on their exact span")
    assert exact / total >= 0.995
