"""Whether a run is the one that its folder holds."""

import hashlib
import json
from pathlib import Path

from cisa_text.data.splits import Splits
from cisa_text.errors import InputError
from cisa_text.options import flag
from cisa_text.runs.folder import CHECKPOINT, CONFIG, is_run, is_unfinished
from cisa_text.settings import Settings, resolve_settings

# These change how a run is carried out, and not what it is. The data is compared by its contents.
MAY_CHANGE = {"data", "plugin", "threads", "micro_batch_size", "save_steps", "tracker", "output", "overwrite", "resume"}
# Left open, these take the values that the run settled on once its model had loaded.
SETTLED_LATER = {"epochs": None, "learning_rate": None, "max_length": None, "precision": "auto"}


def stored_config(folder: Path) -> Path | None:
    return folder / CHECKPOINT / CONFIG if is_unfinished(folder) else folder / CONFIG if is_run(folder) else None


def continued(asked: Settings, config: Path) -> Settings:
    """The settings with which to go on. Any that differs from the stored run's is refused."""
    stored = resolve_settings(config, {})
    settled = {name: getattr(stored, name) for name, unset in SETTLED_LATER.items() if getattr(asked, name) == unset}
    if asked.freeze_encoder:  # which trains in fp32 whatever is asked
        settled["precision"] = stored.precision
    settings = asked.model_copy(update=settled)
    before, now = _by_flag(stored), _by_flag(settings)
    changes = [
        f"{name} was {before.get(name)!r} and is now {now.get(name)!r}"
        for name in before | now
        if before.get(name) != now.get(name)
    ]
    if changes:
        raise InputError(f"Cannot resume: {'; '.join(changes[:3])}. Restore the settings, or choose another --output.")
    return settings


def fingerprints(splits: Splits) -> dict[str, str]:
    """A digest of each split's rows."""
    digests = {name: hashlib.sha256() for name in splits.parts}
    for name, examples in splits.parts.items():
        for row in examples[["text", "pair", "label", "domain", "attribute", "counterfactual"]].itertuples(index=False):
            digests[name].update(json.dumps(row).encode())
    return {name: digest.hexdigest()[:16] for name, digest in digests.items()}


def require_same_data(stored: dict[str, str], current: dict[str, str]) -> None:
    if changed := [name for name in current if stored.get(name) != current[name]]:
        raise InputError(
            f"Cannot resume: the data has changed, in its {' and '.join(changed)} rows. "
            "Restore the data, or choose another --output."
        )


def require_same_encoder(stored: str, current: str, model: str) -> None:
    """A checkpoint holds only the weights that train. The others come from the model again."""
    if stored != current:
        raise InputError(f"Cannot resume: the model {model} has changed. Restore it, or choose another --output.")


def _by_flag(settings: Settings) -> dict[str, object]:
    values = settings.model_dump(mode="json", exclude=MAY_CHANGE)
    options = {f"{owner}.{name}": value for owner, own in values.pop("options").items() for name, value in own.items()}
    return {flag(name): value for name, value in (values | options).items()}
