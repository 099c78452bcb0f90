"""The workbench's API: files, corrections and runs."""

import json
import tomllib

import pytest

from onomast.corpus.review import store
from onomast.errors import ModelError
from onomast.models.chat import Reply
from scripted import tag

FILLER = "Der Weg war lang und das Wetter schlecht, so dass wir oft anhalten mussten. " * 2


def test_verdicts_outlast_a_new_run(bench, model):
    (document,) = bench.add("Herr Goethe reiste von Ulm über Bonn nach Wien und Trier.")
    assert bench.run(document)[-1]["progress"]["pending"] == 5
    bench.decide(
        document,
        ("Goethe", "PER", "replaced"),
        ("Herr Goethe", "PER", "accepted"),
        ("Ulm", "LOC", "rejected"),
        ("Bonn", "LOC", "accepted", "L7"),
    )
    model.script = lambda _: (
        "Herr <<PER Goethe reiste /PER>> von <<LOC Ulm /LOC>> über <<ORG Bonn /ORG>> nach Wien und <<ORG Trier /ORG>>."
    )
    bench.run(document)
    assert bench.names(document) == [
        ("Herr Goethe", "PER", "accepted"),
        ("Goethe", "PER", "replaced"),
        ("Ulm", "LOC", "rejected"),
        ("Bonn", "LOC", "accepted"),
        ("Trier", "ORG", "open"),
    ]
    assert bench.review(document)["names"][3]["ref"] == "L7"


def test_a_stale_correction_is_refused_whole_and_a_repeated_one_is_not(bench):
    (document,) = bench.add("Kant in Ulm.")
    bench.run(document)
    retype = (("Kant", "PER", "replaced"), ("Kant", "LOC", "accepted"))
    assert [bench.decide(document, *retype).status_code for _ in range(2)] == [200, 200]
    assert bench.decide(document, ("Kant", "PER", "replaced"), ("Kant", "ORG", "accepted")).status_code == 409
    assert bench.decide(document, ("Ulm", "LOC", "accepted")).status_code == 200
    assert [name for name in bench.names(document) if name[1] == "ORG"] == []


def test_a_range_outside_the_text_is_refused(bench):
    (document,) = bench.add("𝔘lm")
    change = {"start": 0, "end": 4, "label": "LOC", "after": {"verdict": "accepted"}}
    response = bench.http.patch(f"/v1/workbench/documents/{document}/review", json={"changes": [change]})
    assert (response.status_code, bench.names(document)) == (422, [])


def test_a_cancelled_run_keeps_its_names_and_marks_the_rest(bench, model):
    (document,) = bench.add(f"Kant schrieb. {FILLER * 2}\n\n{FILLER} HALT in Ulm. {FILLER}")
    with bench.http.stream("POST", f"/v1/workbench/documents/{document}/run", json={}) as response:
        assert 0 < json.loads(next(response.iter_lines()))["share"] < 1
    assert model.cancelled.wait(30)
    (gap,) = bench.review(document)["unprocessed"]
    assert bench.names(document) == [("Kant", "PER", "open")]
    assert bench.text(document)[gap["start"] : gap["end"]].strip() == f"{FILLER} HALT in Ulm. {FILLER}".strip()


def test_a_failed_run_takes_no_name_away(bench, model):
    (document,) = bench.add("Kant in Ulm.")
    bench.run(document)
    model.script = lambda _: Reply(outcome="failed", detail="the server is down")
    assert bench.run(document)[-1]["progress"] == {
        "names": 2, "pending": 2, "searched": True, "unprocessed": 12, "complete": False,
    }  # fmt: skip

    def refuse(_):
        raise ModelError("The key is wrong.")

    model.script = refuse
    assert bench.run(document) == [{"error": "The key is wrong."}]
    assert len(bench.names(document)) == 2


def test_a_review_is_complete_only_while_nothing_is_pending(bench):
    (document,) = bench.add("Kant in Ulm.")
    assert bench.download(document).json()["unprocessed"] == [
        {"start": 0, "end": 12, "reason": "no model has searched it yet"}
    ]
    bench.decide(document, ("Kant", "PER", "accepted"), finished=True)
    record = bench.download(document).json()
    assert (record["run"]["review"]["complete"], record["unprocessed"]) == (True, [])
    bench.run(document)
    assert bench.download(document).json()["run"]["review"]["complete"] is False


def test_a_download_can_be_taken_up_again(bench):
    names = [
        {"start": 0, "end": 4, "label": "PER", "confidence": 0.5, "page": "3r"},
        {"start": 8, "end": 11, "label": "LOC", "confidence": 0.7},
        {"start": 16, "end": 20, "label": "LOC", "confidence": 0.9},
    ]
    meta = {"sample": {"probability": 0.1}, "half": "\ud800"}
    line = {"id": "a", "text": "Kant in Ulm und Bonn", "meta": meta, "entities": names, "run": {"model": "m"}}
    (document,) = bench.add(json.dumps(line), "results.jsonl")
    bench.decide(document, ("Kant", "PER", "accepted"), ("Ulm", "LOC", "rejected"))
    download = bench.download(document)
    record = download.json()
    assert record["meta"] == meta
    assert [(e["text"], e["confidence"], e.get("page")) for e in record["entities"]] == [
        ("Kant", None, "3r"),
        ("Bonn", 0.9, None),
    ]
    (again,) = bench.add(download.content, "reviewed.jsonl")
    assert bench.review(again)["names"] == bench.review(document)["names"]


def test_reviewed_documents_serve_as_gold_and_as_examples(bench, model, cli, tmp_path):
    (first,), (second,) = bench.add("Lindau reiste mit Kant nach Ulm."), bench.add("Cotta blieb in Wien.")
    assert "Finish more reviews" in bench.post(second, "run", examples=1).json()["detail"]
    bench.run(first)
    (tmp_path / "run.jsonl").write_bytes(bench.download(first).content)
    verdicts = [("Lindau", "PER", "accepted"), ("Kant", "PER", "accepted"), ("Ulm", "LOC", "accepted")]
    bench.decide(first, *verdicts, finished=True)
    (tmp_path / "gold.jsonl").write_bytes(bench.download(first).content)
    scores = json.loads(cli("eval", "gold.jsonl", "--pred", "run.jsonl", "--to", "json").out)
    assert scores["systems"][0]["micro"]["strict"]["recall"] == pytest.approx(2 / 3, abs=1e-3)
    bench.run(second, examples=1)
    assert "<<PER Lindau /PER>>" in "".join(message.content for message in model.requests[-1].messages)


def test_a_chats_reply_counts_as_a_run(bench):
    (document,) = bench.add("Kant wohnte lange in Königsberg.")
    (part,) = bench.post(document, "prompt").json()["parts"]
    assert bench.post(document, "reply", reply="I cannot help with that.").status_code == 422
    bench.post(document, "reply", reply=tag(part["messages"][-1]["content"]))
    assert bench.names(document) == [("Kant", "PER", "open"), ("Königsberg", "LOC", "open")]


def test_one_key_never_sees_anothers_documents(start):
    bench = start(api_keys="first-key-of-the-test,second-key-of-the-test")
    bench.http.headers["Authorization"] = "Bearer first-key-of-the-test"
    (document,) = bench.add("Kant in Ulm.")
    (file,) = bench.http.get("/v1/workbench/files").json()
    bench.http.headers["Authorization"] = "Bearer second-key-of-the-test"
    path = f"/v1/workbench/documents/{document}"
    answers = [
        bench.http.get(path),
        bench.http.get(f"{path}/review"),
        bench.http.patch(f"{path}/review", json={"finished": True}),
        *(bench.post(document, action) for action in ("run", "prompt", "draft")),
        bench.post(document, "reply", reply="Kant"),
        bench.download(document),
        bench.http.delete(f"/v1/workbench/files/{file['id']}"),
    ]
    assert {answer.status_code for answer in answers} == {404}
    assert bench.http.get("/v1/workbench/files").json() == []


def test_deleting_a_file_takes_its_documents(bench):
    documents = bench.add('{"text": "Ulm"}\n{"text": "Bonn"}', "two.jsonl")
    (file,) = bench.http.get("/v1/workbench/files").json()
    assert bench.http.delete(f"/v1/workbench/files/{file['id']}").status_code == 204
    assert [bench.download(document).status_code for document in documents] == [404, 404]


@pytest.mark.parametrize(
    ("name", "content", "status", "words"),
    [
        ("empty.txt", " \n", 422, "holds no text"),
        ("broken.xml", "<TEI><text></TEI>", 422, "line 1"),
        ("many.jsonl", '{"text": "a"}\n' * 3, 413, "more than 2 documents"),
        ("long.txt", "word " * 30, 413, "over 100 characters"),
        ("odd.jsonl", '{"text": "a", "run": {"review": {"decisions": [1]}}}', 422, "damaged"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(bench, monkeypatch, name, content, status, words):
    monkeypatch.setattr(store, "MAX_DOCUMENTS", 2)
    monkeypatch.setattr(store, "MAX_CHARACTERS", 100)
    response = bench.http.post("/v1/workbench/files", files={"file": (name, content)})
    assert (response.status_code, words in response.json()["detail"]) == (status, True)
    assert bench.http.get("/v1/workbench/files").json() == []


def test_marks_in_a_plain_text_stay_its_own(bench):
    (document,) = bench.add("<<PER Faust /PER>> von Goethe")
    assert bench.text(document) == "<<PER Faust /PER>> von Goethe"


def test_a_profile_goes_out_as_a_file_and_comes_back(bench):
    profile = {"based_on": "letters", "context": 'A "log"\nof 1790.', "types": {"SHIP": "a ship"}}
    file = bench.http.post("/v1/workbench/profile/download", json={"profile": profile}).text
    assert tomllib.loads(file)["types"] == profile["types"]
    read = bench.http.post("/v1/workbench/profile/read", files={"file": ("p.toml", file)}).json()
    assert (read["context"], read["types"]) == (profile["context"], profile["types"])


def test_the_register_is_searched_by_name_beginning_and_id(start, register):
    bench = start(register=register)

    def ids(**query):
        return [entry["id"] for entry in bench.http.get("/v1/workbench/register", params=query).json()["entries"]]

    assert sorted(ids(q="Herrn Grimms")) == ["P1", "P2"]
    assert ids(q="gri wil") == ids(q="P2") == ids(ref="#P2") == ["P2"]
    assert (ids(q="Ulm"), ids(q="Ulm", label="place"), ids(q="")) == ([], ["L1"], [])


def test_a_reviewed_sample_serves_as_the_gold_of_an_estimate(bench, cli, tmp_path):
    pytest.importorskip("scipy")
    found = {"entities": [{"start": 0, "end": 3, "label": "LOC"}], "run": {"model": "m"}}
    lines = (json.dumps({"id": f"d{n}", "text": f"Ulm und Bonn, Blatt {n}", **found}) for n in range(40))
    (tmp_path / "all.jsonl").write_text("\n".join(lines))
    documents = bench.add(cli("sample", "all.jsonl", "--size", 12).out, "sample.jsonl")
    for number, document in enumerate(documents[:10]):
        missed = [("Bonn", "LOC", "accepted")] * (number % 2)
        bench.decide(document, ("Ulm", "LOC", "accepted"), *missed, finished=True)
    (tmp_path / "gold.jsonl").write_bytes(bench.download(*documents).content)
    run = cli("estimate", "all.jsonl", "--gold", "gold.jsonl", "--formula", "LOC ~ 1", "--to", "json")
    estimates = {row["method"]: row["estimate"] for row in json.loads(run.out)["estimates"]}
    assert (estimates["naive"], estimates["gold"]) == pytest.approx((1, 1.5))
