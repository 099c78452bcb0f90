import pytest

from onomast.document import Document, Result
from onomast.errors import InputError
from onomast.prompting.messages import build_messages
from onomast.prompting.profile import load_profile
from onomast_eval.grid import load_grid
from onomast_eval.held_out import held_out


@pytest.fixture
def grid(tmp_path):
    def load(text):
        (tmp_path / "grid.toml").write_text(text, "utf-8")
        return load_grid(str(tmp_path / "grid.toml"))

    return load


@pytest.mark.parametrize(
    ("preset", "size", "reference"),
    [
        ("context", 8, "Full prompt, language de"),
        ("shots", 14, "shots 32, language de"),
        ("features", 11, "Specific context"),
    ],
)
def test_every_cell_of_a_preset_has_its_own_prompt(preset, size, reference):
    grid, profile = load_grid(preset), load_profile("newspapers")
    prompts = {
        (cell.settings["shots"], build_messages(profile.changed(cell.profile_changes), "")) for cell in grid.cells
    }
    assert len(prompts) == len(grid.cells) == size
    assert grid.cells[grid.reference].name == reference


def test_rows_are_crossed_with_what_varies_and_override_single_features(grid):
    cells = grid(
        "all.features = {think = false, reward = false}\nvary.features.markdown = [true, false]\n"
        '[[rows]]\nname = "plain"\n[[rows]]\nname = "paid"\nfeatures.reward = true\nreply = "list"'
    ).cells
    assert [cell.shown for cell in cells] == [
        ["plain", "true"],
        ["plain", "false"],
        ["paid", "true"],
        ["paid", "false"],
    ]
    assert cells[3].profile_changes == {"features": {"think": False, "reward": True, "markdown": False}}
    assert cells[3].settings == {"reply": "list"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("vary = [", "not valid TOML"),
        ("", "varies nothing"),
        ("vary.shots = 4", "shots: Input should be a valid list"),
        ("vary.shots = []", "at least 1"),
        ("vary.shots = [1, 1]", "repeats"),
        ("vary.shoots = [1]", "cannot set 'shoots'"),
        ("vary.features = [1]", "cannot set 'features'"),
        ("vary.examples.k = [1]", "set shots"),
        ("vary.shots = [1]\nreference.shots = 2", "no cell fits"),
        ("vary.shots = [1]\n[[rows]]\nshots = 2", "sets too"),
        ("[[rows]]\nname = 'a'\n[[rows]]\nshots = 2", "row 2 has no name"),
        (f"vary.shots = {list(range(30))}\nvary.votes = {list(range(30))}", "more than 500 cells"),
    ],
)
def test_a_bad_grid_is_explained(grid, text, message):
    with pytest.raises(InputError, match=message):
        grid(text)


LETTER = "Am dritten Mai reiſte Frau Lindner von Bamberg nach Würzburg, wo der Verein sie erwartete. Sie blieb dort."


@pytest.mark.parametrize(
    "text",
    [
        LETTER,
        LETTER.upper().replace("BAMBERG", "BAM¬\r\nBERG").replace(",", " ,"),
        "Frau Lindner von Bamberg",
        f"Ein anderer Anfang. {LETTER[10:90]} Ein anderes Ende.",
        "Vorwort. Kant lebte in Königsberg. Nachwort.",
        "ULM.",
    ],
)
def test_an_evaluated_text_is_no_example_under_another_id(text):
    evaluated = [Document("a", LETTER), Document("b", "Kant lebte in Königsberg."), Document("c", "Ulm")]
    other = Result(Document("a", "Im Juni kam Frau Lindner aus Ulm nach Bamberg zurück."))
    assert held_out([Result(Document("copy", text)), other], evaluated) == [other]


def test_a_name_too_long_for_a_file_is_no_file(grid):
    with pytest.raises(InputError, match="There is no grid"):
        load_grid("x" * 5000)
    assert grid(f"vary.profile = ['{'x' * 5000}']").cells[0].settings == {"profile": "x" * 5000}
