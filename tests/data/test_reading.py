from pathlib import Path

import pandas as pd
import pytest
from datasets import ClassLabel, Dataset

from cisa_text import InputError
from cisa_text.data.examples import read_examples
from cisa_text.data.readers import read_tables
from cisa_text.settings import Columns

ROWS = [["NA", "1", "books"], ["007", "0", "books"], ['Café, "ok"\nfine', "1", "toys"]]
CLEAN = 'text,label,domain\nNA,1,books\n007,0,books\n"Café, ""ok""\nfine",1,toys\n'
TABLE = pd.DataFrame(ROWS, columns=["text", "label", "domain"])


def read(data):
    examples, dropped = read_examples(read_tables(data, "text"), Columns())
    return examples[["text", "label", "domain"]].to_numpy().tolist(), dropped


def saved(content, name="data.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        'text,label,domain\r\nNA,1,books\r\n007,0,books\r\n"Café, ""ok""\nfine",1,toys',
        'text;label;domain\nNA;1;books\n007;0;books\n"Café, ""ok""\nfine";1;toys\n',
        'text\tlabel\tdomain\nNA\t1\tbooks\n007\t0\tbooks\n"Café, ""ok""\nfine"\t1\ttoys\n',
        "Reviews, exported on Monday\n\n" + CLEAN,
        CLEAN.replace("text,label,domain", " Text ,LABEL, Domain"),
        CLEAN.replace("NA,1,books", "NA, 1.0 ,books "),
        CLEAN.replace("books\n", "books,,\n\n"),
    ],
)
def test_csv_as_people_save_it(content):
    assert read(saved(content)) == (ROWS, {})


def test_every_kind_of_input_reads_alike():
    numbers = TABLE.assign(label=[1.0, 0.0, 1.0])
    numbers.to_parquet("data.parquet")
    numbers.set_index("domain").to_parquet("indexed.parquet")
    numbers.to_json("data.jsonl", orient="records", lines=True)
    TABLE[:1].to_csv("first.csv")
    TABLE[1:].rename(columns=str.upper).to_parquet("rest.parquet")
    files = ["data.parquet", "indexed.parquet", Path("data.jsonl"), ["first.csv", "rest.parquet"]]
    for data in [*files, numbers.set_axis([7, 7, 3]), Dataset.from_pandas(numbers)]:
        assert read(data) == (ROWS, {})


def test_a_datasets_class_names_are_its_labels():
    dataset = Dataset.from_pandas(TABLE.assign(label=[1, -1, 0])).cast_column(
        "label", ClassLabel(names=["bad", "good"])
    )
    rows, dropped = read(dataset.select([2, 1, 0]))
    assert [row[1] for row in rows] == ["bad", "good"]
    assert dropped == {"no label": 1}


def test_labels_take_their_commonest_spelling():
    rows, _ = read(TABLE.assign(label=["YES", "Yes", "Yes"]))
    assert [row[1] for row in rows] == ["Yes"] * 3


def test_incomplete_rows_are_counted_once_each():
    content = CLEAN + ",,\n  ,1,toys\nno label,,toys\nno domain,1\n"
    assert read(saved(content)) == (ROWS, {"no text": 2, "no label": 1, "no domain": 1})


def test_half_an_emoji_is_replaced():
    rows, _ = read(saved('{"text": "nice \\ud83d", "label": 1, "domain": "toys"}', "data.jsonl"))
    assert rows == [["nice ?", "1", "toys"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("data.csv", CLEAN + "big, heavy,1,toys\n", "line 6: 4 cells under 3"),
        ("data.csv", CLEAN + '"Great,1,toys\nfine,0,toys\n', "line 6"),
        ("data.csv", CLEAN.encode("cp1252"), "not UTF-8, near .*Caf"),
        ("data.csv", "", "is empty"),
        ("data.csv", "text,label,domain\n", "No row"),
        ("data.csv", "text,text,label,domain\na,b,1,c\n", "2 columns named 'text'"),
        ("data.csv", "review;label;domain\na;1;b\n", "--text-column.*review, label, domain"),
        ("data.jsonl", '{"text": "a"}\n{"text": \n', "line 2"),
        ("data.jsonl", "[1, 2]\n", "one JSON object"),
        ("data.parquet", CLEAN, "Cannot read"),
        ("data.docx", CLEAN, r"\.csv, \.jsonl"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(content, name))
