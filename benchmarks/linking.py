"""Link distinct real questions, against a rapidfuzz scan of every name for every n-gram.

Alone, `python -m benchmarks.linking $KBGRAPH_DATA` prints the accuracy on the odd lines.
"""

import csv
import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from benchmarks.harness import Bench, Result
from kbgraph.demand.linking.catalogue import labels_and_aliases
from kbgraph.demand.linking.index import NameIndex
from kbgraph.demand.linking.linker import Linker
from kbgraph.demand.linking.senses import NamedEntity
from kbgraph.demand.linking.words import name_key, split
from kbgraph.graph import is_term
from kbgraph.settings.demand import DemandSettings
from kbgraph.sources.files import open_text

SETTINGS = DemandSettings()
SCORED = ("webqsp", "mintaka-en", "typos", "qald10-zh", "yerd-trec", "mintaka-ja")
TIMED = ("webqsp", "mintaka-en", "yerd-trec", "simplequestions")
SCANNED = 20


def questions(data, name):
    with (data / "queries" / f"{name}.jsonl").open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def read_entities(table):
    """A table's entities as `link` would read them from a graph that had loaded it."""
    terms, values = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    with open_text(table) as file:
        for row in csv.DictReader(file):
            texts = terms[row["entity"]]
            kept = texts[row["attribute"]] if is_term(row["attribute"]) else values[row["entity"]]
            kept.append(row["value"])
    links_in = Counter(value for held in values.values() for value in held)
    labels = {id: texts["label"][0] for id, texts in terms.items() if texts["label"]}
    return [
        NamedEntity(
            id,
            *labels_and_aliases(id, texts),
            description="".join(texts["description"][:1]),
            neighbours=[labels[value] for value in values.get(id, ()) if value in labels][:20],
            popularity=float("".join(texts["popularity"][:1]) or 0),
            links_in=links_in[id],
        )
        for id, texts in terms.items()
    ]


def micro_f1(linker, asked):
    pairs = [(set(linker.link(q["query"]).entities), set(q["entities"])) for q in asked]
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def accuracy(linker, data):
    """The weights were fitted on the even lines. The small set of typos is scored whole."""
    return {
        name: micro_f1(linker, questions(data, name)[:: 1 if name == "typos" else 2])
        for name in SCORED
    }


def scan(query, keys):
    """The paper's way: the names within a small edit distance of any n-gram."""
    words = split(query)
    runs = (words[i : i + n] for n in range(1, 5) for i in range(len(words) - n + 1))
    grams = [name_key(" ".join(run)) for run in runs]
    scores = process.cdist(grams, keys, scorer=Levenshtein.normalized_similarity, score_cutoff=0.85)
    return {keys[column] for column in scores.any(axis=0).nonzero()[0]}


def run(bench: Bench) -> Result:
    if bench.data:
        entities = read_entities(bench.data / "queries" / "catalog.csv.gz")
        texts = [q["query"] for name in TIMED for q in questions(bench.data, name)]
    else:
        entities = read_entities(bench.snapshots[-1])
        texts = [f"what is known about {label}?" for e in entities for label in e.labels]
    texts = list(dict.fromkeys(texts))
    path = bench.folder / "names.index"
    building = bench.time(
        lambda: NameIndex.build(entities, SETTINGS.languages).save(path), repeats=1
    )
    keys_of = {e.id: {name_key(name) for name in (*e.labels, *e.aliases)} for e in entities}
    keys = list(set().union(*keys_of.values()))

    def link_all():
        # The time includes loading the cached index, and every cache starts empty.
        linker = Linker(NameIndex.load(path, ""), SETTINGS)
        return [linker.link(text).entities for text in texts]

    step = max(len(texts) // SCANNED, 1)
    ours, peer = bench.time(link_all), bench.time(lambda: [scan(t, keys) for t in texts[::step]])
    peer.seconds = [seconds * len(texts) / len(peer.value) for seconds in peer.seconds]
    # The scan cannot choose among what it finds, but it must find most of what we chose.
    pairs = zip(ours.value[::step], peer.value, strict=True)
    agreed = [bool(keys_of[id] & found) for ids, found in pairs for id in ids]
    assert sum(agreed) >= 0.8 * len(agreed) > 0
    notes = [
        f"{len(texts):,} distinct queries and {len(keys):,} names: {len(texts) / ours.median:,.0f} "
        f"a second. The scan's time is scaled up from {len(peer.value)} queries.",
        f"The index is built in {building.median:.1f} s and {building.peak_mb:,.0f} MB.",
    ]
    return Result("link", 1000.0, ours, {"rapidfuzz scan": peer}, notes)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    index = NameIndex.build(read_entities(folder / "queries/catalog.csv.gz"), SETTINGS.languages)
    for name, f1 in accuracy(Linker(index, SETTINGS), folder).items():
        print(f"{name:12} {f1:.3f}")
