"""A run's one checkpoint, which is replaced only by a whole one."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from cisa_text.atomic import discard, flush, replacing, scratch_in
from cisa_text.errors import InputError, first_line
from cisa_text.runs.folder import CHECKPOINT, CONFIG, STATE
from cisa_text.runs.resuming import require_same_data
from cisa_text.settings import Settings
from cisa_text.training.state import load_state, save_state

FORMAT_VERSION = 1
SECONDS_BETWEEN_SAVES = 300


def load_checkpoint(folder: Path, data: dict[str, str]) -> dict[str, Any] | None:
    path = folder / CHECKPOINT / STATE
    if not path.exists():
        return None
    try:
        saved: dict[str, Any] = load_state(path)
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}). Start again with --overwrite.") from None
    if saved["format_version"] != FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer cisa-text. Upgrade to resume it.")
    require_same_data(saved["data"], data)
    return saved


class Checkpoints:
    def __init__(self, folder: Path, data: dict[str, str], encoder: str) -> None:
        """`data` and `encoder` are digests of what the run started from."""
        self._folder, self._header = folder, {"format_version": FORMAT_VERSION, "data": data, "encoder": encoder}
        self._path = folder / CHECKPOINT / STATE
        self._saved_at = time.monotonic()

    @contextmanager
    def keeping(self, settings: Settings, afresh: bool) -> Iterator[None]:
        """Mark the folder as holding this unfinished run. One that fails before a checkpoint leaves no mark."""
        if afresh:
            with scratch_in(self._folder) as scratch:
                (scratch / CHECKPOINT).mkdir()
                (scratch / CHECKPOINT / CONFIG).write_text(settings.to_yaml(), encoding="utf-8")
                flush(scratch)
                discard(self._folder / CHECKPOINT)
                (scratch / CHECKPOINT).replace(self._folder / CHECKPOINT)
        self._saved_at = time.monotonic()
        try:
            yield
        finally:
            if not self._path.exists():
                discard(self._folder / CHECKPOINT)

    def is_due(self, step: int, save_steps: int | None) -> bool:
        return step % save_steps == 0 if save_steps else time.monotonic() - self._saved_at > SECONDS_BETWEEN_SAVES

    def save(self, training: dict[str, Any]) -> None:
        try:
            with replacing(self._path, within=self._folder) as new:
                save_state(self._header | {"training": training}, new)
        except OSError as error:
            raise InputError(
                f"Cannot save a checkpoint in {self._folder}: {first_line(error)}. "
                "Any earlier one is intact. Make room, then run again with --resume."
            ) from error
        self._saved_at = time.monotonic()
