"""Names and times, which need no database."""

from datetime import date

import pytest

from kbgraph.graph import Value
from kbgraph.graph.derived.moments import last_day, read_moment
from kbgraph.graph.derived.names import key_for, label_for, type_for
from kbgraph.graph.derived.vocabulary import Property
from kbgraph.sources.rdf.literals import XSD
from kbgraph.store.write.leaves import leaf_properties

JULIAN = {"calendarmodel": "http://www.wikidata.org/entity/Q1985786"}


@pytest.mark.parametrize(
    ("text", "detail", "year", "first_day"),
    [
        ("+1952-03-11T00:00:00Z", {"precision": 11}, 1952, date(1952, 3, 11)),
        ("+1685-03-21T00:00:00Z", JULIAN | {"precision": 11}, 1685, date(1685, 3, 31)),
        ("+1582-10-04T00:00:00Z", JULIAN | {"precision": 11}, 1582, date(1582, 10, 14)),
        ("+1700-02-29T00:00:00Z", JULIAN | {"precision": 11}, 1700, date(1700, 3, 11)),
        ("+1066-00-00T00:00:00Z", JULIAN | {"precision": 9}, 1066, date(1066, 1, 1)),
        ("+1857-00-00T00:00:00Z", {"precision": 8}, 1850, date(1850, 1, 1)),
        ("+1900-01-01T00:00:00Z", {"precision": 7}, 1801, date(1801, 1, 1)),
        ("-0427-00-00T00:00:00Z", {"precision": 9}, -427, None),
        ("-13798000000-00-00T00:00:00Z", {"precision": 3}, -13_798_000_000, None),
        ("+2001-02-30T00:00:00Z", {"precision": 11}, 2001, None),
        ("-0450-00-00T00:00:00Z", {"precision": 7}, -500, None),
        ("1952-03", {}, 1952, date(1952, 3, 1)),
        ("1952-03-11-05:00", {}, 1952, date(1952, 3, 11)),
        ("1952-03Z", {"datatype": f"{XSD}gYearMonth"}, 1952, date(1952, 3, 1)),
        ("0476", {"datatype": f"{XSD}gYear"}, 476, date(476, 1, 1)),
        ("-0427+01:00", {"datatype": f"{XSD}gYear"}, -427, None),
        ("1605-04-08", {}, 1605, date(1605, 4, 8)),
        ("2020-02-02T10:30:00+02:00", {}, 2020, date(2020, 2, 2)),
    ],
)
def test_every_time_has_a_year_and_most_a_date(text, detail, year, first_day):
    moment = read_moment(text, detail)
    assert (moment.year, moment.date) == (year, first_day)


@pytest.mark.parametrize(
    "text", ["1234-19-39", "55512-10-10", "2019-20", "1952", "0000-00-00", "call 2020-02-02"]
)
def test_a_code_is_no_time(text):
    assert read_moment(text, {}) is None


def test_the_last_day_of_a_period():
    moments = [read_moment("+2000-02-03T00:00:00Z", {"precision": n}) for n in (11, 10, 9, 8, 7)]
    days = ["2000-02-03", "2000-02-29", "2000-12-31", "2009-12-31", "2000-12-31"]
    assert [str(last_day(moment)) for moment in moments] == days


@pytest.mark.parametrize(
    ("text", "native"),
    [
        *(("1.65e0", 1.65), (".5", 0.5), (" 12", 12), ("-3E2", -300.0)),
        *(("007", None), ("1e999", None), ("1_000", None), (".", None), ("nan", None)),
        ("POINT (2.35 48.85)", (2.35, 48.85)),
        ("<http://www.opengis.net/def/crs/OGC/1.3/CRS84> Point(2 48)", (2, 48)),
        ("<http://www.opengis.net/def/crs/EPSG/0/4326> POINT(48 2)", None),
        ("POINT(2 91)", None),
    ],
)
def test_numbers_and_points_in_their_usual_spellings(text, native):
    leaf = leaf_properties(Value("text", text))
    assert (tuple(leaf["point"]) if "point" in leaf else leaf.get("number")) == native


@pytest.mark.parametrize(
    ("key", "label", "expected"),
    [
        ("P19", "place of birth", "PLACE_OF_BIRTH"),
        ("P19", "P19", "P19"),
        ("P2044", "Höhe (über NN)", "HÖHE_ÜBER_NN"),
        ("P9", "2020 rank", "_2020_RANK"),
        ("P9", "`]->() DETACH DELETE e //", "DETACH_DELETE_E"),
        ("P9", "!!!", "P9"),
        ("P7888", "merged into", "MERGED_INTO_P7888"),
        ("b:P1", "country", "COUNTRY_B_P1"),
        ("Country", None, "COUNTRY_2"),
        ("http://dbpedia.org/ontology/birthPlace", None, "BIRTH_PLACE"),
        ("出生地", None, "出生地"),
    ],
)
def test_types(key, label, expected):
    assert type_for(Property(key, label), {"COUNTRY"}) == expected


def test_keys_and_labels_keep_clear_of_ours():
    keys = [key_for(Property("P9", label), ()) for label in ("name", "rank", "academic degree")]
    assert keys == ["name_p9", "rank_p9", "academic_degree"]
    assert key_for(Property("P9", "start time", "string"), ()) == "start_time_p9"
    labels = [label_for("Q9", label, {"City"}) for label in ("model", "city", "big city")]
    assert labels == ["ModelQ9", "CityQ9", "BigCity"]
