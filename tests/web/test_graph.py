"""A site as a source of the graph."""

import pytest

from kbgraph.errors import GuardError, InputError, StoppedEarly
from kbgraph.sources.options import ReadOptions
from tests.follow.support import eventually, tracked, value, watching
from tests.helpers import cypher, exported
from tests.refresh.support import item, kinds, source_names
from tests.web.site import Page, html, redirect, schema


def thing(key, **fields):
    return {"id": key, "name": f"Thing {key}", "size": "1", "color": f"shade {key}"} | fields


def load(kb, site, ids="abc"):
    for key in ids:
        site[key] = thing(key)
    kb.load(source=site.template, ids=list(ids))
    site.log.clear()


def checks(kb):
    return dict(cypher(kb, "MATCH (e:Tracked) RETURN e.id, e.checked_at"))


def test_pages_are_loaded_synced_and_verified(cli, kb, site):
    def page(name, price, **more):
        product = schema("Product", name=name, offers={"price": price}, **more)
        return html(schema("WebSite", url=site.url), product)

    site["1"], site["2"] = page("Lamp", "9", isRelatedTo={"@id": "2"}), page("Rug", "5")
    site["Audi%20Q5"] = page("Car", "7")
    ids = f"{site.url}/things/1, Audi Q5,99"
    done = cli("load", "--source", site.template, "--ids", ids, "--follow", "*")
    assert (done.code, tracked(kb)) == (0, {"1", "2", "Audi Q5"})
    assert "No answer for '99': HTTP 404" in done.err
    site["1"] = page("Lamp", "8", isRelatedTo={"@id": "2"})
    del site["2"]
    assert cli("sync").code == 0
    assert (tracked(kb), value(kb, "1", "http://schema.org/offers.price")) == (
        {"1", "Audi Q5"},
        "8",
    )
    assert cli("verify").code == 0
    site["2"] = page("Rug", "5")
    assert (cli("sync", "--all").code, len(tracked(kb))) == (0, 3)


def test_a_304_never_hides_what_the_graph_lacks(kb, site, configure, monkeypatch):
    load(kb, site)
    assert kb.sync().counts["unchanged"] == 3
    assert site.statuses() == dict.fromkeys("abc", 304)

    site["a"] = thing("a", size="2", parent="b")
    kb.sync(dry_run=True)
    for step, error in ("guard", GuardError), ("RunWriter.write", KeyboardInterrupt):
        with monkeypatch.context() as patch, pytest.raises(error):

            def stop(*_, error=error, **__):
                raise error("stopped")

            patch.setattr(f"kbgraph.refresh.pipeline.{step}", stop)
            kb.sync()
    run = kb.sync().run
    assert value(kb, "a", "size") == "2"

    kb.undo(run)  # which stands until the source moves, or until a load
    assert (kb.sync().edits, value(kb, "a", "size"), kb.verify().differing) == ([], "1", 1)
    kb.load(source=site.template, ids=["a"])
    assert value(kb, "a", "size") == "2"

    before = len(kinds(kb))
    for kept, color in ('["size"]', None), ("[]", "shade a"):
        configure(f'[sources."{site.host}"]\nproperties = {kept}')
        kb.sync()
        assert value(kb, "a", "color") == color
    kb.sync(options=ReadOptions(link_attributes=["parent"]))
    assert cypher(kb, "MATCH (:Entity {id: 'a'})-[:ATTRIBUTE]->(e:Tracked) RETURN e.id") == [("b",)]
    assert {kind for _, kind, _ in kinds(kb)[before:]} == {"settings"}


def test_a_site_that_fails_removes_nothing_and_passes_no_check(cli, kb, site):
    site["a"], site["b"] = thing("a"), thing("b")
    kb.load(source=site.template, ids=["a", "b"], as_of="2020-01-01")
    before = exported(kb), checks(kb)
    site.instead = Page(status=404)
    done = cli("sync")
    assert done.code == 1 and "'a', 'b': HTTP 404" in done.err and "gave no answer" in done.err
    site.instead = redirect("/")
    assert cli("verify").code == 1
    assert (exported(kb), checks(kb)) == before


def test_an_id_with_no_answer_takes_no_budget_and_another_address_is_refused(kb, site):
    load(kb, site, "abcd")
    site["a"] = site["b"] = Page(status=403)
    assert kb.sync().unanswered == dict.fromkeys("ab", "HTTP 403")
    assert kb.sync(budget=2).compared == 2
    with pytest.raises(StoppedEarly):
        kb.sync(max_requests=2).require_success()
    for second, advice in (site.url, "--name"), (site.host, "not a web address"):
        with pytest.raises(InputError, match=advice):
            kb.load(source=f"{second}/people/{{id}}", ids=["a"])


def test_a_site_takes_over_from_a_table_which_can_still_top_it_up(kb, site, tmp_path):
    (file := tmp_path / "things.csv").write_text("code,name,size\na,A,1\nb,B,1\n")
    kb.load(file, options=ReadOptions(entity_column="code"), as_of="2020-01-01")
    assert kb.sync(f"{site.url}/typo/{{id}}").compared == 0
    assert kb.sync(as_of="2020-01-02").way == "file"
    site["a"], site["b"] = ({"code": k, "name": k.upper(), "size": n} for k, n in ["a1", "b2"])
    assert [
        (e["entity"], e["attribute"]) for e in kb.sync(site.template, as_of="2020-01-03").edits
    ] == [("b", "size")]
    file.write_text("code,name,size\na,A,7\n")
    kb.load(file, as_of="2020-01-04")
    assert value(kb, "a", "size") == "7"
    kb.sync()
    assert (value(kb, "a", "size"), source_names(kb)) == ("1", ["tables"])


def test_a_site_takes_over_from_rdf_and_its_iris_stay_the_ids(kb, site, tmp_path):
    def turtle(key, size=1):
        near = "<urn:x:near> <urn:x:things:a>, [<urn:x:b> 1]"
        return f"<urn:x:things:{key}> <urn:x:size> {size}; {near}.\n"

    (file := tmp_path / "dump.ttl").write_text(turtle("a") + turtle("b") + "<urn:x:T> <urn:x:b> 1.")
    kb.load(file, as_of="2020-01-01")
    site["a"], site["b"], site["c"] = turtle("a"), turtle("b", 2), turtle("c")
    counts = kb.sync(site.template).counts
    assert [counts[name] for name in ("unchanged", "replace", "remove", "not_seen")] == [1, 1, 0, 1]
    kb.load(source=site.template, ids=["c"])
    assert tracked(kb) == {"urn:x:T", *(f"urn:x:things:{key}" for key in "abc")}


def test_a_wikibases_pages_join_its_dump_and_another_gets_ids_of_its_own(
    kb, site, other_site, dump
):
    kb.load(dump("dump.json", item("Q1", 1, P1="old")), as_of="2020-01-01")
    site["Q1"], site["Q2"] = {"entities": {"Q1": item("Q1", 2, P1="new")}}, item("Q2", 1, P1="Q1")
    kb.load(source=site.template, ids=["Q1", "Q2"])
    other_site["Q1"] = item("Q1", 1, wiki="two", P1="other")
    other_site["Q2"] = "</entity/Q2> </prop/direct/P1> </entity/Q1> ."
    kb.load(source=other_site.template, ids=["Q1", "Q2"], name="two")
    assert [value(kb, "Q1"), value(kb, "two:Q1", "two:P1"), value(kb, "two:Q2", "two:P1")] == [
        "new",
        "other",
        "two:Q1",
    ]
    assert source_names(kb) == ["two", "wikidata"]
    assert kb.sync(name="two").counts["unchanged"] == 2


def test_run_and_watch_follow_a_site_of_the_settings(kb, site, configure):
    site["a"], site["b"] = thing("a"), thing("b")
    configure(
        f'[sources.shop]\nsource = "{site.template}"\nids = ["a", "b", "c"]\n'
        "[run]\nretrain_days = 0"
    )
    assert (kb.run().errors, tracked(kb)) == ({}, {"a", "b"})
    site["a"], site["c"] = thing("a", size="2"), thing("c")
    with watching(kb, "0.2s"):
        eventually(lambda: value(kb, "a", "size") == "2" and "c" in tracked(kb))
        del site["b"]
        eventually(lambda: tracked(kb) == {"a", "c"})


def test_watch_takes_other_edits_while_the_guard_refuses_a_loss(kb, site):
    wide = {f"field {number}": "x" for number in range(20)}
    for key in "abcd":
        site[key] = thing(key, **wide)
    kb.load(source=site.template, ids=list("abcd"))
    for key in "abc":
        site[key] = thing(key)
    site["d"] = thing("d", size="2", **wide)
    with watching(kb, "0.2s"):
        eventually(lambda: value(kb, "d", "size") == "2")
    assert value(kb, "a", "field 1") == "x"
    assert kb.sync(force=True).counts["remove"] == 60
