"""Nested state as one safetensors file: the tensors as they are, and all around them as JSON. Nothing is pickled."""

import json
import os
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor


def save_state(state: Any, path: Path) -> None:
    tensors: dict[str, Tensor] = {}

    def pack(value: Any) -> Any:
        if isinstance(value, Tensor):
            tensors[key := str(len(tensors))] = value.detach().to("cpu", copy=True).contiguous()
            return {"tensor": key}
        if isinstance(value, dict):  # as pairs, since JSON would turn an optimizer's integer keys into strings
            return {"dict": [[key, pack(item)] for key, item in value.items()]}
        return [pack(item) for item in value] if isinstance(value, list | tuple) else value

    metadata = {"state": json.dumps(pack(state))}
    try:
        save_file(tensors, path, metadata)
    except SafetensorError as error:
        raise OSError(str(error)) from error


def load_state(path: Path) -> Any:
    with safe_open(os.fspath(path), "pt") as file:

        def unpack(value: dict[str, Any]) -> Any:
            return file.get_tensor(value["tensor"]).clone() if "tensor" in value else dict(value["dict"])

        return json.loads(file.metadata()["state"], object_hook=unpack)
