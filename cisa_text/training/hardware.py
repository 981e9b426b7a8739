"""Making the most of the machine: device, precision and threads."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import joblib
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs


def start_accelerator() -> Accelerator:
    return Accelerator(
        # Unless told, accelerate runs several CPU processes as so many unconnected runs.
        cpu=not torch.accelerator.is_available(),
        mixed_precision="no",  # the classifier casts its encoder alone, and only in training
        gradient_accumulation_steps=1,
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False)],
    )


def choose_precision(asked: Literal["auto", "fp32", "bf16"], device: torch.device) -> Literal["fp32", "bf16"]:
    """bf16 only where it is native: emulated, it is slower than fp32."""
    if asked != "auto":
        return asked
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp32"
    features = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    return "bf16" if features.get("avx512_bf16") or features.get("amx_bf16") else "fp32"


def default_threads() -> int:
    """torch's own choice, unless `accelerate launch` has cut it to one thread."""
    launched = "ACCELERATE_MIXED_PRECISION" in os.environ  # the launcher always sets it
    if not launched or os.environ.get("OMP_NUM_THREADS") != "1":
        return torch.get_num_threads()
    cores: int = joblib.cpu_count(only_physical_cores=True)
    return max(1, cores // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))


@contextmanager
def using_threads(threads: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads or default_threads())
    try:
        yield
    finally:
        torch.set_num_threads(before)
