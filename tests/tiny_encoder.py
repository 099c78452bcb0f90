"""A BERT of a few thousand weights and made-up voyages for it to learn, so that training is tested offline."""

import json
import random
import string

from onomast.document import Document, Result
from onomast.replies.tags import parse

NAMES = {"PER": ["Anna Roth", "Jakob", "Mira Lenz"], "LOC": ["Ulm", "Bremen", "Lissabon"], "SHIP": ["Möwe", "Seestern"]}
_SENTENCES = ["{PER} fuhr nach {LOC}.", "Die {SHIP} lag vor {LOC}.", "Es regnete.", "Auf der {SHIP} schrieb {PER}."]


def voyages(count, sentences=6, seed=0):
    chance = random.Random(seed)

    def sentence():
        names = {label: f"<<{label} {chance.choice(pool)} /{label}>>" for label, pool in NAMES.items()}
        return chance.choice(_SENTENCES).format(**names)

    tagged = [parse(" ".join(sentence() for _ in range(sentences))) for _ in range(count)]
    documents = [Document(f"voyage-{number}", text.text) for number, text in enumerate(tagged)]
    return [Result(document, document.entities(text.spans)) for document, text in zip(documents, tagged, strict=True)]


def write_jsonl(path, results, **more):
    def line(result):
        entities = [{"start": name.start, "end": name.end, "label": name.label} for name in result.entities]
        return json.dumps({"id": result.id, "text": result.text, "entities": entities, **more}) + "\n"

    path.write_text("".join(map(line, results)))
    return path


def save_encoder(folder):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = " ".join([*_SENTENCES, *(name for pool in NAMES.values() for name in pool)]).replace(".", "").split()
    letters = [*string.ascii_letters, *(f"##{letter}" for letter in string.ascii_letters)]
    vocabulary = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *words, *letters])
    numbered = {piece: number for number, piece in enumerate(vocabulary)}
    BertTokenizer(vocab=numbered, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = BertModel(BertConfig(vocab_size=len(vocabulary), **sizes))
    model.embeddings.word_embeddings.weight.data *= 10  # or the random positions would drown the words
    model.save_pretrained(folder)
    return str(folder)
