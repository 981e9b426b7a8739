import json
import sys
from pathlib import Path

import pytest

import cisa_text
import tiny
from cisa_text import InputError
from cisa_text.cli.main import main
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
MINE = PLUGIN.format(name="mine")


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


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import a_missing_library", "a_missing_library"),
        ("raise SystemExit('no licence')", "no licence"),
        (MINE + "CISA_TEXT_API = 99", "API version 99"),
        (MINE.replace("register_methods", "register_method"), "unknown hook"),
        (MINE.replace("[Mine]", "[Mien]"), "Mien"),
        (MINE.replace('name = "mine"', ""), "with a `name`"),
        (MINE.replace("@hookimpl", ""), "registers nothing"),
    ],
)
def test_a_broken_plugin_is_named_and_stops_only_the_runs_that_need_it(install, source, cause, quick, capsys):
    install(source)
    cisa_text.train(tiny.reviews(), **quick, max_steps=1)
    assert "my-plugin failed to load" in capsys.readouterr().err
    with pytest.raises(InputError, match=f"my-plugin failed to load.*{cause}"):
        Registry().find("method", "mine")


def test_two_methods_of_one_name_are_refused(install):
    install(PLUGIN.format(name="erm"))
    with pytest.raises(InputError, match=r"(?=.*my-plugin)(?=.*cisa-text)"):
        Registry().find("method", "erm")


def test_a_loose_file_takes_options_and_is_never_run_from_a_run_folder(model):
    Path("mine.py").write_text(MINE + "open('imports', 'a').write('.')")
    tiny.reviews().to_csv("reviews.csv")
    flags = "--data reviews.csv --plugin mine.py --method mine --mine.pull 3 --max-steps 1 --output run"
    assert main(["train", "--model", model, *flags.split()]) == 0
    assert cisa_text.train(config="run/config.yaml").settings.options == {"mine": {"pull": 3}}

    Path("mine.py").replace("run/mine.py")
    Path("imports").unlink()
    config = Path("run/config.yaml")
    config.write_text(config.read_text().replace("/mine.py", "/run/mine.py"))
    assert cisa_text.load("run").evaluate("reviews.csv")["toys"]["n"] == 40
    for settings in ({"config": config}, {"output": "run", "resume": True}):
        with pytest.raises(InputError, match="code in a run folder"):
            cisa_text.train(**settings)
    assert not Path("imports").exists()


def test_an_object_trains_with_its_options_and_stays_as_it_was(quick):
    exec(MINE, scope := {"__name__": __name__})
    adversary = Registry().find("method", "marginal")(weight=2)
    run = cisa_text.train(tiny.reviews(), **quick, max_steps=2, method=[scope["Mine"](pull=3), adversary, "vrex"])
    assert run.settings.method == ["mine", "marginal", "vrex"]
    assert (run.settings.options["mine"]["pull"], run.settings.options["marginal"]["weight"]) == (3, 2)
    assert not adversary.state_dict()


OTHER_KINDS = """
import json
from pathlib import Path
import pandas as pd
from cisa_text.data import Reader
from cisa_text.hooks import Observer, hookimpl
from cisa_text.transforms import Transform

class Pipes(Reader):
    suffixes = (".pipes",)
    def chunks(self):
        yield pd.read_csv(self.open_text(), sep="|")

class Shout(Transform):
    name = "shout"
    def edit(self, text, rng):
        return text + " a"

class Diary(Observer):
    def started(self, settings, folder):
        self.events = [settings.transform]
    def stepped(self, step, terms):
        self.events.append(step)
    def validated(self, step, terms):
        self.events.append("validated")
    def finished(self, metrics):
        Path("diary.json").write_text(json.dumps([*self.events, list(metrics["test"])]))

@hookimpl
def register_readers():
    return [Pipes]

@hookimpl
def register_transforms():
    return [Shout]

@hookimpl
def register_observers():
    return [Diary]
"""


def test_a_plugin_adds_a_reader_a_transformation_and_an_observer(install, quick):
    install(OTHER_KINDS)
    tiny.reviews().to_csv("reviews.pipes", sep="|")
    cisa_text.train("reviews.pipes", **quick, method="augment", transform="shout", max_steps=2)
    assert json.loads(Path("diary.json").read_text()) == [["shout"], 1, 2, "validated", ["toys"]]


def test_methods_lists_the_source_the_structures_and_the_options(install, capsys):
    install(MINE)
    main(["methods"])
    printed = " ".join(capsys.readouterr().out.split())
    assert "mine (from my-plugin; fits no structure) --mine.pull 1.0 towards zero" in printed
    assert "girm (from cisa-text; fits anti-causal)" in printed
