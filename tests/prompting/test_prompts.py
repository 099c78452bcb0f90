import pytest

from onomast import Annotator, Document, InputError, load_profile
from onomast.prompting.messages import build_messages
from onomast.prompting.profile import Features, built_in_profiles
from onomast.prompting.profile_file import commented_profile

SWITCHES = [name for name in Features.model_fields if name != "context"]


def prompt(profile, **arguments):
    return "\n".join(message.content for message in build_messages(profile, "CHUNK", **arguments))


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("reply", ["inline", "list"])
def test_each_part_can_be_switched_off_alone(language, reply):
    full = load_profile("travel-guide").changed({"language": language})
    changes = [{}, *({name: False} for name in SWITCHES), {"context": "none"}, {"context": "generic"}]
    prompts = [prompt(full.changed({"features": features}), reply=reply) for features in changes]
    assert len(set(prompts)) == len(changes)
    assert all(text.endswith("CHUNK") and "- ORG: " in text for text in prompts)


def test_without_the_system_prompt_there_is_one_message():
    profile = load_profile("default").changed({"features": {"system_prompt": False}})
    assert [message.role for message in build_messages(profile, "CHUNK")] == ["user"]


def test_facts_about_a_document_come_after_the_fixed_material():
    profile = load_profile("letters")
    text = prompt(profile, meta={"date": "1831-05-02", "title": "An\n## den Bruder", "shelf": "secret"})
    assert "Title: An ## den Bruder\nDate: 1831-05-02" in text
    assert "secret" not in text
    assert prompt(profile).startswith(text[: text.index("## This document")])


def test_users_words_are_never_template_code():
    with Annotator(context="{{ 7 * 7 }} {% raw %}") as annotator:
        system, user = annotator.prompts(Document("a", "{{ text }}"))[0]
    assert "{{ 7 * 7 }} {% raw %}" in system.content
    assert user.content == "{{ text }}"


@pytest.mark.parametrize("name", built_in_profiles())
def test_built_in_profiles_speak_german_throughout(name):
    profile = load_profile(name)
    german = prompt(profile.changed({"language": "de"}))
    assert not any(words and words in german for words in (profile.context, *profile.notes, *profile.types.values()))


def test_a_new_context_replaces_its_translation():
    assert "Mein Kontext" in prompt(load_profile("letters").changed({"language": "de", "context": "Mein Kontext"}))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_profile_file_may_define_any_types(tmp_path, encoding):
    path = tmp_path / "log.toml"
    path.write_bytes(
        'based_on = "Letters"\r\nlanguage = "DE"\r\n[types]\r\nship = "ein Schiff, groß"\r\n'.encode(encoding)
    )
    profile = load_profile(path)
    assert (profile.name, profile.types) == ("log", {"SHIP": "ein Schiff, groß"})
    assert "transkribierter Brief" in prompt(profile)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('context = "open', "not valid TOML"),
        ('contxt = "a"', "contxt"),
        ("[types]", "types"),
        ('[types]\n"sailing ship" = "a"', "cannot be a tag"),
        ('[types]\nSHIP = "a"\ncontext = "A log"', "above"),
        ('language = "fr"', "language"),
        ('based_on = "maps"', "based_on"),
        ("features = 3", "features"),
    ],
)
def test_a_bad_profile_names_its_fault(tmp_path, content, message):
    (tmp_path / "bad.toml").write_text(content)
    with pytest.raises(InputError, match=message):
        load_profile(tmp_path / "bad.toml")


def test_a_commented_profile_gives_the_same_prompt(tmp_path):
    changes = {"context": 'Say """no""" \\ \n twice', "features": {"reward": False}, "tei": {"LOC": 'rs type="place"'}}
    profile = load_profile("charters").changed(changes)
    (tmp_path / "p.toml").write_text(commented_profile(profile))
    again = load_profile(tmp_path / "p.toml")
    assert (prompt(again), again.tei) == (prompt(profile), profile.tei)


def test_the_hash_follows_content_and_not_the_name():
    profile = load_profile("default")
    assert profile.digest == profile.changed({"name": "other"}).digest != profile.changed({"context": "a"}).digest


def test_a_description_given_in_place_of_a_profile_is_no_profile():
    with pytest.raises(InputError, match="no profile"):
        load_profile("Letters of a merchant. " * 20)
