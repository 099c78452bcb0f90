"""Replies that are good although they look odd, and replies that look good although they are not."""

import time

import pytest

from onomast import Annotator
from onomast.models.chat import Reply
from scripted import ScriptedModel, found, listing, tag

SENTENCE = "Gestern kam Grimm aus Kassel zurück."
NAMES = [("PER", "Grimm"), ("LOC", "Kassel")]
PAYERS = [("Kant", "Ulm"), ("Cotta", "Bonn"), ("Grimm", "Wien"), ("Goethe", "Trier"), ("Leibniz", "Kassel")]


def answered(source, reply):
    """The result if the model gives this reply at first and a good one after that, and the number of calls."""
    replies = iter([reply])
    model = ScriptedModel(lambda chunk: next(replies, None) or tag(chunk))
    with Annotator(model=model) as annotator:
        result = annotator.annotate(source)
    assert not result.unprocessed
    return result, len(model.requests)


@pytest.mark.parametrize(
    "source",
    [
        "1. Goethe\n\n2. Kant\n\n3. Cotta",
        "12\n\nGoethe\n\n13\n\nKant",
        "1) Ulm\n\n2) Bonn",
        "1790. Goethe, Kant",
    ],
)
def test_the_copy_of_a_numbered_source_is_no_list(source):
    result, calls = answered(source, tag(source))
    assert (len(result.entities), calls) == (tag(source).count("<<"), 1)


def test_a_year_and_a_word_in_capitals_are_no_list():
    result, calls = answered("1790 NICHTS am 3ten. Es regnete.", "1790 NICHTS am 3. Es regnete.")
    assert (result.entities, result.unplaced, calls) == ((), (), 1)


def test_a_copy_that_stops_at_the_word_ende_is_no_empty_list():
    result, _ = answered("Es regnete.\n\nENDE\n\nGoethe kam.", "Es regnete.\n\nENDE")
    assert found(result) == [("PER", "Goethe")]


@pytest.mark.parametrize(
    "reply",
    [
        "Der Regen fiel den gantzen Tag.\n\nDer Text enthält keine Personen, Orte oder Organisationen.",
        "Original: Der Regen fiel den gantzen Tag.\nMarkiert: Der Regen fiel den gantzen Tag.",
        "**Ergebnis:**\nDer Regen fiel den ganzen Tag.",
        "Der Regen fiel den ganzen Tag.\n\n**Note:** there is no PER, LOC or ORG here.",
    ],
)
def test_a_remark_does_not_spoil_a_copy_without_names(reply):
    assert answered("Der Regen fiel den gantzen Tag.", reply)[1] == 1


@pytest.mark.parametrize(
    "reply",
    [
        f"{SENTENCE}\n\nPeople: Grimm\nPlaces: Kassel",
        f"{SENTENCE}\n\n- Grimm (a scholar)",
        "Gestern kam <<TAG Grimm /TAG>> aus <<TAG Kassel /TAG>> zurück.",
        "-format\n\n-level\n\n" * 20 + "-end\n\n#",
        "I am sorry, but I cannot help with this text.\nEND",
        "END\nDabei kann ich leider nicht helfen.",
        "Gestern kam <<PER Gri",
        "Gestern kam <<PER Grimm /PER>> aus <<LO",
        "Gestern kam <<PER Grimm /PER>> aus <<LOC Kassel /LO",
    ],
)
def test_a_reply_that_would_lose_names_is_asked_again(reply):
    result, calls = answered(SENTENCE, reply)
    assert (found(result), calls) == (NAMES, 2)


@pytest.mark.parametrize(
    "reply",
    [
        "Gestern kam <PER Grimm /PER> aus <LOC Kassel /LOC>> zurück.",
        "Gestern kam <<PER:Grimm/PER>> aus <<LOCKassel/LOC>> zurück.",
        tag(SENTENCE).replace("<", "&lt;").replace(">", "&gt;"),
        tag(SENTENCE).replace("<", "\\<").replace(">", "\\>"),
        "Gestern kam <<PER Grimm /PER>> aus <<LOC Kassel zurück.\nThat is all.",
        "<|channel|>analysis<|message|><<PER Gestern /PER>>?<|channel|>final<|message|>" + tag(SENTENCE),
        tag(SENTENCE).replace("LOC", "PER") + "\n\nNo, that is a town. Corrected:\n" + tag(SENTENCE),
        '1 PER **Grimm**; LOC "Kassel"\nEND',
        "| 1 | PER | Grimm |\n| 1 | LOC | Kassel |\nEND",
        "1 PER Grimm (a scholar); LOC Kassel\nEND",
        "1 PER Grimm LOC Kassel\nEND",
        "1 PER Grimm|LOC Kassel |\nEND",
        "1 PER: Grimm | | LOC: Kassel\nEND",
    ],
)
def test_a_slip_in_the_notation_costs_no_name_and_no_call(reply):
    result, calls = answered(SENTENCE, reply)
    assert (found(result), result.unplaced, calls) == (NAMES, (), 1)


@pytest.mark.parametrize("remark", ["", "Here is the list:", "I cannot find any names.", "Es gibt keine Namen.", "1 -"])
def test_a_remark_does_not_spoil_an_empty_list(remark):
    assert answered("Der Regen fiel den gantzen Tag.", f"{remark}\nEND")[1] == 1


def test_a_list_may_give_a_type_once_for_several_names():
    result, _ = answered("Ulm und Bonn, sagt Kant, Immanuel.", "1 LOC Ulm, Bonn; PER Kant, Immanuel\nEND")
    assert found(result) == [("LOC", "Ulm"), ("LOC", "Bonn"), ("PER", "Kant, Immanuel")]


@pytest.mark.parametrize("number", ["Item", "{}."])
def test_a_model_stuck_on_one_line_has_not_read_the_following_ones(number):
    def register(payers):
        return " ".join(f"{number.format(n)} {who} zu {where} gibt ein Huhn." for n, (who, where) in enumerate(payers))

    stuck = tag(register([*PAYERS[:2], *[PAYERS[1]] * 20]))
    result, _ = answered(register(PAYERS), Reply(stuck, "cut"))
    assert [entity.text for entity in result.entities] == [name for payer in PAYERS for name in payer]


@pytest.mark.parametrize(
    ("source", "reply", "names"),
    [
        (
            "Herr G o e t h e aus W e i m a r kam.",
            "Herr <<PER Goethe /PER>> aus <<LOC Weimar /LOC>> kam.",
            ["G o e t h e", "W e i m a r"],
        ),
        ("ذَهَبَ مُحَمَّدٌ إِلَى مَكَّةَ", "ذهب <<PER محمد /PER>> إلى <<LOC مكة /LOC>>", ["مُحَمَّدٌ", "مَكَّةَ"]),
        ("孔子生於魯國。", "<<PER孔子/PER>>生於<<LOC魯國/LOC>>。", ["孔子", "魯國"]),
        ("vonBerlinnachWien" * 300, tag("von Berlin nach Wien " * 300), ["Berlin", "Wien"] * 300),
    ],
    ids=["letter-spacing", "vowel points", "Chinese", "no spaces"],
)
def test_spaces_and_vowel_points_may_differ(source, reply, names):
    result, calls = answered(source, reply)
    assert ([entity.text for entity in result.entities], calls) == (names, 1)


def test_a_long_copy_without_a_long_equal_stretch_is_aligned_quickly():
    started = time.process_time()
    with Annotator() as annotator:
        result = annotator.align("Ulm und Bonn. " * 1000, tag("Ulm vnd Bonn. " * 1000))
    assert (len(result.entities), result.unprocessed) == (2000, ())
    assert time.process_time() - started < 5


PARTS = "Kant, Cotta und Grimm blieben den Winter über daheim.\n\nUlm, Bonn und Trier lagen damals tief im Schnee."


def pasted(form, wrap):
    with Annotator(chunk_size=60, reply=form) as annotator:
        replies = [(tag if form == "inline" else listing)(prompt[-1].content) for prompt in annotator.prompts(PARTS)]
        return annotator.align(PARTS, wrap.format(*replies))


@pytest.mark.parametrize("form", ["inline", "list"])
@pytest.mark.parametrize("wrap", ["<think>Hm.</think>\n{}\n<think>Hm.</think>\n{}", "```\n{}\n```\n{}"])
def test_each_pasted_reply_may_have_its_own_wrapping(form, wrap):
    result = pasted(form, wrap)
    assert (len(result.entities), result.unprocessed) == (6, ())


def test_pasted_lists_in_the_wrong_order_leave_their_parts_unprocessed():
    result = pasted("list", "{1}\n{0}")
    assert [(gap.start, gap.end) for gap in result.unprocessed] == [(0, len(PARTS))]
