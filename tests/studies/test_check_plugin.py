"""check-plugin, on broken methods and on published ones that are written with the public API alone."""

import ast
import re
import runpy
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F

import cisa_text
import tiny
from cisa_text.cli.main import main
from cisa_text.methods import Method, option, squared_gap
from steps import make_step

ROOT = Path(__file__).parents[2]


class Detached(Method):
    name = "detached"

    def terms(self, step):
        return {"size": step.mean(step.phi.detach().square().sum(1))}


class OneRowNaN(Method):
    name = "spread"

    def terms(self, step):
        return {"spread": sum(step.losses[step.domains == domain].var() for domain in step.domains.unique())}


class UnsavedState(Method):
    name = "unsaved"
    average = 0.0

    def terms(self, step):
        self.average = 0.9 * self.average + 0.1 * step.losses.mean().item()
        return {"drift": step.mean((step.losses - self.average).square())}


class Unseeded(Method):
    name = "unseeded"

    def terms(self, step):
        return {"noise": np.random.default_rng().random() * step.mean(step.losses)}


class SilentlyZero(Method):
    name = "zero"

    def terms(self, step):
        return {"gap": squared_gap(step.phi @ step.phi.T, step.domains, step.counts)}


class Crashing(Method):
    name = "crashing"

    def terms(self, step):
        return {"gap": step.edited.losses.mean()}


@pytest.mark.filterwarnings("ignore:var")
@pytest.mark.parametrize(
    ("method", "message"),
    [
        (Detached, "FAIL  gradient reaches the encoder: detached.size.*no .detach"),
        (OneRowNaN, "FAIL  awkward batches.*zero rows or one"),
        (UnsavedState, "FAIL  state survives.*nn.Buffer"),
        (Unseeded, "FAIL  equal seeds.*global generators"),
        (SilentlyZero, "zero at every step with 200 domains. Set `window`"),
        (Crashing, "needs_edits"),
    ],
)
def test_a_broken_method_is_caught_and_told_the_fix(method, message):
    with pytest.raises(cisa_text.PluginFault, match=message):
        cisa_text.check_plugin(method)


@pytest.mark.parametrize(
    ("name", "behaviour"),
    [
        ("erm", "none of the three"),
        ("marginal", "like φ ⊥ E (confounded-outcome)."),
        ("counterfactual", "every structure"),
    ],
)
def test_it_says_which_invariance_a_method_behaves_like(name, behaviour, capsys):
    assert main(["check-plugin", name]) == 0
    assert behaviour in capsys.readouterr().out


class DANN(Method):
    """Ganin et al. 2016: a module of its own, trained by gradient reversal."""

    name = "dann"

    def prepare(self, task):
        self.domains = len(task.counts)

    def build(self, phi_size):
        self.critic = nn.Sequential(nn.Linear(phi_size, 16), nn.ReLU(), nn.Linear(16, self.domains))

    def terms(self, step):
        reversed_phi = cisa_text.methods.scale_gradient(step.phi, -step.progress)
        return {"critic": step.mean(F.cross_entropy(self.critic(reversed_phi), step.domains, reduction="none"))}


class Fishr(Method):
    """Rame et al. 2022: the variance of the rows' gradients at the head is the same in every domain."""

    name = "fishr"
    window = 256

    def terms(self, step):
        gradients = (step.residuals[:, :, None] * step.phi[:, None]).flatten(1)
        members = F.one_hot(step.domains) * step.counts[:, None]
        means = members.T @ gradients / members.sum(0).clamp(min=1)[:, None]
        spreads = (gradients - means[step.domains]).square()
        return {"mismatch": 0.01 * squared_gap(spreads @ spreads.T, step.domains, step.counts)}


class ManifoldMixup(Method):
    """Verma et al. 2019: train on mixtures of two rows' features and labels."""

    name = "mixup"

    class Options(Method.Options):
        alpha: float = option(0.4, "of the Beta distribution")

    def losses(self, step):
        share = torch.distributions.Beta(self.options.alpha, self.options.alpha).sample()
        other = torch.randperm(len(step.labels))
        logits = step.classify(share * step.phi + (1 - share) * step.phi[other])
        return share * step.loss.of_rows(logits, step.labels) + (1 - share) * step.loss.of_rows(
            logits, step.labels[other]
        )


@pytest.mark.parametrize("method", [DANN, Fishr, ManifoldMixup])
def test_published_methods_need_only_the_public_api(method, quick):
    assert cisa_text.check_plugin(method).passed
    run = cisa_text.train(tiny.reviews(), **quick, method=method(), micro_batch_size=8)
    assert run.metrics["test"]["toys"]["accuracy"] > 0.9


def test_the_example_minimises_a_gaussian_quantile_of_the_domains_risks():
    method = runpy.run_path(ROOT / "plugins/example/cisa_text_qrm.py")["QRM"](alpha=0.9)
    step = make_step([0, 1] * 6, [0] * 4 + [1] * 4 + [2] * 4, counts=torch.full([12], 1e10, dtype=torch.float64))
    risks = NormalDist.from_samples(step.losses.view(3, 4).mean(1).tolist())
    assert step.mean(step.losses) + method.terms(step)["spread"] == pytest.approx(risks.inv_cdf(0.9), abs=1e-4)


def test_the_tutorials_code_is_the_example():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/plugins.md").read_text("utf-8"), re.DOTALL)
    example = (ROOT / "plugins/example/cisa_text_qrm.py").read_text("utf-8")
    assert ast.dump(ast.parse("".join(blocks))) == ast.dump(ast.parse(example))


def test_a_new_plugin_is_short_and_never_replaces_a_folder(capsys):
    assert main(["new-plugin", "my-idea"]) == 0
    assert len(Path("my-idea/cisa_text_my_idea_plugin.py").read_text().splitlines()) <= 25
    assert [main(["new-plugin", name]) for name in ("my-idea", "erm", "../x", "a.b")] == [2] * 4
    assert "exists already" in capsys.readouterr().err
