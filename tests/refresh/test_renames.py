import pytest

from tests.helpers import cypher, exported


def firm(name, founded="1999", boss="chief"):
    return [(name, "founded", founded), (name, boss, "R. Holm"), (name, "site", "holm.example")]


def with_supplier(name):
    return [*firm(name), ("Shop", "supplier", name)]


def test_a_renamed_entity_keeps_its_node_history_and_both_names(kb, table):
    kb.load(table(*with_supplier("Holm Tools")))
    cypher(kb, "MATCH (e:Entity {id: 'Holm Tools'}) SET e.note = 'mine'")
    later = table(*with_supplier("Holm Tools Ltd"))
    assert [e["operation"] for e in kb.sync(later, key="name").edits] == ["rename"]
    assert exported(kb) == sorted(with_supplier("Holm Tools Ltd"))
    assert cypher(kb, "MATCH (e:Tracked {note: 'mine'}) RETURN e.label") == [("Holm Tools Ltd",)]
    assert kb.resolve("Holm Tools") == "Holm Tools Ltd"
    kb.undo()
    assert exported(kb) == sorted(with_supplier("Holm Tools"))


def test_without_the_option_a_pair_is_only_listed(kb, table):
    kb.load(table(*firm("Holm Tools")))
    [outcome] = kb.load(table(*firm("Holm Tools Ltd")))
    assert [(p["old"], p["new"]) for p in outcome.doubtful] == [("Holm Tools", "Holm Tools Ltd")]
    assert kb.status()["tracked"] == 2


@pytest.mark.parametrize(
    ("old", "new", "others"),
    [
        ("George H. W. Bush", "George W. Bush", []),
        ("Henry VII of England", "Henry VIII of England", []),
        ("Holm Tools", "Nordic Bakery", []),
        ("Mark Smith", "Mary Smith", firm("Somebody Else")),
    ],
)
def test_doubtful_pairs_stay_apart_even_if_every_statement_agrees(kb, table, old, new, others):
    kb.load(table(*firm(old), *others))
    [outcome] = kb.load(table(*firm(new), *others), key="name")
    assert [(pair["old"], pair["new"]) for pair in outcome.doubtful] == [(old, new)]
    assert exported(kb) == sorted(firm(old) + firm(new) + others)


def test_ids_are_never_renamed(kb, table):
    kb.load(table(*firm("Q100")))
    [outcome] = kb.load(table(*firm("Q1000")), key="name")
    assert (outcome.doubtful, kb.status()["tracked"]) == ([], 2)


def test_a_renamed_attribute_is_replaced_in_place_and_passes_the_guard(kb, table):
    def rows(attribute):
        return [(f"Q{n}", attribute, f"day {n}") for n in range(1, 201)]

    kb.load(table(*rows("birth date")))
    counts = kb.sync(table(*rows("date of birth")), key="name").counts
    assert (counts["replace"], counts["remove"]) == (200, 0)
    assert cypher(kb, "MATCH ()-[r:ATTRIBUTE]->() RETURN DISTINCT r.name") == [("date of birth",)]


def test_loading_a_folder_again_does_not_bring_the_old_name_back(kb, table, tmp_path):
    for month, name in enumerate(("Holm Tools", "Holm Tools Ltd", "Holm Tools"), 1):
        table(*firm(name), name=f"h/2020-0{month}-01.csv")
        for _ in range(2):
            kb.load(tmp_path / "h", key="name")
            assert exported(kb) == sorted(firm(name))
    assert kb.resolve("Holm Tools Ltd") == "Holm Tools"
    assert len(kb.show("Holm Tools Ltd", as_of="2020-01-15")) == 3


def test_an_undone_rename_rests_until_it_is_loaded_again(kb, table):
    kb.load(table(*firm("Holm Tools")))
    kb.sync(later := table(*firm("Holm Tools Ltd")), key="name")
    kb.undo()
    assert cypher(kb, "MATCH (e:Entity) RETURN e.id") == [("Holm Tools",)]
    assert kb.sync(later, key="name").edits == []
    kb.load(later, key="name")
    assert exported(kb) == sorted(firm("Holm Tools Ltd"))


def test_a_link_keeps_the_old_name_if_the_source_does(kb, table):
    kb.load(table(*with_supplier("Holm Tools")))
    rows = [*firm("Holm Tools Ltd"), ("Shop", "supplier", "Holm Tools")]
    kb.sync(table(*rows), key="name")
    assert exported(kb) == sorted(rows)


def test_a_name_that_another_source_uses_is_not_taken_away(kb, table):
    kb.load(table(*firm("Holm Tools")))
    kb.load(table(("Holm Tools", "rating", "AAA")), name="ratings")
    [pair] = kb.sync(table(*firm("Holm Tools Ltd")), key="name").doubtful
    assert "another source" in pair["doubt"]
