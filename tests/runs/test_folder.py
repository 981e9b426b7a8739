import shutil
from pathlib import Path

import pytest

import cisa_text
import tiny
from cisa_text import InputError
from cisa_text.runs.folder import claim


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def retrain(run, quick):
    shutil.copytree(run.path, "run")
    Path("run/notes.txt").write_text("mine")
    return lambda **settings: cisa_text.train(tiny.reviews(), **quick, max_steps=1, output="run", **settings)


def test_a_run_is_replaced_only_when_asked(retrain):
    before = contents("run")
    with pytest.raises(InputError, match="--overwrite"):
        retrain()
    assert contents("run") == before

    retrain(overwrite=True)
    assert cisa_text.load("run").metrics["train"]["steps"] == 1
    assert contents("run").keys() == before.keys()


def test_a_failed_save_leaves_the_earlier_run_whole(retrain, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    before = contents("run")
    monkeypatch.setattr("cisa_text.runs.execute.save_model", full_disk)
    with pytest.raises(OSError, match="No space"):
        retrain(overwrite=True)
    assert contents("run") == before


def test_what_is_not_a_run_is_never_replaced():
    Path("project/model").mkdir(parents=True)
    with pytest.raises(InputError, match="is not a run"), claim("project", overwrite=True):
        pass
    assert [path.name for path in Path("project").iterdir()] == ["model"]


def test_two_runs_cannot_share_a_folder():
    with claim("run", overwrite=False), pytest.raises(InputError, match="Another run"), claim("run", overwrite=True):
        pass


def test_each_run_without_an_output_gets_its_own_folder():
    with claim(None, overwrite=False) as first, claim(None, overwrite=False) as second:
        assert (first, second) == (Path("runs/run-1"), Path("runs/run-2"))
