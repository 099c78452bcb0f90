import pytest

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="session")
def small():
    for module in ("torch", "transformers", "peft"):
        pytest.importorskip(module)
    return SMALL


@pytest.fixture(scope="session")
def tokenizer(small):
    from onomast.models.runtime import load_tokenizer

    return load_tokenizer(small)


@pytest.fixture(scope="session")
def tokens(tokenizer):
    from onomast.models.embedded.tokens import ChatTokens

    return ChatTokens(tokenizer)


@pytest.fixture(scope="session")
def toy(tokenizer, tmp_path_factory):
    """Makes the folder of a tiny chat model of some family, with random weights."""
    import torch
    import transformers

    def make(family="llama", **changes):
        sizes = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 4, "num_key_value_heads": 2}
        config = transformers.AutoConfig.for_model(
            family, **sizes | {"num_hidden_layers": 7, "vocab_size": len(tokenizer), "head_dim": 16} | changes
        )
        torch.manual_seed(0)
        folder = tmp_path_factory.mktemp(family)
        transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return make


@pytest.fixture(scope="session")
def toy_llama(toy):
    return toy()
