import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import cisa_text
import tiny
from cisa_text.cli.main import main
from cisa_text.encoder.classifier import Classifier
from cisa_text.evaluation.uncertainty import Estimate
from cisa_text.studies import verdict
from cisa_text.studies.fits import Fits

PLUGIN = """
from cisa_text.methods import Method, hookimpl

class Brittle(Method):
    name = "brittle"

    def prepare(self, task):
        self.rows = int(task.counts.sum())

    def terms(self, step):
        assert self.rows != {rows}, "not these rows"
        return {{}}

@hookimpl
def register_methods():
    return [Brittle]
"""


@pytest.fixture
def small(model):
    return {"model": model, "freeze_encoder": True, "max_steps": 8, "methods": "vrex", "seeds": 2, "quiet": True}


def uneven():
    return tiny.reviews().drop(range(10))


def spy(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **named: calls.append(args) or original(*args, **named))
    return calls


@pytest.mark.parametrize("frozen", [True, False])
def test_each_run_scores_what_train_would(small, frozen):
    data = tiny.with_mood(tiny.reviews())
    shared = {"model": small["model"], "freeze_encoder": frozen, "max_steps": 8, "quiet": True}
    findings = cisa_text.compare(data, **shared, methods="marginal+counterfactual", seeds=2, test_domains="garden,toys")
    last = [run for run in findings["runs"] if run["method"] == "marginal+counterfactual"][-1]
    alone = cisa_text.train(data, **shared, method="marginal,counterfactual", seed=1, test_domains="toys")
    assert last["score"] == pytest.approx(alone.metrics["test"]["toys"]["auroc"])
    assert json.loads(Path("runs/comparison-1/comparison.json").read_text()) == findings


def test_the_summary_and_the_baselines(small, monkeypatch):
    encoded = spy(monkeypatch, Classifier, "encode")
    findings = cisa_text.compare(tiny.reviews(), **small)

    scores = {
        name: np.reshape([run["score"] for run in findings["runs"] if run["method"] == name], (2, 3))
        for name in ("erm", "vrex")
    }
    assert findings["methods"]["vrex"]["difference"] == pytest.approx((scores["vrex"] - scores["erm"]).mean())
    assert findings["methods"]["erm"]["worst"] == pytest.approx(scores["erm"].mean(0).min())
    assert [findings["baselines"][name]["mean"] for name in ("majority class", "TF-IDF")] == pytest.approx(
        [0.5, 1], abs=0.01
    )
    assert findings["verdict"][0] == "No method is clearly better than erm here."
    assert "TF-IDF (" in findings["verdict"][-1]
    assert sum(len(texts) for _, texts, *_ in encoded) == 120


def test_scrambled_test_labels_change_no_setting_checkpoint_or_weight(small):
    data = tiny.reviews(domains=("books", "garden", "music", "toys"))
    scrambled = data.copy()
    scrambled.loc[data.domain == "toys", "label"] = (
        data.label[data.domain == "toys"].sample(frac=1, random_state=0).values
    )
    settings = small | {"test_domains": "toys", "trials": 3, "seeds": 1, "max_steps": 12}

    found = [cisa_text.compare(rows, **settings, output=name) for name, rows in [("a", data), ("b", scrambled)]]

    def chosen(findings):
        fits = [json.loads(path.read_text()) for path in Path(findings["folder"], "fits").iterdir()]
        of_toys = sorted(
            (fit["probabilities"], fit["selected_step"]) for fit in fits if fit["settings"]["test_domains"] == ["toys"]
        )
        return of_toys, [(run["learning_rate"], run["options"]) for run in findings["runs"][:2]]

    assert len(chosen(found[0])[0]) == 2
    assert chosen(found[0]) == chosen(found[1])
    assert found[0]["baselines"]["TF-IDF"]["mean"] > found[1]["baselines"]["TF-IDF"]["mean"]


def test_every_method_gets_as_many_trials_within_its_ranges(small, monkeypatch):
    trained = spy(monkeypatch, Fits, "_train")
    cisa_text.compare(tiny.reviews(), **small | {"test_domains": "toys", "trials": 4, "seeds": 1})
    trials = [plan for _, plan, _ in trained if "toys" not in {*plan.splits.domains, *plan.settings.test_domains}]
    assert [plan.settings.method for plan in trials] == [["erm"]] * 4 + [["vrex"]] * 4
    weights = {plan.settings.options["vrex"]["weight"] for plan in trials[4:]}
    assert len(weights) == 4 and 1 <= min(weights) < max(weights) <= 100


def test_an_interrupted_study_skips_its_finished_runs(small, monkeypatch):
    whole, train, done = cisa_text.compare(tiny.reviews(), **small), Fits._train, []

    def until_interrupted(*arguments):
        done.append(1)
        if len(done) == 6:
            raise KeyboardInterrupt
        return train(*arguments)

    monkeypatch.setattr(Fits, "_train", until_interrupted)
    with pytest.raises(KeyboardInterrupt, match="--output study"):
        cisa_text.compare(tiny.reviews(), **small, output="study")
    assert cisa_text.compare(tiny.reviews(), **small, output="study")["runs"] == whole["runs"]
    assert len(done) == 12 + 1


def test_a_failed_run_costs_no_other_and_is_tried_again(small):
    settings = small | {"methods": "brittle,vrex", "plugin": "brittle.py", "output": "study", "seeds": 1}
    Path("brittle.py").write_text(PLUGIN.format(rows=72))
    findings = cisa_text.compare(uneven(), **settings)
    assert [(run["method"], run["domain"]) for run in findings["runs"] if "error" in run] == [("brittle", "books")]
    assert list(findings["methods"]) == ["erm", "vrex"]
    assert findings["verdict"][-1] == "brittle is left out, because a run failed: not these rows"

    Path("brittle.py").write_text(PLUGIN.format(rows=0))
    assert "brittle" in cisa_text.compare(uneven(), **settings)["methods"]


def test_the_command_that_it_ends_with_trains(small, capsys):
    tiny.reviews().rename(columns={"domain": "shop's aisle"}).to_csv("my reviews.csv", index=False)
    flags = [
        "--data",
        "my reviews.csv",
        "--domain-column",
        "shop's aisle",
        "--model",
        small["model"],
        "--freeze-encoder",
    ]
    assert (
        main(
            [
                "compare",
                *flags,
                *["--max-steps", "3", "--methods", "vrex", "--vrex.weight", "2", "--seeds", "1", "--trials", "2"],
            ]
        )
        == 0
    )
    assert main(shlex.split(capsys.readouterr().out.splitlines()[-1])[1:]) == 0
    assert list(cisa_text.load("runs/run-1").metrics["validation"]) == ["books", "garden", "toys"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"methods": "vrez"}, "Did you mean 'vrex'"),
        ({"method": "vrex"}, "Give --methods"),
        ({"options": {"irm": {"weight": 1}}}, "No method of this comparison uses 'irm'"),
        ({"metric": "worst_cell_accuracy"}, "--attribute-column"),
        ({"domain_column": ""}, "the data has one"),
        ({"output": "."}, "report.html would be lost"),
        ({"model": "no/such-model"}, "Cannot load the model"),
    ],
)
def test_mistakes_are_refused(small, change, message):
    Path("report.html").write_text("mine")
    with pytest.raises(cisa_text.InputError, match=message):
        cisa_text.compare(tiny.reviews(), **small | change)


@pytest.mark.parametrize(("gains", "best"), [([0.05, 0.051, 0.049], "new"), ([0.05, 0, 0.1], "erm"), ([0.05], "erm")])
def test_only_a_gain_beyond_the_noise_wins(gains, best):
    erm, new = ({"books": [Estimate(0.7 + share * gain, np.zeros(9)) for gain in gains]} for share in (0, 1))
    methods = {"erm": verdict.summarize(erm, None, 1), "new": verdict.summarize(new, erm, 1)}
    assert verdict.conclude(methods, {}, len(gains))[0] == best
