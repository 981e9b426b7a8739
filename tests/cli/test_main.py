import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

import cisa_text
import tiny
from cisa_text.cli.main import main


@pytest.fixture(autouse=True)
def files():
    tiny.reviews().to_csv("reviews.csv", index=False)
    tiny.reviews().assign(label="yes").to_csv("one-class.csv", index=False)


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def refusal(capsys, *arguments):
    assert main(arguments) == 2
    return capsys.readouterr().err.splitlines()[-1]


def test_train_takes_method_options_and_prints_a_table(model, capsys):
    tiny.reviews(domains=["books", "garden", "[bold]toys"]).to_csv("reviews.csv")
    flags = "--test-domains [bold]toys --method marginal --marginal.weight 2 --marginal.warm-up=0 --max-steps 2"
    assert main(["train", "--data", "reviews.csv", "--model", model, *flags.split()]) == 0
    assert ["test", "[bold]toys", "40"] in [line.split()[:3] for line in capsys.readouterr().out.splitlines()]
    options = cisa_text.load("runs/run-1").settings.options["marginal"]
    assert (options["weight"], options["warm_up"]) == (2, 0)


def test_without_data_train_runs_the_demo_and_says_so(model, capsys):
    assert main(["train", "--model", model, "--max-steps", "1"]) == 0
    assert "generated reviews" in capsys.readouterr().err
    assert list(cisa_text.load("runs/run-1").metrics["test"]) == ["electronics"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--data missing.csv", ["missing.csv", "--data"]),
        ("--data reviews.csv --label-column lable", ["'lable'", "--label-column", "text, label, domain"]),
        ("--data reviews.csv --label-column domain", ["--label-column"]),
        ("--data reviews.csv --test-domains tois", ["'tois'", "books, garden, toys"]),
        ("--data reviews.csv --test-domains books,garden,toys", ["No domain is left", "--test-domains"]),
        ("--data reviews.csv --test-domains books toys", ["'toys'", "a,b"]),
        ("--data reviews.csv --test-domains books,toys --method marginal", ["2 training domains", "--method erm"]),
        ("--data one-class.csv", ["single class", "--label-column"]),
        ("--method marginl", ["Did you mean 'marginal'"]),
        ("--method marginal --marginal.wieght 2", ["Did you mean '--marginal.weight'"]),
        ("--method marginal --marginal.weight -1", ["--marginal.weight cannot be"]),
        ("--method marginal --marginal.weight", ["needs a value"]),
        ("--marginal.weight 2", ["--method"]),
        ("--epoch 2", ["Did you mean '--epochs'"]),
        ("--batch-size many", ["--batch-size", "integer"]),
        ("--precision fp16", ["--precision", "bf16"]),
        ("--config missing.yaml", ["missing.yaml"]),
        ("--output reviews.csv", ["reviews.csv", "--output"]),
    ],
)
def test_mistakes_are_named_before_the_model_loads(flags, words, capsys):
    message = refusal(capsys, "train", "--model", "no/such-model", *flags.split())
    assert all(word in message for word in words), message


def test_an_unknown_model_is_named(capsys):
    message = refusal(capsys, "train", "--data", "reviews.csv", "--model", "no/such-model", "--output", "run")
    assert "'no/such-model'" in message and "--model" in message
    assert not Path("run").exists()


def test_predict_keeps_every_row_and_cell(run):
    rows = [["id", "text"], ["007", "useful w1 w2 w3 w4"], ["NA", ""], ["1.50", 'useless "w1",\rw2 w3 w4 é']]
    with Path("new.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    assert main(["predict", str(run.path), "--data", "new.csv", "--output", "out/new.csv"]) == 0
    written = rows_of("out/new.csv")
    assert [row[:2] for row in written] == rows
    assert [row[2] for row in written] == ["prediction", "yes", "", "no"]
    assert written[0][3:] == ["probability_no", "probability_yes"]
    assert float(written[1][4]) == pytest.approx(run.predict(rows[1][1]).probability_yes[0], abs=1e-6)


def test_predict_keeps_whole_numbers_and_nested_values(run):
    Path("new.jsonl").write_text('{"text": "w1", "id": 9007199254740993}\n{"text": "w2", "tags": ["é", null]}\n')
    main(["predict", str(run.path), "--data", "new.jsonl", "--output", "new.csv"])
    assert [row[:3] for row in rows_of("new.csv")[1:]] == [["w1", "9007199254740993", ""], ["w2", "", '["é", null]']]


def test_predict_loses_nothing(run, capsys):
    predict = ["predict", str(run.path), "--data"]
    assert "is the input" in refusal(capsys, *predict, "reviews.csv", "--output", "./reviews.csv")
    assert ".csv" in refusal(capsys, *predict, "reviews.csv", "--output", "out.parquet")
    main([*predict, "reviews.csv", "--output", "once.csv"])
    assert "already a column" in refusal(capsys, *predict, "once.csv", "--output", "twice.csv")


def test_evaluate_prints_a_table_or_json(run, capsys):
    main(["evaluate", str(run.path), "--data", "reviews.csv"])
    assert ["toys", "40", *["1.000"] * 4] in [line.split() for line in capsys.readouterr().out.splitlines()]
    main(["evaluate", str(run.path), "--data", "reviews.csv", "--json"])
    assert json.loads(capsys.readouterr().out)["toys"] == run.metrics["test"]["toys"]
    assert "not a finished run" in refusal(capsys, "evaluate", ".", "--data", "reviews.csv")


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("cisa-text"), "train", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--test-domains" in result.stdout
    assert not {"torch", "pandas"} & set(result.stderr.split())


@pytest.mark.parametrize(
    "arguments",
    [["inspect"], ["inspect", "--data", "."], ["train", "--label-column", "absent"], ["compare", "--seeds", "0"]],
)
def test_inspecting_and_mistakes_do_not_wait_for_torch(arguments):
    Path("README.md").write_text("Not a table.")
    script = "import sys, cisa_text.cli.main as cli; cli.main(sys.argv[1:]); print('torch' in sys.modules)"
    result = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    assert result.stdout.endswith("False\n")
