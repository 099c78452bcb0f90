"""Where a model runs in this process, at what precision, and how its weights get there."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import psutil
import torch
import transformers
from huggingface_hub import try_to_load_from_cache

from onomast.errors import InputError, ModelError

Precision = Literal["int8", "bf16", "fp32"]

_MAIN_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_WORKING_BYTES = 500_000_000
_LARGEST_REUSED_BYTES = 32_000_000
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_LESS_MEMORY = "Close other programs, or choose a smaller model: tagger:historic needs the least."


@dataclass(frozen=True)
class Runtime:
    """`dtype` is that of the activations, and of all weights that are not held as int8."""

    device: torch.device
    precision: Precision
    dtype: torch.dtype


def choose_runtime(device: str | None = None, precision: Precision | None = None, training: bool = False) -> Runtime:
    """A GPU if there is one, and the fastest precision that the hardware has: emulated, bf16 is slower than fp32."""
    chosen = _device(device)
    native = torch.bfloat16 if _computes_in_bf16(chosen) else torch.float32
    can_use_int8 = not training and chosen.type == "cpu" and _cpu_has("avx2")
    if precision == "int8" and not can_use_int8:
        raise InputError("The precision int8 is for annotating on an x86 CPU with AVX2. Choose bf16 or fp32.")
    if can_use_int8 and precision in ("int8", None):
        return Runtime(chosen, "int8", native)
    precision = precision or ("bf16" if native == torch.bfloat16 else "fp32")
    return Runtime(chosen, precision, torch.bfloat16 if precision == "bf16" else torch.float32)


def _device(name: str | None) -> torch.device:
    if name is None:
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        probe = torch.zeros(1, device=name)
        probe.item()
        return probe.device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"PyTorch has no device '{name}' here. Leave the setting out, or choose cpu.") from error


def _computes_in_bf16(device: torch.device) -> bool:
    if device.type == "cpu":
        return _cpu_has("avx512_bf16")
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def has_vnni() -> bool:
    return _cpu_has("avx512_vnni") or _cpu_has("avx_vnni")


def _cpu_has(feature: str) -> bool:
    return bool(torch.cpu.get_capabilities().get(feature))


def workers(runtime: Runtime) -> ThreadPoolExecutor:
    """A thread for each core, in which torch uses that one core.

    Torch's own threads share each operation and wait for one another after it. When another program takes a core,
    that waiting makes them many times slower than threads that each have a batch to themselves.
    """
    # Once glibc has freed a block, it keeps smaller ones for reuse (see mallopt). Else each batch faults in new pages.
    torch.empty(_LARGEST_REUSED_BYTES, dtype=torch.uint8)
    cores = torch.get_num_threads()

    def use_one_core() -> None:
        torch.get_num_threads()  # torch sets a thread up on first use, which would undo the next line
        torch.set_num_threads(1)
        # That also changed the default for threads yet to come. Changing it back from elsewhere spares this one.
        elsewhere = threading.Thread(target=torch.set_num_threads, args=(cores,))
        elsewhere.start()
        elsewhere.join()

    count = cores if runtime.device.type == "cpu" else 1
    pool = ThreadPoolExecutor(count, initializer=use_one_core)
    # All start now: one that started later would hand its single core to any thread that starts beside it.
    started = threading.Barrier(count)
    list(pool.map(lambda _: started.wait(), range(count)))
    return pool


def load_tokenizer(name: str, revision: str | None = None) -> Any:
    with _fetching(name, revision) as source:
        return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False, **source)


def load_config(name: str, revision: str | None = None, **changes: Any) -> Any:
    with _fetching(name, revision) as source:
        return transformers.AutoConfig.from_pretrained(name, trust_remote_code=False, **source, **changes)


def load_model(auto_class: Any, name: str, revision: str | None, runtime: Runtime, **changes: Any) -> Any:
    """A model from the hub or a folder, with its commit as `revision`. Neither pickles nor code are loaded.

    `changes` go into its configuration.
    """
    config = load_config(name, revision, **changes)
    with _fetching(name, revision) as source, enough_memory():
        if runtime.device.type == "cpu":
            with torch.device("meta"):  # counts the weights before any is downloaded
                weights = auto_class.from_config(config, trust_remote_code=False).num_parameters()
            _require_memory(name, weights * runtime.dtype.itemsize + _WORKING_BYTES)
        source["adapter_kwargs"] = dict(source)  # it also looks whether the name is an adapter's
        model = auto_class.from_pretrained(
            name, config=config, dtype=runtime.dtype, use_safetensors=True, trust_remote_code=False, **source
        )
        model.revision = commit_of(name, revision)
        return model.to(runtime.device).eval()


def commit_of(name: str, revision: str | None) -> str | None:
    """The commit on the hub that a revision stands for. A folder has none."""
    # In the hub's cache, a file lies in a folder that is named after its commit.
    return None if Path(name).is_dir() else Path(hub_file(name, revision, "config.json")).parent.name


def hub_file(name: str, revision: str | None, file: str) -> str:
    with _fetching(name, revision) as source:
        return str(transformers.utils.cached_file(name, file, **source))


def _require_memory(name: str, needed: int) -> None:
    if needed > (free := available_memory()):
        raise ModelError(
            f"The model {name} needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB are free. "
            + _LESS_MEMORY
        )


def available_memory() -> int:
    """In bytes. Inside a container psutil reports the host's memory, so the container's own limit counts too."""
    free: int = psutil.virtual_memory().available
    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else "max"
    return free if limit == "max" else min(free, int(limit))


@contextmanager
def enough_memory() -> Iterator[None]:
    """Turns a failed allocation into a message. On a CPU, torch raises a plain RuntimeError for it."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or "memory" in str(error):
            raise ModelError(f"The model ran out of memory. {_LESS_MEMORY}") from error
        raise


def _is_downloaded(name: str, revision: str | None) -> bool:
    """A commit never changes, yet at each start transformers would ask the hub for every file that it might have."""
    if revision is None or Path(name).is_dir():
        return False
    return all(isinstance(try_to_load_from_cache(name, file, revision=revision), str) for file in _MAIN_FILES)


@contextmanager
def _fetching(name: str, revision: str | None) -> Iterator[dict[str, Any]]:
    """Gives the keywords that tell transformers where to look."""
    # transformers would print a table of the layers that an adapter supplies, or that are left out on purpose.
    transformers.logging.set_verbosity_error()
    # Its "Loading weights" bar would cut into ours. The bar of a download is the hub's, and stays.
    transformers.logging.set_tqdm_hook(lambda bar, arguments, options: bar(*arguments, **options | {"disable": True}))
    try:
        yield {"revision": revision, "local_files_only": _is_downloaded(name, revision)}
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"Cannot load the model {name}. Its first use downloads it from huggingface.co: check the name, the "
            f"connection and the free disk space, or copy the model's cache folder from another machine. ({cause})"
        ) from error
