import json
import random
from pathlib import Path

import pytest

from onomast.corpus.break_even import Way, cheapest_from
from onomast.document import total_usage
from scripted import completion, listing, tag

PRICES = ("--input-price", 2, "--output-price", 10)
WORDS = ("Kant", "Weimar", "schrieb", "gestern", "einen", "langen", "Brief,", "und", "reiste", "nicht.", "über\n")


@pytest.fixture
def corpus(tmp_path):
    chance = random.Random(0)
    texts = (" ".join(chance.choices(WORDS, k=chance.randint(50, 1500))) for _ in range(60))
    (tmp_path / "corpus.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return "corpus.jsonl"


def estimates(run):
    return {estimate["reply"]: estimate for estimate in json.loads(run.out)["estimates"]}


def test_it_counts_the_requests_of_a_run_and_sends_none(cli, model, corpus):
    found = estimates(cli("cost", corpus, *PRICES, "--votes", 2))
    inline = found["inline"]
    assert (model.bodies, inline["stored"]) == ([], 0)
    assert inline["price"] == pytest.approx((2 * inline["input_tokens"] + 10 * inline["output_tokens"]) / 1e6, 1e-4)
    assert inline["batch_price"] == inline["price"] / 2
    assert found["list"]["output_tokens"] < inline["output_tokens"] / 2

    cli("annotate", corpus, "--votes", 2)
    assert len(model.bodies) == inline["requests"] == estimates(cli("cost", corpus, "--votes", 2))["inline"]["stored"]


@pytest.mark.parametrize(("form", "reply"), [("inline", tag), ("list", listing)])
def test_a_probe_learns_an_unusual_tokenizer_and_is_not_paid_twice(cli, model, corpus, form, reply):
    def script(chunk):
        answer = completion(reply(chunk))
        answer.body["usage"] = {"prompt_tokens": 900 + len(chunk) // 2, "completion_tokens": len(reply(chunk)) // 2}
        return answer

    model.script = script
    (estimate,) = estimates(cli("cost", corpus, "--reply", form, "--probe", 12)).values()
    assert len(model.bodies) == estimate["probed"] == 12
    results = cli("annotate", corpus, "--reply", form).out.splitlines()
    usage = total_usage(json.loads(line)["run"]["usage"] for line in results)
    assert usage["reused_calls"] == 12
    for name in ("input_tokens", "output_tokens"):
        assert estimate[name] == pytest.approx(usage[name], rel=0.15)


def test_a_probe_that_fails_gives_no_figures(cli, model, pages):
    model.script = lambda _: ""
    run = cli("cost", pages(2), "--probe", 2)
    assert (run.status, run.out) == (1, "")


def test_time_follows_speed_concurrency_and_rates(cli, pages):
    def inline(*options):
        return estimates(cli("cost", pages(100), *options))["inline"]

    plain = inline("--speed", 10, "--concurrency", 4)
    assert plain["seconds"] == pytest.approx(plain["output_tokens"] / 40, 0.01)
    assert inline("--requests-per-minute", 10)["seconds"] == 600


def test_the_table_shows_when_each_way_pays(cli, pages):
    effort = ("--wage", 60, "--hand-minutes", 11, "--check-minutes", 1, "--llm-hours", 5)
    out = cli("cost", pages(1), "--input-price", 0, "--output-price", 0, *effort, "--to", "table").out
    rows = {line.split("  ")[0]: line for line in out.splitlines()}
    assert rows["an LLM"].endswith(" 30 pages")
    assert rows["a trained tagger"].endswith("never")
    assert "Give --input-price" in cli("cost", pages(1), "--to", "table").out


def test_break_even_skips_a_way_that_is_never_cheapest():
    hand, tagger = Way("hand", 0, 10), Way("tagger", 900, 1)
    assert cheapest_from([hand, Way("llm", 80, 2), tagger]) == {"hand": 0, "llm": 10, "tagger": 820}
    assert cheapest_from([hand, Way("llm", 800, 9), tagger]) == {"hand": 0, "tagger": 100}


def test_an_empty_text_costs_nothing_and_an_unread_file_is_told(cli, pages):
    assert estimates(cli("cost", "-", *PRICES, "--probe", 3, "--model", "openai:any"))["inline"]["price"] == 0
    Path("bad.jsonl").write_text("{")
    assert cli("cost", pages(1), "bad.jsonl").status == 3
