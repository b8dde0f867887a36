"""A home that the code of the first release really made."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from kbgraph import KnowledgeBase
from kbgraph.refresh.sets.keeping import keep_true
from kbgraph.refresh.source import SourceOptions
from kbgraph.store.codec import VERSION
from kbgraph.store.migrations import source_specs
from tests.helpers import cypher
from tests.release import unpack_release
from tests.upgrade.make_home import answers, table

HERE = Path(__file__).parent


@pytest.fixture
def released(tmp_path_factory, wiki):
    wiki.edit("Q900", label="Gullwick")
    for key in ("Q901", "Q902"):
        wiki.edit(key, label=f"lamp {key}", P901="lamp", P902="Q900")
    folder = tmp_path_factory.mktemp("released")
    code = unpack_release(folder / "code")
    (folder / "home").mkdir()
    (folder / "home" / "kbgraph.toml").write_text(
        "[sync]\nbudget = 50\n[source]\nlanguages = ['en', 'de']\n"
        "contact = 'operator@example.org'\n[server]\nheap_mb = 800"
    )
    try:
        script = [sys.executable, HERE / "make_home.py", folder, wiki.url]
        subprocess.run(script, cwd=code, env=os.environ | {"PYTHONPATH": str(code)}, check=True)
        yield folder
    finally:
        KnowledgeBase(folder / "home").db_stop()


def test_it_opens_whole_after_an_upgrade_that_was_interrupted(released, wiki, monkeypatch):
    before = json.loads((released / "answers.json").read_text())
    rows, calls = source_specs._entity_row, iter(range(2))
    with monkeypatch.context() as patch:
        patch.setattr(source_specs, "_BATCH", 1)
        patch.setattr(
            source_specs, "_entity_row", lambda r: rows(r) if next(calls, 2) < 2 else sys.exit()
        )
        with KnowledgeBase(released / "home") as kb, pytest.raises(SystemExit):
            kb.status()

    with KnowledgeBase(released / "home") as kb:
        now = answers(kb)
        # The one difference: the run that was dated 2205 has been moved back to now.
        for runs in (now["runs"], before["now"]["runs"]):
            next(run for run in runs if run["origin"] == "plans").pop("at")
        for conflict in now["conflicts"]:  # and this query has gained two columns
            del conflict["ours_in_words"], conflict["theirs_in_words"]
        assert now == before["now"]
        assert cypher(kb, "MATCH (m:Kbgraph) RETURN m.version") == [(VERSION,)]
        assert cypher(kb, "MATCH (:Entity {id: 'Q5'})-[:WEBSITE]->(v) RETURN v.text") == [
            ("https://mine.example",)
        ]

        assert all(kb.verify(name=name).ok for name in ("tables", "ratings", "plans"))
        assert kb.sync(name="tables", all=True).edits == []
        assert kb.undo()
        assert answers(kb)["csv"] == before["undone"]
        scores = kb.score()
        assert len({row["update_probability"] for row in scores}) > 20
        assert "counted" not in str(kb.explain("Q5"))
        assert kb.seeds(released / "example" / "queries.log").queries == 0

        # Its query has become a set, and a new reader of `changes` is told of every entity.
        wiki.edit("Q900", label="Skerry", description="a rock")
        wiki.edit("Q902", P901="ruin")
        wiki.edit("Q903", P901="lamp")
        assert kb.sync(name="lamps").counts["renamed"] == 1
        assert keep_true(kb.workspace, SourceOptions(name="lamps")) == 1
        assert [(row["name"], row["size"]) for row in kb.sets()] == [("lamps", 2)]
        assert {row["entity"] for row in kb.changes()} == {entity.id for entity in kb.entities()}

        # What the faults had stored is healed.
        assert kb.sync(released / "ratings" / "2024-02-01.csv").counts["older"] == 1
        table(released / "plans.csv", "X1,plan,new")
        assert kb.sync(name="plans").edits[0]["new"] == "new"
        assert kb.sync(name="ratings").counts["not_seen"] == 0
