"""Watching a run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cisa_text.settings import Settings


class Observer:
    """One is made for each run, in the process that writes. Override only what is needed."""

    def started(self, settings: Settings, folder: Path) -> None:
        """Before the first step, with every setting resolved."""

    def stepped(self, step: int, terms: Mapping[str, float]) -> None:
        """After each step, with the named parts of its loss."""

    def validated(self, step: int, terms: Mapping[str, float]) -> None:
        """After each epoch, with the named parts of the number that ranks checkpoints."""

    def finished(self, metrics: Mapping[str, Any]) -> None:
        """Once the run is saved, with the contents of metrics.json."""
