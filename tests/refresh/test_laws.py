"""Any run of edits, merges, deletions, pins, syncs and undos keeps three laws."""

from collections import Counter

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from kbgraph.graph import Entity, Gone, Statement, Value
from tests.helpers import cypher, empty, picture

IDS = ["Q1", "Q2", "Q3"]
ids = st.sampled_from(IDS)
values = st.sampled_from(
    [Value("string", "a"), Value("string", "b"), *(Value("entity", i) for i in IDS)]
)
statements = st.builds(
    Statement,
    st.sampled_from(["P1", "P2"]),
    values,
    st.sampled_from(["", "x", "y"]),
    st.sampled_from(["normal", "normal", "preferred", "deprecated"]),
)


class Upstream:
    """A source of the user's own, as the Source protocol allows."""

    name = "upstream"

    def __init__(self):
        self.readings = {
            key: Entity(key, [], [Statement("P1", Value("string", "a"))]) for key in IDS
        }

    def fetch(self, known):
        return (self.readings[key] for key in known)


class Laws(RuleBasedStateMachine):
    def __init__(self, kb):
        super().__init__()
        empty(kb)
        self.kb, self.upstream = kb, Upstream()
        kb.load(source=self.upstream, ids=IDS)
        self.pins = {}
        self.marks = 0
        self.undoable = []
        self.resting = {}  # what upstream said of an entity when its sync was undone
        self.synced = dict(self.upstream.readings)

    @rule(key=ids, label=st.sampled_from("xy"), facts=st.lists(statements, max_size=4))
    def edit(self, key, label, facts):
        self.upstream.readings[key] = Entity(
            key, [Statement("label", Value("text", label))], sorted(facts)
        )

    @rule(key=ids, into=st.sampled_from([None, "Q9"]))
    def delete_or_merge(self, key, into):
        self.upstream.readings[key] = Gone(key, into)

    @rule(key=ids, attribute=st.sampled_from(["P1", "P2"]), value=st.sampled_from(["Q7", "Q8"]))
    def pin(self, key, attribute, value):
        if self.tracked(key):
            before = picture(self.kb), dict(self.pins)
            if self.kb.pin(key, attribute, value):
                self.undoable.append((*before, []))
            self.pins[key, attribute] = value

    @rule(where=st.sampled_from(["e", "r", "v"]), skip=st.integers(0, 3), link=st.booleans())
    def add_users_data(self, where, skip, link):
        mark = f"SET {where}.mark_{self.marks} = true"
        if link and where != "r":
            mark = f"CREATE ({where})<-[:ABOUT {{mark_{self.marks}: true}}]-(:Note)"
        found = (
            "MATCH (e:Tracked)-[r:ATTRIBUTE]->(v) "
            "WITH e, r, v ORDER BY e.id, r.property, v.text, v.id"
        )
        self.marks += len(cypher(self.kb, f"{found} SKIP $skip LIMIT 1 {mark} RETURN 1", skip=skip))

    @rule()
    def sync_equals_a_fresh_load_but_for_the_pins(self):
        before, readings = (picture(self.kb), dict(self.pins)), self.upstream.readings
        if edits := self.kb.sync(self.upstream, all=True).edits:
            self.undoable.append((*before, {edit["entity"] for edit in edits}))
        self.synced = dict(readings)
        self.resting = {key: said for key, said in self.resting.items() if readings[key] == said}
        for key in readings.keys() - self.resting.keys():
            assert self.tracked(key) == isinstance(readings[key], Entity)
            if self.tracked(key):
                assert self.edges(key) == self.expected_edges(readings[key])

    @rule()
    def undo_restores(self):
        if self.undoable:
            before, self.pins, entities = self.undoable.pop()
            self.kb.undo()
            assert picture(self.kb) == before
            self.resting |= {key: self.synced[key] for key in entities}

    @invariant()
    def the_users_data_is_untouched(self):
        keys = (
            "CALL () { MATCH (x) RETURN keys(x) AS k UNION MATCH ()-[x]->() RETURN keys(x) AS k }"
        )
        found = cypher(
            self.kb, f"{keys} UNWIND k AS key WITH key WHERE key STARTS WITH 'mark_' RETURN key"
        )
        assert {key for (key,) in found} == {f"mark_{n}" for n in range(self.marks)}

    def tracked(self, key):
        return bool(cypher(self.kb, "MATCH (e:Tracked {id: $id}) RETURN 1", id=key))

    def edges(self, key):
        return Counter(
            cypher(
                self.kb,
                "MATCH (:Tracked {id: $id})-[r:ATTRIBUTE]->(t:Entity|Value) "
                "RETURN r.property, coalesce(t.text, t.id), r.best",
                id=key,
            )
        )

    def expected_edges(self, entity):
        pins = {
            attribute: value for (key, attribute), value in self.pins.items() if key == entity.id
        }
        preferred = {s.property for s in entity.statements if s.rank == "preferred"}
        theirs = [
            (s.property, s.value.text, s.rank == "preferred" or s.property not in preferred)
            for s in entity.statements
            if s.rank != "deprecated" and s.property not in pins
        ]
        return Counter(theirs + [(attribute, value, True) for attribute, value in pins.items()])


def test_the_laws_hold(kb):
    run_state_machine_as_test(
        lambda: Laws(kb), settings=settings(max_examples=20, stateful_step_count=30)
    )
