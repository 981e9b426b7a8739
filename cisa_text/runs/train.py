"""`cisa_text.train`."""

from typing import Any

from cisa_text.data.readers import Data, PathLike, is_files
from cisa_text.runs.plan import make_plan
from cisa_text.runs.run import Run
from cisa_text.settings import resolve_settings


def train(data: "Data | None" = None, *, config: PathLike | None = None, quiet: bool = False, **settings: Any) -> Run:
    """Train a classifier, score it on the test domains, and save the run.

    `data` is one or more paths, a DataFrame or a `datasets.Dataset`. Without it, the generated demo runs.
    `settings` are the flags of `cisa-text train`, with underscores. They override the YAML file `config`.
    """
    if is_files(data):
        settings, data = {**settings, "data": data}, None
    plan = make_plan(resolve_settings(config, settings), data)

    from cisa_text.runs.execute import execute  # transformers takes seconds to import: mistakes are reported first

    return execute(plan, quiet)
