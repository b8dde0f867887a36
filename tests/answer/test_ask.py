"""`ask` and `describe` on one made-up graph."""

from datetime import datetime

import pytest

from kbgraph import FactRow
from kbgraph.answer.asking.guesses import Guess
from kbgraph.answer.asking.ranking import OPEN_QUESTIONS, Candidate, rank
from kbgraph.errors import InputError
from kbgraph.graph import Value
from kbgraph.store.read.facts import Subject
from tests import made_up
from tests.answer.support import db_hits, said
from tests.derived.test_graph import claim, link, record, when
from tests.helpers import cypher

NAMES = {
    "Q23": "President of Kestland",
    "P6": "head of government",
    "P18": "image",
    "P36": "capital",
    "P57": "director",
    "P112": "founded by",
    "P571": "inception",
    "P1313": "office held by head of government",
    "P1376": "capital of",
}


def day(text):
    return Value("time", f"+{text}T00:00:00Z", '{"precision":11}')


def republic():
    """Two heads in one year, one who is yet to begin, and two towns that claim the capital."""
    terms = {
        "Abel Norr": {"P580": day("1990-01-01"), "P582": day("2001-03-01")},
        "Berit Sund": {"P580": day("2001-03-01"), "P582": day("2001-11-01")},
        "Cato Lind": {"P580": day("2001-11-01")},
        "Dagny Holt": {"P580": day("2999-01-01")},
    }
    ids = {name: f"Q{n}" for n, name in enumerate(terms, 30)}
    yield from (record(key, en=name) for name, key in ids.items())
    yield record("Q21", claim("P1376", link("Q20")), en="Oldhaven")
    yield record("Q22", claim("P1376", link("Q20")), en="Newhaven")
    yield record(
        "Q20",
        *(claim("P6", link(ids[name]), **term) for name, term in terms.items()),
        claim("P18", Value("string", "A map.svg")),
        claim("P36", link("Q22")),
        claim("P571", when(1900)),
        claim("P1313", link("Q23")),
        en="Kestland",
    )


def described(entity, text):
    return entity | {"descriptions": {"en": {"value": text}}}


@pytest.fixture(scope="module")
def graph(server, tmp_path_factory):
    ilse, *others = made_up.records()
    oskar = record(
        "Q4",
        claim("P26", link("Q1"), P580=when(1980), P582=when(1990)),
        claim("P26", link("Q6"), P580=when(1995)),
        claim("P19", link("Q3"), "deprecated"),
        claim("P19", link("Q2")),
        claim("P106", Value("string", "cook\nspouse: nobody")),
        claim("P69", link("Q103")),
        en="Oskar Brandvold",
    )
    namesakes = [
        described(record("Q7", claim("P17", link("Q101")), en="Tessaly"), "village"),
        described(record("Q8", claim("P57", link("Q4")), en="Tessaly"), "1970 film"),
    ]
    # The one that is asked for is in their midst, out of reach of a sample from either end.
    crowd = [
        record(f"Q{n}", claim("P17", link("Q10" if n < 1150 else "Q11"))) for n in range(1000, 1600)
    ]
    for place, land in ((75, "Q10"), (375, "Q11")):
        crowd[place] = record(f"Q{1000 + place}", claim("P112", link(land)), en=f"Bank {place}")
    lands = [record("Q10", en="Lesser Quorland"), record("Q11", en="Greater Vostmark")]
    entities = [described(ilse, "composer from Norvia"), *others, oskar, *namesakes, *lands, *crowd]
    entities += [record("Q6", en="Mirela Dunhof"), *republic()]
    with made_up.shared_graph(server, tmp_path_factory.mktemp("home")) as kb:
        made_up.load(kb, entities, made_up.NAMED | NAMES)
        yield kb


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("Where was Ilse Varga born?", ("Ilse Varga", "place of birth", "Aldmoor")),
        ("ilse varga's birthday", ("Ilse Varga", "date of birth", "1952-03-11")),
        ("how tall is Ilse Vagra", ("Ilse Varga", "height", "172 centimetre")),
        ("who is Ilse Varga?", ("Ilse Varga", "description", "composer from Norvia")),
        ("Ilse Varga", ("Ilse Varga", "description", "composer from Norvia")),
        ("What is the population of Aldmoor?", ("Aldmoor", "population", "81200")),
        ("population of Aldmoor in 1990", ("Aldmoor", "population", "90400")),
        ("Who is Oskar Brandvold married to?", ("Oskar Brandvold", "spouse", "Mirela Dunhof")),
        ("spouse of Oskar Brandvold in 1985", ("Oskar Brandvold", "spouse", "Ilse Varga")),
        ("where is Q7?", ("Tessaly", "country", "Norvia")),
        ("where is q7?", ("Tessaly", "country", "Norvia")),
        ("what is the capital of Kestland?", ("Kestland", "capital", "Newhaven")),
        ("what is Oldhaven the capital of?", ("Oldhaven", "capital of", "Kestland")),
        ("head of government of Kestland", ("Kestland", "head of government", "Cato Lind")),
        ("who was president of Kestland in 1995", ("Kestland", "head of government", "Abel Norr")),
        ("Kestland's first head of government", ("Kestland", "head of government", "Abel Norr")),
        ("who directed Tessaly", ("Tessaly", "director", "Oskar Brandvold")),
        ("what country is Tessaly in", ("Tessaly", "country", "Norvia")),
        ("what did Oskar Brandvold direct?", ("Tessaly", "director", "Oskar Brandvold")),
        ("what was founded by Greater Vostmark?", ("Bank 375", "founded by", "Greater Vostmark")),
    ],
)
def test_the_answering_fact_comes_first(graph, question, fact):
    assert said(graph.ask(question, top=1)) == [fact]


def test_who_holds_an_office_is_not_answered_by_what_the_office_is():
    def named(key, start, tracked):
        subject = Subject(key, key, "a description", [], tracked, *[None] * 9)
        fits = dict.fromkeys(OPEN_QUESTIONS, 1)
        return Candidate(Guess(key, start, 32, 0.9, True), subject, "who is", [], fits)

    office, land = named("president of Kestland", 11, False), named("Kestland", 24, True)
    assert [each.about for each in rank([office, land])] == [land]
    assert [each.about for each in rank([office])] == [office]


def test_a_row_has_ids_qualifiers_and_its_last_check(graph):
    (row,) = graph.ask("Where was Ilse Varga educated?", top=1)
    assert list(row) == list(FactRow.__annotations__) and isinstance(row["checked_at"], datetime)
    assert (row["entity"], row["property"], row["value_id"]) == ("Q1", "P69", "Q103")
    assert row["qualifiers"] == "start time: 1971; end time: 1974; academic degree: doctorate"


def test_what_is_deprecated_or_suppressed_is_not_given_and_a_pin_is(graph):
    graph.pin("Q4", "P69", "Q104")
    rows = graph.ask("Oskar Brandvold", top=100)
    values = [(r["property"], r["value_id"]) for r in rows if r["property"] in ("P19", "P69")]
    assert sorted(values) == [("P19", "Q2"), ("P69", "Q104")]


def test_a_hub_costs_no_more_for_having_more_links_in(graph):
    questions = [f"what was founded by {land}?" for land in ("Lesser Quorland", "Greater Vostmark")]
    cypher(graph, "CALL db.prepareForReplanning()")  # or a plan may change between the two
    assert all("may be only some" in graph.ask(q).notes[0] for q in questions)
    smaller, larger = (db_hits(graph.ask, question) for question in questions)
    assert larger < 1.1 * smaller


def test_a_question_about_nothing_tracked_says_what_it_matched(graph):
    rows = graph.ask("who studied at the Academy of Aldmoor?", top=1)
    (note,) = rows.notes
    assert said(rows) == [("Ilse Varga", "educated at", "Academy of Aldmoor")]
    assert "Academy of Aldmoor (Q103)" in note and "kbgraph load --ids Q103" in note
    rows = graph.ask("Who is Zebulon Quixworth?")
    assert rows == [] and "names nothing that is tracked" in rows.notes[0]


def test_a_name_that_was_respelt_is_pointed_out(graph):
    assert graph.ask("how tall is Ilse Vagra").notes == [
        "'Ilse Vagra' was taken to mean Ilse Varga (Q1)."
    ]
    assert graph.ask("ilse varga's height").notes == []


def test_the_question_is_counted_and_not_stored(graph):
    demand = "MATCH (e:Entity {id: 'Q6'}) RETURN coalesce(e.demand, 0)"
    ((before,),) = cypher(graph, demand)
    graph.ask("who is the spouse of Mirela Dunhof?")
    kept = {path: path.read_bytes() for path in graph.workspace.cache.iterdir()}
    graph.ask("who is the secretive spouse of Mirela Dunhof? \udcff")
    assert cypher(graph, demand) == [(pytest.approx(before + 2, rel=0.01),)]
    assert {path: path.read_bytes() for path in graph.workspace.cache.iterdir()} == kept
    assert "secretive" not in str(cypher(graph, "MATCH (n:!Entity&!Value) RETURN properties(n)"))


@pytest.mark.parametrize(("question", "top"), [(" ", 1), (None, 1), ("x" * 1001, 1), ("Q1", 0)])
def test_bad_input_is_refused(graph, question, top):
    with pytest.raises(InputError):
        graph.ask(question, top=top)


def test_describe_gives_each_property_on_one_line(graph):
    lines = graph.describe("Oskar Brandvold").splitlines()
    assert lines[0] == "Oskar Brandvold (Q4)" and lines[1].startswith("Checked ")
    assert [line for line in lines if line.startswith("spouse")] == [
        "spouse: Mirela Dunhof (start time: 1995); Ilse Varga (start time: 1980; end time: 1990)"
    ]
    assert graph.describe("Q1").splitlines()[-1] == "IMDb ID: nm01"
    assert "Not tracked" in graph.describe("Q103")


def test_describe_orders_by_the_day_and_puts_dates_before_file_names(graph):
    lines = graph.describe("Kestland").splitlines()
    assert (lines[2], lines[-1]) == ("inception: 1900", "image: A map.svg")
    assert lines[3].index("Cato") < lines[3].index("Berit") < lines[3].index("Abel")


def test_describe_keeps_to_its_size_and_says_what_it_left_out(graph):
    texts = {size: graph.describe("Q2", size) for size in range(100, 260, 10)}
    assert all(len(text) <= size for size, text in texts.items())
    assert any("81200 (point in time: 2020); and 1 more" in text for text in texts.values())
    with pytest.raises(InputError, match="100 characters or more"):
        graph.describe("Q2", 99)
