"""Requests as INCEpTION's ExternalRecommender builds them."""

import pytest

from onomast.api import inception
from onomast.document import Span
from onomast.models.chat import Reply

cassis = pytest.importorskip("cassis")

LAYER = "webanno.custom.Name"
SEGMENTATION = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type"


def request(text, sentences=None, **metadata):
    types = cassis.TypeSystem()
    token, sentence, layer = map(types.create_type, (f"{SEGMENTATION}.Token", f"{SEGMENTATION}.Sentence", LAYER))
    for name, kind in {"value": "String", "value_score": "Double", "inception_internal_predicted": "Boolean"}.items():
        types.create_feature(layer, name, f"uima.cas.{kind}")
    cas, position = cassis.Cas(types, sofa_string=text), 0
    for word in text.split(" "):
        cas.add(token(begin=position, end=position + len(word)))
        position += len(word) + 1
    cas.add_all(sentence(begin=start, end=end) for start, end in sentences or [(0, len(text))])
    cas.add(layer(begin=0, end=1, value="OWN"))
    return {
        "typeSystem": types.to_xml(),
        "document": {"xmi": cas.to_xmi(), "documentId": 7, "userId": "anna"},
        "metadata": {"layer": LAYER, "feature": "value", "projectId": 1, "anchoringMode": "characters", **metadata},
    }


def suggested(bench, body):
    # Java's client offers an upgrade to HTTP/2 with each request.
    headers = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAEAAEAA"}
    xmi = (
        bench.http.post("/inception/default/predict", json=body, headers=headers).raise_for_status().json()["document"]
    )
    own, *names = cassis.load_cas_from_xmi(xmi, cassis.load_typesystem(body["typeSystem"])).select(LAYER)
    assert (own.value, own.inception_internal_predicted) == ("OWN", None)
    assert all(name.inception_internal_predicted for name in names)
    return [(name.get_covered_text(), name.value, name.value_score) for name in names], xmi


def test_the_routes_are_off_unless_asked_for(bench):
    assert bench.http.post("/inception/default/train", json={}).status_code == 404


def test_suggestions_have_utf16_offsets_scores_and_the_layers_tags(start, model):
    bench = start(inception=True, api_keys="a-key-that-inception-lacks")
    model.script = lambda _: Reply(spans=(Span(6, 10, "PER", 0.5), Span(14, 17, "LOC")))
    body = request("a 𝔊𝔊, Kant in Ulm")
    body["tagsets"] = [{"tags": [{"tag": "person"}], "targets": [{"type": LAYER, "feature": "value"}]}]
    names, xmi = suggested(bench, body)
    assert names == [("Kant", "person", 0.5), ("Ulm", "LOC", None)]
    assert 'begin="8" end="12"' in xmi
    assert bench.http.post("/inception/default/train", json={"documents": []}).status_code == 204


def test_suggestions_follow_the_layers_anchoring(start):
    bench, text = start(inception=True), "a Carl August inUlm"

    def words(**layer):
        return [name[0] for name in suggested(bench, request(text, [(0, 6), (7, 19)], **layer))[0]]

    assert words(anchoringMode="tokens", crossSentence=True) == ["Carl August", "inUlm"]
    assert words(anchoringMode="singleToken") == ["Carl", "August", "inUlm"]
    assert words(crossSentence=False) == ["Carl", "August", "Ulm"]


def test_a_slow_run_goes_on_and_answers_the_next_request(start, model, monkeypatch):
    bench, body = start(inception=True), request("a HALT in Ulm")
    with monkeypatch.context() as impatient:
        impatient.setattr(inception, "WAIT_SECONDS", 0.05)
        assert bench.http.post("/inception/default/predict", json=body).status_code == 503
    model.released.set()
    assert suggested(bench, body)[0] == suggested(bench, body)[0] == [("Ulm", "LOC", None)]
    assert len(model.requests) == 1


def test_faults_are_named(start, model):
    bench, good = start(inception=True), request("a Kant")
    for body in (
        good | {"typeSystem": "<a/>"},
        good | {"document": {"xmi": "<broken"}},
        request("a Kant", feature="kind"),
        request("a Kant", anchoringMode="sentences"),
    ):
        assert bench.http.post("/inception/default/predict", json=body).status_code == 422
    assert "Choose one of" in bench.http.post("/inception/other/predict", json=good).json()["detail"]
    model.script = lambda _: Reply(outcome="failed", detail="the server is down")
    assert "not searched: the server is down" in bench.http.post("/inception/default/predict", json=good).text
