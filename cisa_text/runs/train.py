"""`cisa_text.train`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cisa_text.data.tables import Data, PathLike, is_files
from cisa_text.errors import InputError
from cisa_text.options import Configurable
from cisa_text.runs.folder import CHECKPOINT, is_run
from cisa_text.runs.plan import make_plan
from cisa_text.runs.resuming import MAY_CHANGE, stored_config
from cisa_text.runs.run import Run
from cisa_text.settings import Settings, resolve_settings
lazy from cisa_text.runs.execute import execute


def train(data: Data | None = None, *, config: PathLike | None = None, quiet: bool = False, **settings: Any) -> Run:
    """Train a classifier, score it on the test domains, and save the run.

    `data` is one or more paths, a DataFrame or a `datasets.Dataset`. Without it, the generated demo runs.
    `settings` are the flags of `cisa-text train`, with underscores. They override the YAML file `config`.
    `method` may also be a `Method` object, or a list of objects and names.
    """
    if is_files(data):
        settings, data = {**settings, "data": data}, None
    method = settings.get("method")
    given = method if isinstance(method, list | tuple) else [method]
    given = [one() if isinstance(one, type) else one for one in given]
    if instances := [one for one in given if isinstance(one, Configurable)]:
        if not all(isinstance(getattr(one, "name", None), str) for one in instances):
            raise InputError("A method needs a name. Give its class one, as in: name = 'mine'")
        settings["method"] = [one.name if isinstance(one, Configurable) else one for one in given]
    plan = make_plan(_settings(config, settings), data, instances)  # type: ignore[arg-type]

    return execute(plan, quiet)


def _settings(config: PathLike | None, flags: Mapping[str, Any]) -> Settings:
    settings = resolve_settings(config, flags)
    if settings.resume and not settings.output:
        raise InputError("--resume needs the folder of the run. Name it with --output.")
    # With nothing to say what the run is, its folder does.
    if (
        settings.output
        and settings.resume
        and not config
        and not any(flags[name] for name in flags.keys() - MAY_CHANGE)
    ):
        config = stored_config(Path(settings.output).expanduser())
        settings = resolve_settings(config, flags)
    if config and settings.plugin and "plugin" not in flags:
        _refuse_code_from_a_run(Path(config).absolute().parent, settings.plugin)
    return settings


def _refuse_code_from_a_run(folder: Path, plugins: list[str]) -> None:
    """A run folder may come from anyone, so its config.yaml alone never starts code that came with it."""
    run = folder.parent if folder.name == CHECKPOINT else folder
    for plugin in plugins:
        if (is_run(run) or run != folder) and Path(plugin).expanduser().resolve().is_relative_to(run.resolve()):
            raise InputError(f"The settings name {plugin}, which is code in a run folder. To run it, give --plugin.")
