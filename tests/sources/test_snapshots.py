import gzip
import io
import sys
from datetime import UTC, datetime

import pytest

from kbgraph.errors import InputError
from kbgraph.sources.snapshots import find_snapshots
from tests.sources.support import facts


def test_a_folder_is_history_in_date_order(file):
    later = [file("h/2024-02-01-a.csv"), file("h/2024-02-01-b.csv.gz")]
    first, names = file("h/20240131.tsv"), file("h/names.csv.gz")
    for stray in ("README.md", "._2024-01-01.csv", "notes.csv"):
        file(f"h/{stray}")
    undated = [file("x.csv"), file("y.csv")]
    found = find_snapshots([undated[0], first.parent, undated[1], first])
    assert [(snapshot.paths, snapshot.names) for snapshot in found] == [
        ([first], names),
        (later, names),
        (undated, None),
    ]
    assert [note.split()[0] for note in found[0].left_out] == ["README.md", "notes.csv"]


@pytest.mark.parametrize(
    ("name", "date"),
    [
        ("2024_1_31 export.csv", (2024, 1, 31)),
        ("2024-01-31T08-30-00.csv", (2024, 1, 31, 8, 30)),
        ("20240131083005.json", (2024, 1, 31, 8, 30, 5)),
        ("2024-03.csv", (2024, 3, 1)),
        ("12345678.csv", None),
        ("dump-2015-11-09.jsonl", (2015, 11, 9)),
        ("wikidata-20260101-all.json.gz", (2026, 1, 1)),
        ("export_2026_02.csv", (2026, 2, 1)),
        ("Prices 3 March 2026.csv", (2026, 3, 3)),
        ("prices_Mar_2026.csv", (2026, 3, 1)),
        ("Q20200101.json", None),
        ("market2026.csv", None),
        ("items_20261399.csv", None),
        ("season 2020-21.csv", None),
    ],
)
def test_dates_in_names(file, name, date):
    assert find_snapshots([file(name)])[0].date == (date and datetime(*date, tzinfo=UTC))


@pytest.mark.parametrize(
    ("name", "message"),
    [("01-02-2024.csv", "day first"), ("2024-13-01.csv", "no real date")],
)
def test_a_doubtful_name_is_refused(read, file, name, message):
    with pytest.raises(InputError, match=message):
        read(file(name))


def test_paths_that_give_no_one_source_are_refused(read, file, tmp_path):
    with pytest.raises(InputError, match="no file or folder"):
        read(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="holds no file"):
        read(tmp_path)
    with pytest.raises(InputError, match="load them apart"):
        read(file("a.csv"), file("b.json"))


@pytest.mark.parametrize(
    "text",
    [
        "entity;attribute;value\nQ1;label@en;lamp\n",
        '[\n{"id": "Q1", "labels": {"en": {"value": "lamp"}}}\n]\n',
        '\ufeff# ours\n<https://www.wikidata.org/entity/Q1> <http://schema.org/name> "lamp"@en .',
    ],
)
def test_without_an_extension_the_start_gives_the_format(read, file, monkeypatch, text):
    packed = gzip.compress(text.encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(packed)))
    for path in ("-", file("download", text)):
        assert facts(read(path)["Q1"]) == [("label@en", "lamp")]
