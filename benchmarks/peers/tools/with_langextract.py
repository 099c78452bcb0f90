import langextract as lx
from langextract.core.tokenizer import RegexTokenizer, UnicodeTokenizer


def start(job):
    text, names = job["example"]
    settings = job["settings"]
    types = "\n".join(f"{label}: {description}" for label, description in job["types"].items())
    keywords = {
        "prompt_description": f"Extract every name in order of appearance, with its exact text.\n{types}",
        "examples": [lx.data.ExampleData(text, [lx.data.Extraction(label, name) for label, name in names])],
        "config": lx.factory.ModelConfig("scripted", "openai", {"api_key": "none", "base_url": job["url"]}),
        "max_char_buffer": settings["max_char_buffer"],
        "tokenizer": UnicodeTokenizer() if settings["tokenizer"] == "unicode" else RegexTokenizer(),
        "show_progress": False,
    }

    def annotate(documents):
        # It takes a line break before a capital for a place to cut, even inside a name. Spaces keep the offsets.
        line_end = "\n" if settings["line_breaks"] else " "
        texts = [lx.data.Document(document["text"].replace("\n", line_end)) for document in documents]
        return [
            [
                (name.char_interval.start_pos, name.char_interval.end_pos, name.extraction_class)
                for name in result.extractions
                if name.char_interval
            ]
            for result in lx.extract(texts, **keywords)
        ]

    return annotate
