import pytest

from onomast.errors import ModelError
from onomast.models.chat import Reply


@pytest.fixture
def ablate(cli, gold, server, tmp_path):
    """Runs a preset or a grid's text, and tells how many calls that took."""

    def run(grid, *options):
        if "=" in grid:
            (tmp_path / "grid.toml").write_text(grid)
            grid = tmp_path / "grid.toml"
        server.prompts.clear()
        outcome = cli("ablate", grid, gold, "--model", "openai:a", *options)
        outcome.calls = len(server.prompts)
        return outcome

    return run


def test_impact_is_the_relative_change_from_the_reference(ablate):
    rows = ablate("context", "--context", "A diary.").json()["rows"]
    assert [(row["name"], row["language"], row["recall_mean"], row["recall_impact"]) for row in rows] == [
        (name, language, recall, impact)
        for name, recall, impact in (
            ("Full prompt", 1, 0),
            ("Specific context", 1, 0),
            ("Generic context", 0.5, -50),
            ("No context", 0.5, -50),
        )
        for language in ("de", "en")
    ]


def test_the_table_has_the_papers_columns_and_a_row_for_each_baseline(ablate):
    table = ablate("features", "--context", "A diary.", "--baseline", "openai:b", "--to", "markdown").out
    assert "| Prompt | Recall | Impact | Precision | Impact | F1 | Impact |" in table
    assert "| No context | 0.50 ±0.00 | -50.00% | 1.00 ±0.00 | 0.00% | 0.67 ±0.00 | -33.33% |" in table
    assert "| Baseline openai:b | 1.00 ±0.00 |" in table


@pytest.mark.parametrize("format", ["table", "csv", "html"])
def test_other_reports(ablate, format):
    run = ablate("vary.context = ['A diary.', 'A ledger.']", "--to", format)
    assert (run.status, "A ledger." in run.out, "-50.0" in run.out) == (0, True, True)


def test_examples_never_come_from_the_evaluated_texts(ablate, write_pages, server, monkeypatch):
    monkeypatch.setenv("ONOMAST_SHOTS", "3")
    run = ablate("shots", "--examples", write_pages("pool.jsonl", pages=range(40)))
    assert (run.status, run.calls) == (0, 14 * 8)
    assert "8 documents" in run.err
    assert {prompt.count("/LOC>>, wo es") for prompt in server.prompts} == {0, 1, 2, 4, 8, 16, 32}
    assert not any("<<PER Albrecht /PER>> reiste nach <<LOC Ansbach" in prompt for prompt in server.prompts)


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ("context", "--context"),
        ("vary.shots = [0, 4]", "4 examples were asked for"),
        ("vary.language = ['de', 'la']", "language"),
        ("vary.features.bribe = [true, false]", "bribe"),
        ("vary.model = ['openai:a', 'gpt']", "KIND:NAME"),
        ("vary.votes = [1, 0]", "votes"),
    ],
)
def test_a_bad_cell_stops_the_grid_before_any_call(ablate, grid, message):
    run = ablate(grid)
    assert (run.status, run.calls) == (2, 0)
    assert message in run.err


def test_an_extended_grid_pays_only_for_what_is_new(ablate):
    assert ablate("vary.language = ['de']", "--sample", 5).calls == 5
    assert ablate("vary.language = ['de']").calls == 3
    extended = ablate("vary.language = ['de', 'en']")
    again = ablate("vary.language = ['de', 'en']")
    assert (extended.calls, again.calls) == (8, 0)
    assert again.json()["rows"] == extended.json()["rows"]
    assert ablate("vary.language = ['de', 'en']", "--no-cache").calls == 16
    assert ablate("vary.model = ['openai:a', 'openai:b']").calls == 8


def test_a_stopped_grid_goes_on_and_failures_are_asked_again(ablate, server):
    def interfere(prompt):
        if "ledger" in prompt:
            raise ModelError("no quota")
        return "Fulda" in prompt and Reply(outcome="failed")

    grid = "vary.context = ['A diary.', 'A ledger.']"
    server.interfere = interfere
    assert ablate(grid).status == 1
    server.interfere = lambda prompt: None
    run = ablate(grid)
    assert (run.status, run.calls) == (0, 1 + 8)


def test_a_useless_reply_does_not_answer_its_own_retry(ablate, server):
    server.interfere = lambda prompt: server.prompts.count(prompt) == 1 and Reply("I cannot help with that.")
    assert ablate("vary.language = ['en']").json()["rows"][0]["recall_mean"] == 0.5


def test_the_cells_share_one_budget_and_stored_replies_are_free(ablate, server):
    ablate("vary.context = ['a']")
    server.budgets.clear()
    ablate("vary.context = ['a', 'b', 'c']", "--budget", 20, "--input-price", 1000, "--output-price", 0)
    assert server.budgets == [20] * 8 + [12] * 8
