import csv
import io
import random
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xopen import xopen

from kbgraph.errors import InputError
from kbgraph.sources import grouping
from kbgraph.sources.formats import read_files
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.spreadsheet import escape_cell, unescape_cell
from kbgraph.sources.table_reader import read_names
from tests.helpers import write_table
from tests.sources.support import facts

HEADER = "entity,attribute,value\n"
CLEAN = HEADER + 'Q1,label,"Café, bar"\nQ1,P31,Q5\nQ2,height,1.5\n'


def kinds(entity):
    return [row.value.kind for row in entity.statements]


def test_rows_become_terms_and_statements(read, file):
    found = read(
        file("a.csv", CLEAN), file("b.csv", HEADER + "Q1,P31,Q5\n" * 2 + "Q1,alias@de,Q7\n")
    )
    assert [row.property for row in found["Q1"].terms] == ["label", "alias@de"]
    assert {row.value.kind for row in found["Q1"].terms} == {"text"}
    assert kinds(found["Q1"]) == ["entity", "entity"]
    assert facts(found["Q2"]) == [("height", "1.5")]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Entity;ATTRIBUTE ;Value\nQ1;Label;Café, bar\nQ1;P31;Q5\nQ2;height;1.5\n;;\n;;",
        "sep=\t\nentity\tattribute\tvalue\nQ1\tlabel\tCafé, bar\nQ1\tP31\tQ5\nQ2\theight\t1.5\n",
        "Our export, May\n\n" + CLEAN + "\n  \n",
        'entity, attribute, value\nQ1, label, "Café, bar"\nQ1, P31, Q5\nQ2, height, 1.5\n',
        'value,note,attribute,entity,\n"Café, bar",x,label,Q1,\nQ5,,P31, Q1 ,\n1.5,,height,Q2,\n',
        CLEAN.replace("Q2,", HEADER + "Q2,"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, file, text):
    assert read(file("saved.CSV", text)) == read(file("clean.csv", CLEAN))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_not_guessed(read, file, encoding):
    path = file("windows.csv", CLEAN.encode(encoding))
    with pytest.raises(InputError, match="--encoding"):
        read(path)
    assert read(path, encoding=encoding) == read(file("clean.csv", CLEAN))


@pytest.mark.parametrize("compression", ["gz", "bz2", "zst", "xz"])
def test_compressed_files_and_pipes_read_whole_or_not_at_all(read, file, monkeypatch, compression):
    path = file(f"table.csv.{compression}")
    with xopen(path, "wt", threads=0) as out:
        out.write(CLEAN)
    packed = path.read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(packed))))
    assert read(path) == read("-") == read(file("clean.csv", CLEAN))
    for damaged in (packed[:-9], packed[:14] + b"\xff" * 20 + packed[34:]):
        with pytest.raises(InputError, match=path.name):
            read(file(path.name, damaged))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("entity,attribute,val\na,b,c\n", "'entity, attribute, val'.*--value-column"),
        ("entity,value,attribute,Value\n", "two columns called value"),
        (CLEAN + "Q3,lab", "line 5: it has 2 of.*cut short"),
        (CLEAN + 'Q3,label,"Paris, Fr', "line 5: .*quotes.*cut short"),
        (CLEAN + "Q3,label,Paris, France\n" * 6, "line 5: it has more cells.*6 of 9 lines"),
        (HEADER + ",label,nobody\n", "line 2: its entity is empty"),
    ],
)
def test_a_broken_table_is_refused_with_its_cause(read, file, text, message):
    with pytest.raises(InputError, match=rf"broken\.csv.*{message}"):
        read(file("broken.csv", text))


def test_columns_can_be_named(read, file):
    path = file("spo.csv", CLEAN.replace(HEADER, "S,P,O\n"))
    found = read(path, entity_column="s", attribute_column="p", value_column="o")
    assert found == read(file("clean.csv", CLEAN))


def test_an_attribute_links_if_most_of_its_values_are_entities(read, tmp_path):
    rows = [
        ("Paris", "in", value) for value in ["France", "Q142", "France", "Gaul", "", "x" * 1001]
    ]
    rows += [("France", "rank", "7"), ("7", "motto", "Paris"), ("7", "motto", "onward")]
    path = write_table(tmp_path / "t.csv", rows)
    found = read(path)
    assert kinds(found["Paris"]) == ["entity"] * 4 + ["text"] * 2
    assert kinds(found["France"]) + kinds(found["7"]) == ["text"] * 3
    found = read(path, link_attributes=["rank"], text_attributes=["in"])
    assert (set(kinds(found["Paris"])), kinds(found["France"])) == ({"text"}, ["entity"])


def test_keys_match_however_their_accents_are_stored(read, file):
    found = read(file("t.csv", HEADER + "Cafe\u0301,a,1\nCaf\u00e9,a,2\nBar,near,Cafe\u0301\n"))
    assert facts(found["Café"]) == [("a", "1"), ("a", "2")]
    assert facts(found["Bar"]) == [("near", "Café")]


def test_filters_choose_entities(read, file):
    path = file("t.csv", CLEAN)
    assert list(read(path, ids=["Q2", "Q9"])) == ["Q2"]
    assert list(read(path, claims=["P31=Q5,Q6"])) == ["Q1"]


@pytest.mark.parametrize("rows_in_memory", [64, 500])
def test_spilling_to_disk_changes_nothing(read, tmp_path, monkeypatch, rows_in_memory):
    pick = random.Random(0).randrange
    rows = [(f"e{pick(90)}", f"a{pick(9)}", f"e{pick(170)}") for _ in range(500)]
    path = write_table(tmp_path / "t.csv", rows)
    in_memory = read(path)
    monkeypatch.setattr(grouping, "ROWS_IN_MEMORY", rows_in_memory)
    assert read(path) == in_memory
    assert {kind for entity in in_memory.values() for kind in kinds(entity)} == {"entity", "text"}


def test_parquet_reads_like_csv(read, file):
    path = file("t.parquet")
    rows = list(csv.DictReader(io.StringIO(CLEAN.replace(HEADER, HEADER.title()))))
    pq.write_table(pa.Table.from_pylist(rows), path)
    assert read(path) == read(file("clean.csv", CLEAN))
    pq.write_table(
        pa.table({"entity": [1, 2], "attribute": ["a", "a"], "value": [1.5, None]}), path
    )
    assert [facts(entity) for entity in read(path).values()] == [[("a", "1.5")], [("a", "")]]
    pq.write_table(pa.table({"entity": [None], "attribute": ["a"], "value": [1]}), path)
    with pytest.raises(InputError, match="row 1: its entity is empty"):
        read(path)
    pq.write_table(pa.table({"id": ["x"], "alias": [["a", "b"]], "size": [None]}), path)
    assert facts(read(path)["x"]) == [("alias", "a"), ("alias", "b")]
    with pytest.raises(InputError, match="not a Parquet table"):
        read(file("t.parquet", CLEAN))


def test_names(file):
    assert read_names(file("names.tsv", "ID\tLabel\nP1\t'=x\nP2\t\n")) == {"P1": "=x"}


@given(st.text("'=+-@\t\r1.ea"))
def test_the_spreadsheet_escape_is_safe_and_reversible(text):
    cell = escape_cell(text)
    assert unescape_cell(cell) == text
    if cell.startswith(tuple("=+-@\t\r")):
        float(cell)


def test_only_a_guarding_apostrophe_comes_off(read, tmp_path):
    values = ["'=1+1", "'s-Hertogenbosch", "-5", " padded ", "a" * 2**20]
    found = read(write_table(tmp_path / "t.csv", [("Q1", "a", value) for value in values]))
    assert [row.value.text for row in found["Q1"].statements] == ["=1+1", *values[1:]]


ODD_LINES = [
    *["", " , , ", "# a note", "Q9,short", "Q9,a,b,c", ",a,b", "Q9,,b", "Q9,a,", "Q9,a,'=1"],
    *[HEADER.strip(), " Q9 , LABEL ,value", 'Q9,a,"two\nlines"', "scrap"],
]


@given(st.dictionaries(st.integers(300, 599), st.sampled_from(ODD_LINES), max_size=4))
@settings(max_examples=40)
def test_blocks_of_rows_read_as_single_rows_do(tmp_path, odd):
    lines = [odd.get(n, f"Q{n // 3},P{n % 4},Q{n}") for n in range(600)]
    (path := tmp_path / "a.csv").write_text(HEADER + "\n".join(lines) + "\n")

    def found():
        with read_files([path], ReadOptions()) as table:
            return list(table), table.skipped, vars(table.broken)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("kbgraph.sources.rows.text._BATCH", 40)
        in_blocks = found()
        patch.setattr("kbgraph.sources.layouts.LongCells.read_columns", None)
        assert found() == in_blocks


def test_some_entities_read_as_they_do_among_all(file):
    with read_files([file("a.csv", CLEAN + "Q1,P31,Q6\n")], ReadOptions()) as table:
        assert list(table.among({"Q1", "Q7"})) == [e for e in table if e.id == "Q1"] != []
