"""A new plugin package, with a working method in it."""

import re
from importlib.metadata import entry_points, version
from pathlib import Path

from cisa_text.errors import InputError
from cisa_text.hooks.specs import API_VERSION, PROJECT

PYPROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "cisa-text-{name}"
version = "0.1.0"
dependencies = ["cisa-text>={host_version}"]

[project.entry-points.cisa_text]
{name} = "{module}"

[tool.hatch.build.targets.wheel]
only-include = ["{module}.py"]

[tool.pytest.ini_options]
pythonpath = ["."]
"""
METHOD = '''\
from cisa_text.methods import Penalty, hookimpl, option, squared_gap

CISA_TEXT_API = {api}


class {cls}(Penalty):
    """Make the domains' risks equal. Replace this penalty with your own."""

    name = "{name}"

    class Options(Penalty.Options):
        weight: float = option(5.0, "of the penalty", search=(1, 100), ge=0)

    def penalty(self, step):
        return squared_gap(step.losses.outer(step.losses), step.domains, step.counts)


@hookimpl
def register_methods():
    return [{cls}]
'''
TEST = """\
import cisa_text
from {module} import {cls}


def test_the_method_passes_every_check():
    assert cisa_text.check_plugin({cls}).passed
"""


def write_plugin(name: str) -> Path:
    """Write ./NAME/, and return it."""
    if not re.fullmatch(r"[A-Za-z]([A-Za-z0-9_-]*[A-Za-z0-9])?", name):
        raise InputError(f"{name!r} cannot name a method. Use letters, digits, - and _, starting with a letter.")
    if name in entry_points(group=PROJECT).names:
        raise InputError(f"A plugin {name!r} is installed already. Choose another name.")
    folder, module = Path(name), f"cisa_text_{name.lower().replace('-', '_')}_plugin"
    if folder.exists():
        raise InputError(f"{folder} exists already. Choose another name, or move it away.")
    cls = f"{re.sub('[-_]', '', name.title())}Method"
    values = {"name": name, "module": module, "cls": cls, "api": API_VERSION, "host_version": version("cisa-text")}
    folder.mkdir()
    for file, template in {"pyproject.toml": PYPROJECT, f"{module}.py": METHOD, f"test_{module}.py": TEST}.items():
        (folder / file).write_text(template.format(**values), encoding="utf-8")
    return folder
