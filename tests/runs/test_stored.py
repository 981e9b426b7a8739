"""What each release wrote still opens. In the stored settings, FOLDER stands for where the files were."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import cisa_text

RELEASES = sorted(Path(__file__).with_name("stored").iterdir())


@pytest.fixture(autouse=True, params=RELEASES, ids=lambda path: path.name)
def stored(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    for config in tmp_path.rglob("config.yaml"):
        config.write_text(config.read_text().replace("FOLDER", str(tmp_path.resolve())))


def test_a_run_predicts_what_it_did():
    found = cisa_text.load("finished").predict_table("reviews.csv")
    pd.testing.assert_frame_equal(found, pd.read_csv("predictions.csv"), check_dtype=False, atol=1e-5)


def test_a_checkpoint_goes_on_from_its_step():
    run, unbroken = cisa_text.train(output="unfinished", resume=True), cisa_text.load("finished")
    assert run.metrics["train"]["resumed_from_step"] == 20
    assert run.metrics["train"]["history"][:6] == unbroken.metrics["train"]["history"][:6]
    assert run.metrics["test"]["toys"]["accuracy"] == 1
