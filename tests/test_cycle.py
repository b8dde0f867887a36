from kbgraph.synthetic import write_example
from tests.helpers import cypher, exported


def configure(kb, text):
    (kb.home / "kbgraph.toml").write_text(text)


def test_run_reads_logs_trains_when_due_and_syncs(kb, cli):
    example = write_example(kb.home, entities=300)
    kb.load(*example.snapshots[:-1])
    configure(kb, "[sync]\nsource = 'snapshots'\nbudget = 50\n[run]\nlogs = ['*.log']")
    first, second = cli("run"), cli("run")
    assert (first.code, second.code) == (0, 0), first.err
    [first], [second] = first.rows, second.rows
    assert (first["new_queries"], second["new_queries"]) == (900, 0)
    assert first["training"].startswith("now") and second["training"] == "not due"
    assert first["sync"]["changed"] + first["sync"]["unchanged"] == 50
    assert cypher(
        kb,
        "MATCH (e:Tracked) WHERE e.checked_at.month = 7 AND e.checked_at.day = 30 RETURN count(e)",
    ) == [(100,)]


def test_run_syncs_before_there_is_anything_to_train_on(kb, cli, table):
    kb.load(table(("Q1", "a", "1"), name="export.csv"))
    table(("Q1", "a", "2"), name="export.csv")
    done = cli("run")
    assert (done.code, done.rows[0]["training"][:7], exported(kb)) == (
        0,
        "waiting",
        [("Q1", "a", "2")],
    )


def test_a_failed_stage_is_reported_and_the_sync_still_happens(kb, cli, table):
    kb.load(table(("Q1", "a", "1"), name="export.csv"))
    table(("Q1", "a", "2"), name="export.csv")
    configure(kb, "[run]\nlogs = ['missing.log']")
    done = cli("run")
    assert (done.code, list(done.rows[0]["errors"])) == (2, ["new_queries"])
    assert exported(kb) == [("Q1", "a", "2")]


def test_the_guard_holds_under_run(kb, cli, table):
    rows = [(f"Q{n}", name, "x") for n in range(1, 200) for name in "ab"]
    kb.load(table(*rows, name="export.csv"))
    table(*rows[::2], name="export.csv")
    done = cli("run")
    assert (done.code, "would remove 199" in done.rows[0]["errors"]["sync"]) == (1, True)
    assert exported(kb) == sorted(rows)


def test_a_deadline_stops_the_run_with_code_3(kb, cli, table):
    kb.load(table(("Q1", "a", "1")))
    done = cli("run", "--deadline", "0.0001s")
    assert (done.code, done.rows[0]["outcome"]) == (3, "stopped")
