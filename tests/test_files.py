import pytest
from hypothesis import given
from hypothesis import strategies as st

from onomast import InputError, OnomastError
from onomast.files import Source, write_atomically

TEXTS = [
    "Köln",
    "Müller",
    "Élise à Besançon",
    "Kant’s “Critique”, £5",
    "Tromsø, São Paulo, Señor Muñoz",
    "id;name\n1;Nižnaja Salda\n2;Zürich\n",
    "It was a long way. " * 1000 + "Köln",
    "à Genève",
    "Grüße aus Tübingen – „schön“ für 5 €\r\nund\rweiter\n",
    "Ä.ö,;ü!!~~ ß^^ §§ 1/2 *** é#è|| ±± ¬\n¬ ¬ »« °°° þ" * 3,
]


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_text_is_read_as_it_was_saved(text, encoding):
    assert Source("a.txt", text.encode(encoding)).text == text


@pytest.mark.parametrize("text", ["", "Ulm", "李白", "Auguſt 𝔄 ꝛ aͤ \ue000\u200c", "Ende\x1a", "Seite\fSeite", "Москва"])
def test_utf8_is_never_taken_for_something_else(text):
    assert Source("a.txt", text.encode()).text == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_needs_no_mark(encoding):
    assert Source("a.txt", TEXTS[-2].encode(encoding)).text == TEXTS[-2]


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", bytes(range(256)) * 4, b"\0" * 64])
def test_a_binary_file_is_refused(data):
    with pytest.raises(InputError, match="binary"):
        assert Source("a.txt", data).text


@given(st.text(st.characters(min_codepoint=1, exclude_categories=["Cs"], exclude_characters="\ufeff")))
def test_any_utf8_is_read_as_utf8(text):
    assert Source("a.txt", text.encode()).text == text


@pytest.mark.parametrize(
    "data",
    [
        "Пушкин приехал в Москву".encode("cp1251"),
        "Ο Όμηρος ήρθε στην Αθήνα".encode("cp1253"),
        "Pan Dvořák přijel do Plzně.".encode("cp1250"),
        "Petőfi Győrből érkezett.".encode("cp1250"),
        "Pani Dąbrowska jest w Łodzi.".encode("iso8859-2"),
        "id;name\n1;Berlin\n2;Weimar\n3;Müller\n4;Słowacki\n".encode("cp1250"),
        "Grüße".encode("mac_roman"),
        "Il a été à Orléans.".encode("mac_roman"),
        "Die Straße nach Ulm".encode("mac_roman"),
        "Die Straße nach Ulm".encode("cp850"),
        "Köln ".encode() + b"\xe4 und Ulm",
        "Kant’s ".encode() + b"\xe4 und Ulm",
    ],
)
def test_another_encoding_is_refused_and_not_garbled(data):
    with pytest.raises(InputError, match="UTF-8"):
        assert Source("a.txt", data).text


def test_a_second_byte_order_mark_is_content_but_not_in_toml():
    assert Source("a.txt", "\ufeffUlm".encode("utf-8-sig")).text == "\ufeffUlm"
    assert Source("a.toml", "\ufeffa = 1".encode("utf-8-sig")).toml() == {"a": 1}


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def chunks():
        yield b"new"
        raise OSError(28, "No space left on device")

    (tmp_path / "out").write_bytes(b"old")
    with pytest.raises(OnomastError, match="No space"):
        write_atomically(tmp_path / "out", chunks())
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
