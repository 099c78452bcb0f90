import io
import re
import zipfile

import pytest

from onomast.api import limits
from scripted import api_error

TEI = b"<TEI xmlns='http://www.tei-c.org/ns/1.0'>\r\n<text><body><p>Kant in K&#246;nigsberg</p></body></text></TEI>"


def names(response):
    return [(entity["label"], entity["text"]) for entity in response.json()["entities"]]


def test_annotate(client, server):
    response = client.post("/v1/annotate", json={"text": "𝔄 Kant in Ulm", "context": "A made-up note"})
    assert response.json()["entities"][0] == {
        "start": 2, "end": 6, "label": "PER", "text": "Kant", "confidence": None, "ref": None,
    }  # fmt: skip
    assert "A made-up note" in server.bodies[0]["messages"][0]["content"]
    assert names(client.post("/v1/annotate", json={"text": ""})) == []


def test_a_request_may_bring_its_own_types(client, server):
    server.script = lambda _: "die <<SHIP Möwe /SHIP>>"
    response = client.post("/v1/annotate", json={"text": "die Möwe", "profile": {"types": {"ship": "a ship"}}})
    assert names(response) == [("SHIP", "Möwe")]


def test_a_request_chooses_among_the_configured_models(serve, server):
    client = serve(["openai:first", "openai:second"])
    assert client.get("/v1/models").json() == ["openai:first", "openai:second"]
    assert client.post("/v1/annotate", json={"text": "Ulm", "model": "openai:second"}).status_code == 200
    assert server.bodies[0]["model"] == "second"


@pytest.mark.parametrize(
    "choice",
    [
        {"model": "openai:other"},
        {"model": "local:some/repository"},
        {"base_url": "http://localhost:1"},
        {"profile": "pyproject.toml"},
        {"profile": {"based_on": "pyproject.toml"}},
        {"profile": {"examples": {"files": ["README.md"], "k": 1}}},
    ],
)
def test_a_request_cannot_name_models_or_files_of_its_own(client, server, choice):
    assert client.post("/v1/annotate", json={"text": "Ulm", **choice}).status_code == 422
    assert not server.bodies


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"{", "JSON"),
        (b"{}", "text"),
        (b'{"text": "", "meta": {"a": [NaN]}}', "meta"),
        (b'{"text": "\\ud800"}', "surrogate|unicode"),
    ],
)
def test_a_bad_body_names_its_fault(client, body, message):
    response = client.post("/v1/annotate", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == 422
    assert re.search(message, response.json()["detail"])


def test_oversized_requests_are_refused(client, monkeypatch):
    assert client.post("/v1/annotate", json={"text": "a" * (limits.MAX_TEXT_CHARACTERS + 1)}).status_code == 413
    monkeypatch.setattr(limits, "MAX_BODY_BYTES", 1000)
    assert client.post("/v1/annotate", json={"text": "a" * 2000}).status_code == 413
    assert client.post("/v1/annotate", content=iter([b" " * 2000])).status_code == 413
    monkeypatch.undo()
    assert client.post("/v1/jobs", files=[("file", ("a.txt", b"a"))] * 1001).status_code == 413


def test_one_request_too_many_is_told_to_wait(client, monkeypatch):
    monkeypatch.setattr(limits, "MAX_OPEN_REQUESTS", 0)
    assert client.post("/v1/annotate", json={"text": "Ulm"}).status_code == 429
    assert client.get("/v1/health").status_code == 200


def test_a_fault_of_the_model_is_a_bad_gateway(client, server):
    server.script = lambda _: api_error(401, "no")
    assert client.post("/v1/annotate", json={"text": "Ulm"}).status_code == 502


def test_every_example_in_swagger_works(client):
    schema = client.get("/openapi.json").json()
    for route in ("/v1/annotate", "/v1/prompt"):
        for example in schema["paths"][route]["post"]["requestBody"]["content"]["application/json"][
            "examples"
        ].values():
            assert client.post(route, json=example["value"]).status_code == 200
    example = schema["components"]["schemas"]["AlignRequest"]["examples"][0]
    assert ("LOC", "Kassel") in names(client.post("/v1/align", json=example))


def test_swagger_needs_no_outside_host(client):
    page = client.get("/docs").text
    assert "//" not in re.sub(r"\s//.*", "", page)
    assert all(client.get(asset).status_code == 200 for asset in re.findall(r'(?:src|href)="(.*?)"', page))


def test_a_listed_profile_can_be_sent_back(client):
    profile = client.get("/v1/profiles/letters").json()
    assert profile in client.get("/v1/profiles").json()
    prompts = [
        client.post("/v1/prompt", json={"text": "Ulm", "profile": given}).json() for given in (profile, "letters")
    ]
    assert prompts[0] == prompts[1]


def test_an_upload_comes_back_marked_and_linked(client):
    files = {"file": ("brief.xml", TEI), "register": ("r.csv", "id,name,type\np1,Immanuel Kant,person\n")}
    response = client.post("/v1/files/annotate", files=files, data={"to": "tei"})
    assert re.sub(rb"</?(pers|place)Name[^>]*>", b"", response.content) == TEI
    assert b'key="p1"' in response.content
    assert response.headers["Onomast-Unprocessed"] == "0"
    index = client.post("/v1/files/index", files={"file": ("brief.xml", response.content)})
    assert "Königsberg" in index.text


def test_a_name_that_a_format_cannot_hold_is_reported(client):
    files = {"file": ("a.txt", b"<<ORG Rat von <<LOC Ulm /LOC>> /ORG>>")}
    assert (
        '"count": 1' in client.post("/v1/files/convert", files=files, data={"to": "conll"}).headers["Onomast-Warnings"]
    )


def test_uploads_with_equal_or_unsafe_names_stay_apart(client):
    files = [("file", (name, b"in Ulm")) for name in ("a.txt", "a.txt", "../../b.txt")]
    response = client.post("/v1/files/convert", files=files, data={"to": "tei"})
    assert zipfile.ZipFile(io.BytesIO(response.content)).namelist() == ["a.xml", "a-2.xml", "b.xml"]
