import json
import tracemalloc
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onomast import Annotator, InputError
from onomast.files import Source
from onomast.formats.jsonl import objects
from scripted import ScriptedModel

TEXTS = [f"Größe {number}: Kant aß in Königsberg. " * 9 for number in range(200)]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@dataclass(frozen=True)
class InBlocks(Source):
    size: int = field(kw_only=True)

    def text_blocks(self):
        text = self.data.decode()
        return (text[start : start + self.size] for start in range(0, len(text), self.size))


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    for module in ("files", "inputs"):
        monkeypatch.setattr(f"onomast.{module}.BLOCK_BYTES", 4_001)


def lines(texts=TEXTS, end="\n", **fields):
    return "".join(json.dumps({"text": text, **fields}, ensure_ascii=False) + end for text in texts)


def texts_of(run):
    return [json.loads(line)["text"] for line in run.out.splitlines()]


@given(
    st.lists(st.dictionaries(st.text(), VALUES, max_size=3), max_size=5),
    st.integers(1, 40),
    st.sampled_from([None, 1]),
    st.booleans(),
)
def test_objects_are_the_same_wherever_a_block_ends(values, size, indent, escaped):
    data = "\r\n".join(json.dumps(value, indent=indent, ensure_ascii=escaped) for value in values).encode()
    in_blocks = list(objects(InBlocks("a", data, size=size)))
    assert [value for _, value in in_blocks] == values
    assert in_blocks == list(objects(InBlocks("a", data, size=len(data) + 1)))


def test_a_fault_is_found_without_reading_on():
    blocks = iter(['{"text": "a"}\n{"text": oops, "more": "than a few characters"}\n', "never read"])
    source = type("Counted", (Source,), {"text_blocks": lambda _: blocks})("a", b"")
    with pytest.raises(InputError, match="line 2"):
        list(objects(source))
    assert list(blocks) == ["never read"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("name", ["large.jsonl", "-"])
@pytest.mark.parametrize("ascii_pages", [0, 400])
def test_a_large_file_reads_as_a_small_one_does(cli, encoding, name, ascii_pages):
    texts = ["Kant in Ulm"] * ascii_pages + TEXTS
    Path("large.jsonl").write_bytes(data := lines(texts, "\r\n").encode(encoding))
    assert texts_of(cli("convert", name, stdin=data)) == texts


def test_a_block_may_end_inside_a_character(cli):
    for padding in ("", "a", "aa"):
        texts = [padding + "漢" * 3000, *TEXTS]
        assert texts_of(cli("convert", "-", stdin=lines(texts).encode())) == texts


def test_a_large_array_and_large_prodigy_tasks_are_read(cli):
    assert texts_of(cli("convert", "-", stdin=json.dumps([{"text": text} for text in TEXTS]).encode())) == TEXTS
    run = cli("convert", "-", stdin=lines(spans=[{"start": 0, "end": 5, "label": "PER"}]).encode())
    assert [len(json.loads(line)["entities"]) for line in run.out.splitlines()] == [1] * len(TEXTS)


@pytest.mark.parametrize("options", [(), ("--from", "text")])
def test_a_large_text_that_starts_with_a_brace_is_read_whole(cli, options):
    text = "{ein Entwurf} " + " ".join(TEXTS)
    assert texts_of(cli("convert", "-", *options, stdin=text.encode())) == [text]


def test_a_bad_last_line_is_named_before_any_call(cli, model):
    Path("large.jsonl").write_text(lines() + '{"text": "cut', "utf-8")
    run = cli("annotate", "large.jsonl")
    assert (run.status, "line 201" in run.err, model.bodies) == (2, True, [])


def test_memory_does_not_grow_with_the_file(cli):
    def peak(pages):
        Path("large.jsonl").write_text(lines([" ".join(TEXTS[:20])] * pages), "utf-8")
        tracemalloc.start()
        assert cli("convert", "large.jsonl", "-o", "out.jsonl").status == 0
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(2)
    assert peak(500) < peak(50) + 500_000


def test_documents_are_read_only_a_little_ahead():
    taken = []
    with Annotator(ScriptedModel()) as annotator:
        next(annotator.annotate_many(taken.append(number) or "Kant" for number in range(10**6)))
    assert len(taken) <= 1_024
