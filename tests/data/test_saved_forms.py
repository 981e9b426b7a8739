"""Files as people really save them train and predict like a clean one."""

import csv
import gzip
import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import cisa_text
import tiny
from cisa_text.cli.main import main

TABLE = tiny.reviews(8).assign(label=lambda rows: (rows.label == "yes").astype(int))
TABLE.loc[:3, "text"] = ["NA", "null", "007", 'Café, "ok"; fine\nuseless']
CLEAN = TABLE.to_csv(index=False)
UNTIDY = TABLE.assign(
    label=[f"{label}.0" if row % 3 else f" {label}" for row, label in enumerate(TABLE.label)],
    domain=[domain if row % 4 else f" {domain.upper()} " for row, domain in enumerate(TABLE.domain)],
).set_axis([" Text ", "LABEL", "Domain"], axis=1)


def excel(path):
    book = openpyxl.Workbook()
    for row in [["Reviews of May"], [], [None, *TABLE.columns], *([None, *row] for row in TABLE.to_numpy()), []]:
        book.active.append(row)
    book.save(path)


FORMS = {
    "bom.csv": "\ufeff" + CLEAN,
    "crlf.csv": TABLE.to_csv(index=False, lineterminator="\r\n"),
    "semicolons.csv": TABLE.to_csv(index=False, sep=";"),
    "title.csv": "Reviews, exported on Monday\n\n" + CLEAN,
    "empty rows.csv": CLEAN.replace("books\n", "books,,\n\n") + "\n\n",
    "untidy.csv": UNTIDY.to_csv(index=False),
    "quoted.tsv": TABLE.to_csv(index=False, sep="\t"),
    "packed.csv.gz": lambda path: path.write_bytes(gzip.compress(CLEAN.encode())),
    "lines.jsonl": "\ufeff" + TABLE.to_json(orient="records", lines=True).replace("}\n", "}\r\n\r\n"),
    "lines.json": TABLE.to_json(orient="records", lines=True),
    "list.json": TABLE.to_json(orient="records", indent=2),
    "columns.json": TABLE.to_json(),
    "wrapped.json": json.dumps({"version": 1, "data": TABLE.to_dict("records")}),
    "floats.parquet": TABLE.astype({"label": float}).to_parquet,
    "title.xlsx": excel,
}


def results(name, model):
    run = cisa_text.train(name, model=model, test_domains="toys", max_steps=2, quiet=True)
    assert main(["predict", str(run.path), "--data", name, "--output", "out.csv"]) == 0
    written = pd.read_csv("out.csv", dtype=str, na_filter=False).rename(columns=lambda name: name.strip().lower())
    return run.metrics["data"], run.metrics["dropped"], written[["text", "prediction", "probability_1"]].to_dict()


@pytest.mark.parametrize("name", FORMS)
def test_a_saved_form_gives_what_a_clean_file_does(name, model):
    Path("clean.csv").write_bytes(CLEAN.encode())
    FORMS[name](Path(name)) if callable(FORMS[name]) else Path(name).write_bytes(FORMS[name].encode())
    found = results(name, model)
    assert found == results("clean.csv", model)
    assert list(found[2]["text"].values()) == TABLE.text.tolist()


def test_text_from_a_workbook_never_becomes_a_formula(run):
    book = openpyxl.Workbook()
    for row in [["text", "=note"], ["=1+1", -5], ["@home", "-5"], ["- fine", "+w1"]]:
        book.active.append(row)
    for cell in ("B1", "A2"):
        book.active[cell].data_type = "s"
    book.save("new.xlsx")
    run.predict_to_csv("new.xlsx", "new.csv")
    with Path("new.csv").open(newline="") as file:
        cells = [row[:2] for row in csv.reader(file)]
    assert cells == [["text", "'=note"], ["'=1+1", "-5"], ["'@home", "-5"], ["'- fine", "'+w1"]]


def test_predict_keeps_order_across_chunks_and_files(run, monkeypatch):
    monkeypatch.setattr("cisa_text.data.readers.contract.CHUNK_ROWS", 3)
    TABLE[:10].to_csv("first.csv", index=False)
    TABLE[10:].assign(extra="x")[["extra", "text"]].to_json("second.jsonl", orient="records", lines=True)
    assert run.predict_to_csv(["first.csv", "second.jsonl"], "out.csv") == len(TABLE)
    written = pd.read_csv("out.csv", na_filter=False)
    assert (written.text.tolist(), written.extra.tolist()) == (TABLE.text.tolist(), [""] * 10 + ["x"] * 14)
    assert written.probability_yes.tolist() == pytest.approx(run.predict(TABLE.text).probability_yes.tolist(), abs=1e-5)
