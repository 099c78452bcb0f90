from itertools import groupby

import spacy
from spacy_llm.models.rest.openai.model import OpenAI
from spacy_llm.registry import registry


class OwnServer(OpenAI):
    def _verify_auth(self):
        """The original asks api.openai.com for its models, whatever the endpoint is."""


def start(job):
    text, names = job["example"]
    settings = job["settings"]
    if settings["task"] == "v3":
        spans = [{"text": name, "is_entity": True, "label": label, "reason": f"is a {label}"} for label, name in names]
        example = {"text": text, "spans": spans}
    else:
        example = {"text": text, "entities": {label: [name] for label, name in names}}

    model = OwnServer(
        name="scripted",
        endpoint=f"{job['url']}/chat/completions",
        config={},
        strict=OpenAI.DEFAULT_STRICT,
        max_tries=OpenAI.DEFAULT_MAX_TRIES,
        interval=OpenAI.DEFAULT_INTERVAL,
        max_request_time=OpenAI.DEFAULT_MAX_REQUEST_TIME,
        context_length=settings["context_length"],
    )
    registry.llm_models.register("scripted.v1", func=lambda: model)
    registry.misc.register("example.v1", func=lambda: lambda: [example])
    task = {
        "@llm_tasks": f"spacy.NER.{settings['task']}",
        "labels": list(job["types"]),
        "label_definitions": job["types"],
        "examples": {"@misc": "example.v1"},
        "alignment_mode": settings["alignment_mode"],
        "case_sensitive_matching": settings["case_sensitive_matching"],
    }
    pipelines = {language: spacy.blank(language) for language in {d["language"] for d in job["documents"]}}
    for pipeline in pipelines.values():
        pipeline.add_pipe("llm", config={"task": task, "model": {"@llm_models": "scripted.v1"}})

    def annotate(documents):
        # Its replies cannot hold a name with a line break. Spaces keep the offsets.
        return [
            [(name.start_char, name.end_char, name.label_) for name in doc.ents]
            for language, group in groupby(documents, key=lambda document: document["language"])
            for doc in pipelines[language].pipe(document["text"].replace("\n", " ") for document in group)
        ]

    return annotate
