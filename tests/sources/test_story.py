"""The recorded story and real entities, through a real graph."""

import gzip
import json
from collections import Counter, defaultdict

import pytest

from kbgraph.sources.snaks import parse_snak
from tests.helpers import cypher, empty
from tests.sources.support import as_exported, configure, exported, fetch
from tests.wikibase import StandIn
from tests.wikibase.story import Story

EVENTS = {"entity_deleted": "retire", "entity_restored": "restore", "entity_redirected": "merge"}


def expected_rows(change):
    """A change of story-a.steps.json, as (operation, attribute, old, new)."""
    kind, name, old, new = change["kind"], change["property"], change["old"], change["new"]
    if kind == "statement_added":
        return [("add", name, None, parse_snak(new["value"]).text)]
    if kind == "statement_removed":
        return [("remove", name, parse_snak(old["value"]).text, None)]
    if kind == "value_changed":
        return [("replace", name, parse_snak(old).text, parse_snak(new).text)]
    if kind in ("rank_changed", "qualifiers_changed", "references_changed"):
        return [("replace", name, kind.removesuffix("_changed"), None)]
    if kind in ("label_changed", "description_changed"):
        return [("replace", f"{kind.removesuffix('_changed')}@{change['language']}", old, new)]
    if kind == "aliases_changed":
        left, came = set(old or []) - set(new), set(new) - set(old or [])
        operation = "replace" if left else "add"
        return [(operation, "alias@en", min(left, default=None), alias) for alias in came]
    if kind in ("entity_redirected", "redirect_target_changed"):
        return [("merge", None, None, new)]
    return [(EVENTS[kind], None, None, None)]


def made_rows(edits):
    # An entity that leaves or comes back takes its statements along.
    whole = {edit["entity"] for edit in edits if edit["attribute"] is None}
    for edit in edits:
        old, new = edit["old"], edit["new"]
        if edit["operation"] == "replace" and old == new:
            old, new = edit["note"].split()[0], None
        if edit["attribute"] is None or edit["entity"] not in whole:
            yield edit["entity"], edit["operation"], edit["attribute"], old, new


@pytest.mark.parametrize(("namespace", "references"), [("", True), ("Item", False)])
def test_sync_follows_the_recorded_story(kb, cli, data, namespace, references):
    configure(kb, references=references)
    story, after_each_step = Story(data), []
    with StandIn(namespace) as wiki:
        for step in story.play(wiki):
            when = {"hold_back": "0", "as_of": step["as_of"]}
            if step["step"] == 0:
                kb.load(source=wiki.url, ids=story.ids, **when)
                assert len(exported(cli)) == 24
                continue
            expected = Counter(
                (change["entity"], *row)
                for change in step["expected"]
                if references or change["kind"] != "references_changed"
                for row in expected_rows(change)
            )
            assert Counter(made_rows(kb.sync(all=True, **when).edits)) == expected, step["done"]
            assert kb.sync(all=True, **when).edits == []
            after_each_step.append(exported(cli))
    if not references:  # a fresh load of each step, with all that can be kept, is enough
        return
    with StandIn(namespace) as wiki:
        steps = story.play(wiki)
        next(steps)
        for step, synced in zip(steps, after_each_step, strict=True):
            empty(kb)
            kb.load(source=wiki.url, ids=story.ids, hold_back="0", as_of=step["as_of"])
            assert exported(cli) == synced, step["done"]


def test_the_default_hold_back_keeps_the_storys_vandalism_out(live, data, wiki):
    story, labels = Story(data), []
    for step in story.play(wiki):
        if step["step"] == 0:
            live.load(source=wiki.url, ids=story.ids, as_of=step["as_of"])
        live.sync(all=True, as_of=step["as_of"])
        labels += cypher(live, "MATCH (e:Tracked {id: 'Q5'}) RETURN e.label")
    assert labels == [("Gullwick Light",)] * 9
    assert cypher(live, "MATCH (e:Tracked {id: 'Q5'}) RETURN e.revision") == [(63,)]
    assert fetch(wiki, {"Q5": None})["Q5"].revision == 63


def test_real_entities_load_and_their_export_is_a_fixed_point(kb, cli, data, read, file):
    folder = data / "entities"
    paths = [folder / "editstream-2019.jsonl.gz", *folder.glob("awkward/entities/*")]
    paths += [
        path for path in folder.glob("awkward/api/wbgetentities-*") if "error" not in path.name
    ]
    kb.load(*sorted(paths), names=folder / "property-names.tsv.gz")
    first = exported(cli)
    assert len(first) > 600
    assert first.keys() == as_exported(read(*sorted(paths))).keys()
    assert kb.verify().ok
    # That the graph gives back what is read from a file is the next test's business.
    assert (
        as_exported(read(file("export.jsonl", "\n".join(map(json.dumps, first.values()))))) == first
    )


def test_real_revision_pairs_sync_to_their_later_state(kb, cli, data, read, file):
    series = defaultdict(list)
    for line in gzip.decompress(
        (data / "entities/revision-series.jsonl.gz").read_bytes()
    ).splitlines():
        series[json.loads(line)["id"]].append(line)
    assert sum(len(revisions) - 1 for revisions in series.values()) == 83
    for number in range(max(map(len, series.values()))):
        states = [revisions[: number + 1][-1] for revisions in series.values()]
        path = file(f"{number}.jsonl", b"\n".join(states))
        kb.sync(path, all=True) if number else kb.load(path)
        assert exported(cli) == as_exported(read(path))
    assert kb.sync(path.with_name("0.jsonl"), all=True).edits == []
