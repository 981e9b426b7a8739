"""The folder of a comparison or an audit."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cisa_text.atomic import write_whole
from cisa_text.errors import InputError
from cisa_text.runs.folder import REPORT, holding


@contextmanager
def study_folder(output: str | None, kind: str) -> Iterator[Path]:
    with holding(output, kind) as folder:
        if (folder / REPORT).exists() and not (folder / f"{kind}.json").exists():
            raise InputError(f"{folder} holds no {kind}, and its {REPORT} would be lost. Choose another --output.")
        yield folder


def publish(folder: Path, kind: str, findings: dict[str, Any], page: str) -> None:
    write_whole(folder / f"{kind}.json", (json.dumps(findings, indent=2) + "\n").encode())
    write_whole(folder / REPORT, page.encode())
