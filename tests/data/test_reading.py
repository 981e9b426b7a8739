import gzip
import json
from pathlib import Path

import pandas as pd
import pytest
from datasets import ClassLabel, Dataset, DatasetDict

import cisa_text
from cisa_text import InputError
from cisa_text.data.columns import resolve_columns
from cisa_text.data.examples import read_examples
from cisa_text.data.tables import open_tables
from cisa_text.settings import Reading

ROWS = [["NA", "1", "books"], ["007", "0", "books"], ['Café, "ok"\nfine', "1", "toys"]]
CLEAN = 'text,label,domain\nNA,1,books\n007,0,books\n"Café, ""ok""\nfine",1,toys\n'
TABLE = pd.DataFrame(ROWS, columns=["text", "label", "domain"])


def read(data, columns=("text", "label", "domain"), **settings):
    tables = open_tables(data, reading := Reading(**settings))
    examples, dropped = read_examples(tables, resolve_columns(tables, reading))
    return examples[list(columns)].to_numpy().tolist(), dropped


def saved(content, name="data.csv"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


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
        ("data.csv", CLEAN.encode("cp1252"), "not UTF-8, at line 4, near .*Caf"),
        ("data.csv", "", "is empty"),
        ("data.csv", "text,label,domain\n", "No row"),
        ("data.csv", "text,text,label,domain\na,b,1,c\n", "2 columns named 'text'"),
        ("data.csv", "review;label;domain\na;1;b\n", "--text-column.*review, label, domain"),
        ("data.jsonl", '{"text": "a"}\n{"text": \n', "line 2"),
        ("data.jsonl", "[1, 2]\n", "one JSON object"),
        ("data.parquet", CLEAN, "Cannot read"),
        ("data.docx", CLEAN, r"\.csv, \.tsv"),
        ("data.xlsx", CLEAN, "Cannot read"),
        ("data.csv.gz", gzip.compress(CLEAN.encode())[:-9], "Cannot read"),
        ("data.json", '[\n{"text": "a"},\n{"text" "b"}\n]', "line 3"),
        ("data.csv", "text,label,split\na,1,train\nb,0,spring\n", "row 2: the split 'spring'"),
        ("data.csv", "text,label\na,1\n" + "long " * 200_001 + ",0", "row 2: a text of 1,000,005"),
        ("data.csv", "text,label\n" + "".join(f"a,{n}\n" for n in range(1001)), "more than 1,000.*--label-column"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(content, name))


def test_a_field_may_first_appear_after_many_lines():
    lines = [{"text": "unlabelled"}] * 6000 + [{"text": "late", "label": 1}]
    rows, dropped = read(saved("\n".join(map(json.dumps, lines)), "toys.jsonl"))
    assert (rows, dropped) == ([["late", "1", "toys"]], {"no label": 6000})


def test_stray_quotes_in_an_unquoted_tsv_merge_no_rows():
    texts = ['"Great, I said', 'fits 5"', '"Best" ever']
    rows, _ = read(saved("label\ttext\n" + "".join(f"1\t{text}\n" for text in texts), "data.tsv"))
    assert [row[0] for row in rows] == texts


def test_without_a_domain_column_each_file_or_sheet_is_a_domain():
    with pd.ExcelWriter("sheets.xlsx") as book:
        pd.DataFrame({"notes": ["no texts here"]}).to_excel(book, sheet_name="about")
        for domain, rows in TABLE.groupby("domain"):
            rows[["text", "label"]].to_excel(book, sheet_name=domain, index=False)
            saved(gzip.compress(rows[["text", "label"]].to_csv().encode()), f"set [1]/{domain}.csv.gz")
    saved("# About", "set [1]/README.md")
    saved("junk", "set [1]/._books.csv")
    for data in ["sheets.xlsx", "set [[]1]/*.gz", "set [1]", ["set [1]", "set [1]/toys.csv.gz"]]:
        assert read(data) == (ROWS, {})


def test_files_of_one_name_in_several_folders_stay_apart():
    for folder in ("books", "toys"):
        saved("text,label\na,1\n", f"all/{folder}/reviews.csv")
    assert read("all", ["domain"])[0] == [["books/reviews"], ["toys/reviews"]]


def test_a_saved_or_hub_dataset_keeps_its_splits(monkeypatch):
    parts = DatasetDict(train=Dataset.from_pandas(TABLE[:2]), validation_matched=Dataset.from_pandas(TABLE[2:]))
    parts.save_to_disk("saved")
    monkeypatch.setattr("datasets.load_dataset", lambda *names: {("someone/reviews", "en"): parts}[names])
    for data in (parts, "saved", "someone/reviews:en"):
        assert read(data) == (ROWS, {})
        assert read(data, ["split"])[0] == [["train"], ["train"], ["validation"]]


def test_a_local_path_makes_no_network_request(monkeypatch):
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("a connection"))
    monkeypatch.setattr("datasets.load_dataset", lambda *_: pytest.fail("a hub lookup"))
    assert read(saved(CLEAN, "data/reviews.csv")) == (ROWS, {})
    for typo in ("data/reveiws", "dta/reviews.csv", "reviews"):
        with pytest.raises(InputError, match="There is no file"):
            read(typo)


def test_an_edit_that_changes_the_label_is_no_edit():
    table = TABLE.assign(counterfactual=["a", "b", None], counterfactual_label=[1.0, 1.0, 1.0])
    assert read(table, ["counterfactual"])[0] == [["a"], [""], [""]]


def test_a_threshold_makes_two_groups_of_an_attribute():
    settings = {"attribute_column": "stars", "attribute_threshold": 3}
    assert read(TABLE.assign(stars=["3", "4.5", None]), ["attribute"], **settings)[0] == [
        ["up to 3"],
        ["above 3"],
        [""],
    ]
    with pytest.raises(InputError, match=r"row 2.*'many'"):
        read(TABLE.assign(stars=["3", "many", None]), **settings)


def test_free_text_as_the_label_is_refused_in_a_small_file_too():
    with pytest.raises(InputError, match="like an id or free text"):
        cisa_text.inspect(pd.DataFrame({"text": "a", "label": [f"note {n}" for n in range(50)]}))
