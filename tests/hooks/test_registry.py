import sys

import pytest

import cisa_text
import tiny
from cisa_text import InputError
from cisa_text.hooks.registry import Registry

PLUGIN = """
from cisa_text.methods import Method, hookimpl, option

class Mine(Method):
    name = "{name}"

    class Options(Method.Options):
        pull: float = option(1.0, "towards zero")

    def terms(self, step):
        return {{"size": self.options.pull * step.mean(step.logits.square().sum(1))}}

@hookimpl
def register_methods():
    return [Mine]
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay a package out as pip would."""

    def install(source):
        (tmp_path / "my_plugin.py").write_text(source)
        (info := tmp_path / "my_plugin-1.0.dist-info").mkdir()
        (info / "METADATA").write_text("Name: my-plugin\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text("[cisa_text]\nmine = my_plugin\n")
        monkeypatch.syspath_prepend(tmp_path)

    yield install
    sys.modules.pop("my_plugin", None)


def test_an_installed_method_trains_beside_a_built_in_and_is_not_needed_to_predict(install, quick, tmp_path):
    install(PLUGIN.format(name="shrink"))
    run = cisa_text.train(tiny.reviews(), **quick, method="shrink,marginal", options={"shrink": {"pull": 100}})
    assert set(run.metrics["train"]["history"][0]["train"]) == {
        "risk",
        "shrink.size",
        "marginal.adversary",
        "marginal.gap",
    }

    (tmp_path / "my_plugin-1.0.dist-info/entry_points.txt").unlink()
    assert cisa_text.load(run.path).predict("useful w1").probability_yes[0] == pytest.approx(0.5, abs=0.05)


def test_a_broken_plugin_stops_only_the_runs_that_need_it(install):
    install("import a_missing_library")
    assert Registry().method("erm").name == "erm"
    with pytest.raises(InputError, match=r"my_plugin failed to load.*a_missing_library"):
        Registry().method("mine")


def test_two_methods_of_one_name_are_refused(install):
    install(PLUGIN.format(name="erm"))
    with pytest.raises(InputError, match=r"(?=.*my_plugin)(?=.*cisa_text_methods)"):
        Registry().method("erm")
