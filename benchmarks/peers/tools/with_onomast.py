from onomast import Annotator, Document, Result, load_profile
from onomast.document import Span


def start(job):
    text, names = job["example"]
    example = Document("example", text)
    spans = [Span(text.index(name), text.index(name) + len(name), label) for label, name in names]
    annotator = Annotator(
        "openai:scripted",
        load_profile("default"),
        [Result(example, example.entities(spans))],
        base_url=job["url"],
        home=job["home"],
        shots=1,
        **job["settings"],
    )

    def annotate(documents):
        results = annotator.annotate_many(document["text"] for document in documents)
        return [[(name.start, name.end, name.label) for name in result.entities] for result in results]

    return annotate
