"""How a table's columns, quotes and broken lines are understood."""

import io
import json
import re
import sys
import zipfile
from datetime import date, datetime

import pytest
from openpyxl import Workbook

from kbgraph.errors import InputError
from kbgraph.sources.formats import read_files
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.snapshots import find_snapshots
from kbgraph.sources.table_reader import read_names
from kbgraph.sources.wikibase.ids import parse_ids
from tests.sources.forms import ENTITY, write_form
from tests.sources.support import facts

LONG = "entity,attribute,value\n"
TOWNS = {"a": [("height", "3"), ("label", "Ash")], "b": [("label", "Birch")]}
QUERY = (
    "countryLabel,country,item,itemLabel,itemAltLabel,mayorLabel\n"
    f'Erewhon,{ENTITY}Q7,{ENTITY}Q1,Ash,"Old Ash, Ashby",Ada\n'
    f'Q8,{ENTITY}Q8,{ENTITY}Q1,Ash,"Old Ash, Ashby",Ada\n'
    f",http://www.wikidata.org/.well-known/genid/1f,{ENTITY}Q2,Q2,,\n"
)


def said(found):
    return {key: facts(entity) for key, entity in found.items()}


def contents_of(path, **options):
    with read_files([path], ReadOptions(**options)) as contents:
        return contents


def zipped(**members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,label,height\na,Ash,3\nb,Birch,\n"),
        ("a.csv", "Our trees, May\n\nLabel;height;ID\nAsh;3;a\n;;\nBirch; ;b\n\nFrom the survey\n"),
        ("a.csv", ",tree_id,label,height\n0,a,Ash,3\n1,b,Birch,\n"),
        ("a.csv", "id,label,height\na,Ash,3\n" + "b,Birch\nb\n" * 3),
        ("a.csv", "id,label,height\na,Ash,3\n\ufeffid,label,height\nb,Birch,\n"),
        ("a.csv", "Subject,Predicate,Object\na,label,Ash\na,height,3\nb,label,Birch\n"),
        ("a.csv", "实体,属性,值\na,label,Ash\na,height,3\nb,label,Birch\n"),
        ("a.csv", "a,label,Ash\na,height,3\nb,label,Birch\n"),
        (
            "a.json",
            '[{"id":"a","label":"Ash","height":3},{"ID":"b","label":["Birch"],"height":NaN}]',
        ),
        (
            "a.json",
            '{"n":2,"data":[{"id":"a","label":"Ash","height":3},{"id":"b","label":"Birch"}]}',
        ),
        ("a.json", '{"a": {"label": "Ash", "height": 3}, "b": {"label": "Birch", "height": null}}'),
        (
            "a",
            '{\n "id": "a",\n "label": "Ash", "height": 3\n}\n{\n "id": "b", "label": "Birch"\n}',
        ),
        ("a.zip", zipped(**{"README": "", "t.tsv": "id\tlabel\theight\na\tAsh\t3\nb\tBirch\t\n"})),
    ],
    ids=range(13),
)
def test_tables_as_people_have_them(read, file, monkeypatch, name, content):
    path = file(name, content)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert said(read(path)) == said(read("-")) == TOWNS


@pytest.mark.parametrize(
    ("content", "advice", "options", "first"),
    [
        (
            "city,country,mayor\nAsh,Erewhon,Ada\n",
            "--entity-column",
            {"entity_column": "city"},
            "Ash",
        ),
        (
            "town\tsize\tnear\nAsh\t4\tElm\nElm\tbig\tAsh\n",
            "--entity-column",
            {"entity_column": "town"},
            "Ash",
        ),
        ("name,country\nAsh,Q7\nElm,Q8\n", "--entity-column", {"entity_column": "name"}, "Ash"),
        ("Ash,in,Erewhon\n", "--shape triples", {"shape": "triples"}, "Ash"),
        ("id,attribute,size\n1,tall,4\n", "--shape wide", {"shape": "wide"}, "1"),
        (
            "id,what,text\nQ1,P31,Q5\n",
            "--value-column",
            {"attribute_column": "what", "value_column": "text"},
            "Q1",
        ),
    ],
)
def test_f23_where_the_layout_is_not_plain_the_advice_works(
    read, file, content, advice, options, first
):
    with pytest.raises(InputError, match=advice):
        read(path := file("t.csv", content))
    assert next(iter(read(path, **options))) == first


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("id,name,family\nid,Indonesian,x\n", {"name", "label", "family"}),
        ("id,p,t\na,1013,20\nTotal,1013,20\n", {"p", "t"}),
        ("id,source,attribute,value\na,survey,height,3\n", {"height"}),
    ],
)
def test_names_that_look_like_another_layout(read, file, content, first):
    (entity,) = read(file("t.csv", content)).values()
    assert {fact.property for fact in entity.facts} == first


def test_records_are_not_taken_for_wikibase_json(read, file):
    row = {
        "item": {"type": "uri", "value": f"{ENTITY}Q1"},
        "sitelinks": {"type": "literal", "value": "4"},
    }
    path = file("a.json", json.dumps({"results": {"bindings": [row] * 1000}}))
    assert said(read(path)) == said(read(path, format="json")) == {"Q1": [("sitelinks", "4")]}


def test_a_name_is_the_label_of_a_row_that_has_none(read, file):
    assert facts(read(file("t.csv", "id,name\n1,Ash\n"))["1"]) == [
        ("label", "Ash"),
        ("name", "Ash"),
    ]


def test_a_query_names_its_entities_and_their_values(read, file):
    found = read(path := file("query.csv", QUERY))
    assert facts(found["Q1"]) == [
        *[("alias", "Ashby"), ("alias", "Old Ash"), ("country", "Q7"), ("country", "Q8")],
        *[("label", "Ash"), ("mayor", "Ada")],
    ]
    assert [fact.value.kind for fact in found["Q2"].facts] == ["somevalue"]
    assert contents_of(path).names == {"Q7": "Erewhon"}
    assert read_names(path) == {"Q1": "Ash", "Q7": "Erewhon"}


@pytest.mark.parametrize(
    "form", ["query.csv", "query.tsv", "query.json", "records.json", "wide.xlsx"]
)
def test_f03_every_row_of_a_download_gives_an_id(tmp_path, form):
    entities = {f"Q{n}": {"label": ["Audi\nQ7"], "P31": ["Q5", "Q6"]} for n in (3, 1, 2)}
    assert parse_ids([write_form(tmp_path, form, entities)]) == ["Q3", "Q1", "Q2"]


def test_ids_come_from_one_column(file):
    assert parse_ids([file("a.csv", QUERY)]) == ["Q1", "Q2"]
    assert parse_ids([file("a.csv", f"a,b\n{ENTITY}Q1,{ENTITY}Q5\n,{ENTITY}Q6\n")]) == ["Q1"]
    assert parse_ids([file("a.json", '["Q1", "Q2"]')]) == ["Q1", "Q2"]


def test_f23_ids_are_read_whatever_the_encoding_of_their_labels(file):
    text = f"site,siteLabel\n{ENTITY}Q1,côte\n"
    assert parse_ids([file("a.csv", text.encode("cp1252"))]) == ["Q1"]
    for content in (text, "Q1\n"):
        with pytest.raises(InputError, match=r"save it as UTF-8$"):
            parse_ids([file("b.csv", content.encode("utf-16"))])


@pytest.mark.parametrize("header", ["item , itemLabel", "Item,Item Label", "item,item_label"])
def test_a_column_of_labels_may_be_respelt(file, header):
    assert read_names(file("a.csv", f"{header}\n{ENTITY}Q1,Ash\n")) == {"Q1": "Ash"}


@pytest.mark.parametrize(
    "text",
    [
        '{"id": {"0": "a", "1": "b"}, "size": {"0": 5, "1": 6}}',
        '{"id": "export-1", "items": [{"id": "a", "size": 5}, {"id": "b", "size": 6}]}',
    ],
)
def test_a_documents_records_are_not_its_own_fields(read, file, text):
    found = {key: facts(entity) for key, entity in read(file("a.json", text)).items()}
    assert found == {"a": [("size", "5")], "b": [("size", "6")]}


def test_a_second_table_with_other_columns_is_refused(read, file):
    with pytest.raises(InputError, match="line 4: a table with other columns"):
        read(file("a.csv", "id,name\n1,Ash\n\nid,size\n1,5\n"))
    assert "id" in read(file("b.csv", "id,name\nde,German\nid,Indonesian\n"))


def test_plain_lines_and_quoted_ones_keep_their_numbers(file, monkeypatch):
    monkeypatch.setattr("kbgraph.sources.rows.text._BATCH", 40)
    plain = "".join(f'Q{n},"a, b"\n' for n in range(1, 61))
    contents = contents_of(file("a.csv", f'id,size\n{plain},1\n{plain}Q70,"c\nd"\n,2\nQ71,3'))
    assert len(contents.ids) == 62
    assert re.findall(r"line (\d+)", contents.broken.report()) == ["62", "125"]


def test_kgtk(read, file):
    edges = (
        "id\tnode1\tlabel\tnode2\tnode2;label\n"
        "e1\tQ1\tlabel\t'Hart\\'s Ford'@en|'Hartfurt'@de\t\n"
        "e2\tQ1\tP17\tQ7\t'Erewhon'@en\n"
        "e3\te2\tP580\t^1900-01-01T00:00:00Z/9\t\n"
        'e4\tQ1\tP281\t"0\\|1"\t\n'
    )
    path = file("edges.tsv", edges)
    assert said(read(path)) == {
        "Q1": [
            ("P17", "Q7"),
            ("P281", "0|1"),
            ("label@de", "Hartfurt"),
            ("label@en", "Hart's Ford"),
        ]
    }
    contents = contents_of(path)
    assert (contents.names, contents.skipped["qualifiers of KGTK's edges"]) == (
        {"Q7": "Erewhon"},
        1,
    )


@pytest.mark.parametrize(
    ("rows", "values"),
    [
        (['"Little Ash"', "x", '"7+2" Square'], ['"Little Ash"', "x", '"7+2" Square']),
        (['"open', "x", 'close"'], ['"open', "x", 'close"']),
        (['"Little Ash"', "x"], ['"Little Ash"', "x"]),
        (['"say ""hi"""', '"two\nlines"', '"x"'], ['say "hi"', "two\nlines", "x"]),
        (['"Ash"', '"Elm"'], ["Ash", "Elm"]),
    ],
)
def test_f12_quotes_in_a_tsv_are_text_unless_a_writer_put_them(read, file, rows, values):
    text = "entity\tattribute\tvalue\n" + "".join(f"a\tb\t{row}\n" for row in rows)
    assert [fact.value.text for fact in read(file("t.tsv", text))["a"].statements] == values


def test_f13_a_value_that_is_its_own_entity_is_no_link(read, file):
    found = read(
        file("t.csv", LONG + "Ash,name,Ash\nElm,name,Elm\nOak (tree),name,Oak\nQ1,P17,Q1\n")
    )
    assert [e.statements[0].value.kind for e in found.values()] == ["text"] * 3 + ["entity"]


def test_f24_triples_need_no_header(read, file):
    found = read(file("t.txt", "白梅\t花色\t白\n青竹\t产地\t竹溪\n竹溪\t海拔\t310\n"))
    assert [facts(entity) for entity in found.values()] == [
        *([("花色", "白")], [("产地", "竹溪")], [("海拔", "310")])
    ]


@pytest.mark.parametrize(
    ("name", "content", "touched", "untraced"),
    [
        ("a.csv", LONG + "a,x,1\nc,,2\nb,x,3\n", {"c"}, False),
        ("a.csv", LONG + "a,x,1\nc,x\nb,x,3\n", {"c"}, False),
        ("a.csv", LONG + 'a,x,1\nc,x,"open\nb,x,3\n', {"c"}, False),
        ("a.csv", LONG + "a,x,1\n,x,2\nb,x,3\n", {"a", "b"}, True),
        ("a.csv", "id,x\na,1\nc,2d,2\nb,3\n", {"a", "b", "c"}, True),
        ("a.jsonl", '{"id": "a"}\n\n{"id": "c", {"id": "d"}\n{"id": "b"}\n', {*"abc"}, True),
        ("a.jsonl", '{"id": "a"}\n\n{"by": {"id": "u"}, "id\n{"id": "b"}\n', {*"abu"}, True),
        ("a.jsonl", '{"id":"a","x":1}\n\n{"id":"Q2","error":"late"}\n{"id":"b"}\n', {"Q2"}, False),
        ("a.jsonl", '{"id": "a"}\n{"id": "b"}\n{"id": "c", "x": \n{"id": "b"}\n', {"c"}, False),
    ],
    ids=range(9),
)
def test_f11_a_broken_line_is_skipped_and_traced(file, name, content, touched, untraced):
    contents = contents_of(file(name, content))
    broken = contents.broken
    assert (contents.ids, broken.touched, broken.untraced) == ({"a", "b"}, touched, untraced)
    assert f"{name}, line 3: " in broken.report()


def test_broken_lines_pass_up_to_a_share(file):
    def table(broken):
        return file("t.csv", LONG + "a,,1\n" * broken + "a,x,1\n" * (1000 - broken))

    assert contents_of(table(10)).broken.count == 10
    with pytest.raises(InputError, match="11 of 1,000 lines are broken"):
        contents_of(table(11))


def test_a_workbook(read, file):
    book = Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("Trees")
    for row in (
        ["Survey of 2026"],
        ["ID", "day", "at", "size", "old", "code"],
        [1, date(2026, 1, 2), datetime(2026, 1, 2, 3, 4), 0.1 + 0.2, True, 42],
    ):
        sheet.append(row)
    sheet["F3"].number_format = "0000"
    book.create_sheet("Other").append(["id", "x"])
    book["Other"].append(["z", 2.0])
    book.save(path := file("t.xlsx"))
    assert dict(facts(read(path)["1"])) == {
        **{"day": "2026-01-02", "at": "2026-01-02T03:04:00"},
        **{"size": "0.3", "old": "true", "code": "0042"},
    }
    assert all(word in str(contents_of(path).skipped) for word in ("Other", "above"))
    assert said(read(path, sheet="Other")) == {"z": [("x", "2")]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.zip", lambda: zipped(a="", b=""), r"holds 2 files \(a, b\)"),
        ("a.zip", lambda: zipped(a="id,x\n" * 50)[:-30], "cut short"),
        ("a.zip", lambda: zipped(a=bytes(21 * 2**20)), "over 200 times"),
        ("a.xlsx", lambda: zipped(mimetype="", a=bytes(21 * 2**20)), "over 200 times"),
        ("a.xls", lambda: b"\xd0\xcf\x11\xe0", "save it as xlsx"),
        ("a.csv", lambda: "<!DOCTYPE html>", "web page"),
        ("a.json", lambda: '[{"id": "a", "x": 1}, {"id": "b", "x": 1}', "cut short"),
        ("a.json", lambda: '[{"id": "a", "x": ' + "[" * 5000, "nested too deep"),
        ("a.json", lambda: json.dumps([{"id": "a", "x": "\ud800"}]), "half of a character"),
    ],
    ids=range(9),
)
def test_a_refusal_names_its_cause(read, file, name, content, message):
    with pytest.raises(InputError, match=message):
        read(file(name, content()))


def test_f19_a_folder_names_what_it_leaves_out(file):
    kept = [file("f/a.csv.bzip2"), file("f/b.csv"), file("f/c.zip", zipped(**{"c.tsv": ""}))]
    for name in ("b.xlsx", "d.dat", "e/x.csv"):
        file(f"f/{name}")
    (snapshot,) = find_snapshots([kept[0].parent])
    assert snapshot.paths == kept
    assert [note.split()[0] for note in snapshot.left_out] == ["b.xlsx", "d.dat", "e"]
