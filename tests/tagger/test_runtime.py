import copy
from concurrent.futures import ThreadPoolExecutor

import pytest

from onomast.errors import InputError, ModelError
from onomast.models.adapters import Adapter
from tiny_encoder import save_encoder

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
runtime = pytest.importorskip("onomast.models.runtime")
int8 = pytest.importorskip("onomast.models.int8")


@pytest.mark.parametrize(
    ("features", "annotating", "training"),
    [
        (["avx2", "avx512_bf16"], "int8", "bf16"),
        (["avx2"], "int8", "fp32"),
        (["neon"], "fp32", "fp32"),
    ],
)
def test_the_precision_follows_the_cpu(monkeypatch, features, annotating, training):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(features, True))
    assert runtime.choose_runtime("cpu").precision == annotating
    assert runtime.choose_runtime("cpu", training=True).precision == training
    assert (runtime.choose_runtime("cpu").dtype == torch.bfloat16) == (training == "bf16")


def test_int8_cannot_train():
    with pytest.raises(InputError, match="bf16 or fp32"):
        runtime.choose_runtime("cpu", "int8", training=True)


@pytest.mark.parametrize("device", ["gpu", "cuda:99", "meta"])
def test_an_unknown_device_is_named(device):
    with pytest.raises(InputError, match=device):
        runtime.choose_runtime(device)


def test_too_little_memory_is_told_before_loading(monkeypatch, tmp_path):
    monkeypatch.setattr(runtime, "available_memory", lambda: 100_000_000)
    with pytest.raises(ModelError, match=r"needs about 0\.5 GB of memory, and 0\.1 GB are free"):
        runtime.load_model(transformers.AutoModel, save_encoder(tmp_path), None, runtime.choose_runtime("cpu"))


def test_a_failed_allocation_gets_a_message():
    with pytest.raises(ModelError, match="ran out of memory"), runtime.enough_memory():
        torch.empty(2**60, dtype=torch.uint8)


def test_a_model_that_cannot_be_downloaded_gets_a_message(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match=r"Cannot load the model no-such/model.*connection"):
        runtime.load_config("no-such/model")


def test_pickled_weights_are_refused(tmp_path):
    save_encoder(tmp_path)
    (tmp_path / "model.safetensors").unlink()
    torch.save({}, tmp_path / "pytorch_model.bin")
    with pytest.raises(ModelError, match="safetensors"):
        runtime.load_model(transformers.AutoModel, str(tmp_path), None, runtime.choose_runtime("cpu"))


@pytest.mark.skipif(runtime.choose_runtime("cpu").precision != "int8", reason="needs an x86 CPU")
@pytest.mark.parametrize("bias", [True, False])
def test_int8_is_close_despite_a_huge_channel_and_ignores_the_rest_of_the_batch(bias):
    torch.manual_seed(0)
    layers = torch.nn.Sequential(torch.nn.Linear(192, 40, bias=bias))
    layers[0].weight.data[:, 7] = 0
    rows = torch.randn(2, 5, 192)
    rows[..., 7] = 30
    rows[1] *= 100
    with torch.inference_mode():
        exact = layers(rows)
        int8.quantise(layers)
        together, alone = layers(rows), layers(rows[:1])
    assert (together[0] - exact[0]).norm() / exact[0].norm() < 0.03
    assert torch.allclose(together[:1], alone, atol=1e-5)


def test_workers_use_one_core_each_and_leave_other_threads_alone():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    with runtime.workers(runtime.choose_runtime("cpu")) as workers, ThreadPoolExecutor(1) as other:
        assert set(workers.map(lambda _: torch.get_num_threads(), range(8))) == {1}
        assert other.submit(torch.get_num_threads).result() == 2
    torch.set_num_threads(before)


@pytest.mark.skipif(runtime.choose_runtime("cpu").precision != "int8", reason="needs an x86 CPU")
def test_int8_is_the_same_however_the_work_is_divided(monkeypatch):
    torch.manual_seed(0)
    whole = torch.nn.Sequential(torch.nn.Linear(128, 192), torch.nn.Sequential(torch.nn.Linear(192, 40)))
    divided, rows = copy.deepcopy(whole), torch.randn(5, 128)
    int8.quantise(whole)
    monkeypatch.setattr(int8, "_WEIGHTS_AT_ONCE", 1000)
    with ThreadPoolExecutor(2) as pool:
        int8.quantise(divided, pool.map)
    assert not list(divided.parameters())
    assert torch.equal(whole(rows), divided(rows))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_an_adapter_is_merged_as_peft_merges_it(tmp_path, dtype):
    peft = pytest.importorskip("peft")
    torch.manual_seed(0)
    base = torch.nn.ModuleDict({"wide": torch.nn.Linear(64, 96), "head": torch.nn.Linear(96, 3)}).to(dtype)
    config = peft.LoraConfig(
        r=4, lora_alpha=6, target_modules=["wide"], modules_to_save=["head"], init_lora_weights=False
    )
    trained = peft.get_peft_model(copy.deepcopy(base), config)
    trained.head.modules_to_save["default"].weight.data += 1
    trained.save_pretrained(tmp_path)
    expected = peft.PeftModel.from_pretrained(copy.deepcopy(base), tmp_path).merge_and_unload()
    merged = Adapter(tmp_path, "base", None, {}).merged_into(base)
    torch.testing.assert_close(merged.state_dict(), expected.state_dict())
