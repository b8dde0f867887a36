import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbgraph.errors import InputError
from kbgraph.graph import Entity, Gone, Statement, Value
from kbgraph.sources import json_records
from kbgraph.sources.export_json import to_wikibase_json
from kbgraph.sources.formats import read_files
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.snaks import format_snak, parse_snak
from tests.sources.support import facts
from tests.sources.wikibase_rdf import LIGHTHOUSE

EVERYTHING = {"languages": ["*"], "references": True}


def item(entity_id, revision=None, label="x", **claims):
    labels = {code: {"language": code, "value": f"{label} {code}"} for code in ("en", "mul", "de")}
    statements = {
        key: [{"mainsnak": format_snak(Value("entity", value))}] for key, value in claims.items()
    }
    return {"id": entity_id, "lastrevid": revision, "labels": labels, "claims": statements or []}


def lines(*documents):
    return "".join(json.dumps(document) + "\n" for document in documents)


def snak(kind, value):
    return {"snaktype": "value", "datavalue": {"type": kind, "value": value}}


A, B = item("Q1", P31="Q5"), item("Q2", P31="Q6", P17="Q7")
DUMP = f"[\n{json.dumps(A)},\n{json.dumps(B)}\n]\n"


@pytest.mark.parametrize(
    "text",
    [
        DUMP,
        "\ufeff" + DUMP.replace("\n", "\r\n") + "\r\n",
        json.dumps([A, B]),
        json.dumps([A, B], indent=2),
        json.dumps({"entities": {"Q1": A, "Q2": B}, "success": 1}, indent=1),
        lines({"entities": {"Q1": A}}, B),
    ],
)
def test_every_layout_reads_the_same(read, file, text):
    found = read(file("a.json", text))
    assert found == read(file("b.jsonl", lines(A, B)))
    assert facts(found["Q1"]) == [("P31", "Q5"), ("label@en", "x en"), ("label@mul", "x mul")]


def test_filters(read, file):
    path = file("dump.json", DUMP)
    assert list(read(path, ids=["Q2"])) == list(read(path, claims=["P31=Q5,Q6", "P17"])) == ["Q2"]
    found = read(path, claims=["P31=Q6"], properties=["P17"], languages=["de"])
    assert facts(found["Q2"]) == [("P17", "Q7"), ("label@de", "x de"), ("label@mul", "x mul")]
    with pytest.raises(InputError, match="like P31=Q5"):
        read(path, claims=["P31="])


def test_an_older_revision_never_replaces_a_newer_one(read, file):
    path = file("a.jsonl", lines(item("Q1", 5), item("Q1", 9), item("Q1", 7), item("Q1")))
    assert read(path)["Q1"].revision == 9


def test_a_reply_tells_of_merges_but_never_of_deletions(file):
    merged = B | {"redirects": {"from": "Q3", "to": "Q2"}}
    entities = {
        "Q3": merged,
        "Q4": {"id": "Q4", "missing": ""},
        "L1": {"id": "L1", "type": "lexeme"},
    }
    path = file("reply.json", json.dumps({"entities": entities}))
    with read_files([path], ReadOptions()) as contents:
        gone, target = contents
    assert (gone, target.id) == (Gone("Q3", "Q2"), "Q2")
    assert contents.skipped == {
        "lexemes": 1,
        "missing entities": 1,
        "terms in languages that are not kept: de": 1,
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (lines(A, B) + '{"id": "Q3", "lab', "line 3"),
        (lines(A) + "{oops\n" * 6, "line 2.*6 of 7 lines"),
        (lines({"id": "Q3", "claims": {"P1": [{"mainsnak": {}}]}}), "line 1.*datavalue"),
        (lines({"id": "Q3", "labels": {"en": 7}}), "line 1"),
        (json.dumps(A, indent=1).replace("null", "nil"), "line 3"),
        (DUMP.removesuffix("]\n"), "cut short"),
        (lines({"error": {"code": "maxlag"}}), "maxlag"),
        (lines({"type": "item"}), "line 1.*ids"),
        ('{"id": "Q3", "claims": ' + "[" * 100_000, "line 1"),
        (lines(A, item("Q3", label="x" * 100_000)), "line 2.*over"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_file_is_refused_with_its_line(read, file, monkeypatch, text, message):
    monkeypatch.setattr(json_records, "MAX_RECORD_BYTES", 200_000)
    with pytest.raises(InputError, match=rf"a\.json.*{message}"):
        read(file("a.json", text))


@pytest.mark.parametrize(
    ("line", "touched"),
    [
        ('{"id": "Q3", "lab', set()),
        ('{"id": "Q3", "x": ' + "[" * 100_000, set()),
        (json.dumps({"id": "Q3", "claims": {"P1": [{"mainsnak": {}}]}}), {"Q3"}),
    ],
    ids=["cut", "nested", "no value"],
)
def test_f09_a_broken_line_of_json_is_skipped_and_named(file, line, touched):
    with read_files([file("a.jsonl", f"{lines(A)}{line}\n{lines(B)}")], ReadOptions()) as found:
        assert (found.ids, found.broken.touched) == ({"Q1", "Q2"}, touched)
        assert found.broken.untraced == (not touched)
        assert "a.jsonl, line 2" in found.broken.report()


def test_f09_the_first_of_json_lines_may_be_the_broken_one(read, file):
    assert list(read(file("a.jsonl", 'id": "Q3"}\n' + lines(A, B | {"lastrevid": "7"})))) == [
        "Q1",
        "Q2",
    ]


def test_f20_mediainfo_has_captions_and_statements(read, file):
    media = item("M7", 5, P180="Q5") | {"type": "mediainfo"}
    media["statements"] = media.pop("claims")
    found = read(file("a.json", json.dumps({"entities": {"M7": media}})))["M7"]
    assert facts(found) == [("P180", "Q5"), ("label@en", "x en"), ("label@mul", "x mul")]
    assert "statements" not in found.omits


def as_rest(document):
    def pair(snak):
        value = {"type": snak["snaktype"]}
        if content := snak.get("datavalue", {}).get("value"):
            is_link = snak["datavalue"]["type"] == "wikibase-entityid"
            value["content"] = content["id"] if is_link else content
        return {"property": {"id": snak["property"], "data_type": snak["datatype"]}, "value": value}

    def pairs(groups):
        return [pair(snak) for group in groups.values() for snak in group]

    def statement(claim):
        return pair(claim["mainsnak"]) | {
            "id": claim["id"],
            "rank": claim["rank"],
            "qualifiers": pairs(claim.get("qualifiers", {})),
            "references": [{"parts": pairs(r["snaks"])} for r in claim.get("references", [])],
        }

    return {
        "id": document["id"],
        "type": document["type"],
        "labels": {code: term["value"] for code, term in document["labels"].items()},
        "descriptions": {code: term["value"] for code, term in document["descriptions"].items()},
        "aliases": {code: [a["value"] for a in each] for code, each in document["aliases"].items()},
        "statements": {key: [*map(statement, each)] for key, each in document["claims"].items()},
        "sitelinks": document["sitelinks"],
    }


def test_f20_the_rest_apis_form_gives_the_same_entity(read, file):
    [rest] = read(
        file("rest.json", json.dumps(as_rest(LIGHTHOUSE), indent=2)), **EVERYTHING
    ).values()
    [entity] = read(file("a.json", json.dumps(LIGHTHOUSE)), **EVERYTHING).values()
    assert (rest.facts, rest.datatypes) == (entity.facts, entity.datatypes)
    assert len(rest.statements) == 14


def test_f18_a_regional_term_of_json_stands_in_only_where_its_language_has_none(file):
    def terms(**texts):
        return {code.replace("_", "-"): {"value": text} for code, text in texts.items()}

    document = {
        "id": "Q1",
        "labels": terms(en_gb="harbour", en_us="harbor", fr="port"),
        "descriptions": terms(en="a shelter", en_gb="a haven"),
    }
    with read_files([file("a.json", lines(document))], ReadOptions()) as contents:
        assert facts(*contents) == [("description@en", "a shelter"), ("label@en", "harbour")]
    assert contents.skipped == {"terms in languages that are not kept: fr, en-us, en-gb": 3}


def test_spellings_of_one_fact_are_one_value():
    time = {"time": "-0044-03-15T00:00:00Z", "precision": 11, "calendarmodel": "Q1985786"}
    old_time = time | {"time": "-00000000044-03-15T00:00:00Z", "timezone": "0", "precision": 11.0}
    point = {"latitude": 1.0, "longitude": 2.0, "precision": 1.0, "globe": "Q405"}
    old_point = point | {"latitude": 1, "precision": 1, "altitude": None}
    for kind, new, old, text in [
        ("time", time, old_time, time["time"]),
        ("globecoordinate", point, old_point, "Point(2.0 1.0)"),
        ("wikibase-entityid", {"id": "Q5"}, {"entity-type": "item", "numeric-id": 5}, "Q5"),
    ]:
        value = parse_snak(snak(kind, new))
        assert (value, value.text) == (parse_snak(snak(kind, old) | {"hash": "1"}), text)


@pytest.mark.parametrize("kind", ["hologram", "string", "time", "quantity", "wikibase-entityid"])
@pytest.mark.parametrize("content", [{"a": [1]}, 7, None, ["id"]])
def test_an_unknown_or_malformed_value_is_kept_raw(kind, content):
    value = parse_snak(snak(kind, content))
    assert (value.kind, format_snak(value)) == ("unknown", snak(kind, content))


def real_files(data):
    folder = data / "entities"
    return [*sorted(folder.glob("*.jsonl.gz")), *sorted(folder.glob("awkward/entities/*"))]


def test_real_entities_survive_export(read, file, data):
    found = read(*real_files(data), **EVERYTHING)
    assert len(found) > 2500
    exported = [to_wikibase_json(entity, entity.datatypes, "en") for entity in found.values()]
    for entity_id, again in read(file("export.jsonl", lines(*exported))).items():
        entity = found[entity_id]
        assert sorted(again.terms + again.statements) == sorted(entity.terms + entity.statements)
        assert (again.revision, again.datatypes) == (entity.revision, entity.datatypes)


def test_export_says_all_that_wikidata_said(read, data):
    def essence(node):
        if isinstance(node, list):
            return [essence(child) for child in node]
        if not isinstance(node, dict):
            return node
        unsaid = ("hash", "qualifiers-order", "snaks-order", "url")
        return {key: essence(part) for key, part in node.items() if key not in unsaid}

    def by_id(document):
        return {s["id"]: essence(s) for group in document["claims"].values() for s in group}

    path = data / "entities" / "editstream-2019.jsonl.gz"
    originals = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
    recent = data / "entities/awkward/entities/Q42-mul-2025.json"
    originals += json.loads(recent.read_bytes())["entities"].values()
    found = read(path, recent, **EVERYTHING)
    newest = [one for one in originals if one["lastrevid"] == found[one["id"]].revision]
    assert len(newest) > 500
    for original in newest:
        entity = found[original["id"]]
        exported = to_wikibase_json(entity, entity.datatypes, "en")
        assert by_id(exported) == by_id(original)
        for section in ("labels", "descriptions", "sitelinks"):
            assert exported[section] == essence(original.get(section, {}))


TERMS = ["label", "label@en", "label@de", "alias", "alias@en", "summary", "sitelink@dewiki"]
texts = st.sampled_from(["a", "b", "", "Q5", "Paris"])
terms = st.builds(Statement, st.sampled_from(TERMS), st.builds(Value, st.just("text"), texts))
values = st.builds(Value, st.sampled_from(["text", "entity"]), texts.filter(bool))


@given(st.lists(terms), st.lists(st.builds(Statement, st.sampled_from(["P1", "born in"]), values)))
def test_a_tables_export_is_a_fixed_point(tmp_path_factory, terms, statements):
    exported = to_wikibase_json(Entity("Paris", terms, statements), {}, "en")
    path = tmp_path_factory.getbasetemp() / "export.jsonl"
    path.write_text(lines(exported))
    with read_files([path], ReadOptions()) as contents:
        [again] = contents
    assert (len(again.terms), len(again.statements)) == (len(terms), len(statements))
    assert lines(to_wikibase_json(again, {}, "en")) == lines(exported)
