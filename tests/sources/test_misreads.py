"""Files that look like something else: each is read as it is meant, or refused with its cause."""

import json

import pytest
from openpyxl import Workbook

from kbgraph.errors import InputError
from kbgraph.sources.rows import json_stream
from kbgraph.sources.wikibase.ids import parse_ids
from tests.sources.forms import ENTITY
from tests.sources.test_layouts import TOWNS, contents_of, said
from tests.sources.wikibase_rdf import PREFIXES

ROWS = "id,label,height\n" + "".join(f"t{n},Ash,3\n" for n in range(100))
FAILED = "SPARQL-QUERY: queryStr=SELECT ?item WHERE {}\njava.util.concurrent.TimeoutException\n"
PAGE = {"@context": "https://schema.org", "@id": "#product", "name": "Kettle"}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def workbook(file):
    def workbook(rows, *merged):
        book = Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        book.save(path := file("t.xlsx"))
        return path

    return workbook


@pytest.mark.parametrize(
    "content",
    [
        ",id,label,height\n,a,Ash,3\n,,,\n,b,Birch,\n,,,\n,From the survey,,\n",
        "ID,4711,\nCreated,2026-01-02,\n,,\ntree_id,label,height\na,Ash,3\nb,Birch,\n",
        "id;label;height\na;Ash;3\nb;Birch;\nTotal général;;3\nQuelle: Forstamt;;\n",
        "| id | label | height |\n|---|:---|---|\n| a | Ash | 3 |\n| b | Birch |  |\n",
        " id | label | height\n----+-------+---\n a  | Ash   |   3\n b  | Birch |\n(2 rows)\n",
        ",label,height\na,Ash,3\nb,Birch,\n",
        '"","id","label","height"\n"1","a","Ash",3\n"2","b","Birch",NA\n',
        '"id"\t"label"\t"height"\n"1"\t"a"\t"Ash"\t3\n"2"\t"b"\t"Birch"\t\n',
        '{"label": {"a": "Ash", "b": "Birch"}, "height": {"a": 3, "b": null}}',
        '{"columns": ["label", "height"], "index": ["a", "b"], "data": [["Ash",3],["Birch",null]]}',
        lines(
            {"data": [{"id": "a", "label": "Ash", "height": 3}], "next_page": 2},
            {"data": [{"id": "b", "label": "Birch"}], "next_page": None},
        ),
    ],
    ids=range(11),
)
def test_what_other_programs_write(read, file, content):
    assert said(read(file("table", content))) == TOWNS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,label,height\na\nb,Birch\nc,Cedar,3\nd,Da", "cut short"),
        ("a.csv", "id,label,height\n" + "b,Birch\n" * 9 + "d,Da", "cut short"),
        ("a.csv", "id,label,height\n" + "b,Bir\nch,3\n" * 9, "lines are broken"),
        ("a.csv", ROWS + "id,height,label\nb,3,Birch\n", "another order"),
        ("a.csv", ROWS + "Age,ID,Label\n3,b,Birch\n", "other columns"),
        ("a.csv", "entity,attribute,value\na,x,1\nentity,value,attribute\n", "another order"),
        ("a.csv", '"id","label","size"\n"1","a","Ash",\n"2","b","Elm",\n', "row.names=FALSE"),
        ("a.csv", ",label\n17,Ash\n42,Elm\n", "call the first column id"),
        ("a.json", '{"x": {"a": 1, "b": 2}, "y": {"a": 3, "b": 4}}', "either 'x' or 'a'"),
        ("a.json", '[["a", 1], ["b", 2]]', "each row as an object"),
        ("a.json", '{"http://a/s": {"http://a/p": [{"type": "uri"}]}}', "RDF/JSON"),
        ("a.owl", "Prefix(:=<http://kb.example/>)\nOntology()\n", "functional"),
        ("a.jsonl", lines(PAGE, PAGE), "relative @id '#product'"),
        ("a.jsonld", json.dumps([PAGE, PAGE]), "relative @id '#product'"),
        ("a.nt", f'<{ENTITY}Q1> <http://a/p> "x" .\n' * 9 + FAILED, "service's error"),
    ],
    ids=range(15),
)
def test_a_file_that_could_be_misread_is_refused(read, file, name, content, message):
    with pytest.raises(InputError, match=message):
        read(file(name, content))


def test_columns_by_ids_need_not_be_full(read, file):
    path = file("a.json", '{"label": {"Q1": "Ash", "Q2": "Elm"}, "height": {"Q1": 3}}')
    assert said(read(path)) == {"Q1": TOWNS["a"], "Q2": [("label", "Elm")]}


def test_a_base_tells_two_pages_apart(read, file):
    bases = [{"@base": f"https://shop.example/{n}"} for n in (1, 2)]
    pages = [PAGE | {"@context": ["https://schema.org", base]} for base in bases]
    assert len(read(file("a.jsonl", lines(*pages)))) == 2


def test_a_few_short_rows_are_broken(file):
    contents = contents_of(file("a.csv", ROWS + "a,Ash\nb,Birch\n"))
    assert (len(contents.ids), contents.broken.touched) == (100, {"a", "b"})


@pytest.mark.parametrize("header", ["item\n", ""])
def test_a_download_that_timed_out_is_cut(read, file, header):
    path = file("a.csv", f"{header}{ENTITY}Q1\n{ENTITY}Q2{FAILED}")
    for reader in (read, lambda path: parse_ids([path])):
        with pytest.raises(InputError, match="cut short"):
            reader(path)


MAYORS = {"name": "Ash", "mayors": [{"id": f"Q{n}"} for n in range(20)]}


@pytest.mark.parametrize("chunk", [json_stream.CHUNK, 350])
@pytest.mark.parametrize(
    ("content", "ids"),
    [
        (lines({"town_id": "a"} | MAYORS, {"town_id": "b"} | MAYORS), ["a", "b"]),
        (json.dumps({"a": MAYORS, "b": MAYORS}, indent=1), ["a", "b"]),
        (json.dumps({"id": "a", "name": "Ash", "items": MAYORS["mayors"]}, indent=1), ["a"]),
    ],
    ids=range(3),
)
def test_a_list_inside_a_record_is_its_values(read, file, monkeypatch, content, ids, chunk):
    monkeypatch.setattr(json_stream, "CHUNK", chunk)
    found = read(file("a.json", content))
    assert {key: len(entity.statements) for key, entity in found.items()} == dict.fromkeys(ids, 21)


def test_a_table_with_unique_ids_and_a_column_called_value_is_asked_about(read, file):
    path = file("a.csv", "id,name,field,value\na,Acme,Physics,1\nb,Beta,Law,2\n")
    with pytest.raises(InputError, match="--shape wide"):
        read(path)
    assert ("field", "Law") in said(read(path, shape="wide"))["b"]
    assert said(read(path, shape="long"))["b"] == [("Law", "2")]


def test_the_item_of_a_query_is_its_entity(read, file):
    assert list(read(file("a.csv", f"id,item,itemLabel\n77,{ENTITY}Q1,Ash\n"))) == ["Q1"]
    assert list(read(file("a.csv", f"id,land,landLabel\n77,{ENTITY}Q1,Ash\n"))) == ["77"]
    for header in ("item,country", "city,country"):
        assert parse_ids([file("b.csv", f"{header}\nQ1,{ENTITY}Q5\n")]) == ["Q1"]
    assert parse_ids([file("b.csv", f"name,car\nQ7,{ENTITY}Q5\n")]) == ["Q5"]


def test_na_is_text_unless_r_wrote_it(read, file):
    for content in ('"id","code"\n"a","NA"\n', "id,code\na,NA\n", '"id","code"\nb c,"x"\na,NA\n'):
        assert said(read(file("a.csv", content)))["a"] == [("code", "NA")]
    long = file("a.csv", '"entity","attribute","value"\n"a","code",NA\n')
    assert said(read(long))["a"] == [("code", "NA")]


def test_a_note_stands_out_among_codes_and_not_among_names(read, file):
    assert len(read(file("a.csv", ROWS + "As counted in May,,\n"))) == 100
    assert len(read(file("a.csv", "id,size\nAsh,3\nNew Elm,\n"))) == 2


def test_a_qualifier_may_stand_anywhere(read, file):
    edges = "id node1 label node2\nq1 e2 P1 x\ne1 a P2 y\ne2 a P3 z\nq2 e1 P1 x\n1 1 P2 y\n"
    assert list(read(file("a.tsv", edges.replace(" ", "\t")))) == ["a", "1"]


def test_merged_cells(read, workbook):
    rows = [["Trees"], ["id", "kind", "height"], [None, None, 2010, 2020], ["a", "oak", 1, 2]]
    path = workbook([*rows, ["b", None, 3]], "A1:D1", "A2:A3", "B2:B3", "C2:D2", "B4:B5", "C5:D5")
    assert said(read(path)) == {
        "a": [("height 2010", "1"), ("height 2020", "2"), ("kind", "oak")],
        "b": [("height 2010", "3"), ("height 2020", "3"), ("kind", "oak")],
    }


def test_a_formula_with_no_result_is_no_empty_cell(workbook):
    contents = contents_of(workbook([["id", "size"], ["a", "=1+1"], ["b", 2]]))
    assert (contents.ids, contents.broken.touched) == ({"b"}, {"a"})
    assert "formula with no result" in contents.broken.report()
    unused = workbook([["entity", "attribute", "value", "check"], ["a", "size", 2, "=1+1"]])
    assert contents_of(unused).ids == {"a"}


def test_a_construct_speaks_only_for_the_terms_that_it_has(read, file):
    (entity,) = read(file("a.ttl", PREFIXES + 'wd:Q1 rdfs:label "A"@en; wdt:P17 wd:Q2 .')).values()
    assert entity.omits == ("alias", "description", "sitelink", "summary")
