from kbgraph.phrases import counted, labelled, listed, shortened


def test_one_of_a_thing_is_not_plural():
    counts = [(1, "entity"), (0, "entity"), (1200, "new query"), (1.5, "day")]
    said = ["1 entity", "0 entities", "1,200 new queries", "1.5 days"]
    assert [counted(*each) for each in counts] == said


def test_names_and_lists():
    assert [labelled(label, "Q1") for label in ("Oulu", "Q1", None)] == ["Oulu (Q1)", "Q1", "Q1"]
    assert (listed("ab", 2), listed("abcde", 2)) == ("a, b", "a, b and 3 more")
    assert (shortened("abc", 3), shortened("abcd", 3)) == ("abc", "ab…")
