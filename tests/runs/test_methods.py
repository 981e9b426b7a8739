import pytest

import cisa_text
import tiny
from cisa_text import InputError
from cisa_text.causal import MATCHING_METHOD, Structure


@pytest.mark.parametrize("structure", Structure)
def test_a_structure_picks_a_method_that_fits_it(structure, quick, capsys):
    run = cisa_text.train(tiny.reviews(), **quick, structure=structure, max_steps=2)
    assert run.settings.method == [MATCHING_METHOD[structure]]
    assert "harm" not in capsys.readouterr().err


def test_a_method_that_does_not_fit_runs_after_one_line(quick, capsys):
    run = cisa_text.train(tiny.reviews(), **quick, structure="anti-causal", method="marginal,girm", max_steps=2)
    (line,) = [line for line in capsys.readouterr().err.splitlines() if "harm" in line]
    assert line.startswith("marginal") and run.settings.method == ["marginal", "girm"]


def test_a_penalty_without_effect_is_reported(quick, capsys):
    cisa_text.train(tiny.reviews(), **quick, method="irm", options={"irm": {"weight": 0}})
    assert "irm.penalty was zero at every step" in capsys.readouterr().err


def test_a_checkpoint_from_before_the_penalty_took_hold_is_never_chosen(quick):
    noise = tiny.reviews().assign(text=[tiny.words(8, seed) for seed in range(120)])  # the risk is lowest at the start
    train = cisa_text.train(noise, **quick | {"epochs": 20}, method="vrex").metrics["train"]
    late = {epoch["step"]: sum(epoch["validation"].values()) for epoch in train["history"][14:]}
    assert train["selected_step"] == min(late, key=late.get)


def test_an_attribute_of_ids_is_refused():
    with pytest.raises(InputError, match="like an id"):
        cisa_text.train(tiny.reviews().assign(id=range(120)), attribute_column="id", method="reweight")
