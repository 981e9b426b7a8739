"""accelerate's trackers, as an observer."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from accelerate.tracking import LOGGER_TYPE_TO_CLASS, get_available_trackers

from cisa_text.errors import InputError, choices
from cisa_text.hooks import Observer
from cisa_text.settings import Settings

LOGS = "logs"


class Trackers(Observer):
    def __init__(self, names: Sequence[str]) -> None:
        """Refuses a tracker that is not installed, which accelerate would pass over in silence."""
        for name in names:
            if name not in LOGGER_TYPE_TO_CLASS:
                raise InputError(f"There is no tracker {name!r}. {choices(name, LOGGER_TYPE_TO_CLASS)}")
            if name not in map(str, get_available_trackers()):
                raise InputError(f"The tracker {name} is not installed. Run: pip install {name}")
        self._kinds = [LOGGER_TYPE_TO_CLASS[name] for name in dict.fromkeys(names)]
        self._trackers: list[Any] = []

    def started(self, settings: Settings, folder: Path) -> None:
        values = {name: str(value) for name, value in settings.model_dump(mode="json").items()}
        for kind in self._kinds:
            tracker = kind("cisa-text", str(folder / LOGS)) if kind.requires_logging_directory else kind("cisa-text")
            tracker.start()
            tracker.store_init_configuration(values)
            self._trackers.append(tracker)

    def stepped(self, step: int, terms: Mapping[str, float]) -> None:
        self._log("train", step, terms)

    def validated(self, step: int, terms: Mapping[str, float]) -> None:
        self._log("validation", step, terms)

    def finished(self, metrics: Mapping[str, Any]) -> None:
        for tracker in self._trackers:
            tracker.finish()

    def _log(self, split: str, step: int, terms: Mapping[str, float]) -> None:
        for tracker in self._trackers:
            tracker.log({f"{split}/{name}": value for name, value in terms.items()}, step=step)
