import pytest

from benchmarks.linking import accuracy, read_entities
from kbgraph.demand.discovery import clear_match
from kbgraph.demand.linking.index import NameIndex
from kbgraph.demand.linking.layers import LayeredIndex
from kbgraph.demand.linking.linker import Linker
from kbgraph.demand.linking.senses import NamedEntity
from kbgraph.errors import InputError
from kbgraph.settings.demand import DemandSettings
from kbgraph.sources.wikibase import Candidate

ENTITIES = [
    NamedEntity("Q76", ["Barack Obama"], ["Obama", "贝拉克·奥巴马"]),
    NamedEntity("Q77", [], standing="gone", merged_into="Q76"),
    NamedEntity("Q937", ["Albert Einstein"]),
    NamedEntity("Q36153", ["Beyoncé"]),
    NamedEntity("Q580", ["Łódź"]),
    NamedEntity("Q183", ["Germany"], ["德國"]),
    NamedEntity("Q889", ["Afghanistan"]),
    NamedEntity("Q34660", ["J. K. Rowling"]),
    NamedEntity("Q229507", ["Jayne Mansfield"]),
    NamedEntity("Q1490", ["Tokyo", "東京"]),
    NamedEntity("Q40523", ["Julia Roberts", "ジュリア・ロバーツ"]),
    NamedEntity("Q649", ["Москва"]),
    NamedEntity("Q30", ["United States of America"], links_in=500),
    NamedEntity("Q1130849", ["Real Madrid C.F."]),
    NamedEntity("Q2407", ["C++"]),
    NamedEntity("Q60", ["New York"]),
    NamedEntity("Q1522", ["New Mexico"]),
    NamedEntity("Q423", ["North Korea"]),
    NamedEntity("Q9684", ["The New York Times"]),
    NamedEntity("Q18216", ["aspirin"]),
    NamedEntity("Q43653", ["Apollo 11"]),
    NamedEntity("Q1001", ["It"], description="novel by Stephen King"),
    NamedEntity("Q1002", ["What?"], description="film by Roman Polanski"),
    NamedEntity("Q1003", ["The End"], description="song"),
    NamedEntity("Q3001", ["Paris"], popularity=300),
    NamedEntity("Q3000", ["Paris"], neighbours=["Texas"], popularity=30),
    NamedEntity("Q4001", ["Mercury"], description="chemical element", links_in=200),
    NamedEntity("Q4000", ["Mercury (planet)"], description="closest to the Sun"),
    NamedEntity("Q6001", ["Georgia"], popularity=400),
    NamedEntity("Q6000", ["Georgia"]),
    NamedEntity("Q5001", ["Springfield"], links_in=50),
    NamedEntity("Q5000", ["Springfield"], links_in=1),
]


@pytest.fixture(scope="module")
def index():
    return NameIndex.build(ENTITIES, DemandSettings().languages, "v1")


@pytest.fixture
def link(index):
    return lambda text, **settings: Linker(index, DemandSettings(**settings)).link(text)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("how old is BARACK OBAMA?", "Q76"),
        ("obama age", "Q76"),
        ("obama's wife", "Q76"),
        ("Obama’s wife", "Q76"),
        ("obamas wife", "Q76"),
        ("what did einstein discover", "Q937"),
        ("who was john einstein", ""),
        ("mexico", ""),
        ("capital of korea", ""),
        ("beyonce albums", "Q36153"),
        ("Beyonce\u0301 albums", "Q36153"),
        ("trains to lodz", "Q580"),
        ("germany population", "Q183"),
        ("books by jk rowling", "Q34660"),
        ("население москва", "Q649"),
        ("who designed c++", "Q2407"),
        ("vitamin c", ""),
        ("aspirin dose", "Q18216"),
        ("did obama visit germany or tokyo", "Q76 Q183 Q1490"),
        ("who owns the new york times", "Q9684"),
        ("ｔｏｋｙｏ weather", "Q1490"),
        ("rivers of the usa", "Q30"),
        ("united states census", "Q30"),
        ("who plays for real madrid", "Q1130849"),
        # Typos
        ("barak obama", "Q76"),
        ("capital of afganistan", "Q889"),
        ("where did jane mansfield die", "Q229507"),
        ("albert einstien quotes", "Q937"),
        ("crew of apollo 12", ""),
        # Ordinary words
        ("What is it made of?", ""),
        ("what happens at the end of a lease", ""),
        ("Who wrote It?", "Q1001"),
        ("Who directed What?", "Q1002"),
        ("It", "Q1001"),
        # Namesakes
        ("hotels in paris", "Q3001"),
        ("hotels in paris texas", "Q3000"),
        ("is mercury toxic", "Q4001"),
        ("how far is the planet mercury from the sun", "Q4000"),
        ("map of georgia", "Q6001"),
        ("mayor of springfield", "Q5001"),
        # No spaces
        ("贝拉克·奥巴马去过德国吗？", "Q76 Q183"),
        ("東京の人口は？", "Q1490"),
        ("ジュリアロバーツの年齢", "Q40523"),
        # Ids
        ("Q183", "Q183"),
        ("https://www.wikidata.org/wiki/Q77", "Q76"),
        ("audi Q60 price", ""),
        ("SELECT ?x WHERE { wd:Q76 wdt:P26 ?x . ?x wdt:P31/wdt:P279* wd:Q183 }", "Q76"),
        ("ASK+%7B+%3Fx+%3Chttp%3A%2F%2Fw%2FP31%3E+%3Chttp%3A%2F%2Fw%2Fentity%2FQ60%3E+%7D", ""),
        ("ASK+%7B+%3Fx+%3Chttp%3A%2F%2Fw%2FP19%3E+%3Chttp%3A%2F%2Fw%2Fentity%2FQ60%3E+%7D", "Q60"),
        ("", ""),
        ("?!\u0301", ""),
    ],
)
def test_links(link, query, expected):
    assert list(link(query).entities) == expected.split()


def test_a_graph_whose_labels_are_all_in_lower_case():
    products = [
        NamedEntity("p1", ["garden hose"]),
        NamedEntity("p2", ["hammer"]),
        NamedEntity("p3", ["red wine"]),
    ]
    linker = Linker(NameIndex.build(products, ["en"]), DemandSettings())
    assert linker.link("hammer price").entities == ("p2",)
    assert linker.link("cheap garden hoses").entities == ("p1",)


@pytest.mark.parametrize(
    ("query", "tracked", "untracked"),
    [
        ("what language is spoken in russia", "", "Q159"),
        ("when did the russian empire fall", "Q34266", ""),
        ("capital of mexico", "", "Q96"),
        ("capital of new mexico", "Q1522", ""),
        ("place of birth of john adams", "", "Q11806"),
        ("who is the president of brazil", "Q155", "Q5176750"),
        ("Who teaches at the University of Brazil?", "", "Q586904"),
    ],
)
def test_untracked_entities_compete(query, tracked, untracked):
    entities = [
        NamedEntity("Q34266", ["Russian Empire"], ["Russia"]),
        NamedEntity("Q1522", ["New Mexico"]),
        NamedEntity("Q42", ["Douglas Adams"]),
        NamedEntity("Q155", ["Brazil"]),
        NamedEntity("P19", ["place of birth"], is_property=True),
        NamedEntity("Q159", ["Russia"], standing="mentioned"),
        NamedEntity("Q96", ["Mexico"], standing="mentioned"),
        NamedEntity("Q5176750", ["President of Brazil"], standing="mentioned"),
        NamedEntity("Q586904", ["University of Brazil"], standing="listed"),
        NamedEntity("Q11806", ["John Adams"], standing="listed"),
    ]
    found = Linker(NameIndex.build(entities, ["en"]), DemandSettings()).link(query)
    assert (" ".join(found.entities), " ".join(found.untracked)) == (tracked, untracked)


def test_layers_link_as_the_whole_index_does(index):
    """The base holds each entity under a wrong name, and the layers put them right one by one."""
    wrong = [entity._replace(labels=["Tokyo Obama"]) for entity in ENTITIES]
    layered = LayeredIndex(NameIndex.build(wrong, DemandSettings().languages))
    for entity in ENTITIES:
        layered = layered.changed([entity])
    ours, whole = Linker(layered, DemandSettings()), Linker(index, DemandSettings())
    for query in "tokyo obama", "barak obama", "hotels in paris texas", "map of georgia", "Q77":
        assert ours.link(query) == whole.link(query)
    assert layered.hash_of_ids() == index.hash_of_ids()


@pytest.mark.parametrize("name", ["Tokyo", "ｔｏｋｙｏ", "Beyonce\u0301", "東京", "J.K. Rowling"])
@pytest.mark.parametrize("before", ["", "½ ﬁ e\u0301, "])
def test_a_link_gives_its_place_in_the_text_as_typed(index, before, name):
    (link,) = Linker(index, DemandSettings()).links(f"{before}{name}?")
    assert (link.text, link.start) == (name, len(before))


def test_typos_can_be_turned_off(link):
    assert not link("capital of afganistan", typos=False).entities


def test_the_papers_filter_drops_short_queries(link):
    assert not link("obama age", paper_filter=True).entities
    assert link("obama's age", paper_filter=True).entities == ("Q76",)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("where was douglas adams born", ["douglas adams"]),
        ("Did Obama see the Statue of Liberty?", ["Statue of Liberty"]),
        ("star wars", ["star wars"]),
        ("what is it", []),
        ("obama nationality", []),
        ("ASK { wd:Q76 ?p wd:Q42 }", ["Q42"]),
    ],
)
def test_unmatched_names(link, query, names):
    assert list(link(query).unmatched) == names


def test_a_saved_index_serves_only_its_own_version_and_only_whole(index, tmp_path):
    path = tmp_path / "cache" / "names.index"
    assert NameIndex.load(path, "v1") is None
    index.save(path)
    assert Linker(NameIndex.load(path, "v1"), DemandSettings()).link("tokyio").entities == (
        "Q1490",
    )
    assert NameIndex.load(path, "v2") is None
    path.write_bytes(path.read_bytes().replace(b"tokyo", b"kyoto"))
    assert NameIndex.load(path, "v1") is None


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="no word list for 'xx'"):
        NameIndex.build(ENTITIES, ["xx"])


@pytest.mark.parametrize(
    ("hits", "expected"),
    [
        ([("Q9", "Paris Hilton", "Paris Hilton"), ("Q90", "Paris", "Paris")], "Q90"),
        ([("Q90", "City of Light", "paris"), ("Q167646", "Paris", "Paris")], "Q90"),
        ([("Q90", "Paris", "Paris"), ("Q91", "Paris", "Paris")], None),
        ([("Q90", "paris", "paris")], None),
        ([], None),
    ],
)
def test_only_a_clear_match_is_discovered(hits, expected):
    assert clear_match("paris", [Candidate(*hit) for hit in hits]) == expected


def test_accuracy_on_real_questions(data):
    settings = DemandSettings()
    index = NameIndex.build(read_entities(data / "queries" / "catalog.csv.gz"), settings.languages)
    f1 = accuracy(Linker(index, settings), data)
    floors = {"webqsp": 0.8, "mintaka-en": 0.72, "typos": 0.9, "qald10-zh": 0.62, "yerd-trec": 0.4}
    assert {name: f1[name] for name, floor in floors.items() if f1[name] < floor} == {}
