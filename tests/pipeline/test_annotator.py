import asyncio
import itertools
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onomast import Annotator, Document, InputError, ModelError, Result, load_profile
from onomast.document import Span
from onomast.models.chat import Reply
from scripted import ScriptedModel, found, listing, tag

PARAGRAPHS = [
    "Am frühen Morgen verließ Goethe die Stadt und fuhr bei Regen nach Norden.",
    "Die Straßen waren schlecht, und der Wagen blieb kurz vor Potsdam im Sande stecken.",
    "Erst am dritten Abend erreichte die Gesellschaft Berlin und fand dort ein Quartier.",
]
TEXT = "\n\n".join(PARAGRAPHS)
ALL = [("PER", "Goethe"), ("LOC", "Potsdam"), ("LOC", "Berlin")]


def annotate(text, script=tag, window=None, **settings):
    model = ScriptedModel(script, window)
    with Annotator(model, **settings) as annotator:
        return annotator.annotate(text), model


def first_then(*replies):
    """Gives these replies, and good ones after them."""
    waiting = list(replies)
    return lambda chunk: waiting.pop(0) if waiting else tag(chunk)


def test_the_last_message_is_the_chunk_alone():
    result, model = annotate(TEXT, context="A made-up diary")
    assert found(result) == ALL
    assert model.chunks == [TEXT]
    assert "A made-up diary" in model.requests[0].messages[0].content
    assert result.run["usage"]["calls"] == 1


@pytest.mark.parametrize("text", ["", " \r\n", "* * *"])
def test_a_text_with_nothing_to_read_costs_no_call(text):
    result, model = annotate(text)
    assert (result.text, result.entities, result.unprocessed, model.requests) == (text, (), (), [])


@given(
    st.lists(st.sampled_from(["Carl August", "Ber¬\nlin", "Ulm", "und", "ging.", "Dr.", "\n\n", "𝔄"]), max_size=120),
    st.integers(50, 200),
    st.sampled_from([("inline", tag), ("list", listing)]),
)
def test_no_name_is_lost_or_doubled_at_a_seam(words, size, form):
    text = " ".join(words)
    result, _ = annotate(text, form[1], reply=form[0], chunk_size=size)
    names = re.finditer("Carl August|Ber¬\nlin|Ulm", text)
    assert [(entity.start, entity.end) for entity in result.entities] == [name.span() for name in names]
    assert not result.unprocessed


def test_marks_in_the_source_stay_text():
    text = "Er schrieb <<PER Faust /PER>> und meinte Goethe."
    result, _ = annotate(text)
    assert (result.text, found(result)) == (text, [("PER", "Goethe")])


def test_a_cut_reply_keeps_its_names_and_the_rest_is_asked_again():
    result, _ = annotate("Ulm, Bonn, Trier", first_then(Reply("<<LOC Ulm /LOC>>, <<LO", "cut")))
    assert [entity.text for entity in result.entities] == ["Ulm", "Bonn", "Trier"]
    assert not result.unprocessed


def test_a_reply_that_is_always_cut_leaves_the_rest_unprocessed():
    result, model = annotate("Ulm, Bonn, Trier", lambda _: Reply("<<LOC Ulm /LOC>>, <<LO", "cut", "at its limit"))
    assert found(result) == [("LOC", "Ulm")]
    assert [result.text[gap.start : gap.end] for gap in result.unprocessed] == ["Bonn, Trier"]
    assert "at its limit" in result.unprocessed[0].reason
    assert not result.unplaced
    assert len(model.requests) <= 6


def test_half_a_name_at_the_cut_is_not_kept():
    result, _ = annotate("Es kam Carl August nach Ulm", first_then(Reply("Es kam <<PER Carl Au", "cut")))
    assert found(result) == [("PER", "Carl August"), ("LOC", "Ulm")]


@given(st.integers(1, len(tag(TEXT)) - 1), st.sampled_from(["cut", "complete"]))
def test_a_reply_may_stop_anywhere(length, outcome):
    result, _ = annotate(TEXT, first_then(Reply(tag(TEXT)[:length], outcome)))
    assert (found(result), result.unprocessed, result.unplaced) == (ALL, (), ())


def test_a_server_with_short_replies_still_gets_through_a_page():
    text = "\n\n".join([TEXT] * 20)
    result, _ = annotate(text, lambda chunk: Reply(tag(chunk)[:700], "cut" if len(tag(chunk)) > 700 else "complete"))
    assert (found(result), result.unprocessed) == (ALL * 20, ())


def test_a_skipped_paragraph_alone_is_asked_again():
    result, model = annotate(TEXT, first_then(tag(f"{PARAGRAPHS[0]}\n\n{PARAGRAPHS[2]}")))
    assert found(result) == ALL
    assert len(model.chunks) == 2
    assert "Potsdam" in model.chunks[1]
    assert "Goethe" not in model.chunks[1]


def test_dot_leaders_do_not_trip_a_repeat_guard():
    def guarded(chunk):
        return Reply(tag(chunk)[:80], "cut") if ". " * 30 in chunk else tag(chunk)

    result, _ = annotate("Berlin " + ". " * 120 + "17 Potsdam", guarded)
    assert found(result) == [("LOC", "Berlin"), ("LOC", "Potsdam")]


@pytest.mark.parametrize("bad", ["PER:\n- Kant", "", Reply(outcome="refused", detail="the model refused")])
def test_an_unusable_reply_is_asked_again(bad):
    result, _ = annotate("Kant in Königsberg", first_then(bad))
    assert (len(result.entities), result.unprocessed) == (2, ())


def test_a_hopeless_page_costs_a_bounded_number_of_calls():
    text = "\n\n".join([TEXT] * 20)
    result, model = annotate(text, lambda _: "I cannot help with that.")
    assert [(gap.start, gap.end) for gap in result.unprocessed] == [(0, len(text))]
    assert len(model.requests) <= 15


def test_a_refused_passage_does_not_take_its_neighbours_with_it():
    result, _ = annotate(TEXT, lambda chunk: Reply(outcome="refused") if "Sande" in chunk else tag(chunk))
    assert {("PER", "Goethe"), ("LOC", "Berlin")} <= set(found(result))
    assert "Sande" in TEXT[result.unprocessed[0].start : result.unprocessed[-1].end]


@given(
    st.sampled_from(["1 PER Goethe\n3 LOC Potsdam\n5 LOC Berlin\nEN", tag("1 Goethe\n3 Potsdam\n5 Berlin\nEN")]),
    st.data(),
)
def test_a_list_may_stop_anywhere(whole, data):
    replies = [Reply(whole[: data.draw(st.integers(1, len(whole)))], data.draw(st.sampled_from(["cut", "complete"])))]
    result, _ = annotate(TEXT, lambda chunk: replies.pop() if replies else listing(chunk), reply="list")
    assert (found(result), result.unprocessed) == (ALL, ())


@pytest.mark.parametrize(
    ("asked", "script"),
    [("list", tag), ("list", lambda _: tag(TEXT)), ("inline", lambda _: tag("1 Goethe\n3 Potsdam\n5 Berlin\nEND"))],
)
def test_either_form_is_understood_whichever_was_asked_for(asked, script):
    result, model = annotate(TEXT, script, reply=asked)
    assert (found(result), len(model.requests)) == (ALL, 1)


def test_an_unknown_type_is_not_reported_as_a_name():
    result, _ = annotate("Goethe las den Faust.", lambda _: "<<PER Goethe /PER>> las den <<WORK Faust /WORK>>.")
    assert (found(result), result.unprocessed) == ([("PER", "Goethe")], ())
    assert [(name.label, name.text) for name in result.unplaced] == [("WORK", "Faust")]


def test_chunks_fit_a_known_window():
    text = "Goethe. " + "und " * 800 + "Weimar."
    result, model = annotate(text, window=512)
    assert found(result) == [("PER", "Goethe"), ("LOC", "Weimar")]
    assert max(map(len, model.chunks)) < 200


def test_an_overflow_splits_until_the_text_fits():
    result, _ = annotate(TEXT * 10, lambda chunk: Reply(outcome="overflow") if len(chunk) > 200 else tag(chunk))
    assert (found(result), result.unprocessed) == (ALL * 10, ())


@pytest.mark.parametrize(("script", "window"), [(tag, 200), (lambda _: Reply(outcome="overflow"), None)])
def test_a_prompt_that_cannot_fit_stops_the_run(script, window):
    with pytest.raises(ModelError, match="window"):
        annotate(TEXT, script, window)


def test_votes_give_their_share_as_confidence():
    replies = [
        "<<PER Herr Kant /PER>> in <<LOC Ulm /LOC>> am <<LOC Tor /LOC>>",
        "Herr <<PER Kant /PER>> in <<LOC Ulm /LOC>> am Tor",
        "Herr <<PER Kant /PER>> in <<ORG Ulm /ORG>> am Tor",
    ]
    result, model = annotate("Herr Kant in Ulm am Tor", first_then(*replies), votes=3)
    assert [(entity.label, entity.text, entity.confidence) for entity in result.entities] == [
        ("PER", "Kant", 1),
        ("LOC", "Ulm", 2 / 3),
        ("LOC", "Tor", 1 / 3),
    ]
    assert {request.vote for request in model.requests} == {0, 1, 2}
    result, _ = annotate("Herr Kant in Ulm am Tor", first_then(*replies), votes=3, threshold=0.5)
    assert [entity.text for entity in result.entities] == ["Kant", "Ulm"]


def test_a_failed_vote_does_not_count_against_a_name():
    result, _ = annotate("in Ulm", first_then(Reply(outcome="failed")), votes=2)
    assert (result.entities[0].confidence, result.unprocessed) == (1, ())


def test_many_texts_come_back_in_order_and_are_read_as_needed():
    with Annotator(ScriptedModel()) as annotator:
        results = annotator.annotate_many(f"{number} Ulm" for number in itertools.count())
        assert [result.text for result in itertools.islice(results, 3)] == ["0 Ulm", "1 Ulm", "2 Ulm"]


def test_async_callers_and_notebooks_can_use_it():
    async def use(annotator):
        return annotator.annotate("in Ulm"), await annotator.recognise(Document("text", "in Ulm"))

    with Annotator(ScriptedModel()) as annotator:
        assert [found(result) for result in asyncio.run(use(annotator))] == [[("LOC", "Ulm")]] * 2


@pytest.mark.parametrize(("form", "script"), [("inline", tag), ("list", listing)])
def test_replies_to_the_parts_of_a_long_text_can_be_pasted_together(form, script):
    text = "\n\n".join([TEXT] * 4)
    with Annotator(reply=form, chunk_size=300) as annotator:
        replies = [script(messages[-1].content) for messages in annotator.prompts(text)]
        assert len(replies) > 2
        whole, lacking = annotator.align(text, "\n\n".join(replies)), annotator.align(text, "\n\n".join(replies[:-1]))
    assert (found(whole), whole.unprocessed) == (ALL * 4, ())
    assert lacking.unprocessed


class Promptless:
    async def recognise(self, document):
        return Result(document, document.entities([Span(0, 4, "PER"), Span(8, 11, "LOC")]))

    async def aclose(self):
        pass


def test_a_tagger_says_what_it_cannot_use(caplog):
    profile = load_profile("default").changed({"types": {"PLACE": "a place", "SHIP": "a ship"}, "context": "A log"})
    with Annotator(Promptless(), profile) as annotator:
        result = annotator.annotate("Kant in Ulm")
        assert found(result) == [("PLACE", "Ulm")]
        assert "cannot use the type SHIP or a context" in result.run["notice"]
        assert result.run["notice"] in caplog.text
        with pytest.raises(InputError, match="SHIP"):
            annotator.using(profile.changed({"types": {"SHIP": "a ship"}})).annotate("Kant in Ulm")
