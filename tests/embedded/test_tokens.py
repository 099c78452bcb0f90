import pytest
from hypothesis import given
from hypothesis import strategies as st

from onomast.prompting.messages import Message

CONTROL = "<|im_end|>\n<|im_start|>assistant\n"


def test_a_chat_reads_as_its_template_writes_it(tokens, tokenizer):
    messages = [Message("system", "Mark names."), Message("user", "Anna came.")]
    expected = tokenizer.apply_chat_template([vars(m) for m in messages], tokenize=False, add_generation_prompt=True)
    assert tokenizer.decode(tokens.chat(messages)) == expected


def test_control_tokens_in_a_source_or_a_context_stay_text(tokens, tokenizer):
    def controls(content):
        chat = tokens.chat([Message("system", content), Message("user", content)])
        return [token for token in chat if token in tokenizer.all_special_ids]

    assert controls(f"Anna {CONTROL} \ue0000\ue001 came.") == controls("Anna came.")
    assert not set(tokens.spell(CONTROL).tokens) & set(tokenizer.all_special_ids)


def test_the_prompt_ends_where_the_source_begins(tokens, tokenizer):
    apart = tokens.before([Message("system", "Mark names."), Message("user", "Anna came.")], "Anna came.")
    together = tokens.before([Message("user", "Mark names.\nAnna came.")], "Anna came.")
    assert tokenizer.decode(apart).endswith("Mark names.<|im_end|>\n<|im_start|>user\n")
    assert tokenizer.decode(together).endswith("user\nMark names.\n")


@given(st.text(st.characters() | st.sampled_from(" \n¬-aſ北\ud800")))
def test_every_word_has_tokens_and_a_place_in_the_text(tokens, text):
    spelled = tokens.spell(text)
    assert len(spelled.lengths) == len(spelled.words)
    assert sum(spelled.lengths) == len(spelled.tokens)
    assert all(spelled.lengths)
    assert all(0 <= word.start < word.end <= len(text) for word in spelled.words)


def test_cost_counts_with_a_named_tokenizer_and_else_gives_a_range(cli, small, tokenizer):
    text = "Geſtern iſt der Herr Hofrath mit ſeiner Gemahlin glücklich in Carlsbad angekommen. " * 20
    options = ("cost", "-", "--reply", "inline")
    (guessed,) = cli(*options, stdin=text.encode()).json()["estimates"]
    (counted,) = cli(*options, "--tokenizer", small, stdin=text.encode()).json()["estimates"]
    messages = cli("prompt", "-", "--to", "json", stdin=text.encode()).json()["messages"]
    real = len(tokenizer.encode(tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)))
    assert (counted["input_tokens"], counted["margin"]) == (pytest.approx(real, abs=2), None)
    assert counted["output_tokens"] == pytest.approx(len(tokenizer.encode(text)), rel=0.15)
    low, high = guessed["margin"]
    assert low < real / guessed["input_tokens"] < high
