"""Whatever the sources, the settings, the clock and the user do, six laws hold.

The copy equals a fresh load, but for corrections. Undo restores. The user's data is untouched.
There is no `source` change that the source did not make. The derived graph follows from the
statements. `changes` names every entity that a run has changed.
"""

import os
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from kbgraph import KnowledgeBase
from kbgraph.graph import Entity, Gone, Statement, Value, canonical_json
from kbgraph.settings import Settings
from kbgraph.settings.source import SourceSettings
from kbgraph.sources.snaks import format_snak
from kbgraph.store.derived.afresh import check_derived
from kbgraph.store.read.entities import held_ids
from tests.helpers import cypher, empty, picture
from tests.refresh.upstreams import IDS, Custom, Table, Wiki
from tests.wikibase import StandIn

ids = st.sampled_from(IDS)
texts = st.sampled_from(["one", "two", "three", ""])
wikis, tables = st.sampled_from(["wiki", "b"]), st.sampled_from(["dated", "undated"])
statements = st.builds(
    Statement,
    st.sampled_from(["x", "instance of"]),
    st.sampled_from(
        [Value("string", "a"), Value("string", "lamp"), *(Value("entity", i) for i in IDS)]
    ),
    st.sampled_from(["", "s", "t"]),
    st.sampled_from(["normal", "normal", "preferred", "deprecated"]),
    st.sampled_from(["", canonical_json({"P2": [format_snak(Value("entity", "Q9"))]})]),
)
DIRECT = """
MATCH (e)-[d:!RETIRED_DIRECT]->(t) WHERE d.kbgraph_from IS NOT NULL
RETURN e.id, type(d), elementId(t), d.kbgraph_from = 'instance of' AND e:Lamp
"""
PLAIN_TRUTH = """
MATCH (e)-[r:ATTRIBUTE {best: true}]->(t) MATCH (p:Property {id: r.property})
RETURN e.id, p.type, elementId(t), r.property = 'instance of' AND EXISTS {
  (e)-[:ATTRIBUTE {property: 'instance of', best: true}]->({text: 'lamp'})
}
"""
SOURCE_CHANGES = """
MATCH (e:Entity)-[:CHANGED]->(c:Change {kind: 'source'})-[:IN_RUN]->(:Run {id: $run})
UNWIND c.attributes AS attribute RETURN e.id, attribute
"""


class Laws(RuleBasedStateMachine):
    def __init__(self, driver, folder, wiki, other):
        super().__init__()
        self.now = datetime(2020, 1, 1, 12, tzinfo=UTC)
        self.kb = KnowledgeBase(driver=driver, clock=lambda: self.now)
        folder = Path(tempfile.mkdtemp(dir=folder))
        upstreams = [
            Table("undated", folder, lambda: self.now, dated=False),
            Wiki("wiki", wiki, folder),
            Wiki("b", other, folder, prefix="b:"),
            Table("dated", folder, lambda: self.now, dated=True),
            Custom(),
        ]
        self.sources = {source.name: source for source in upstreams}
        self.load_afresh()
        self.marks = 0
        self.undoable = []  # for each run, the graph before it and the ids that it edited
        self.resting = set()  # a sync leaves what was undone or broken until its source moves

    def load_afresh(self):
        empty(self.kb)
        for source in self.sources.values():
            source.load(self.kb)
        self.told, self.cursor = set(), None

    # The world moves

    @rule(
        name=tables,
        key=ids,
        attribute=st.sampled_from(["a", "b", "label"]),
        text=texts,
        sync=st.booleans(),
    )
    def edit_a_table(self, name, key, attribute, text, sync):
        table = self.sources[name]
        table.edit(key, attribute, text or ("plain" if attribute == "label" else ""))
        table.export()
        if sync:
            self.sync(name)

    @rule(key=ids, text=texts)
    def top_up_a_table(self, key, text):
        table = self.sources["undated"]
        self.run(
            table, lambda: self.kb.load(table.fix(table.edit(key, "a", text)), name=table.name)[0]
        )

    @rule(
        name=wikis,
        key=ids,
        attribute=st.sampled_from(["P1", "P2", "label@en", "label@de"]),
        text=texts,
        sync=st.booleans(),
    )
    def edit_a_wiki(self, name, key, attribute, text, sync):
        if self.sources[name].has(key):
            self.sources[name].edit(key, attribute, text)
        if sync:
            self.sync(name)

    @rule(name=wikis, key=st.sampled_from(IDS[1:]), into=st.sampled_from([None, "Q1"]))
    def delete_or_merge(self, name, key, into):
        if self.sources[name].has(key):
            self.sources[name].remove(key, into)
        self.sync(name)

    @rule(name=wikis, key=ids, parts=st.sets(st.sampled_from(["labels", "claims"])))
    def load_a_partial_record(self, name, key, parts):
        if (wiki := self.sources[name]).has(key):
            self.run(wiki, lambda: self.kb.load(wiki.dump(key, parts), name=name)[0], whole=False)

    @rule(key=ids, facts=st.none() | st.lists(statements, max_size=4))
    def edit_the_custom_source(self, key, facts):
        self.sources["custom"].say(Gone(key) if facts is None else Entity(key, [], sorted(facts)))
        self.sync("custom")

    @rule(
        languages=st.sampled_from([("en",), ("en", "de"), ("de", "en"), ("de",)]),
        properties=st.sampled_from([(), ("P1",)]),
        name=wikis,
    )
    def change_the_settings(self, languages, properties, name):
        self.kb.settings = Settings(source=SourceSettings(languages, properties))
        # The nodes follow at the next write, and that is no edit to undo.
        self.kb.sync(name="undated", budget=0)
        self.undoable.clear()
        self.sync(name)

    @rule(hours=st.sampled_from([1, 30, 900]))
    def let_time_pass(self, hours):
        self.now += timedelta(hours=hours)

    # The user acts

    @rule(
        key=ids,
        attribute=st.sampled_from(["P1", "undated a"]),
        value=st.sampled_from(["mine", "ours"]),
    )
    def pin(self, key, attribute, value):
        before = picture(self.kb)
        if self.kb.pin(key, attribute, value):
            self.undoable.append((before, set()))

    @rule(where=st.sampled_from(["e", "r", "v", "d"]), skip=st.integers(0, 12), link=st.booleans())
    def add_users_data(self, where, skip, link):
        mark = f"SET {where}.mark_{self.marks} = true"
        if link and where in "ev":
            mark = f"CREATE ({where})<-[:ABOUT {{mark_{self.marks}: true}}]-(:Note)"
        found = "MATCH (e:Tracked)-[r:ATTRIBUTE]->(v)<-[d]-(e) WITH * ORDER BY e.id, r.property"
        self.marks += len(cypher(self.kb, f"{found} SKIP $skip LIMIT 1 {mark} RETURN 1", skip=skip))

    @rule(key=ids)
    def delete_an_edge_by_hand(self, key):
        edge = "MATCH (e:Tracked {id: $id})-[r:ATTRIBUTE {origin: 'wiki'}]->(:Entity)<-[d:P2]-(e)"
        if cypher(
            self.kb,
            f"{edge} WHERE none(k IN keys(r) + keys(d) WHERE k STARTS WITH 'mark') "
            "WITH r, d LIMIT 1 DELETE r, d RETURN 1",
            id=key,
        ):
            self.resting.add(("wiki", key))
            self.told = set(map(repr, picture(self.kb)))
            self.undoable.clear()

    @rule(name=st.sampled_from(["wiki", "b", "dated", "undated"]))
    def sync(self, name):
        source = self.sources[name]
        place = source if name == "custom" else None
        self.run(source, lambda: self.kb.sync(place, name=name, all=True))

    @precondition(lambda self: self.undoable)
    @rule(redo=st.booleans())
    def undo_restores(self, redo):
        before, edited = self.undoable[-1]
        after = picture(self.kb)
        self.kb.undo()
        assert picture(self.kb) == before
        if redo:
            self.kb.undo(self.last_run())
            assert picture(self.kb) == after
        else:
            self.undoable.pop()
            self.resting |= edited

    def run(self, source, command, *, whole=True):
        before, outcome = picture(self.kb), command()
        if edited := {
            key
            for (key,) in cypher(
                self.kb, "MATCH (e)-->(:Change)-->(:Run {id: $run}) RETURN e.id", run=outcome.run
            )
        }:
            self.undoable.append((before, {(source.name, key) for key in edited}))
        for key, attribute in cypher(self.kb, SOURCE_CHANGES, run=outcome.run):
            rested = (source.name, key) in self.resting and any(k == key for k, _ in source.changed)
            assert rested or {(key, attribute), (key, None)} & source.changed, (key, attribute)
        if whole and not outcome.counts["not_seen"]:
            self.equals_its_source(source)
            source.changed.clear()

    def equals_its_source(self, source):
        held = {
            e.id: sorted((f.property, f.value.text) for f in e.facts)
            for e in self.kb.entities(source.name)
        }
        for key in (getattr(source, "prefix", "") + key for key in IDS):
            if (source.name, key) not in self.resting:
                assert held.get(key) == source.facts(key, self.kb.settings.source.keep), key

    @invariant()
    def the_users_data_is_untouched(self):
        keys = (
            "CALL () { MATCH (x) RETURN keys(x) AS k UNION MATCH ()-[x]->() RETURN keys(x) AS k }"
        )
        found = cypher(
            self.kb, f"{keys} UNWIND k AS key WITH key WHERE key STARTS WITH 'mark_' RETURN key"
        )
        assert {key for (key,) in found} == {f"mark_{n}" for n in range(self.marks)}

    @invariant()
    def the_derived_graph_is_what_deriving_it_afresh_gives(self):
        assert check_derived(self.kb.db, held_ids(self.kb.db, gone=True), None) == []
        assert sorted(cypher(self.kb, DIRECT)) == sorted(cypher(self.kb, PLAIN_TRUTH))

    @invariant()
    def changes_names_all_that_has_changed(self):
        changes, now = list(self.kb.changes(self.cursor)), set(map(repr, picture(self.kb)))
        assert {row.split("'")[1] for row in now ^ self.told} <= {c["entity"] for c in changes}
        self.told, self.cursor = now, changes[-1]["cursor"] if changes else self.cursor

    def the_copy_equals_a_fresh_load_but_for_the_corrections(self):
        for name, source in self.sources.items():
            if isinstance(source, Table):
                source.export()
            self.sync(name)
            if any(resting == name for resting, _ in self.resting):
                self.kb.verify(source if name == "custom" else None, name=name, repair=True)
        pins = cypher(
            self.kb, "MATCH (e)-[r:ATTRIBUTE {origin: 'pin'}]->(v) RETURN e.id, r.property, v.text"
        )
        synced = picture(self.kb)
        self.load_afresh()
        for pin in pins:
            self.kb.pin(*pin)
        assert picture(self.kb) == synced

    def teardown(self):
        if not sys.exception():
            self.the_copy_equals_a_fresh_load_but_for_the_corrections()

    def last_run(self):
        return cypher(self.kb, "MATCH (run:Run) RETURN max(run.id)")[0][0]


def test_the_laws_hold(kb, tmp_path, wiki):
    # More examples, for a longer search: LAW_EXAMPLES=200 pytest -k laws
    examples = int(os.environ.get("LAW_EXAMPLES", 4))
    with StandIn() as other:
        run_state_machine_as_test(
            lambda: Laws(kb.db.driver, tmp_path, wiki, other),
            settings=settings(
                max_examples=examples, stateful_step_count=30, phases=[Phase.generate]
            ),
        )
